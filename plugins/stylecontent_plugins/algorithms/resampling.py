"""Differentiating and warping stacks of small images, shaped (..., height, width)."""

import numpy as np

from stylecontent_plugins.algorithms import Array, F
from stylecontent_plugins.algorithms.compiling import compiled_in_order


def grid(shape: tuple[int, ...]) -> Array:
    """The row and the column (2, h, w) of each pixel, counted from the middle of the frame."""
    return np.asarray(np.indices(shape) - (np.reshape(shape, (2, 1, 1)) - 1) / 2, F)


def gradient(images: Array) -> tuple[Array, Array]:
    """Central differences down and across, which are zero on the border."""
    down, across = np.zeros_like(images), np.zeros_like(images)
    down[..., 1:-1, :] = (images[..., 2:, :] - images[..., :-2, :]) / 2
    across[..., 1:-1] = (images[..., 2:] - images[..., :-2]) / 2
    return down, across


def displace(images: Array, down: Array, across: Array) -> Array:
    """Read each pixel from so far `down` and `across`, bilinearly. All three have one shape."""
    stacks = [np.ascontiguousarray(a, F).reshape(-1, *a.shape[-2:]) for a in (images, down, across)]
    result = np.empty_like(stacks[0])
    _displace(*stacks, result)
    return result.reshape(images.shape)


@compiled_in_order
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
