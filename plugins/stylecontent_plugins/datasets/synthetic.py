from typing import Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Bounds, Count, Dataset, NonNegative, Samples
from stylecontent_plugins.algorithms.cells import choose_holes


class Synthetic(Dataset):
    """A random table that follows the symmetric model (Eq. 1), plus noise. Each seed draws anew."""

    name = "synthetic"

    styles: Count = 5
    """The number of styles."""
    contents: Count = 8
    """The number of contents."""
    features: Count = 12
    """The length of an observation."""
    style_rank: Count = 2
    """The dimension of the true style vectors."""
    content_rank: Count = 3
    """The dimension of the true content vectors."""
    repeats: Count = 1
    """Observations in each cell."""
    unequal: bool = False
    """Whether each cell has a random number of observations instead, from 1 to `repeats`."""
    missing: Annotated[float, Bounds(least=0, below=1)] = 0.0
    """The share of cells to leave empty, as far as the table stays connected."""
    noise: NonNegative = 0.05
    """The standard deviation of the noise. The signal's is about 1."""

    def load(self, rng: Generator) -> Samples:
        a = rng.normal(size=(self.styles, self.style_rank))
        b = rng.normal(size=(self.contents, self.content_rank))
        w = rng.normal(size=(self.style_rank, self.content_rank, self.features))
        table = b @ np.tensordot(a, w, 1) / np.sqrt(self.style_rank * self.content_rank)
        style, content, repeat = np.indices((self.styles, self.contents, self.repeats)).reshape(
            3, -1
        )
        values = table[style, content] + self.noise * rng.normal(size=(len(style), self.features))
        counts = np.full(table.shape[:2], self.repeats)
        if self.unequal:
            counts = rng.integers(1, counts, endpoint=True)
        if self.missing:
            counts[choose_holes(counts > 0, self.missing, rng)] = 0
        labels = {"style": [f"s{s}" for s in style], "content": [f"c{c}" for c in content]}
        return Samples(values, labels).take(repeat < counts[style, content])
