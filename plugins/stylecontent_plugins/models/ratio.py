from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.algorithms.priors import filled
from stylecontent_plugins.algorithms.translation import blend
from stylecontent_plugins.models.translating import observations, quotient
from stylecontent_plugins.tasks.translation_scores import Translated

SOFTENING = 0.1  # Of the mean value. It keeps the ratio from exploding in shadows.


@dataclass(frozen=True)
class FittedRatio:
    styles: Array
    contents: Array
    table: Array

    def translate(self, observed: Samples) -> Translated:
        rows, means = observations(observed, self.table.shape[2]), self.table.mean(axis=1)
        weights = np.linalg.lstsq(means.T, rows.mean(axis=0))[0]
        # Brightness is put down to the content, as in the symmetric model.
        weights *= np.linalg.norm(means, axis=1).mean() / (np.linalg.norm(weights @ means) or 1)
        lift = SOFTENING * np.abs(means).mean()
        ratios = quotient(np.abs(means) + lift, np.abs(weights @ means) + lift)
        new = means[:, None] + (rows - weights @ means) * ratios[:, None]
        return Translated(self.styles, new, self.contents, blend(weights, self.table))


class Ratio(Model):
    """Baseline for translation: the ratio image, by which the mean content changes with style.

    The new style is the blend of the styles' means that best fits the observations.
    """

    name = "ratio"
    adapts = True

    def fit(self, train: Samples, rng: Generator) -> FittedRatio:
        table = train.table()
        return FittedRatio(table.styles, table.contents, filled(table.means, table.counts > 0))
