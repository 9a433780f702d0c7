"""Blurring and resizing stacks of images (..., height, width), by a matrix for each axis.

At our sizes, two matrix products are several times as fast as a sliding filter.
"""

from functools import lru_cache

import numpy as np

from stylecontent_plugins.algorithms import Array

FAINTEST = 1e-3  # Beyond it, a blank region gets exact zeros and not traces of distant edges.


def blur(images: Array, sigma: float, step: int = 1) -> Array:
    """Gaussian means around points `step` pixels apart. Near the border, of what lies inside."""
    kind = np.result_type(images, np.float32)
    return separably(images, *(_gaussian(side, sigma, step, kind) for side in images.shape[-2:]))


def resize(images: Array, shape: tuple[int, ...]) -> Array:
    """Linear interpolation, widened to an average when shrinking."""
    if images.shape[-2:] == shape:
        return images
    return separably(images, *map(_resizing, shape, images.shape[-2:]))


def separably(images: Array, down: Array, across: Array) -> Array:
    """`down` @ image @ `across`' for each image."""
    rows = images.reshape(-1, images.shape[-1]) @ across.T
    return np.asarray(down @ rows.reshape(*images.shape[:-1], len(across)))


def spaced(middle: float, step: float, count: int) -> Array:
    """`count` points `step` apart, around `middle`."""
    return middle + step * (np.arange(count) - (count - 1) / 2)


def tents(length: int, middle: float, step: float, count: int) -> Array:
    """Triangular weights (count, length) with a peak of 1, which span the gaps between points."""
    gaps = np.abs(np.arange(length) - spaced(middle, step, count)[:, None])
    return np.asarray(np.maximum(1 - gaps / max(step, 1), 0))


@lru_cache
def _gaussian(length: int, sigma: float, step: int, kind: np.dtype) -> Array:
    centres = spaced((length - 1) / 2, step, -(-length // step))
    exponents = -0.5 * ((np.arange(length) - centres[:, None]) / sigma) ** 2
    weights = np.exp(exponents - exponents.max(axis=1, keepdims=True))
    weights[weights < FAINTEST] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), kind)


@lru_cache
def _resizing(new: int, old: int) -> Array:
    weights = tents(old, (old - 1) / 2, old / new, new)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
