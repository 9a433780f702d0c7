"""Normalising an object's place, size and brightness (Murase & Nayar 1995)."""

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.filters import separably, tents


def crop_object(image: Array, size: int, threshold: float) -> Array:
    """The object in `image` (H, W, C), centred in a square of `size` that its longer side fills.

    The object is what differs from the border's median by more than `threshold` times the
    greatest such difference. The result is that difference, scaled to unit energy.
    """
    border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    figure = image - np.median(border, axis=0)
    contrast = np.abs(figure).max(axis=2)
    found = contrast >= threshold * contrast.max()
    spans = [np.flatnonzero(found.any(axis=axis))[[0, -1]] for axis in (1, 0)]
    step = max(last - first + 1 for first, last in spans) / size
    down, across = (
        tents(length, span.mean(), step, size)
        for span, length in zip(spans, image.shape[:2], strict=True)
    )
    square = separably(figure.transpose(2, 0, 1), down, across).transpose(1, 2, 0)
    return np.asarray(square / (np.linalg.norm(square) or 1))
