"""Statistics of rows that belong to groups, for certain or with some probability."""

import numpy as np

from stylecontent_plugins.algorithms import Array

BLOCK = 2**22  # Distances that are held at once.


def group_means(x: Array, groups: Array, count: int = 0) -> Array:
    """The mean row of each of at least `count` groups, numbered from 0; zero for an empty one."""
    sizes = np.bincount(groups, minlength=count)
    means = np.zeros((len(sizes), x.shape[1]))
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(sizes)[:-1])
    for group in np.flatnonzero(sizes):
        means[group] = x[members[group]].mean(axis=0, dtype=float)
    return means


def closeness(x: Array, centres: Array) -> Array:
    """-|x - centre|^2 / 2, shaped (rows, centres), up to a constant in each row."""
    origin = centres.mean(axis=0, dtype=float)  # Far from zero, the squares would cancel.
    centres = centres - origin
    return np.asarray((x - origin) @ centres.T - np.sum(centres**2, axis=1) / 2)


def nearest_rows(x: Array, known: Array) -> Array:
    """For each row of `x`, the index of the nearest row of `known`."""
    blocks = np.array_split(x, min(len(x), 1 + len(x) * len(known) // BLOCK))
    return np.concatenate([closeness(block, known).argmax(axis=1) for block in blocks])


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
