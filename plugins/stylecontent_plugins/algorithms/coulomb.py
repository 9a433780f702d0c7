"""The Coulomb warp (Freeman & Tenenbaum 1997, Section 5.1).

A uniformly charged plate faces the oppositely charged glyph, and the field lines carry each pixel
centre of the plate onto the ink. The paper's two bare plates leak lines at their edges, so here
they stand in an insulating box, where a cosine transform gives the field exactly.

`plates.py` gives the layout of a code.
"""

from functools import cache

import numpy as np

from stylecontent_plugins.algorithms import Array, particles
from stylecontent_plugins.algorithms.plates import plate_codes

SLABS = 6
BATCH = 2**14  # Pixels that one thread takes at a time.


def encode(images: Array) -> Array:
    """Codes (n, 2 h w + 1) of `images` (n, h, w), in which ink is positive and paper is zero."""
    images = np.asarray(images, dtype=float)
    if images.ndim != 3 or not np.isfinite(images).all() or (images < 0).any():
        raise ValueError("images must be a stack (n, height, width) of finite values, at least 0.")
    return plate_codes(images, displacements, BATCH)


def displacements(charges: Array) -> Array:
    """How far the field carries each pixel of the plate (n, 2, h w). `charges` have mean 1."""
    moves = np.zeros((len(charges), 2, charges[0].size))
    for charge, potential, move in zip(charges, potentials(charges), moves, strict=True):
        particles.trace(charge, potential, move)
    return moves


def decode(codes: Array, shape: tuple[int, ...]) -> Array:
    """Images (n, h, w) in 0..1: each particle lands as a small box of its share of the ink."""
    height, width = shape
    codes = np.asarray(codes, dtype=float)
    if codes.ndim != 2 or codes.shape[1] != 2 * height * width + 1:
        raise ValueError(f"codes of shape {codes.shape} are not those of {height}x{width} images.")
    images = np.zeros((len(codes), height, width))
    for code, image in zip(codes, images, strict=True):
        particles.splat(np.ascontiguousarray(code[:-1]).reshape(2, -1), image)
    ink = np.expm1(np.clip(codes[:, -1], 0, np.log1p(height * width)))
    return np.asarray(np.minimum(images * (ink / (height * width))[:, None, None], 1))


def potentials(charges: Array) -> Array:
    """The potential (n, SLABS, h, w), summed over the thickness of each slab from the glyph up.

    Its differences are the fluxes through the sides of the cells. `charges` have mean 1.
    """
    down, across, response = _box(*charges.shape[1:])
    spectra = down @ charges.astype(np.float32) @ across.T
    return np.asarray(down.T @ (spectra[:, None] * response) @ across)


def heights(height: int, width: int) -> Array:
    """Where the slabs are cut. They are thin near the glyph, where the field is sharp."""
    size = np.sqrt(height * width)
    return np.append(0, np.geomspace(0.5 * size / 38, size / 2, SLABS))


@cache
def _box(height: int, width: int) -> tuple[Array, Array, Array]:
    """The cosine transforms of both axes, and each slab's response to each of their modes."""

    def modes(n: int) -> tuple[Array, Array]:
        frequency = np.pi * np.arange(n) / n
        basis = np.cos(np.outer(frequency, np.arange(n) + 0.5))
        basis /= np.linalg.norm(basis, axis=1, keepdims=True)
        return basis.astype(np.float32), 4 * np.sin(frequency / 2) ** 2

    (down, row_part), (across, column_part) = modes(height), modes(width)
    k = np.sqrt(row_part[:, None] + column_part)
    k[0, 0] = 1  # The constant mode makes no sideways field, and is zeroed below.
    z = heights(height, width)[:, None, None]
    # sinh(k (d - z)) / sinh(k d), in a form that does not overflow.
    through = np.exp(-k * z) * np.expm1(-2 * k * (z[-1] - z)) / np.expm1(-2 * k * z[-1])
    response = (through[:-1] - through[1:]) / k**2
    response[:, 0, 0] = 0
    response[response < 1e-12] = 0  # Subnormal floats are slow.
    return down, across, response.astype(np.float32)
