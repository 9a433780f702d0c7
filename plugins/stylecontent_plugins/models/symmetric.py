from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Incompatible, Model, Positive, Rank, Samples
from stylecontent_plugins.algorithms import translation
from stylecontent_plugins.algorithms.adaptation import combine_styles
from stylecontent_plugins.algorithms.bilinear import SymmetricFit, fit_symmetric
from stylecontent_plugins.models.holes import check_table, filled
from stylecontent_plugins.models.multilinear import FittedMultilinear, draw_multilinear
from stylecontent_plugins.models.translating import observations
from stylecontent_plugins.tables import observed_cells, places
from stylecontent_plugins.tasks.translation_scores import Translated

SETTLED = 1e-7  # An alternating step this short changes no score.
REMEDY = (
    "Lower model.content_rank or model.style_rank, give richer observations (for colours, "
    "samples that differ in specularity), or use model=bayesian, which falls back on priors."
)


def _require_determined(interaction: Array, rows: Array, style: Array) -> None:
    if not translation.is_determined(interaction, rows, style):
        raise Incompatible(
            "The translation is not identifiable: other styles or contents fit these "
            f"observations just as well. {REMEDY}"
        )


@dataclass(frozen=True)
class FittedSymmetric(FittedMultilinear):
    fit: SymmetricFit
    solver: str
    steps: int
    independent_features: int
    """How many dimensions of the training data rise above their noise."""

    @property
    def styles(self) -> Array:
        return next(iter(self.labels.values()))

    @property
    def contents(self) -> Array:
        return list(self.labels.values())[1]

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        shown, means = observed_cells(observed, self.contents)
        style = combine_styles(self.fit.interaction, self.fit.contents[shown], means)
        vectors = self.fit.contents[places(contents, self.contents)]
        return vectors @ np.tensordot(style, self.fit.interaction, 1)  # type: ignore[no-any-return]

    def translate(self, observed: Samples) -> Translated:
        interaction, styles, contents = translation.trimmed(self.fit)
        rows = observations(observed, interaction.shape[2])
        caveat = translation.shortage(interaction.shape, len(rows), self.independent_features)
        # Noise can hide a weak dimension that still helps, so a shortage of one only warns.
        lenient = min(self.independent_features + 1, interaction.shape[2])
        if translation.shortage(interaction.shape, len(rows), lenient):
            raise Incompatible(f"{caveat} {REMEDY}")
        starts = translation.likely_styles(interaction, styles, rows)
        # Checked at the start too, since the alternating equations would be singular.
        _require_determined(interaction, rows, starts[0])
        if self.solver == "alternating":
            style = translation.alternate(interaction, rows, starts[0], self.steps, SETTLED)
        else:
            style = translation.project(interaction, rows, starts)
        _require_determined(interaction, rows, style)
        style = translation.fix_scale(interaction, styles, style)
        vectors = translation.fit_contents(interaction, style, rows)
        new = translation.blend(styles, vectors @ interaction)
        known = contents @ translation.blend(style, interaction)
        return Translated(self.styles, new, self.contents, known, caveat and f"{caveat} {REMEDY}")


class Symmetric(Model):
    """A vector for each style and each content, and their interaction W (Eq. 1).

    It is fitted to cell means by iterated SVD. A new style is the best linear combination of the
    training styles. To translate, W is held fixed and both vectors are fitted (Section 7).
    """

    name = "symmetric"

    style_rank: Rank = None
    """The length of the style vectors, or the share of variance to keep. Null keeps all."""
    content_rank: Rank = None
    """The length of the content vectors, or the share of variance to keep. Null keeps all."""
    solver: Literal["projection", "alternating"] = "projection"
    """For translation: variable projection, or the paper's alternating least squares."""
    steps: Count = 10_000
    """The most steps that the alternating solver takes."""
    ridge: Positive | None = None
    """The regularisation with which missing cells are predicted. Null chooses it by validation."""

    def check(self, data: Samples) -> None:
        ranks = {
            data.style: ("style_rank", self.style_rank),
            data.content: ("content_rank", self.content_rank),
        }
        check_table(data, list(ranks), ranks)

    def fit(self, train: Samples, rng: Generator) -> FittedSymmetric:
        table = train.table()
        cells = filled(table.means, table.counts, self.ridge, rng)
        fit = fit_symmetric(cells.y, self.style_rank, self.content_rank, weights=cells.weights)
        if cells.weights is None:  # The fit is then a projection, and need not be rendered.
            left_over = max(float(np.vdot(cells.y, cells.y)) - np.sum(fit.core**2), 0)
        else:
            left_over = np.sum((cells.y - fit.reconstruct()) ** 2)
        sigma = np.sqrt(left_over / max(cells.y.size - fit.core.size, 1))
        features = translation.independent_features(cells.y, sigma)
        labels = {train.style: table.styles, train.content: table.contents}
        return FittedSymmetric(fit, labels, cells.diagnostics, self.solver, self.steps, features)

    def draw(self, fitted: FittedSymmetric, codec: Any, train: Samples, folder: Path) -> None:
        draw_multilinear(fitted, folder)
