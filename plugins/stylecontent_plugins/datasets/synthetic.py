import numpy as np
from numpy.random import Generator

from stylecontent import Count, Dataset, NonNegative, Samples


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
    noise: NonNegative = 0.05
    """The standard deviation of the noise. The signal's is about 1."""

    def load(self, rng: Generator) -> Samples:
        a = rng.normal(size=(self.styles, self.style_rank))
        b = rng.normal(size=(self.contents, self.content_rank))
        w = rng.normal(size=(self.style_rank, self.content_rank, self.features))
        table = b @ np.tensordot(a, w, 1) / np.sqrt(self.style_rank * self.content_rank)
        style, content, _ = np.indices((self.styles, self.contents, self.repeats)).reshape(3, -1)
        values = table[style, content] + self.noise * rng.normal(size=(len(style), self.features))
        return Samples(
            values, {"style": [f"s{s}" for s in style], "content": [f"c{c}" for c in content]}
        )
