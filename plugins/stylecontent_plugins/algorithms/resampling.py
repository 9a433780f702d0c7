"""Blurring, resizing and warping stacks of small images, shaped (..., height, width)."""

from functools import cache

import numpy as np
from numba import njit

from stylecontent_plugins.algorithms import Array

F = np.float32


def grid(shape: tuple[int, ...]) -> Array:
    """The row and the column (2, h, w) of each pixel, counted from the middle of the frame."""
    return np.asarray(np.indices(shape) - (np.reshape(shape, (2, 1, 1)) - 1) / 2, F)


def gradient(images: Array) -> tuple[Array, Array]:
    """Central differences down and across, which are zero on the border."""
    down, across = np.zeros_like(images), np.zeros_like(images)
    down[..., 1:-1, :] = (images[..., 2:, :] - images[..., :-2, :]) / 2
    across[..., 1:-1] = (images[..., 2:] - images[..., :-2]) / 2
    return down, across


def blur(images: Array, sigma: float) -> Array:
    height, width = images.shape[-2:]
    return _separably(images, _gaussian(height, sigma), _gaussian(width, sigma))


def resize(images: Array, shape: tuple[int, ...]) -> Array:
    """Linear interpolation, widened to an average when shrinking."""
    if images.shape[-2:] == shape:
        return images
    return _separably(images, *map(_tent, shape, images.shape[-2:]))


def displace(images: Array, down: Array, across: Array) -> Array:
    """Read each pixel from so far `down` and `across`, bilinearly. All three have one shape."""
    stacks = [np.ascontiguousarray(a, F).reshape(-1, *a.shape[-2:]) for a in (images, down, across)]
    result = np.empty_like(stacks[0])
    _displace(*stacks, result)
    return result.reshape(images.shape)


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _displace(images: Array, down: Array, across: Array, result: Array) -> None:
    count, height, width = images.shape
    for n in range(count):
        for row in range(height):
            for column in range(width):
                y, x = F(row) + down[n, row, column], F(column) + across[n, row, column]
                y = min(y, F(height - 1)) if y > 0 else F(0)
                x = min(x, F(width - 1)) if x > 0 else F(0)
                i, j = np.uint32(min(y, F(height - 2))), np.uint32(min(x, F(width - 2)))
                y, x = y - F(i), x - F(j)
                upper = images[n, i, j] + x * (images[n, i, j + 1] - images[n, i, j])
                lower = images[n, i + 1, j] + x * (images[n, i + 1, j + 1] - images[n, i + 1, j])
                result[n, row, column] = upper + y * (lower - upper)


def _separably(images: Array, down: Array, across: Array) -> Array:
    # At these sizes, two matrix products are several times as fast as a filter.
    rows = images.reshape(-1, images.shape[-1]) @ across.T
    return np.asarray(down @ rows.reshape(*images.shape[:-1], len(across)))


@cache
def _gaussian(size: int, sigma: float) -> Array:
    gaps = np.abs(np.arange(size)[:, None] - np.arange(size)) / sigma
    weights = np.where(gaps < 4, np.exp(-(gaps**2) / 2), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), F)


@cache
def _tent(new: int, old: int) -> Array:
    gaps = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - np.arange(old))
    weights = np.maximum(1 - gaps / max(1, old / new), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), F)
