from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Samples, Table
from stylecontent_plugins.models.translating import observations
from stylecontent_plugins.tables import places
from stylecontent_plugins.tasks.translation_scores import Translated


def content_means(table: Table) -> Array:
    """Each content's mean over the styles that have it."""
    return np.asarray(table.means.sum(axis=0) / np.count_nonzero(table.counts, axis=0)[:, None])


def style_means(table: Table) -> Array:
    """Each style's mean over the contents that it has."""
    return np.asarray(table.means.sum(axis=1) / np.count_nonzero(table.counts, axis=1)[:, None])


@dataclass(frozen=True)
class FittedMean:
    contents: Array
    means: Array
    styles: Array
    style_means: Array

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        return self.means[places(contents, self.contents)]

    def translate(self, observed: Samples) -> Translated:
        count = len(observations(observed, self.means.shape[1]))
        new = self.style_means[:, None].repeat(count, axis=1)
        return Translated(self.styles, new, self.contents, self.means)


class Mean(Model):
    """Baseline: a content's mean over the training styles, whatever the new style is like.

    Likewise, a new content in a known style is that style's mean over the training contents.
    """

    name = "mean"

    def fit(self, train: Samples, rng: Generator) -> FittedMean:
        table = train.table()
        return FittedMean(table.contents, content_means(table), table.styles, style_means(table))
