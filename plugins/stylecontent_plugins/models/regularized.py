from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Rank, Samples, Share
from stylecontent_plugins.algorithms.adaptation import adapt_style, choose_strength, combine_styles
from stylecontent_plugins.algorithms.bilinear import fit_asymmetric
from stylecontent_plugins.models.asymmetric import FittedAsymmetric, draw_asymmetric
from stylecontent_plugins.models.tables import check_complete, check_rank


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

    def check(self, data: Samples) -> None:
        check_complete(data)
        check_rank("rank", self.rank, data, data.content)

    def fit(self, train: Samples, rng: Generator) -> FittedRegularized:
        table = train.table()
        fit = fit_asymmetric(table.means, self.rank)
        return FittedRegularized(fit, table.styles, table.contents, "style", self.prior_weight)

    def draw(self, fitted: FittedRegularized, codec: Any, train: Samples, folder: Path) -> None:
        draw_asymmetric(fitted, codec, train, folder)
