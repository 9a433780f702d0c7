from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Incompatible, Model, Positive, Rank, Samples
from stylecontent_plugins.algorithms import priors, translation
from stylecontent_plugins.algorithms.adaptation import combine_styles
from stylecontent_plugins.algorithms.bilinear import SymmetricFit, fit_symmetric
from stylecontent_plugins.models.holes import Filled, check_table, filled
from stylecontent_plugins.models.multilinear import FittedMultilinear, draw_multilinear
from stylecontent_plugins.models.translating import observations
from stylecontent_plugins.tables import NamedAxes, observed_cells, places
from stylecontent_plugins.tasks.translation_scores import Translated

FreeRanks = tuple[int | None, int | None]

SETTLED = 1e-7  # An alternating step this short changes no score.
SURPLUS = 2  # With fewer features than this for each unknown, full ranks would fit the noise.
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
class FittedSymmetric(FittedMultilinear, NamedAxes):
    fit: SymmetricFit
    solver: str
    steps: int
    independent_features: int
    """How many dimensions of the training data rise above their noise."""
    free_ranks: FreeRanks = (None, None)
    """Where features are few, the dimensions above the noise, for each rank that was left null."""

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        shown, means = observed_cells(observed, self.contents)
        style = combine_styles(self.fit.interaction, self.fit.contents[shown], means)
        vectors = self.fit.contents[places(contents, self.contents)]
        return np.asarray(vectors @ np.tensordot(style, self.fit.interaction, 1))

    def translate(self, observed: Samples) -> Translated:
        rows = observations(observed, self.fit.core.shape[2])
        interaction, caveat = self._identifiable(len(rows))
        styles = self.fit.styles[:, : interaction.shape[0]]
        contents = self.fit.contents[:, : interaction.shape[1]]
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
        return Translated(self.styles, new, self.contents, known, caveat)

    def _identifiable(self, rows: int) -> tuple[Array, str]:
        """The part of W with which so many `rows` can be translated, and any caveat."""
        (styles, contents), features = self.free_ranks, self.independent_features
        whole = translation.trimmed(self.fit.core[:styles, :contents])
        free = [axis for axis, rank in enumerate(self.free_ranks) if rank]
        interaction = translation.lowered(whole, free, rows, features)
        caveat = translation.shortage(whole.shape, rows, features)
        # Noise can hide a weak dimension that still helps, so a shortage of one only warns.
        if translation.shortage(interaction.shape, rows, min(features + 1, whole.shape[2])):
            raise Incompatible(f"{caveat} {REMEDY}")
        if interaction.shape != whole.shape:
            ranks = " and ".join(map(str, interaction.shape[:2]))
            return interaction, f"{caveat} The answer is a coarse one, of ranks {ranks}."
        return interaction, caveat and f"{caveat} {REMEDY}"


class Symmetric(Model):
    """A vector for each style and each content, and their interaction W (Eq. 1).

    It is fitted to cell means by iterated SVD. A new style is the best linear combination of the
    training styles. To translate, W is held fixed and both vectors are fitted (Section 7).
    Where features are few, translation lowers a null rank to one that they can determine.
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
        features, free = self._above_noise(cells, fit)
        labels = {train.style: table.styles, train.content: table.contents}
        return FittedSymmetric(
            fit, labels, cells.diagnostics, self.solver, self.steps, features, free
        )

    def _above_noise(self, cells: Filled, fit: SymmetricFit) -> tuple[int, FreeRanks]:
        """The independent features of the table, and the ranks that translation may choose."""
        null = self.style_rank is None, self.content_rank is None
        if any(null) and cells.y.shape[2] < SURPLUS * sum(fit.core.shape[:2]):
            sigma = priors.measure_misfit(cells.y).sigma  # A full rank leaves no residual.
            *ranks, features = translation.signal_ranks(cells.y, sigma)
            styles, contents = (
                max(r, 1) if free else None for r, free in zip(ranks, null, strict=True)
            )
            return features, (styles, contents)
        if cells.weights is None:  # The fit is then a projection, and need not be rendered.
            left_over = max(float(np.vdot(cells.y, cells.y)) - np.sum(fit.core**2), 0)
        else:
            left_over = np.sum((cells.y - fit.reconstruct()) ** 2)
        sigma = np.sqrt(left_over / max(cells.y.size - fit.core.size, 1))
        return translation.independent_features(cells.y, sigma), (None, None)

    def draw(self, fitted: FittedSymmetric, codec: Any, train: Samples, folder: Path) -> None:
        draw_multilinear(fitted, folder)
