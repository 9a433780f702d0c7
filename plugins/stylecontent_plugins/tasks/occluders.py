"""Blocks that hide a part of each image."""

import math
from functools import cache
from typing import Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array

Occluder = Literal["black", "noise", "photograph"]
PHOTOGRAPHS = ("astronaut", "chelsea", "coffee", "rocket")  # In scikit-image's own package.


def occlude(images: Array, kind: Occluder, area: float, rng: Generator) -> tuple[Array, Array]:
    """Copies of `images` (n, H, W, ...) under a block at a random place, and the blocks' masks.

    A block is as nearly square as the image allows, and covers the share `area` of it.
    """
    height, width = images.shape[1:3]
    pixels = area * height * width
    rows = int(np.clip(round(max(math.sqrt(pixels), pixels / width)), 1, height))
    columns = int(np.clip(round(pixels / rows), 1, width))
    covered, masks = images.astype(float), np.zeros(images.shape, bool)
    for image, mask in zip(covered, masks, strict=True):
        top, left = rng.integers([height - rows + 1, width - columns + 1])
        block = np.s_[top : top + rows, left : left + columns]
        image[block], mask[block] = _filling(kind, image[block].shape, rng), True
    return covered, masks


def _filling(kind: Occluder, shape: tuple[int, ...], rng: Generator) -> Array:
    if kind == "black":
        return np.zeros(shape)
    if kind == "noise":
        return rng.random(shape)
    from PIL import Image

    photograph = Image.fromarray(_photograph(PHOTOGRAPHS[rng.integers(len(PHOTOGRAPHS))]))
    # The part spans a third of the photograph, so that it shows things whatever the block's size.
    size = np.array(shape[1::-1]) * min(photograph.size) / 3 / max(shape[:2])
    corner = rng.uniform(0, photograph.size - size)
    part = photograph.resize((shape[1], shape[0]), box=(*corner, *(corner + size)))
    shades: Array = np.asarray(part if shape[2:] == (3,) else part.convert("L")) / 255
    return shades.reshape(shape)


@cache
def _photograph(name: str) -> Array:
    from skimage import data

    return np.asarray(getattr(data, name)())
