"""Linearised optimal transport (Wang et al. 2013): a shape as the map from a uniform plate.

A code is laid out as the Coulomb warp's is, and `coulomb.decode` draws it. Only the paths differ:
here they have the least mean squared length.
"""

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.plates import plate_codes

BATCH = 2**15  # Pixels that one thread takes at a time.
STEPS = (3, 4, 8, 15, 25)  # In each stage. Under a high entropy, a few suffice.
ENTROPY = 1 / 1000  # As a share of the frame's area. It blurs a map by about a 45th of the frame.
# The cost levels off past 0.55 of the frame along an axis, or the scalings would overflow.
LIMIT = 300


def encode(images: Array) -> Array:
    """Codes (n, 2 h w + 1) of `images` (n, h, w), in which ink is positive and paper is zero."""
    return plate_codes(np.asarray(images, dtype=float), displacements, BATCH)


def displacements(masses: Array) -> Array:
    """Where on average each pixel of the plate is sent (n, 2, h, w). `masses` have mean 1.

    Sinkhorn's iteration, with the entropy lowered in stages. The squared distance
    is a sum over the axes, so the kernel is applied as two small matrix products.
    """
    _, height, width = masses.shape
    offsets = [np.arange(n) - np.arange(n)[:, None] for n in (height, width)]
    plate = np.ones_like(masses)
    for stage, steps in enumerate(STEPS, 1):
        entropy = ENTROPY * (height**2 + width**2) / 2 * 3 ** (len(STEPS) - stage)
        down, across = (np.exp(-np.minimum(offset**2 / entropy, LIMIT)) for offset in offsets)
        # The potential, entropy * log(plate), carries over. Its free constant is centred.
        logs = np.log(plate)
        logs -= (logs.max(axis=(1, 2), keepdims=True) + logs.min(axis=(1, 2), keepdims=True)) / 2
        plate = np.exp(np.clip(3 * logs, -LIMIT, LIMIT))
        for _ in range(steps):
            scaling = masses / (down @ plate @ across)
            sent = down @ scaling @ across
            plate = 1 / sent
    moves = [(down * offsets[0]) @ scaling @ across, down @ scaling @ (across * offsets[1]).T]
    return np.asarray(np.stack(moves, axis=1) / sent[:, None])
