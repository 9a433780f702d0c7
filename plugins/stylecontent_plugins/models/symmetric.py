from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Incompatible, Model, Rank, Samples
from stylecontent_plugins.algorithms import translation
from stylecontent_plugins.algorithms.adaptation import combine_styles
from stylecontent_plugins.algorithms.bilinear import SymmetricFit, fit_symmetric
from stylecontent_plugins.figures.bilinear import draw_spectra
from stylecontent_plugins.models.tables import check_complete, check_rank, observed_cells, places
from stylecontent_plugins.models.translating import observations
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
class FittedSymmetric:
    fit: SymmetricFit
    styles: Array
    contents: Array
    solver: str
    steps: int
    independent_features: int
    """How many dimensions of the training data rise above their noise."""

    @property
    def diagnostics(self) -> dict[str, float]:
        return {"sweeps": self.fit.sweeps, "converged": self.fit.converged}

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

    def check(self, data: Samples) -> None:
        check_complete(data)
        check_rank("style_rank", self.style_rank, data, data.style)
        check_rank("content_rank", self.content_rank, data, data.content)

    def fit(self, train: Samples, rng: Generator) -> FittedSymmetric:
        table = train.table()
        fit = fit_symmetric(table.means, self.style_rank, self.content_rank)
        left_over = max(float(np.vdot(table.means, table.means)) - np.sum(fit.core**2), 0)
        sigma = np.sqrt(left_over / max(table.means.size - fit.core.size, 1))
        features = translation.independent_features(table.means, sigma)
        return FittedSymmetric(fit, table.styles, table.contents, self.solver, self.steps, features)

    def draw(self, fitted: FittedSymmetric, codec: Any, train: Samples, folder: Path) -> None:
        spectra = zip(fitted.fit.singular_values, fitted.fit.core.shape, strict=False)
        factors = (train.style, train.content)
        draw_spectra(folder / "singular_values.png", dict(zip(factors, spectra, strict=True)))
