"""What the models that work on a table of cell means have in common."""

from collections.abc import Mapping, Sequence

import numpy as np

from stylecontent import Array, Incompatible, InputError, Samples, did_you_mean

AXES = "axes"
"""The key in `meta` under which a task names the factors that span its table."""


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


def check_rank(setting: str, rank: float | None, data: Samples, factor: str) -> None:
    levels = len(data.levels(factor))
    if isinstance(rank, int) and rank > levels:
        raise Incompatible(
            f"model.{setting}={rank} is more than the {levels} levels of {factor} in the training "
            f"data. Use {levels} or fewer."
        )
