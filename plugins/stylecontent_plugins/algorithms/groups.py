"""Statistics of rows that belong to groups, for certain or with some probability."""

import numpy as np

from stylecontent_plugins.algorithms import Array

BLOCK = 2**22  # Distances that are held at once.


def group_rows(groups: Array, count: int = 0) -> list[Array]:
    """The indices of the rows in each of at least `count` groups, numbered from 0."""
    ends = np.cumsum(np.bincount(groups, minlength=count))
    return np.split(np.argsort(groups, kind="stable"), ends)[:-1]


def group_means(x: Array, groups: Array, count: int = 0) -> Array:
    """The mean row of each of at least `count` groups, numbered from 0; zero for an empty one."""
    members = group_rows(groups, count)
    means = np.zeros((len(members), x.shape[1]))
    for mean, rows in zip(means, members, strict=True):
        if len(rows):
            mean[:] = x[rows].mean(axis=0, dtype=float)
    return means


def within_groups(x: Array, groups: Array) -> Array:
    """Each row less the mean of its group."""
    return np.asarray(x - group_means(x, groups)[groups])


def group_spread(x: Array, groups: Array) -> float:
    """The mean squared distance from a row to the mean of its group."""
    return float(np.sum(within_groups(x, groups) ** 2) / len(x))


def closeness(x: Array, centres: Array) -> Array:
    """-|x - centre|^2 / 2, shaped (rows, centres), up to a constant in each row."""
    origin = centres.mean(axis=0, dtype=float)  # Far from zero, the squares would cancel.
    centres = centres - origin
    return np.asarray((x - origin) @ centres.T - np.sum(centres**2, axis=1) / 2)


def in_blocks(x: Array, known: Array) -> list[Array]:
    """The rows of `x`, in pieces whose distances to all the `known` rows can be held at once."""
    return np.array_split(x, min(len(x), 1 + len(x) * len(known) // BLOCK))


def nearest_rows(x: Array, known: Array) -> Array:
    """For each row of `x`, the index of the nearest row of `known`."""
    return np.concatenate([closeness(block, known).argmax(axis=1) for block in in_blocks(x, known)])


def softmax(scores: Array) -> Array:
    """Each row of log odds as probabilities."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def balance(probabilities: Array, rounds: int = 50) -> Array:
    """Rescale the classes (columns) until each expects as many rows: Sinkhorn's iteration."""
    balanced = probabilities + 1e-30
    for _ in range(rounds):
        balanced /= balanced.sum(axis=0)
        balanced /= balanced.sum(axis=1, keepdims=True)
    return balanced
