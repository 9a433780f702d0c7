"""Telling measurements from the numbers that only count or name a table's rows."""

import re
from collections.abc import Mapping

import numpy as np

from stylecontent import Array
from stylecontent_plugins.readers.columns import UNNAMED

COUNTER = re.compile(
    r"(.*[\W_])?id|index|row|rep|repeat|repetition|replicate|take|trial|session|fold|split",
    re.IGNORECASE,
)
SLACK = 1.5  # A counter still shows after up to a third of its rows were dropped.


def groupings(factors: Mapping[str, Array]) -> dict[str, Array]:
    """Each row's group within each of two factors, and within both."""
    (style, styles), (content, contents) = (
        (name, np.unique(labels, return_inverse=True)[1]) for name, labels in factors.items()
    )
    cells = np.unique(styles * (contents.max() + 1) + contents, return_inverse=True)[1]
    return {style: styles, content: contents, f"{style} and {content}": cells}


def bookkeeping(name: str, values: Array, groups: Mapping[str, Array]) -> str | None:
    """Why a column is no measurement, if it is none. The rows' order does not count.

    Such a column gives a sorted table's labels away, or at best adds noise.
    """
    if name.startswith(UNNAMED):
        return "has no name"
    span = np.ptp(values) + 1
    if span == 1 or (values != np.round(values)).any():
        return None
    levels, codes = np.unique(values, return_inverse=True)
    if len(levels) == len(values) and span <= SLACK * len(values):
        return "counts rows"
    for place, (factor, group) in enumerate(groups.items()):
        sizes = np.bincount(group)
        if len(sizes) > 0.75 * len(values):  # Among lone rows, any column would pass both tests.
            continue
        pairs = 1 + np.count_nonzero(np.diff(np.sort(group * len(levels) + codes)))
        if pairs == len(values) and span <= SLACK * sizes.max():
            return f"counts rows within each {factor}"
        # Within a cell, by contrast, a measurement may well repeat.
        if place < 2 and pairs == len(sizes):
            return f"is fixed by {factor}"
    return "is named like a counter" if COUNTER.fullmatch(name) else None
