"""Eigenspaces of images: fitting a few axes to many rows, and measuring against them."""

from dataclasses import replace
from typing import TypeGuard

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.pca import Components, fit_pca
from stylecontent_plugins.algorithms.subspace import Rank, fix_signs, kept, leading

SPARE = 10  # Extra axes in a Krylov block, which hasten the last of the wanted ones.
DEPTH = 4  # Krylov blocks.
FEW = 400  # Up to so many rows or features, a Gram matrix is as fast as iterating.
RESOLVED = 1e-4  # The least share of the largest variance that single precision finds well.


def fit_eigenspace(x: Array, rank: Rank) -> Components:
    """The leading principal axes of the rows of `x` (n, K). `rank` is an upper limit."""
    return decompose(x, rank)[0] if _is_few_of_many(rank, x) else fit_pca(x, rank)


def _is_few_of_many(rank: Rank, x: Array) -> TypeGuard[int]:
    return isinstance(rank, int) and 2 * rank < min(x.shape) and x.shape[1] > FEW


def decompose(x: Array, rank: Rank) -> tuple[Components, Array]:
    """`fit_eigenspace`, and the rows' codes: along its axes, and then up to as many more.

    A few axes of many features are found in single precision; and, of many rows too, within a
    block Krylov space, in O(n K rank). `variances` then has the leading ones only.
    """
    if not _is_few_of_many(rank, x):
        return _decompose_exactly(x, rank)
    mean, width = x.mean(axis=0, dtype=float), rank + SPARE
    centred = np.subtract(x, mean, out=np.empty(x.shape, np.float32), casting="same_kind")
    many = len(x) > max(FEW, 2 * DEPTH * width)
    mixtures, sketch = _krylov(centred, width) if many else (np.eye(len(x)), centred)
    space = leading([sketch], 0, 2 * rank)
    scales = space.singular_values[: 2 * rank].astype(float)
    if scales[rank - 1] ** 2 <= RESOLVED * scales[0] ** 2:
        return _decompose_exactly(x, rank)
    axes = fix_signs((space.vectors[:, :rank].T @ sketch).T / scales[:rank])
    further = mixtures @ space.vectors[:, rank:] * scales[rank:]
    codes = np.hstack([centred @ axes.astype(np.float32), further])
    return Components(mean, axes.T, scales**2 / (len(x) - 1)), codes


def _decompose_exactly(x: Array, rank: Rank) -> tuple[Components, Array]:
    wide = fit_pca(x, 2 * rank if isinstance(rank, int) else None)
    count = rank if isinstance(rank, int) else kept(np.sqrt(wide.variances), rank)
    return replace(wide, basis=wide.basis[:count].copy()), wide.project(x)[:, : 2 * count]


def _krylov(x: Array, width: int) -> tuple[Array, Array]:
    """Orthonormal Q that spans G, (x x')G, (x x')^2 G, ... for a fixed random G; and Q'x."""
    block = np.random.default_rng(0).standard_normal((len(x), width), np.float32)
    mixtures, sketch = block[:, :0], np.empty((DEPTH * width, x.shape[1]), np.float32)
    for start in range(0, len(sketch), width):
        if start:
            block = x @ sketch[start - width : start].T
        block = np.linalg.qr(np.hstack([mixtures, block])).Q[:, start:].copy()
        mixtures = np.hstack([mixtures, block])
        np.matmul(block.T, x, out=sketch[start : start + width])
    return mixtures, sketch


def locate(space: Components, x: Array) -> tuple[Array, Array]:
    """The codes (n, J) of the rows of `x`, and each row's distance from the space.

    By Pythagoras, so that no array as large as `x` is made.
    """
    x = x.astype(float, copy=False)
    codes = x @ space.basis.T - space.basis @ space.mean
    squares = np.vecdot(x, x) - 2 * (x @ space.mean) + space.mean @ space.mean
    return codes, np.sqrt(np.maximum(squares - np.vecdot(codes, codes), 0))


def rebuild(space: Components, codes: Array) -> Array:
    """The rows that `codes` stand for, in single precision, which is ample for pictures."""
    rows: Array = codes.astype(np.float32) @ space.basis.astype(np.float32)
    rows += space.mean.astype(np.float32)
    return rows
