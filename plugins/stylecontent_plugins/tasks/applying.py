"""What the tasks' `apply` methods share. A result is the given rows with answers, or new rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.algorithms.groups import group_rows

SYNTHESISED = "synthesised"
"""Set in the `meta` of a result whose rows are new."""


def by_style(samples: Samples) -> Iterator[tuple[str, Array]]:
    """Each style's label, and the indices of its rows."""
    styles, places = samples.index(samples.style)
    return zip(styles.tolist(), group_rows(places), strict=True)


def trained_levels(samples: Samples, factor: str) -> Array:
    """The labels of `factor` that the pipeline was fitted to."""
    return np.asarray(samples.meta["levels"][factor])


def require_labels(samples: Samples, *factors: str) -> None:
    for factor in factors:
        if factor not in samples.factors:
            raise InputError(f'Each sample needs its "{factor}". Add those labels to the input.')


def new_rows(given: Samples, parts: Sequence[tuple[Array | str, Array | str, Array]]) -> Samples:
    """Synthesised samples, from parts that are each style labels, content labels and values."""
    if not parts:
        raise InputError("The input lacks nothing that the model was trained on: nothing to add.")

    def column(index: int) -> Array:
        return np.concatenate([np.broadcast_to(part[index], len(part[2])) for part in parts])

    return replace(
        given,
        values=np.concatenate([values for _, _, values in parts]),
        factors={given.style: column(0), given.content: column(1)},
        annotations={},
        meta={**given.meta, SYNTHESISED: True},
    )


def with_answers(given: Samples, predicted: Array, **numbers: Array) -> Samples:
    """The given rows, each with its predicted label and any further answers."""
    return replace(given, factors={**given.factors, "predicted": predicted}, annotations=numbers)
