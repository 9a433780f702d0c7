"""What a tracker sees of a frame: the window under a pose, and its edges."""

import math

import numpy as np

from stylecontent_plugins.algorithms import Array, F
from stylecontent_plugins.algorithms.compiling import compiled

MOST_TAPS = 4  # Each way. It bounds the cost of a window, however large the frame.
DIRECTIONS, CELL = 12, 4
FAINT = 0.004  # One grey level in 255: a weaker gradient is noise.


def window_shape(size: Array, side: int) -> tuple[int, int]:
    """Rows and columns that number about side^2, in the proportions of `size` (width, height)."""
    stretch = min(max(math.sqrt(size[0] / size[1]), 0.4), 2.5)
    return max(round(side / stretch), 3), max(round(side * stretch), 3)


@compiled
def window(frame: Array, pose: Array, shape: tuple[int, int]) -> Array:
    """The part of `frame` under `pose`, as an image of `shape`. The frame's border is repeated.

    Where the window is coarser than the frame, a pixel is the mean of several bilinear taps.
    """
    (rows, columns), (height, width) = shape, frame.shape
    pitch = math.sqrt(abs(pose[0, 0] * pose[1, 1] - pose[0, 1] * pose[1, 0]) / (rows * columns))
    taps = min(max(int(pitch / 2 + 0.9), 1), MOST_TAPS)
    count, pixels = columns * taps, frame.ravel()
    result = np.zeros(shape, F)
    places, across, down = np.empty(count, np.int32), np.empty(count, F), np.empty(count, F)
    dx, dy, left = F(pose[0, 0] / count), F(pose[1, 0] / count), 0.5 / count - 0.5
    for line in range(rows * taps):
        v = (line + 0.5) / (rows * taps) - 0.5
        x0 = F(pose[0, 0] * left + pose[0, 1] * v + pose[0, 2] - 0.5)
        y0 = F(pose[1, 0] * left + pose[1, 1] * v + pose[1, 2] - 0.5)
        for k in range(count):  # Apart from the reading, so that it is vectorised.
            x = min(max(x0 + F(k) * dx, F(0)), F(width - 1))
            y = min(max(y0 + F(k) * dy, F(0)), F(height - 1))
            j = np.int32(min(max(int(np.int32(x)), 0), width - 2))
            i = np.int32(min(max(int(np.int32(y)), 0), height - 2))
            places[k], across[k], down[k] = i * width + j, x - F(j), y - F(i)
        for k in range(count):
            p, q = np.uint32(places[k]), np.uint32(places[k] + width)
            upper = pixels[p] + across[k] * (pixels[np.uint32(p + 1)] - pixels[p])
            lower = pixels[q] + across[k] * (pixels[np.uint32(q + 1)] - pixels[q])
            down[k] = upper + down[k] * (lower - upper)
        out = result[line // taps]
        for tap in range(taps):
            for column in range(columns):
                out[column] += down[np.uint32(column * taps + tap)] / F(taps * taps)
    return result


@compiled
def slopes(image: Array) -> Array:
    """Central differences across and down (2, h, w), which are zero on the border."""
    rows, columns = image.shape
    result = np.zeros((2, rows, columns), F)
    for i in range(rows - 2):
        for j in range(columns - 2):
            result[0, i + 1, j + 1] = (image[i + 1, j + 2] - image[i + 1, j]) * F(0.5)
            result[1, i + 1, j + 1] = (image[i + 2, j + 1] - image[i, j + 1]) * F(0.5)
    return result


@compiled
def edges(image: Array) -> Array:
    """g / sqrt(|g|^2 + m^2) for the gradient g (2, h, w), of mean length m.

    A change of light then alters little, and no one edge outweighs the rest.
    """
    gradient: Array = slopes(image)
    squares = gradient[0] ** 2 + gradient[1] ** 2
    usual = F(np.sqrt(squares).mean() + FAINT / 4)
    gains = F(1) / np.sqrt(squares + usual * usual)
    gradient[0] *= gains
    gradient[1] *= gains
    return gradient


@compiled
def edge_cells(image: Array) -> Array:
    """Histograms of gradients, with and without their sign, and brightness, in each cell.

    Shaped (1.5 DIRECTIONS + 1, h / CELL, w / CELL). Each histogram is divided by the energy
    around it, and clipped, and each channel is centred
    (after Felzenszwalb et al. 2010).
    """
    rows, columns, half = image.shape[0] // CELL, image.shape[1] // CELL, DIRECTIONS // 2
    gradient = slopes(image)
    cells = np.zeros((DIRECTIONS + half + 1, rows, columns), F)
    lengths, turns = np.empty(image.shape[1], F), np.empty(image.shape[1], F)
    for i in range(rows * CELL):
        for j in range(columns * CELL):
            x, y = gradient[0, i, j], gradient[1, i, j]
            lengths[j] = np.sqrt(x * x + y * y)
            # It rises with the angle, is within 4 degrees of it, and costs far less.
            quarters = y / (abs(x) + abs(y) + F(1e-12))
            turns[j] = (F(1) + quarters if x >= 0 else F(3) - quarters) * F(DIRECTIONS / 4)
        for j in range(columns * CELL):
            lower, row, column = np.uint32(turns[j]), np.uint32(i // CELL), np.uint32(j // CELL)
            share = (turns[j] - F(lower)) * lengths[j]
            cells[np.uint32(lower % DIRECTIONS), row, column] += lengths[j] - share
            cells[np.uint32((lower + 1) % DIRECTIONS), row, column] += share
            cells[DIRECTIONS + half, row, column] += image[i, j] / F(CELL * CELL)
    energy = np.zeros((rows, columns), F)
    for k in range(half):
        for i in range(rows):
            for j in range(columns):
                cells[DIRECTIONS + k, i, j] = cells[k, i, j] + cells[half + k, i, j]
                energy[i, j] += cells[DIRECTIONS + k, i, j] ** 2
    gains = np.empty_like(energy)
    for i in range(rows):
        for j in range(columns):
            around = F((CELL * CELL * FAINT) ** 2)
            for a in (max(i - 1, 0), i, min(i + 1, rows - 1)):
                for b in (max(j - 1, 0), j, min(j + 1, columns - 1)):
                    around += energy[a, b]
            gains[i, j] = F(3) / np.sqrt(around)
    for k in range(DIRECTIONS + half):
        for i in range(rows):
            for j in range(columns):
                cells[k, i, j] = min(cells[k, i, j] * gains[i, j], F(0.45))
    for channel in cells:  # Or else any texture would resemble any other.
        channel -= channel.mean()
    return cells
