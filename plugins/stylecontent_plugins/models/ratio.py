from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.algorithms.priors import norms, precision, strengths
from stylecontent_plugins.algorithms.translation import blend
from stylecontent_plugins.models.holes import FIXED_RIDGE, filled
from stylecontent_plugins.models.translating import observations, quotient
from stylecontent_plugins.tables import occupied
from stylecontent_plugins.tasks.translation_scores import Translated

RIDGE = 0.01  # It keeps the content's own markings out of the style.
SOFTENING = 0.5  # Of the mean value. It keeps the ratio from exploding in shadows.


@dataclass(frozen=True)
class FittedRatio:
    styles: Array
    contents: Array
    table: Array

    def translate(self, observed: Samples) -> Translated:
        rows, means = observations(observed, self.table.shape[2]), self.table.mean(axis=1)
        total, of_style = strengths(norms(self.table), norms(rows))
        residual = rows.mean(axis=0) / (total or 1) - means.mean(axis=0)
        weights = of_style * (1 / len(means) + precision(means, 0, RIDGE) @ means @ residual)
        lift = SOFTENING * np.abs(means).mean()
        ratios = quotient(np.abs(means) + lift, np.abs(weights @ means) + lift)
        usual = means[:, None] * total / (of_style or 1)
        new = usual + (rows - blend(weights, usual)) * ratios[:, None]
        return Translated(self.styles, new, self.contents, blend(weights, self.table))


class Ratio(Model):
    """Baseline for translation: the ratio image, by which the mean content changes with style.

    The new style is the blend of the styles' means that best fits what is seen.
    """

    name = "ratio"
    adapts = True

    def check(self, data: Samples) -> None:
        occupied(data, (data.style, data.content))

    def fit(self, train: Samples, rng: Generator) -> FittedRatio:
        table = train.table()
        whole = filled(table.means, table.counts, FIXED_RIDGE, rng).y
        return FittedRatio(table.styles, table.contents, whole)
