"""Ridge regression with an intercept. Leading axes hold separate problems."""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array


@dataclass(frozen=True)
class Linear:
    weights: Array
    offset: Array

    def __call__(self, x: Array) -> Array:
        return np.asarray(x @ self.weights + self.offset)


def fit_ridge(x: Array, y: Array, ridge: float) -> Linear:
    """Minimise |y - x W - c|^2 + ridge s |W|^2 for `x` (..., n, K) and `y` (..., n, M).

    s is the features' mean sum of squares, so `ridge` has no unit.
    """
    mean, level = x.mean(axis=-2, keepdims=True), y.mean(axis=-2, keepdims=True)
    centred = x - mean
    columns, diagonal = centred.swapaxes(-1, -2), np.arange(x.shape[-1])
    gram = columns @ centred
    squares = gram[..., diagonal, diagonal].mean(axis=-1, keepdims=True)
    gram[..., diagonal, diagonal] += ridge * np.where(squares > 0, squares, 1)
    weights = np.linalg.solve(gram, columns @ (y - level).astype(x.dtype))
    return Linear(weights, level - mean @ weights)
