from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.models.tables import observed_cells, places


@dataclass(frozen=True)
class FittedNearest:
    train: Samples

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        """Copy each content from the nearest style that has it."""
        table = self.train.table()
        shown, means = observed_cells(observed, table.contents)
        wanted, filled = places(contents, table.contents), table.counts > 0
        squares = np.array([np.sum((style[shown] - means) ** 2, axis=1) for style in table.means])
        shared = filled[:, shown].sum(axis=1)
        distances = np.sum(squares * filled[:, shown], axis=1) / np.maximum(shared, 1)
        order = np.lexsort((distances, shared == 0))
        return table.means[order[filled[order][:, wanted].argmax(axis=0)], wanted]  # type: ignore[no-any-return]


class Nearest(Model):
    """Baseline: the answer of the nearest training style."""

    name = "nearest"

    def fit(self, train: Samples, rng: Generator) -> FittedNearest:
        return FittedNearest(train)
