from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.random import Generator

from stylecontent import Array, Incompatible, Model, Positive, Rank, Samples, did_you_mean
from stylecontent_plugins.algorithms.multilinear import fit_multilinear
from stylecontent_plugins.algorithms.tucker import Tucker
from stylecontent_plugins.figures.bilinear import draw_spectra
from stylecontent_plugins.models.holes import check_table, filled
from stylecontent_plugins.tables import cell_places, table_factors, tabulate


@dataclass(frozen=True)
class FittedMultilinear:
    fit: Tucker
    labels: dict[str, Array]
    """Each factor's levels, in the order of the fit's axes."""
    holes: dict[str, float]

    @property
    def diagnostics(self) -> dict[str, float]:
        return {"sweeps": self.fit.sweeps, "converged": self.fit.converged, **self.holes}

    def levels(self) -> dict[str, Array]:
        return self.labels

    def complete(self, cells: Mapping[str, Array]) -> Array:
        return self.fit.at(cell_places(cells, self.labels))


def draw_multilinear(fitted: FittedMultilinear, folder: Path) -> None:
    spectra = zip(fitted.fit.singular_values, fitted.fit.core.shape, strict=False)
    draw_spectra(folder / "singular_values.png", dict(zip(fitted.labels, spectra, strict=True)))


class Multilinear(Model):
    """The symmetric model for any number of factors: a vector for each level, and one core.

    With two factors it is Eq. 1. It is fitted to cell means, which are weighted by their samples.
    """

    name = "multilinear"

    factors: tuple[str, ...] = ()
    """The axes of the table. By default the task's, which are usually style and content."""
    ranks: dict[str, Rank] = field(default_factory=dict)
    """By factor: the length of its vectors, or the share of variance to keep. Others keep all."""
    ridge: Positive | None = None
    """The regularisation with which missing cells are predicted. Null chooses it by validation."""

    def check(self, data: Samples) -> None:
        factors = table_factors(data, self.factors, "model.factors")
        for name in self.ranks.keys() - set(factors):
            raise Incompatible(
                f"model.ranks.{name} names no axis of the table. {did_you_mean(name, factors)}"
            )
        check_table(data, factors, {name: (f"ranks.{name}", r) for name, r in self.ranks.items()})

    def fit(self, train: Samples, rng: Generator) -> FittedMultilinear:
        factors = table_factors(train, self.factors, "model.factors")
        cells = filled(*tabulate(train, factors), self.ridge, rng)
        fit = fit_multilinear(cells.y, list(map(self.ranks.get, factors)), weights=cells.weights)
        labels = {factor: train.levels(factor) for factor in factors}
        return FittedMultilinear(fit, labels, cells.diagnostics)

    def draw(self, fitted: FittedMultilinear, codec: Any, train: Samples, folder: Path) -> None:
        draw_multilinear(fitted, folder)
