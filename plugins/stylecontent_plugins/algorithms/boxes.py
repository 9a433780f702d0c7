"""Boxes, the affine poses that carry them, and the scores of a track.

A box is (x, y, width, height), where the first pixel spans 0..1 each way. A pose is the 3 x 3
matrix that takes the square of side 1 about the origin to the target's place in the frame.
"""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array

CORNERS = np.array([[-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5], [1, 1, 1, 1]])
SMALLEST = 2  # Pixels along a side of a target.
THRESHOLDS = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class Sighting:
    """What a tracker says of one frame."""

    pose: Array
    confidence: float
    """From 0 to 1."""
    lost: bool = False
    """If so, `pose` is where the target was last seen."""
    view: int = -1
    """The nearest of the views that were learned beforehand, or -1 if there are none."""


def pose_of(box: Array) -> Array:
    x, y, width, height = box
    return np.array([[width, 0, x + width / 2], [0, height, y + height / 2], [0, 0, 1]], float)


def sides(poses: Array) -> Array:
    """The target's own width and height (..., 2), however it is turned."""
    return np.asarray(np.hypot(poses[..., 0, :2], poses[..., 1, :2]))


def box_of(poses: Array) -> Array:
    """The upright boxes (..., 4) that have the poses' centres and sides."""
    size = sides(poses)
    return np.concatenate([poses[..., :2, 2] - size / 2, size], axis=-1)


def corners(poses: Array) -> Array:
    """Shaped (..., 4, 2), clockwise from the top left."""
    return np.asarray((poses @ CORNERS)[..., :2, :].mT)


def confined(pose: Array, shape: tuple[int, ...]) -> Array:
    """`pose` with its centre in a frame of `shape`, and neither vanishing nor far outgrowing it."""
    size, result = sides(pose), pose.copy()
    result[:2, :2] *= np.minimum(np.maximum(size, SMALLEST), 2 * max(shape)) / size
    result[:2, 2] = np.minimum(np.maximum(pose[:2, 2], 0), shape[::-1])
    return result


def centres(boxes: Array) -> Array:
    return np.asarray(boxes[..., :2] + boxes[..., 2:] / 2)


def overlap(a: Array, b: Array) -> Array:
    """The area that two boxes share, over the area of their union."""
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(far - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=-1)
    union = a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared
    return np.asarray(np.minimum(shared / union, 1))


def success(overlaps: Array) -> Array:
    """The share of frames whose overlap is above each of `THRESHOLDS` (Wu, Lim & Yang 2013)."""
    return np.asarray((overlaps[:, None] > THRESHOLDS).mean(axis=0))
