from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.algorithms.groups import nearest_rows
from stylecontent_plugins.tables import observed_cells, places
from stylecontent_plugins.tasks.classification import Prediction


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
        donors = order[filled[np.ix_(order, wanted)].argmax(axis=0)]
        return np.asarray(table.means[donors, wanted])

    def classify(self, batch: Samples, equal_counts: bool = False) -> Prediction:
        """Give each row the content of the nearest training sample."""
        classes, known = self.train.index(self.train.content)
        chosen = known[nearest_rows(batch.vectors, self.train.vectors)]
        return Prediction(classes, (chosen[:, None] == np.arange(len(classes))).astype(float))


class Nearest(Model):
    """Baseline: the answer of the nearest training style, or to classify, of the nearest sample."""

    name = "nearest"

    def fit(self, train: Samples, rng: Generator) -> FittedNearest:
        return FittedNearest(train)
