"""Shapes as signed distances to their outlines, in pixels, positive in the ink."""

import numpy as np

from stylecontent_plugins.algorithms import Array, F
from stylecontent_plugins.algorithms.compiling import compiled

RIM = 2  # Pixels around the frame, so that every neighbour exists.
DIAGONAL, KNIGHT = F(2**0.5), F(5**0.5)


def encode(images: Array) -> Array:
    """Distances (..., h, w) of coverage `images` in 0..1. `decode` gives the images back.

    A partly covered pixel holds its coverage less one half. Any other is as far from the outline
    as the nearest pixel that is not like it, less the part of that pixel which is.
    """
    distances, (height, width) = np.array(images, F, order="C"), images.shape[-2:]
    # Each pixel has two entries in its row of the field: its distances to ink and to paper.
    field = np.full((height + 2 * RIM, 2 * (width + 2 * RIM)), height + width, F)
    _encode(distances.reshape(-1, height, width), field)
    return distances


def decode(distances: Array) -> Array:
    """Coverage in 0..1."""
    return np.asarray(np.clip(distances + 0.5, 0, 1))


@compiled
def _encode(images: Array, field: Array) -> None:
    """In place, and an image at a time, so that the work stays in the processor's cache."""
    count, height, width = images.shape
    far = field[0, 0]
    for n in range(count):
        for i in range(height):
            for j in range(width):
                ink = images[n, i, j]
                field[i + RIM, 2 * (j + RIM)] = F(0.5) - ink if ink > 0 else far
                field[i + RIM, 2 * (j + RIM) + 1] = ink - F(0.5) if ink < 1 else far
        for sign in (1, -1):
            _sweep(field, sign)
        for i in range(height):
            for j in range(width):
                to_ink, to_paper = field[i + RIM, 2 * (j + RIM)], field[i + RIM, 2 * (j + RIM) + 1]
                images[n, i, j] = to_paper if images[n, i, j] > 0.5 else -to_ink


@compiled
def _sweep(rows: Array, sign: int) -> None:
    """One pass of a 5x5 chamfer transform, down or up. It errs by under 3%."""
    count, entries = len(rows) - 2 * RIM, rows.shape[1] - 4 * RIM
    for step in range(count):
        i = RIM + (step if sign > 0 else count - 1 - step)
        here, last, before = rows[i], rows[i - sign], rows[i - 2 * sign]
        for k in range(entries):  # From the rows that are done. Entry k + 4 is the pixel's own.
            diagonal = min(last[k + 2], last[k + 6]) + DIAGONAL
            knight = min(min(last[k], last[k + 8]), min(before[k + 2], before[k + 6])) + KNIGHT
            here[k + 4] = min(min(here[k + 4], last[k + 4] + F(1)), min(diagonal, knight))
        to_ink = to_paper = here[0]
        for k in range(0, entries, 2):  # Along the row, where each pixel waits for the last.
            at = np.uint32(4 + k if sign > 0 else 2 + entries - k)
            to_ink, to_paper = min(here[at], to_ink + F(1)), min(here[at + 1], to_paper + F(1))
            here[at], here[at + 1] = to_ink, to_paper
