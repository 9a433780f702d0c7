from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Codec, Episode, Incompatible, Outcome, Samples, Task, progress
from stylecontent_plugins.algorithms.boxes import Sighting, pose_of
from stylecontent_plugins.figures.tracks import save_animation, save_success
from stylecontent_plugins.tasks.tracks import METRICS, Start, Track, Views, overlaps

MOST_ANIMATIONS = 4
ROW = np.dtype([("pose", float, (3, 3)), ("confidence", float), ("lost", bool), ("view", int)])

See = Callable[[Array], Sighting]
"""Takes each frame after the first, in turn."""


@runtime_checkable
class Tracker(Protocol):
    def follow(self, frame: Array, pose: Array) -> See:
        """Begin a track. A tracker that reports views has them as its `views`."""


class Tracking(Task):
    """Follow a target through a video from its first box, one frame at a time.

    A model may learn beforehand from views of the target, if the data have any, but from no frame.
    """

    name = "tracking"
    requires = Tracker
    metrics = METRICS
    default_model = "adaptive"
    default_lineup: ClassVar = {
        "best": [],
        "paper": ["model=eigentracker"],
        "still": ["model=still"],
    }

    def check(self, data: Samples) -> None:
        if data.kind != "video":
            raise Incompatible(f"Tracking needs videos, not {data.kind} data. Use dataset=videos.")

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        for row, (video, course) in enumerate(
            zip(data.values, data.annotations["course"], strict=True)
        ):
            start = Start(video, course.boxes[0].copy())
            yield Episode(str(data.labels("video")[row]), _views(data, [row]), start, course)

    def validation(self, train: Samples, rng: Generator) -> Iterator[Episode]:
        raise Incompatible("A tracker's training data hold no video.")

    def training(self, data: Samples) -> Samples:
        self.check(data)
        return _views(data, np.unique(data.labels("target"), return_index=True)[1])

    def ask(self, fitted: Tracker, codec: Codec, query: Start) -> Track:
        def sightings() -> Iterator[Sighting]:
            frames, pose = query.video.frames(), pose_of(query.box)
            see = fitted.follow(next(frames), pose.copy())
            yield Sighting(pose, 1.0)
            yield from map(see, progress(frames, "Frames"))

        rows = np.fromiter(((s.pose, s.confidence, s.lost, s.view) for s in sightings()), ROW)
        poses, confidence, lost, seen = (rows[name].copy() for name in ROW.names or ())
        views = getattr(fitted, "views", Views())
        labels, angles = np.array([*views.labels, ""]), np.array([*views.angles, np.nan])
        return Track(poses, confidence, lost, labels[seen], angles[seen])

    def apply(self, fitted: Tracker, codec: Codec, samples: Samples) -> Samples:
        """A row for each frame, with its box as the values. Each video needs a first "box"."""
        if "box" not in samples.annotations:
            raise Incompatible('Each video needs a first box. Add them as the annotation "box".')
        starts = map(Start, samples.values, samples.annotations["box"])
        tracks = [self.ask(fitted, codec, start) for start in starts]

        def joined(name: str) -> Array:
            return np.concatenate([getattr(track, name) for track in tracks])

        lengths = [len(track.poses) for track in tracks]
        factors = {samples.style: np.repeat(samples.styles, lengths)}
        if hasattr(fitted, "views") and fitted.views.labels:
            factors["view"] = joined("views")
        numbers = {"frame": np.concatenate([np.arange(length) for length in lengths])}
        numbers |= {name: joined(name) for name in ("confidence", "lost", "poses")}
        meta = {"features": ["x", "y", "width", "height"]}
        return Samples(joined("boxes"), factors, numbers, samples.style, "view", meta=meta)

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        save_success(
            folder / "success.png", {o.unit: overlaps(o.answer, o.truth) for o in outcomes}
        )
        for number, outcome in enumerate(outcomes[:MOST_ANIMATIONS], 1):
            frames, boxes = outcome.query.video.frames(), outcome.truth.boxes
            save_animation(
                folder / f"track{number}.gif", outcome.unit, frames, outcome.answer, boxes
            )


def _views(data: Samples, rows: Sequence[int] | Array) -> Samples:
    """The `rows` with their `Views` in the place of their videos."""
    return replace(data.query(rows, *data.factors), values=data.annotations["views"][rows])
