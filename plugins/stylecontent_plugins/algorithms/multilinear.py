"""Eq. 1 for any number of factors, on a table that may have holes or weights."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.cells import linked
from stylecontent_plugins.algorithms.imputation import with_means
from stylecontent_plugins.algorithms.subspace import Rank, kept, leading
from stylecontent_plugins.algorithms.threads import serial_blas
from stylecontent_plugins.algorithms.tucker import Tucker, fit_tucker
from stylecontent_plugins.algorithms.weighted import fit_weighted


def fit_multilinear(
    y: Array,
    ranks: Sequence[Rank],
    observed: Array | None = None,
    *,
    weights: Array | None = None,
    ridge: float | None = None,
) -> Tucker:
    """The least-squares fit to `y`, shaped (levels of each factor..., features).

    `observed` (boolean) and `weights` (such as counts of repeats) have an entry for each cell. What
    the other cells hold is ignored. `ridge` is the weight with which the fit is drawn to zero
    there: by default it follows the misfit, so that exact data are recovered exactly.
    """
    y = np.ascontiguousarray(y, dtype=float)
    if y.ndim != len(ranks) + 1:
        raise ValueError(f"y has shape {y.shape}. It needs an axis for each rank, then features.")
    weights = uneven_weights(y, observed, weights)
    if weights is None:
        return fit_tucker(y, ranks)
    core, factors, sweeps, converged = fit_reduced(y, weights, ranks, ridge)
    # As for a complete table, turn the factors to the fit's singular vectors.
    turned = fit_tucker(core, [None] * len(ranks))
    factors = [factor @ turn for factor, turn in zip(factors, turned.factors, strict=True)]
    return replace(turned, factors=tuple(factors), sweeps=sweeps, converged=converged)


def uneven_weights(y: Array, observed: Array | None, weights: Array | None) -> Array | None:
    """Each cell's weight as a share of the largest, or None if all cells weigh the same."""
    if observed is None and weights is None:
        return None
    product = np.ones(y.shape[:-1])
    for name, given in (("observed", observed), ("weights", weights)):
        if given is not None:
            if np.shape(given) != product.shape:
                raise ValueError(f"{name} has shape {np.shape(given)}. It must be {product.shape}.")
            product *= given
    if not (np.isfinite(product).all() and product.min() >= 0 and product.any()):
        raise ValueError("Some cell must be observed, and weights must be finite and not negative.")
    return None if product.min() == product.max() else product / product.max()


@serial_blas()
def fit_reduced(
    y: Array, weights: Array, ranks: Sequence[Rank], ridge: float | None
) -> tuple[Array, list[Array], int, bool]:
    """The weighted fit's core, factors, sweeps and convergence. A full rank's factor is I."""
    observed = weights > 0
    if not all(levels.all() for levels in linked(observed)):
        raise ValueError(
            "The observed cells fall into unconnected parts, or leave a level empty. "
            "Fit each part alone, or observe a cell that joins them."
        )
    sizes = [_dimensions(y, observed, axis, rank) for axis, rank in enumerate(ranks)]
    if math.prod(sizes) > observed.sum():
        raise ValueError(
            f"{observed.sum()} observed cells cannot determine a core of "
            f"{' x '.join(map(str, sizes))} vectors. Lower a rank."
        )
    # The levels of an axis that keeps its full rank are separate problems, and far smaller ones.
    whole = [axis for axis, size in enumerate(sizes) if size == y.shape[axis]]
    reduced = [axis for axis in range(len(sizes)) if axis not in whole]
    order, shape = [*whole, *reduced, len(sizes)], [y.shape[axis] for axis in reduced]
    factors = [np.eye(size) for size in sizes]
    if not reduced:
        return y, factors, 0, True
    fit = fit_weighted(
        y.transpose(order).reshape(-1, *shape, y.shape[-1]),
        weights.transpose(order[:-1]).reshape(-1, *shape),
        [sizes[axis] for axis in reduced],
        ridge,
    )
    for axis, factor in zip(reduced, fit.factors, strict=True):
        factors[axis] = factor
    core = fit.core.reshape(*np.take(sizes, order[:-1]), -1).transpose(np.argsort(order))
    return np.ascontiguousarray(core), factors, fit.sweeps, fit.converged


def _dimensions(y: Array, observed: Array, axis: int, rank: Rank) -> int:
    if isinstance(rank, float):
        return leading([y if observed.all() else with_means(y, observed)], axis, rank).rank
    return kept(np.ones(y.shape[axis]), rank)
