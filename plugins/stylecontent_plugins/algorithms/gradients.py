"""Maps of oriented gradients: image features that ignore brightness, contrast and small shifts."""

from collections.abc import Iterator

import numpy as np

from stylecontent_plugins.algorithms import Array, filters
from stylecontent_plugins.algorithms.threads import blocks


def oriented_gradients(images: Array, orientations: int, blur: float, step: int) -> Array:
    """Unit vectors for grey `images` (n, H, W), shaped (n, orientations, H / step, W / step).

    Each gradient's length is shared between the two nearest of the signed `orientations`. The
    channels are blurred, sampled every `step` pixels, and square-rooted.
    """

    def channels(block: Array) -> Iterator[Array]:
        rise, run = np.gradient(block.astype(float), axis=(1, 2))
        lengths, turns = np.hypot(rise, run), np.arctan2(rise, run) / (2 * np.pi)
        for channel in range(orientations):
            away = turns - channel / orientations
            shares = np.maximum(1 - orientations * np.abs(away - np.rint(away)), 0)
            yield filters.blur(lengths * shares, blur, step)

    maps = np.concatenate([np.stack(list(channels(block)), axis=1) for block in blocks(images)])
    totals = maps.sum(axis=(1, 2, 3), keepdims=True)
    return np.asarray(np.sqrt(maps / np.where(totals > 0, totals, 1)))
