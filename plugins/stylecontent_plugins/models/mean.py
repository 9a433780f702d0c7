from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Samples, Table
from stylecontent_plugins.models.tables import places


def content_means(table: Table) -> Array:
    """Each content's mean over the styles that have it."""
    return table.means.sum(axis=0) / np.count_nonzero(table.counts, axis=0)[:, None]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class FittedMean:
    contents: Array
    means: Array

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        return self.means[places(contents, self.contents)]


class Mean(Model):
    """Baseline: each content's mean over the training styles, whatever the new style is like."""

    name = "mean"

    def fit(self, train: Samples, rng: Generator) -> FittedMean:
        table = train.table()
        return FittedMean(table.contents, content_means(table))
