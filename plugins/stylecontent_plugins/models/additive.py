from collections.abc import Mapping
from dataclasses import dataclass

from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.algorithms.imputation import add_effects, additive_effects
from stylecontent_plugins.tables import cell_places, observed_cells, occupied, places


@dataclass(frozen=True)
class FittedAdditive:
    labels: dict[str, Array]
    effects: tuple[Array, ...]
    """A vector for each style, and one for each content."""

    def levels(self) -> dict[str, Array]:
        return self.labels

    def complete(self, cells: Mapping[str, Array]) -> Array:
        return add_effects(self.effects, cell_places(cells, self.labels))

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        (_, known), (_, effects) = self.labels.values(), self.effects
        shown, means = observed_cells(observed, known)
        rows: Array = effects[places(contents, known)] + (means - effects[shown]).mean(axis=0)
        return rows


class Additive(Model):
    """Baseline: row and column means. A cell is its style's vector plus its content's.

    They are fitted to the observed cells by least squares, so holes do not bias them.
    """

    name = "additive"

    def check(self, data: Samples) -> None:
        occupied(data, (data.style, data.content))

    def fit(self, train: Samples, rng: Generator) -> FittedAdditive:
        table = train.table()
        labels = {train.style: table.styles, train.content: table.contents}
        return FittedAdditive(labels, additive_effects(table.means, table.counts > 0))
