"""Histograms of oriented gradients around landmarks, in a frame that turns with their shape.

Compiled, since a fit describes many thousands of shapes: whole maps from `gradients.py` for each
would cost several times as much.
"""

import numpy as np

from stylecontent_plugins.algorithms import Array, F
from stylecontent_plugins.algorithms.compiling import compiled

DIRECTIONS, CELLS = 8, 3  # A patch is CELLS x CELLS histograms.
LENGTH = CELLS**2 * DIRECTIONS
CELL = 4  # Pixels between a patch's histograms. They are read from maps at every second pixel.
TURNS = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
COSINES, SINES = np.cos(TURNS).astype(F), np.sin(TURNS).astype(F)
FLOOR = 0.2  # A patch with under this share of the mean patch's contrast is not amplified further.


@compiled
def _canvas(
    image: Array, corner: complex, across: complex, down: complex, height: int, width: int
) -> Array:
    canvas = np.empty((height, width), F)
    last = len(image) - 1.001
    for row in range(height):
        for column in range(width):
            at = corner + row * down + column * across
            x, y = min(max(at.real, 0.0), last), min(max(at.imag, 0.0), last)
            j, i = int(x), int(y)
            upper = image[i, j] + (x - j) * (image[i, j + 1] - image[i, j])
            lower = image[i + 1, j] + (x - j) * (image[i + 1, j + 1] - image[i + 1, j])
            canvas[row, column] = upper + (y - i) * (lower - upper)
    return canvas


@compiled
def _maps(canvas: Array) -> Array:
    """Gradient strength by direction, in blocks of 2x2 pixels, blurred by [1, 2, 1] each way."""
    height, width = len(canvas) // 2 - 1, canvas.shape[1] // 2 - 1
    maps = np.zeros((height, width, DIRECTIONS), F)
    for row in range(2 * height):
        for column in range(2 * width):
            run = canvas[row + 1, column + 2] - canvas[row + 1, column]
            rise = canvas[row + 2, column + 1] - canvas[row, column + 1]
            # Only the two nearest directions exceed this, and no arctangent is needed.
            least = COSINES[1] * np.sqrt(run * run + rise * rise)
            for k in range(DIRECTIONS):
                share = run * COSINES[k] + rise * SINES[k] - least
                maps[row >> 1, column >> 1, k] += max(share, F(0))
    flat = maps.reshape(-1)
    for stride in (DIRECTIONS, DIRECTIONS * width):
        before = flat.copy()
        left, right, middle = before[: -2 * stride], before[2 * stride :], flat[stride:-stride]
        for i in range(len(middle)):
            middle[i] += middle[i] + left[i] + right[i]
    return maps


@compiled
def describe(images: Array, rows: Array, frames: Array, points: Array, out: Array) -> None:
    """Fill `out` (Q, n, LENGTH) with the patches at `points` (n, Q).

    Point x + iy of sample s lies in `images[rows[s]]` at origin + x across + y down, where those
    three are `frames[s]`. A patch is the square root of its histograms' shares.
    """
    half = CELL * (CELLS - 1) / 2
    for s in range(len(rows)):
        origin, across, down = frames[s, 0], frames[s, 1], frames[s, 2]
        xs, ys = points[s].real, points[s].imag
        left, top = xs.min() - half - 4, ys.min() - half - 4
        width, height = int(xs.max() + half - left) + 8, int(ys.max() + half - top) + 8
        corner = origin + left * across + top * down
        maps = _maps(_canvas(images[rows[s]], corner, across, down, height, width))
        totals = np.zeros(len(xs), F)
        for q in range(len(xs)):
            x, y = (xs[q] - half - left - 1.5) / 2, (ys[q] - half - top - 1.5) / 2
            u, v, one = F(x - int(x)), F(y - int(y)), F(1)
            patch, total = out[q, s], F(0)
            for cell in range(CELLS * CELLS):
                i, j = int(y) + cell // CELLS * (CELL // 2), int(x) + cell % CELLS * (CELL // 2)
                for k in range(DIRECTIONS):
                    upper = (one - u) * maps[i, j, k] + u * maps[i, j + 1, k]
                    lower = (one - u) * maps[i + 1, j, k] + u * maps[i + 1, j + 1, k]
                    value = (one - v) * upper + v * lower
                    patch[cell * DIRECTIONS + k] = value
                    total += value
            totals[q] = total
        floor = FLOOR * totals.mean() + 1e-9
        for q in range(len(xs)):
            patch, scale = out[q, s], F(1 / (totals[q] + floor))
            for k in range(len(patch)):
                patch[k] = np.sqrt(patch[k] * scale)
