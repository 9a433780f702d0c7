"""What the models that work on a table of cell means have in common."""

import numpy as np

from stylecontent import Array, Incompatible, InputError, Samples, did_you_mean


def places(labels: Array, known: Array) -> Array:
    """The index in `known` of each label."""
    index = {label: place for place, label in enumerate(known.tolist())}
    for label in labels.tolist():
        if label not in index:
            raise InputError(
                f'The model was not trained on "{label}". {did_you_mean(label, index)}'
            )
    return np.array([index[label] for label in labels.tolist()], dtype=int)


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


def check_complete(data: Samples) -> None:
    (styles, rows), (contents, columns) = data.index(data.style), data.index(data.content)
    filled = np.zeros((len(styles), len(contents)), bool)
    filled[rows, columns] = True
    for row, column in np.argwhere(~filled):
        raise Incompatible(
            f'No sample has {data.style} "{styles[row]}" and {data.content} "{contents[column]}". '
            "This model needs every cell of the table filled."
        )
