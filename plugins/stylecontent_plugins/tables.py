"""Labels and cells of a table, as both tasks and models need them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from stylecontent import Array, Incompatible, InputError, Samples, did_you_mean
from stylecontent_plugins.algorithms.cells import linked

SPARSEST, SMALL = 0.05, 4096  # The least share of its cells that a table needs, unless it is small.
AXES = "axes"
"""The key in `meta` under which a task names the factors that span its table."""


class NamedAxes:
    """For a fitted table whose `labels` give the levels of style, and then those of content."""

    labels: dict[str, Array]

    @property
    def styles(self) -> Array:
        return next(iter(self.labels.values()))

    @property
    def contents(self) -> Array:
        return list(self.labels.values())[1]


def places(labels: Array, known: Array) -> Array:
    """The index in `known` of each label."""
    index = {label: place for place, label in enumerate(known.tolist())}
    for label in labels.tolist():
        if label not in index:
            raise InputError(
                f'The model was not trained on "{label}". {did_you_mean(label, index)}'
            )
    return np.array([index[label] for label in labels.tolist()], dtype=int)


def cell_places(cells: Mapping[str, Array], levels: Mapping[str, Array]) -> list[Array]:
    """For each factor in `levels`, the index of every cell's label."""
    for factor in levels.keys() - cells.keys():
        raise Incompatible(
            f"The model's table has {factor} as an axis, and the task's cells have no single "
            f"{factor}. Add it to task.factors."
        )
    return [places(cells[factor], known) for factor, known in levels.items()]


def table_factors(data: Samples, named: Sequence[str], setting: str) -> Sequence[str]:
    """The `named` factors, or else the task's, or else style and content."""
    factors: Sequence[str] = named or data.meta.get(AXES, (data.style, data.content))
    if len(set(factors)) < max(len(factors), 2):
        raise Incompatible(f"{setting}={list(factors)} must name two or more different factors.")
    for factor in set(factors) - data.factors.keys():
        raise Incompatible(
            f'{setting}: the data have no factor "{factor}". {did_you_mean(factor, data.factors)}'
        )
    return factors


def tabulate(data: Samples, factors: Sequence[str]) -> tuple[Array, Array]:
    """The means and the counts of `Samples.table`, with an axis for each of `factors`."""
    labels, rows = zip(*map(data.index, factors), strict=True)
    counts = np.zeros([len(levels) for levels in labels], int)
    cells = {"style": np.zeros(len(data), str), "content": np.ravel_multi_index(rows, counts.shape)}
    flat = Samples(data.values, cells).table()
    at = np.unravel_index(flat.contents.astype(int), counts.shape)
    means = np.zeros((*counts.shape, flat.means.shape[2]))
    means[at], counts[at] = flat.means[0], flat.counts[0]
    return means, counts


def observed_cells(observed: Samples, known: Array) -> tuple[Array, Array]:
    """The contents that a new style shows, as indices in `known`, and the mean of each."""
    one_style = {observed.style: np.zeros(len(observed), str), observed.content: observed.contents}
    table = Samples(
        observed.values, one_style, style=observed.style, content=observed.content
    ).table()
    return places(table.contents, known), table.means[0]


def occupied(data: Samples, factors: Sequence[str]) -> Array:
    """Which cells of the table over `factors` have a sample. They must hang together."""
    labels, rows = zip(*map(data.index, factors), strict=True)
    shape = [len(levels) for levels in labels]
    if math.prod(shape) > max(len(data) / SPARSEST, SMALL):
        raise Incompatible(
            f"{len(data)} samples leave nearly all of the {math.prod(shape)} cells of "
            f"{' x '.join(factors)} empty. Choose factors that are crossed, or drop rare levels."
        )
    observed = np.zeros(shape, bool)
    observed[rows] = True
    if not observed.all():
        for factor, levels, reached in zip(factors, labels, linked(observed), strict=True):
            if not reached.all():
                raise Incompatible(
                    f"The table of {' x '.join(factors)} falls into unconnected parts: no chain of "
                    f'observed cells links {factor} "{levels[reached][0]}" to {factor} '
                    f'"{levels[~reached][0]}". Add a sample that joins them, or fit each alone.'
                )
    return observed
