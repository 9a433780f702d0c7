"""What the tracking task, its data and its models hand each other; and a track's scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stylecontent import Array, Metric, Samples
from stylecontent_plugins.algorithms import boxes
from stylecontent_plugins.algorithms.manifolds import differences
from stylecontent_plugins.readers.videos import Video

NEAR = 20  # Pixels, as in OTB.


@dataclass(frozen=True)
class Views:
    """Pictures of a target, to learn from beforehand. Each is what the target's box would hold."""

    images: tuple[Array, ...] = ()
    masks: tuple[Array, ...] = ()
    """Which pixels of each image lie on the target."""
    labels: tuple[str, ...] = ()
    angles: tuple[float, ...] = ()
    """In degrees, or NaN."""

    @classmethod
    def joined(cls, parts: Sequence[Self] | Array) -> Self:
        return cls(
            tuple(image for part in parts for image in part.images),
            tuple(mask for part in parts for mask in part.masks),
            tuple(label for part in parts for label in part.labels),
            tuple(angle for part in parts for angle in part.angles),
        )


@dataclass(frozen=True)
class Course:
    """Where a target truly is in each frame."""

    boxes: Array
    """NaN where a frame is not labelled."""
    poses: Array | None = None
    angles: Array | None = None
    """The view's, in degrees."""


@dataclass(frozen=True)
class Start:
    video: Video
    box: Array


@dataclass(frozen=True)
class Track:
    """A tracker's answers, a row for each frame."""

    poses: Array
    confidence: Array
    lost: Array
    views: Array
    """The label of the learned view that is seen, or empty text."""
    angles: Array
    """That view's angle, or NaN."""

    @property
    def boxes(self) -> Array:
        return boxes.box_of(self.poses)


def objects(items: Iterable[Any]) -> Array:
    return np.fromiter(items, object)


def videos(
    names: Sequence[str],
    targets: Sequence[str],
    handles: Sequence[Video],
    courses: Sequence[Course],
    views: Sequence[Views],
) -> Samples:
    """Data for tracking, with a row for each video. Videos of one target have the same views."""
    return Samples(
        objects(handles),
        {"video": names, "target": targets},
        {"course": objects(courses), "views": objects(views)},
        style="video",
        content="target",
        kind="video",
    )


def overlaps(track: Track, course: Course) -> Array:
    """In each labelled frame."""
    labelled = ~np.isnan(course.boxes[:, 0])
    return boxes.overlap(track.boxes[labelled], course.boxes[labelled])


def auc(track: Track, course: Course) -> float:
    return float(boxes.success(overlaps(track, course)).mean())


def _distances(track: Track, course: Course) -> Array:
    distances = np.linalg.norm(boxes.centres(track.boxes) - boxes.centres(course.boxes), axis=1)
    return np.asarray(distances[~np.isnan(distances)])


def _corner_error(track: Track, course: Course) -> float | None:
    if course.poses is None:
        return None
    gaps = boxes.corners(track.poses) - boxes.corners(course.poses)
    return float(np.linalg.norm(gaps, axis=-1).mean())


def _view_error(track: Track, course: Course) -> float | None:
    if course.angles is None or np.isnan(track.angles).all():
        return None
    return float(np.nanmean(differences(track.angles, course.angles, np.array(360))))


def _generated(data: Samples) -> bool:
    return any(course.poses is not None for course in data.annotations.get("course", ()))


METRICS = (
    Metric("auc", auc, True),
    Metric("precision", lambda *both: float(np.mean(_distances(*both) <= NEAR)), True),
    Metric("centre_error", lambda *both: float(_distances(*both).mean()), False),
    Metric("corner_error", _corner_error, False, _generated),
    Metric("view_error", _view_error, False, _generated),
    Metric("lost", lambda track, course: float(track.lost.mean()), False),
)
