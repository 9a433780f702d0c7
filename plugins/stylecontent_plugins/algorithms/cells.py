"""Which cells of a table are observed, and what follows from that alone.

`observed` is boolean, with an axis for each factor.
"""

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array


def linked(observed: Array) -> list[Array]:
    """For each axis, whether a chain of observed cells leads from the first one to each level."""
    cells = np.nonzero(observed)
    reached, count = np.arange(len(cells[0])) == 0, 0
    while True:
        levels = [
            np.bincount(index[reached], minlength=length) > 0
            for index, length in zip(cells, observed.shape, strict=True)
        ]
        if count == reached.sum():
            return levels
        count = reached.sum()
        reached = np.any([flags[index] for flags, index in zip(levels, cells, strict=True)], axis=0)


def choose_holes(observed: Array, share: float, rng: Generator) -> Array:
    """A mask of a random `share` of the observed cells, or of as many as can be spared.

    A random spanning tree is spared, so every level keeps a cell and what was linked stays so.
    """
    cells = rng.permutation(np.argwhere(observed))
    nodes = cells + np.cumsum([0, *observed.shape[:-1]])
    part, spare = np.arange(sum(observed.shape)), np.ones(len(cells), bool)
    for cell, levels in enumerate(nodes):
        if len(joined := set(part[levels].tolist())) > 1:
            part[np.isin(part, list(joined))], spare[cell] = min(joined), False
    holes = np.zeros_like(observed)
    chosen = rng.permutation(cells[spare])[: int(np.ceil(share * len(cells) - 1e-9))]
    holes[tuple(chosen.T)] = True
    return holes
