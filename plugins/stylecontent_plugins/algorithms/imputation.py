"""Predicting the missing cells of a table, with no rank to choose.

The table is taken to be Gaussian, with a covariance that is the Kronecker product of one matrix for
each factor. That is Eq. 1 of Freeman & Tenenbaum (1997) at full rank, with a Gaussian prior on W.
`y` is (levels of each factor..., features), and `observed` is boolean, without the last axis.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.cells import choose_holes
from stylecontent_plugins.algorithms.subspace import gram, multiply, multiply_at, sketch

RIDGES = np.logspace(1 / 3, -6, 20)  # As shares of a covariance's mean diagonal.
WIDTH = 128  # The features of the sketch from which covariances are learned.
BLOCK, PASSES = 2048, 4  # The most holes that are solved for at once, and rounds of more.
HELD_OUT, ENOUGH = 0.1, 60  # Validation hides this share of the cells, until it has seen so many.


def additive_effects(y: Array, observed: Array) -> tuple[Array, ...]:
    """A vector for each level of each factor. Their sums are the least-squares fit to the cells."""
    edges = np.cumsum([0, *observed.shape])
    levels = np.argwhere(observed) + edges[:-1]
    normal = np.zeros((edges[-1], edges[-1]))
    np.add.at(normal, (levels[:, :, None], levels[:, None, :]), 1)
    axes = set(range(observed.ndim))
    sums = [np.sum(y, tuple(axes - {axis}), where=observed[..., None]) for axis in sorted(axes)]
    effects = np.linalg.pinv(normal, 1e-12, hermitian=True) @ np.concatenate(sums)
    return tuple(np.split(effects, edges[1:-1]))


def add_effects(effects: Sequence[Array], cells: Sequence[Array]) -> Array:
    """The additive model's rows for `cells`, which holds an array of levels for each factor."""
    return np.asarray(sum(effect[levels] for effect, levels in zip(effects, cells, strict=True)))


def with_means(y: Array, observed: Array) -> Array:
    """A copy of `y`, with the additive model in its holes."""
    table = np.array(y, dtype=float, order="C")
    table[~observed] = add_effects(additive_effects(y, observed), np.nonzero(~observed))
    return table


def impute(y: Array, observed: Array, ridge: float) -> Array:
    """`y`, with the posterior mean in each hole. `ridge` is added to each factor's covariance."""
    table, offset = _start(y, observed)
    rough = sketch(table, WIDTH)
    *_, precisions = anneal(rough, ~observed, [*RIDGES[ridge < RIDGES], ridge])
    if rough is not table:
        _condition(table, ~observed, precisions, most=BLOCK)
    table += offset
    table[observed] = y[observed]
    return table


def choose_ridge(y: Array, observed: Array, rng: Generator) -> float:
    """The ridge under which observed cells that are held out are predicted best."""
    y, errors, seen = sketch(y, WIDTH), np.zeros(len(RIDGES)), 0
    for _ in range(5):
        held = choose_holes(observed, HELD_OUT, rng)
        table, offset = _start(y, observed & ~held)
        curve = np.full(len(RIDGES), np.inf)
        for step, _ in enumerate(anneal(table, ~observed | held, RIDGES.tolist())):
            curve[step] = np.sum((table[held] + offset - y[held]) ** 2)
            if step > curve.argmin() + 2 and curve[step] > 1.01 * curve.min():
                break
        errors, seen = errors + curve, seen + held.sum()
        if seen >= ENOUGH:
            break
    return float(RIDGES[errors.argmin()])


def _start(y: Array, observed: Array) -> tuple[Array, Array]:
    """The table with the additive model in its holes, less an offset; and that offset."""
    table = with_means(y, observed)
    mean = table.reshape(observed.size, -1).mean(axis=0)
    # A mean that dominates would swamp the covariances. Removing any other only adds a dimension.
    offset = mean * (2 * observed.size * np.vdot(mean, mean) > np.vdot(table, table))
    table -= offset
    return table, offset


def anneal(table: Array, holes: Array, ridges: Sequence[float]) -> Iterator[list[Array]]:
    """For each ridge in turn, refit the factors' precisions, and then the holes of `table`.

    Each covariance is measured with the other factors whitened (the flip-flop algorithm).
    """
    roots: dict[int, Array] = {}
    for ridge in ridges:
        for axis, length in enumerate(holes.shape):
            whitened = table
            for other in sorted(roots.keys() - {axis}):
                whitened = multiply(whitened, roots[other], other)
            covariance = gram(whitened, axis)
            covariance /= covariance.diagonal().mean() or 1
            roots[axis] = np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(length)))
        precisions = [root.T @ root for root in roots.values()]
        _condition(table, holes, precisions, most=BLOCK // 4)
        yield precisions


def _condition(table: Array, holes: Array, precisions: Sequence[Array], most: int) -> None:
    """Set the holes to their mean given all other cells.

    That is exact for up to `most` holes. More are taken a block at a time (Gauss-Seidel).
    """
    cells = np.argwhere(holes)
    blocks = np.array_split(cells, max(math.ceil(len(cells) / most), 1))
    for block in blocks * (PASSES if len(blocks) > 1 else 1):
        coupling = np.ones((len(block), len(block)))
        for precision, levels in zip(precisions, block.T, strict=True):
            coupling *= precision[levels][:, levels]
        coupling.flat[:: len(block) + 1] *= 1 + 1e-12  # Conditions multiply, and may pass 1e16.
        pull = multiply_at(table, precisions, block.T)
        table[tuple(block.T)] -= np.linalg.solve(coupling, pull)
