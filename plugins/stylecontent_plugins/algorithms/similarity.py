"""How alike two stacks of observations are. Each measure is taken a row at a time, and averaged."""

import numpy as np

from stylecontent_plugins.algorithms import Array


def _rows(values: Array) -> Array:
    return values.reshape(len(values), -1)


def rmse(predicted: Array, true: Array) -> float:
    return float(np.sqrt(np.mean(_rows(predicted - true) ** 2, axis=1)).mean())


def relative_error(predicted: Array, true: Array) -> float | None:
    """|predicted - true| / |true|, over the rows whose truth is not zero."""
    errors, sizes = (np.linalg.norm(_rows(values), axis=1) for values in (predicted - true, true))
    return float(np.mean(errors[sizes > 0] / sizes[sizes > 0])) if sizes.any() else None


def iou(predicted: Array, true: Array) -> float:
    """Intersection over union of the pixels above one half. Two blank images agree fully."""
    ours, theirs = _rows(predicted) > 0.5, _rows(true) > 0.5
    both, either = (ours & theirs).sum(axis=1), (ours | theirs).sum(axis=1)
    return float(np.where(either > 0, both / np.maximum(either, 1), 1).mean())


def ssim(predicted: Array, true: Array) -> float:
    """Structural similarity (Wang et al. 2004), with a 7x7 window and a range of 1."""
    from skimage.metrics import structural_similarity

    channels = -1 if true.ndim == 4 else None
    pairs = zip(predicted, true, strict=True)
    return float(
        np.mean(
            [structural_similarity(*pair, data_range=1, channel_axis=channels) for pair in pairs]
        )
    )
