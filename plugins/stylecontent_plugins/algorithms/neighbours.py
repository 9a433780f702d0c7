"""What the nearest training samples say of a sample's class, whatever its style."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import group_rows, group_spread, in_blocks

NEAREST = 0.01  # Of the spread. A sample that close, or a copy, is no proof of its class.
MOST_KNOWN = 1024  # Of one class, so that the search is linear in the data.


@dataclass(frozen=True)
class Neighbours:
    rows: Array
    """Shaped (N, K)."""
    classes: Array
    """The class of each row, numbered from 0."""
    count: int
    """The number of classes, C."""
    spread: float
    """The mean squared distance from a row to its class mean."""

    def log_odds(self, x: Array) -> Array:
        """The log density (n, C) of each class at the rows `x`, up to a constant in each row.

        It falls as the K-th power of the distance to the class's nearest sample.
        """
        squares = np.full((len(x), self.count), np.inf)
        for label, members in enumerate(group_rows(self.classes)):
            if len(own := self.rows[members[:: 1 + len(members) // MOST_KNOWN]]):
                blocks = (cdist(block, own, "sqeuclidean") for block in in_blocks(x, own))
                squares[:, label] = np.concatenate([block.min(axis=1) for block in blocks])
        logs = np.log(squares / self.spread + NEAREST)
        return np.asarray(x.shape[1] / 2 * (logs.min(axis=1, keepdims=True) - logs))


def fit_neighbours(rows: Array, classes: Array) -> Neighbours:
    """The `rows` (N, K) are in units of their spread within classes, unless there is none."""
    spread = group_spread(rows, classes)
    return Neighbours(rows, classes, int(classes.max()) + 1, max(spread, NEAREST))
