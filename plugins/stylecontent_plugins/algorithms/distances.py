"""Shapes as signed distances to their outlines, in pixels, positive in the ink."""

import numpy as np
from numba import njit

from stylecontent_plugins.algorithms import Array

# The neighbours, down and across, from which a 5x5 chamfer reaches a pixel. It errs by under 3%.
STEPS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (1, -2), (2, 1), (2, -1)])
BATCH = 64  # Images that go through the sweep side by side.


def encode(images: Array) -> Array:
    """Distances (..., h, w) of coverage `images` in 0..1. `decode` gives the images back.

    A partly covered pixel holds its coverage less one half. Any other is as far from the outline
    as the nearest pixel that is not like it, less the part of that pixel which is.
    """
    stack = np.ascontiguousarray(images, np.float32).reshape(-1, *images.shape[-2:])
    distances = np.empty_like(stack)
    for start in range(0, len(stack), BATCH):
        batch = stack[start : start + BATCH]
        outside, inside = np.split(_to_ink(np.concatenate([batch, 1 - batch])), 2)
        distances[start : start + BATCH] = np.where(batch > 0.5, inside, -outside)
    return distances.reshape(images.shape)


def decode(distances: Array) -> Array:
    """Coverage in 0..1."""
    return np.asarray(np.clip(distances + 0.5, 0, 1))


def _to_ink(stack: Array) -> Array:
    """How far each pixel is from ink, by a chamfer transform down the frame and up again."""
    _, height, width = stack.shape
    # With the images last, each step of the sweep is one vector operation over all of them.
    seeds = np.where(stack > 0, 0.5 - stack, np.float32(height + width)).transpose(1, 2, 0)
    padded = np.full((height + 4, width + 4, len(stack)), height + width, np.float32)
    padded[2:-2, 2:-2] = seeds
    _sweep(padded, STEPS)
    return padded[2:-2, 2:-2].transpose(2, 0, 1)


@njit(cache=True, nogil=True, fastmath=True)
def _sweep(field: Array, steps: Array) -> None:
    height, width, count = field.shape
    for sign in (1, -1):
        for i in range(2, height - 2):
            row = i if sign > 0 else height - 1 - i
            for j in range(2, width - 2):
                column = j if sign > 0 else width - 1 - j
                here = field[row, column]
                for k in range(len(steps)):
                    down, across = steps[k, 0], steps[k, 1]
                    length = np.float32((down * down + across * across) ** 0.5)
                    there = field[row - sign * down, column - sign * across]
                    for n in range(count):
                        here[n] = min(here[n], there[n] + length)
