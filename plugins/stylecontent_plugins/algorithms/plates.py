"""Shapes as the moves that carry a uniform plate of particles onto their ink.

A code is every particle's displacement in pixels, all rows and then all columns, followed by
log(1 + ink): the moves alone forget how much ink there was.
"""

from collections.abc import Callable

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.threads import thread_map


def plate_codes(images: Array, displacements: Callable[[Array], Array], pixels: int) -> Array:
    """Codes (n, 2 h w + 1) of `images` (n, h, w). A blank image moves no particle.

    `displacements` is given about so many `pixels` at a time, as images that each have mean 1.
    """
    count, height, width = images.shape
    codes, ink = np.zeros((count, 2 * height * width + 1)), images.sum(axis=(1, 2))
    codes[:, -1] = np.log1p(ink)

    def fill(batch: Array) -> None:
        masses = images[batch] * (height * width / ink[batch, None, None])
        codes[batch, :-1] = displacements(masses).reshape(len(batch), -1)

    inked, step = np.flatnonzero(ink > 0), max(1, pixels // (height * width))
    thread_map(fill, [inked[start : start + step] for start in range(0, len(inked), step)])
    return codes
