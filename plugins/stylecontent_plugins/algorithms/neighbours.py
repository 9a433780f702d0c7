"""What the nearby training samples say of a sample's class, whatever its style."""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import closeness, group_spread, in_blocks, softmax

WIDTH = 0.1  # The kernel's variance, as a share of the spread.
DOUBT = 0.01  # A finite sample cannot show that a class is impossible.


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
        """The log of each class's share (n, C) of a Gaussian kernel about each row of `x`."""
        members, variance = np.eye(self.count)[self.classes], WIDTH * self.spread
        blocks = in_blocks(x, self.rows)
        shares = [softmax(closeness(b, self.rows) / variance) @ members for b in blocks]
        return np.asarray(np.log(np.concatenate(shares) + DOUBT))


def fit_neighbours(rows: Array, classes: Array) -> Neighbours:
    """The `rows` (N, K) are in units of their spread within classes, unless there is none."""
    spread = group_spread(rows, classes)
    return Neighbours(rows, classes, int(classes.max()) + 1, max(spread, DOUBT))
