"""The multilinear fit to a table whose cells have weights, by alternating least squares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.imputation import anneal, with_means
from stylecontent_plugins.algorithms.subspace import around, leading, multiply, sketch

ROUGH, FINE = 48, 256  # The features of the sketch on which most sweeps are made.
EXACT = 1e-14  # A squared error that is rounding alone, as a share of the sum of squares.
LIGHT = 0.2  # The default ridge over the Bayesian one, which gives up more on observed cells.


@dataclass(frozen=True)
class Progress:
    factors: tuple[Array, ...]
    """Orthonormal columns for each axis but the first."""
    ridge: float
    core: Array
    sweeps: int = 0
    converged: bool = False


def fit_weighted(y: Array, weights: Array, ranks: Sequence[int], ridge: float | None) -> Progress:
    """Minimise the sum over cells of weight |y - fit|^2, plus `ridge` |fit|^2 where it is zero.

    `y` is (tables, levels of each factor..., features). The tables share their factors, and each
    has its own core. A `ridge` of None follows the ratio of the misfit to the core's variance.
    """
    y = np.array(y, order="C")
    y[weights == 0] = 0
    # With under two cells for each vector of the core, sweeps crawl and a narrow sketch overfits.
    tight = not weights.all() and 2 * len(y) * math.prod(ranks) > np.count_nonzero(weights)
    rough = sketch(y, FINE if tight else ROUGH)
    start = with_means(rough, weights > 0)
    if tight:
        list(anneal(start, weights == 0, np.logspace(0, -2, 6).tolist()))
    factors = tuple(leading([start], axis, rank).vectors for axis, rank in enumerate(ranks, 1))
    fit = Progress(factors, 0.005 if ridge is None else ridge, np.empty(0))
    if rough is y:
        return _alternate(y, weights, fit, ridge is None, 3e-3 if tight else 1e-6)
    # The sketch has the same factors. One sweep over all features removes most of its noise.
    fit = _alternate(rough, weights, fit, ridge is None, 3e-2 if tight else 1e-3)
    polished = _alternate(y, weights, fit, ridge is None, 5e-2)
    return replace(polished, converged=fit.converged and polished.converged)


def _alternate(
    y: Array, weights: Array, start: Progress, adapt: bool, tolerance: float, most: int = 200
) -> Progress:
    """Sweep until one lowers the squared error by less than the share `tolerance` of it."""
    total = float(np.vdot(weights, np.einsum("...k,...k->...", y, y))) or 1.0
    weighted = y if np.isin(weights, (0, 1)).all() else y * weights[..., None]
    factors, ridge, before = list(start.factors), start.ridge, math.inf
    for sweep in range(most + 1):
        padded = np.where(weights > 0, weights, max(ridge, 1e-12))
        core, explained = _solve_core(weighted, padded, factors)
        misfit = 1 - explained / total
        converged = misfit < EXACT or abs(before - misfit) < tolerance * misfit
        if converged or sweep == most:
            break
        for axis in range(1, len(factors) + 1):
            factors[axis - 1] = _solve_factor(weighted, padded, core, factors, axis)
        factors, before = [np.linalg.qr(factor)[0] for factor in factors], misfit
        if adapt:
            ridge = LIGHT * misfit * core[..., 0].size / weights.size
    return Progress(tuple(factors), ridge, core, start.sweeps + sweep, converged)


def _solve_core(weighted: Array, weights: Array, factors: Sequence[Array]) -> tuple[Array, float]:
    """The best core for these factors, and the sum of squares that it explains."""
    right, normal = weighted, weights
    for axis, factor in enumerate(factors, 1):
        right = multiply(right, factor.T, axis)
        # One axis at a time: the design matrix, with a row for each cell, is never formed.
        normal = np.tensordot(normal, factor[:, :, None] * factor[:, None, :], (1, 0))
    size = math.prod(right.shape[1:-1])
    normal = normal.transpose(0, *range(1, normal.ndim, 2), *range(2, normal.ndim, 2))
    normal, columns = normal.reshape(-1, size, size), right.reshape(len(right), size, -1)
    # With many right-hand sides, a product runs at several times the speed of a substitution.
    wide = columns.shape[2] > size
    core = np.linalg.inv(normal) @ columns if wide else np.linalg.solve(normal, columns)
    return core.reshape(right.shape), float(np.vdot(core, columns))


def _solve_factor(
    weighted: Array, weights: Array, core: Array, factors: Sequence[Array], axis: int
) -> Array:
    """The best vector for each level along `axis`, with all else fixed."""
    bases = core
    for other, factor in enumerate(factors, 1):
        if other != axis:
            bases = multiply(bases, factor, other)
    right = np.sum(around(weighted, axis) @ around(bases, axis).swapaxes(1, 2), axis=0)
    bases = np.moveaxis(bases, axis, -2)
    normal = np.tensordot(
        np.moveaxis(weights, axis, 0), bases @ bases.swapaxes(-1, -2), len(factors)
    )
    # A direction that the core does not use stays where it was.
    hold = EXACT * (np.einsum("lii->l", normal).max() or 1)
    normal += hold * np.eye(right.shape[1])
    return np.linalg.solve(normal, (right + hold * factors[axis - 1])[..., None])[..., 0]
