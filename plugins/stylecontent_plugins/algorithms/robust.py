"""The Geman-McClure norm, and subspace fits under it (Black & Jepson 1996)."""

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.threads import blocks, thread_map


def geman_mcclure(squares: Array, scale: float | Array) -> Array:
    """rho = r^2 / (sigma^2 + r^2), for squared residuals r^2 and sigma = `scale`."""
    return np.asarray(squares / (scale**2 + squares))


def robust_weights(squares: Array, scale: float | Array) -> Array:
    """The least-squares weights rho'(r) / r for squared residuals, scaled to be 1 at r = 0."""
    weights = squares + scale**2
    np.divide(scale**2, weights, out=weights)
    return np.asarray(np.square(weights, out=weights))


def is_outlier(squares: Array, scale: float | Array) -> Array:
    """Whether a residual is beyond sigma / sqrt(3), where its influence begins to fall."""
    return np.asarray(squares > scale**2 / 3)


def falling_scales(first: float, last: float, steps: int) -> Array:
    """Sigma at each step, in geometric progression. A single step has the `last`."""
    return np.geomspace(last, first, steps)[::-1].copy()


def descend(
    basis: Array,
    codes: Array,
    residuals: Array,
    weights: Array,
    steps: int,
    ridge: float | Array = 0.0,
) -> None:
    """Lower sum(weights * residuals^2) + sum(ridge * codes^2) in each row, in place.

    `residuals` (n, K) are the data less `codes` (n, J) @ `basis` (J, K). A step of conjugate
    gradients costs O(J K) a row, where the normal equations cost O(J^2 K).
    """
    tiny = np.finfo(codes.dtype).tiny
    diagonal = weights.mean(axis=1, keepdims=True) * np.vecdot(basis, basis) + ridge + tiny
    direction, previous = np.zeros_like(codes), np.full((len(codes), 1), np.inf, codes.dtype)
    for _ in range(steps):
        downhill = (weights * residuals) @ basis.T - ridge * codes
        slope = np.vecdot(downhill, downhill / diagonal)[:, None]
        direction = downhill / diagonal + slope / (previous + tiny) * direction
        change, previous = direction @ basis, slope
        curvature = np.vecdot(weights * change, change) + np.vecdot(ridge * direction, direction)
        length = np.vecdot(downhill, direction)[:, None] / (curvature[:, None] + tiny)
        codes += length * direction
        residuals -= np.multiply(change, length, out=change)


def fit_annealed(basis: Array, centred: Array, scales: Array) -> Array:
    """Codes c (n, J) that minimise sum(rho(x - c `basis`, sigma)) for each row x of `centred`.

    It starts from least squares, and reweights once at each of the falling `scales`.
    """
    basis = basis.astype(np.float32)

    def fit(rows: Array) -> Array:
        codes = rows @ basis.T
        residuals = rows - codes @ basis
        for scale in scales.tolist():
            descend(basis, codes, residuals, robust_weights(residuals**2, scale), steps=2)
        return np.asarray(codes)

    return np.concatenate(thread_map(fit, blocks(centred.astype(np.float32, copy=False))))
