from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Positive, Rank, Samples, Share
from stylecontent_plugins.algorithms.adaptation import adapt_style, choose_strength, combine_styles
from stylecontent_plugins.algorithms.bilinear import fit_asymmetric
from stylecontent_plugins.models.asymmetric import FittedAsymmetric, draw_asymmetric
from stylecontent_plugins.models.holes import check_table, filled


@dataclass(frozen=True)
class FittedRegularized(FittedAsymmetric):
    prior_weight: float | None

    def style_matrix(self, vectors: Array, means: Array) -> Array:
        prior = np.tensordot(combine_styles(self.fit.styles, vectors, means), self.fit.styles, 1)
        if self.prior_weight is None:
            return adapt_style(prior, vectors, means, choose_strength(prior, vectors, means))
        if self.prior_weight == 1:
            return prior
        return adapt_style(prior, vectors, means, self.prior_weight / (1 - self.prior_weight))


class Regularized(Model):
    """The asymmetric model, with a new style pulled toward a blend of the known ones (Eq. 6).

    The blend is the linear combination of training styles that best fits the observed contents.
    """

    name = "regularized"

    rank: Rank = None
    """The length of the content vectors, or the share of variance to keep. Null keeps all."""
    prior_weight: Share | None = None
    """The paper's lambda. Null selects it by leaving out each observed content in turn."""
    ridge: Positive | None = None
    """The regularisation with which missing cells are predicted. Null chooses it by validation."""

    def check(self, data: Samples) -> None:
        check_table(data, (data.style, data.content), {data.content: ("rank", self.rank)})

    def fit(self, train: Samples, rng: Generator) -> FittedRegularized:
        table = train.table()
        cells = filled(table.means, table.counts, self.ridge, rng)
        fit = fit_asymmetric(cells.y, self.rank, weights=cells.weights)
        labels = {train.style: table.styles, train.content: table.contents}
        return FittedRegularized(fit, labels, "style", cells.diagnostics, self.prior_weight)

    def draw(self, fitted: FittedRegularized, codec: Any, train: Samples, folder: Path) -> None:
        draw_asymmetric(fitted, codec, train, folder)
