"""Squares cut from images around a shape, so that work and memory do not grow with the image.

A cutout's coordinates are complex, with 0 in the middle and the shape's radius as the unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.filters import blur
from stylecontent_plugins.algorithms.shapes import as_complex, as_pairs, centre, radius

SIDE, RADII = 240, 6
"""A cutout's side in pixels, and in radii of its shape."""
PORTRAIT = 3.8
"""A portrait's side, in radii."""


def square(image: Array, middle: complex, length: float, side: int) -> Array:
    """The square of `length` pixels around `middle`, grey in 0..1, resized to `side` pixels.

    Beyond the image, its edge is repeated.
    """
    from PIL import Image

    corner = np.array([middle.real, middle.imag]) + 0.5 - length / 2
    first = np.floor(corner).astype(int)
    columns, rows = first[:, None] + np.arange(int(length) + 2)
    part = image.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
    grey = np.asarray(part.mean(axis=2) if part.ndim == 3 else part, np.float32)
    left, top = corner - first
    box = (left, top, left + length, top + length)
    resized = Image.fromarray(grey).resize((side, side), Image.Resampling.BILINEAR, box)
    return np.asarray(np.asarray(resized) / (255 if image.dtype == np.uint8 else 1))


def portrait(image: Array, points: Array, side: int) -> tuple[Array, Array]:
    """A square of `side` pixels that `points` (P, 2) nearly fill, and their place in it."""
    shape = as_complex(points)
    middle, length = centre(shape)[0], PORTRAIT * radius(shape)[0]
    moved = (shape - middle) * side / length + (side - 1) / 2 * (1 + 1j)
    return square(image, middle, length, side), as_pairs(moved)


def sample(images: Array, rows: Array, points: Array) -> Array:
    """Bilinear values of `images[rows]` at `points` (len(rows), ...), given in pixels."""
    from scipy.ndimage import map_coordinates

    values = np.empty(points.shape, images.dtype)
    for row, at, out in zip(rows, points, values, strict=True):
        map_coordinates(images[row], [at.imag, at.real], out, order=1, mode="nearest")
    return values


@dataclass(frozen=True)
class Cutouts:
    pixels: Array
    """Shaped (n, side, side)."""
    step: int = 1
    """The level of the pyramid."""

    @property
    def pixel(self) -> float:
        """The width of a pixel, in radii."""
        return RADII * self.step / SIDE

    def reduced(self, step: int) -> "Cutouts":
        """A level of the Gaussian pyramid, with pixels `step` times as wide."""
        return Cutouts(blur(self.pixels, step / 2, step), step)

    def in_pixels(self, points: Array) -> Array:
        return np.asarray(points / self.pixel + (self.pixels.shape[1] - 1) / 2 * (1 + 1j))

    def at(self, rows: Array, points: Array) -> Array:
        return sample(self.pixels, rows, self.in_pixels(points))


def cut(images: Sequence[Array] | Array, shapes: Array) -> tuple[Cutouts, Array]:
    """The cutouts around `shapes` (n, P), and the shapes in their coordinates."""
    middles, radii = centre(shapes), radius(shapes)
    pixels = np.empty((len(shapes), SIDE, SIDE), np.float32)
    for row, image in enumerate(images):
        pixels[row] = square(image, middles[row, 0], RADII * radii[row, 0], SIDE)
    return Cutouts(pixels), (shapes - middles) / radii


def put_back(found: Array, shapes: Array) -> Array:
    """Points of the cutouts around `shapes`, in the coordinates of their images."""
    return np.asarray(found * radius(shapes) + centre(shapes))
