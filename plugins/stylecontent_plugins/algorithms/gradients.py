"""Maps of oriented gradients: image features that ignore brightness, contrast and small shifts."""

import numpy as np

from stylecontent_plugins.algorithms import Array

BLOCK = 2**18  # Pixels that are worked on at once.
FAINTEST = 1e-3  # Beyond it, a blank region gets exact zeros and not traces of distant edges.


def pooling(length: int, blur: float, step: int) -> Array:
    """Gaussian weights (cells, length) around points `step` apart, centred on the axis."""
    cells = -(-length // step)
    centres = (length - 1) / 2 + step * (np.arange(cells) - (cells - 1) / 2)
    exponents = -0.5 * ((np.arange(length) - centres[:, None]) / blur) ** 2
    weights = np.exp(exponents - exponents.max(axis=1, keepdims=True))
    weights[weights < FAINTEST] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def oriented_gradients(images: Array, orientations: int, blur: float, step: int) -> Array:
    """Unit vectors for grey `images` (n, H, W), shaped (n, orientations, H / step, W / step).

    Each gradient's length is shared between the two nearest of the signed `orientations`. The
    channels are blurred, sampled every `step` pixels, and square-rooted.
    """
    down, across = (pooling(length, blur, step) for length in images.shape[1:])
    maps = np.empty((len(images), orientations, len(down), len(across)))
    size = max(1, BLOCK // images[0].size)
    for start in range(0, len(images), size):
        rise, run = np.gradient(images[start : start + size].astype(float), axis=(1, 2))
        lengths, turns = np.hypot(rise, run), np.arctan2(rise, run) / (2 * np.pi)
        for channel in range(orientations):
            away = turns - channel / orientations
            shares = np.maximum(1 - orientations * np.abs(away - np.rint(away)), 0)
            maps[start : start + size, channel] = down @ (lengths * shares) @ across.T
    totals = maps.sum(axis=(1, 2, 3), keepdims=True)
    return np.asarray(np.sqrt(maps / np.where(totals > 0, totals, 1)))
