from dataclasses import dataclass

from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.models.mean import content_means
from stylecontent_plugins.models.translating import observations
from stylecontent_plugins.tasks.translation_scores import Translated


@dataclass(frozen=True)
class FittedUncorrected:
    styles: Array
    contents: Array
    means: Array

    def translate(self, observed: Samples) -> Translated:
        new = observations(observed, self.means.shape[1])[None].repeat(len(self.styles), axis=0)
        return Translated(self.styles, new, self.contents, self.means)


class Uncorrected(Model):
    """Baseline for translation: style changes nothing, so an observation stays as it was seen."""

    name = "uncorrected"

    def fit(self, train: Samples, rng: Generator) -> FittedUncorrected:
        table = train.table()
        return FittedUncorrected(table.styles, table.contents, content_means(table))
