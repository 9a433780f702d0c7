"""The distance beyond which a sample belongs to no known class, learned from known ones alone."""

import math
from collections.abc import Callable

import numpy as np

from stylecontent_plugins.algorithms import Array

FOLDS = 5


def learn_threshold(classes: Array, distances: Callable[[Array, Array], Array]) -> float:
    """Cross-validate, with some classes playing strangers. Infinite if the data are too few.

    Each fold holds out a fifth of the `classes` whole, and a fifth of every other's rows.
    `distances(kept, held)` learns from one mask of rows, and gives the other's match distances.
    """
    counts = np.bincount(classes)
    if len(counts) < 3 or counts.max() < 2:
        return math.inf
    turns = np.argsort(np.argsort(classes, kind="stable")) % FOLDS
    known, strange = [], []
    for fold in range(FOLDS):
        strangers = classes % FOLDS == fold
        held = strangers | ((turns == fold) & (counts[classes] > 1))
        if held.any():
            found = distances(~held, held)
            known.append(found[~strangers[held]])
            strange.append(found[strangers[held]])
    return separate(np.concatenate(known), np.concatenate(strange))


def separate(near: Array, far: Array) -> float:
    """The threshold with the least sum of the shares of `near` above it and of `far` below it."""
    if not len(near):
        return math.inf
    values = np.sort(np.concatenate([near, far]))
    cuts = (values[:-1] + values[1:]) / 2
    passed = [np.searchsorted(np.sort(side), cuts, "right") / len(side) for side in (near, far)]
    return float(cuts[np.argmax(passed[0] - passed[1])])
