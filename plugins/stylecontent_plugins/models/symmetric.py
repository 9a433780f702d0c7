from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Rank, Samples
from stylecontent_plugins.algorithms.adaptation import combine_styles
from stylecontent_plugins.algorithms.bilinear import SymmetricFit, fit_symmetric
from stylecontent_plugins.figures.bilinear import draw_spectra
from stylecontent_plugins.models.tables import check_complete, check_rank, observed_cells, places


@dataclass(frozen=True)
class FittedSymmetric:
    fit: SymmetricFit
    styles: Array
    contents: Array

    @property
    def diagnostics(self) -> dict[str, float]:
        return {"sweeps": self.fit.sweeps, "converged": self.fit.converged}

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        shown, means = observed_cells(observed, self.contents)
        style = combine_styles(self.fit.interaction, self.fit.contents[shown], means)
        vectors = self.fit.contents[places(contents, self.contents)]
        return vectors @ np.tensordot(style, self.fit.interaction, 1)  # type: ignore[no-any-return]


class Symmetric(Model):
    """A vector for each style and each content, and their interaction W (Eq. 1).

    It is fitted to cell means by iterated SVD. A new style is the best linear combination of the
    training styles.
    """

    name = "symmetric"

    style_rank: Rank = None
    """The length of the style vectors, or the share of variance to keep. Null keeps all."""
    content_rank: Rank = None
    """The length of the content vectors, or the share of variance to keep. Null keeps all."""

    def check(self, data: Samples) -> None:
        check_complete(data)
        check_rank("style_rank", self.style_rank, data, data.style)
        check_rank("content_rank", self.content_rank, data, data.content)

    def fit(self, train: Samples, rng: Generator) -> FittedSymmetric:
        table = train.table()
        fit = fit_symmetric(table.means, self.style_rank, self.content_rank)
        return FittedSymmetric(fit, table.styles, table.contents)

    def draw(self, fitted: FittedSymmetric, codec: Any, train: Samples, folder: Path) -> None:
        spectra = zip(fitted.fit.singular_values, fitted.fit.core.shape, strict=False)
        factors = (train.style, train.content)
        draw_spectra(folder / "singular_values.png", dict(zip(factors, spectra, strict=True)))
