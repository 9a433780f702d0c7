from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Rank, Samples
from stylecontent_plugins.algorithms.adaptation import adapt_style, combine_styles
from stylecontent_plugins.algorithms.bilinear import AsymmetricFit, fit_asymmetric
from stylecontent_plugins.figures.bilinear import draw_bases, draw_spectra
from stylecontent_plugins.models.tables import check_complete, check_rank, observed_cells, places


@dataclass(frozen=True)
class FittedAsymmetric:
    fit: AsymmetricFit
    """Its `styles` are the matrices and its `contents` the vectors, whichever factor owns them."""
    styles: Array
    contents: Array
    matrices: str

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

    rank: Rank = 0.95
    """The length of the vectors, or the share of variance to keep. Null keeps all."""
    matrices: Literal["style", "content"] = "style"
    """The factor that gets the matrices: style is Eq. 2, and content is Eq. 3."""

    def check(self, data: Samples) -> None:
        check_complete(data)
        check_rank(
            "rank", self.rank, data, data.content if self.matrices == "style" else data.style
        )

    def fit(self, train: Samples, rng: Generator) -> FittedAsymmetric:
        table = train.table()
        y = table.means if self.matrices == "style" else table.means.swapaxes(0, 1)
        fit = fit_asymmetric(y, self.rank)
        return FittedAsymmetric(fit, table.styles, table.contents, self.matrices)

    def draw(self, fitted: FittedAsymmetric, codec: Any, train: Samples, folder: Path) -> None:
        draw_asymmetric(fitted, codec, train, folder)
