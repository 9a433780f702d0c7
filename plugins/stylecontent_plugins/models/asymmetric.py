from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Positive, Rank, Samples
from stylecontent_plugins.algorithms.adaptation import adapt_style, combine_styles
from stylecontent_plugins.algorithms.bilinear import AsymmetricFit, fit_asymmetric
from stylecontent_plugins.figures.bilinear import draw_bases, draw_spectra
from stylecontent_plugins.models.holes import check_table, filled
from stylecontent_plugins.tables import NamedAxes, cell_places, observed_cells, places


@dataclass(frozen=True)
class FittedAsymmetric(NamedAxes):
    fit: AsymmetricFit
    """Its `styles` are the matrices and its `contents` the vectors, whichever factor owns them."""
    labels: dict[str, Array]
    """The levels of style, then those of content."""
    matrices: str
    diagnostics: dict[str, float]

    def levels(self) -> dict[str, Array]:
        return self.labels

    def complete(self, cells: Mapping[str, Array]) -> Array:
        styles, contents = cell_places(cells, self.labels)
        owners, others = (styles, contents) if self.matrices == "style" else (contents, styles)
        rows = np.empty((len(owners), self.fit.styles.shape[2]))
        for owner in np.unique(owners):
            own = owners == owner
            rows[own] = self.fit.contents[others[own]] @ self.fit.styles[owner]
        return rows

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        shown, means = observed_cells(observed, self.contents)
        wanted = places(contents, self.contents)
        if self.matrices == "content":  # Eq. 3: the new style is a short vector.
            bases = self.fit.styles.swapaxes(0, 1)
            weights = combine_styles(bases[:, shown], np.eye(len(shown)), means)
            return np.tensordot(weights, bases[:, wanted], 1)
        return self.fit.contents[wanted] @ self.style_matrix(self.fit.contents[shown], means)

    def style_matrix(self, vectors: Array, means: Array) -> Array:
        """Least squares. What the examples leave open is taken from the mean training style."""
        return adapt_style(self.fit.styles.mean(axis=0), vectors, means, strength=0)


def draw_asymmetric(fitted: FittedAsymmetric, codec: Any, train: Samples, folder: Path) -> None:
    owners, other = (fitted.styles, train.content)
    if fitted.matrices == "content":
        owners, other = fitted.contents, train.style
    draw_bases(folder / "bases.png", owners, fitted.fit.styles, codec, train)
    spectrum = (fitted.fit.singular_values, fitted.fit.contents.shape[1])
    draw_spectra(folder / "singular_values.png", {other: spectrum})


class Asymmetric(Model):
    """A matrix for each level of one factor, and a vector for each of the other (Eqs. 2 to 5).

    It is fitted to cell means by one SVD, and to a new style by least squares.
    """

    name = "asymmetric"

    rank: Rank = None
    """The length of the vectors, or the share of variance to keep. Null keeps all."""
    matrices: Literal["style", "content"] = "style"
    """The factor that gets the matrices: style is Eq. 2, and content is Eq. 3."""
    ridge: Positive | None = None
    """The regularisation with which missing cells are predicted. Null chooses it by validation."""

    def check(self, data: Samples) -> None:
        reduced = data.content if self.matrices == "style" else data.style
        check_table(data, (data.style, data.content), {reduced: ("rank", self.rank)})

    def fit(self, train: Samples, rng: Generator) -> FittedAsymmetric:
        table = train.table()
        means, counts = table.means, table.counts
        if self.matrices == "content":
            means, counts = means.swapaxes(0, 1), counts.T
        cells = filled(means, counts, self.ridge, rng)
        fit = fit_asymmetric(cells.y, self.rank, weights=cells.weights)
        labels = {train.style: table.styles, train.content: table.contents}
        return FittedAsymmetric(fit, labels, self.matrices, cells.diagnostics)

    def draw(self, fitted: FittedAsymmetric, codec: Any, train: Samples, folder: Path) -> None:
        draw_asymmetric(fitted, codec, train, folder)
