"""EigenTracking as published: in an eigen-pyramid of views that were learned beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.boxes import Sighting, confined, pose_of
from stylecontent_plugins.algorithms.eigentracking import (
    Level,
    align,
    fit_pyramid,
    likeness,
)
from stylecontent_plugins.algorithms.robust import geman_mcclure
from stylecontent_plugins.algorithms.windows import window, window_shape

# Weak priors. Without them, a plain or symmetrical object leaves the equations singular.
STIFFNESS, RIDGE = np.array([0.3, 0.3, 4, 4, 12, 12]), 2e-4
MOMENTUM = 0.7  # The share of the last movement that the search starts with.


@dataclass(frozen=True)
class ViewSpace:
    levels: tuple[Level, ...]
    """From coarse to fine."""
    codes: Array
    """Each view's, shaped (views, rank)."""
    supports: tuple[Array, ...]
    """For each level, the pixels (views, rows, columns) on the object in a view and beside it."""


def fit_views(
    images: Sequence[Array], masks: Sequence[Array], sides: Sequence[int], rank: int
) -> ViewSpace:
    """From grey `images` that the object fills, in the order of its turning, and their masks."""
    shapes = [window_shape(np.array(images[0].shape[::-1]), side) for side in sides]

    def pyramid(pictures: Sequence[Array]) -> list[Array]:
        whole = [
            (p.astype(np.float32), pose_of(np.array([0, 0, *p.shape[::-1]]))) for p in pictures
        ]
        return [np.array([window(*picture, shape) for picture in whole]) for shape in shapes]

    levels, codes = fit_pyramid([stack[:, None] for stack in pyramid(images)], rank)
    # Background that a neighbouring view would uncover must not count against turning to it.
    inside = [stack > 0.99 for stack in pyramid(masks)]
    return ViewSpace(levels, codes, tuple(x & np.roll(x, 1, 0) & np.roll(x, -1, 0) for x in inside))


class ViewFollower:
    """Follows the object under `pose` in `frame`, as sigma falls through `scales` at each level."""

    def __init__(
        self, frame: Array, pose: Array, space: ViewSpace, scales: Array, threshold: float
    ) -> None:
        self.pose, self.space, self.scales, self.threshold = pose, space, scales, threshold
        fine, supports = space.levels[-1], space.supports[-1]
        views = fine.mean + (space.codes @ fine.basis).reshape(supports.shape)
        errors = geman_mcclure((views - window(frame, pose, views.shape[1:])) ** 2, scales[-1])
        self.view = int(((0.5 - errors) * supports).sum(axis=(1, 2)).argmax())
        self.velocity = np.zeros(2)

    def see(self, frame: Array) -> Sighting:
        pose, view, scales = self.pose.copy(), self.view, self.scales.tolist()
        pose[:2, 2] += MOMENTUM * self.velocity
        for level, supports in zip(self.space.levels, self.space.supports, strict=True):
            support, codes = supports[view], self.space.codes[view]
            match = align(frame, pose, codes, level, _grey, scales, STIFFNESS, RIDGE, support)
            pose, view = match.pose, self._nearest(match.codes)
        confidence = likeness(*(_centred(x[0], support) for x in (match.seen, match.rebuilt)))
        if confidence < self.threshold:
            self.velocity = np.zeros(2)
            return Sighting(self.pose, confidence, lost=True)
        pose = confined(pose, frame.shape)
        self.pose, self.view, self.velocity = pose, view, pose[:2, 2] - self.pose[:2, 2]
        return Sighting(self.pose, confidence, view=view)

    def _nearest(self, codes: Array) -> int:
        basis = self.space.levels[-1].basis
        return int(((self.space.codes - codes) ** 2 @ np.vecdot(basis, basis)).argmin())


def _grey(image: Array) -> Array:
    return image[None]


def _centred(image: Array, support: Array) -> Array:
    return np.asarray(image[support] - image[support].sum() / max(support.sum(), 1))
