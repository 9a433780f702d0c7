from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import (
    Array,
    Bounds,
    Codec,
    Episode,
    Incompatible,
    Metric,
    Outcome,
    Samples,
    Score,
    Task,
)
from stylecontent_plugins.algorithms.manifolds import differences, wrapped
from stylecontent_plugins.tasks.applying import with_answers
from stylecontent_plugins.tasks.rows import Rows, scores_by_label


@dataclass(frozen=True)
class Posed(Rows):
    poses: Array
    """Shaped (rows, parameters), in the order of `meta["angles"]`."""
    periods: tuple[float, ...]
    distance: Array | None = None
    """From the object's manifold."""


@runtime_checkable
class PoseEstimator(Protocol):
    def estimate_pose(self, samples: Samples) -> Posed:
        """The object that each row shows, and its pose."""


def poses_of(data: Samples) -> tuple[Array, Array]:
    """Each row's pose, and each parameter's period, which is 0 if it is open."""
    names = data.meta.get("angles", ())
    if not names or not set(names) <= set(data.annotations):
        raise Incompatible(
            "These data give no pose. Use dataset=objects, pointing04_all or yale_b, or samples "
            'whose meta["angles"] names the annotations that hold it.'
        )
    periods = np.array([data.meta.get("periods", {}).get(name, 0) for name in names], float)
    return wrapped(np.column_stack([data.annotations[name] for name in names]), periods), periods


def errors(answer: Posed, truth: Posed) -> Array:
    """For each recognised row, the mean over the parameters of the absolute error."""
    sizes = differences(answer.poses, truth.poses, np.array(truth.periods))
    return np.asarray(sizes[answer.labels == truth.labels].mean(axis=1))


def pose_error(answer: Posed, truth: Posed) -> float | None:
    return float(found.mean()) if len(found := errors(answer, truth)) else None


def median_pose_error(answer: Posed, truth: Posed) -> float | None:
    return float(np.median(found)) if len(found := errors(answer, truth)) else None


def accuracy(answer: Posed, truth: Posed) -> float:
    return float(np.mean(answer.labels == truth.labels))


class PoseEstimation(Task):
    """Name the object and its continuous pose, in views that lie between those of training.

    The object is the content, unless the content only names the pose: then it is the style.
    """

    name = "pose_estimation"
    requires = PoseEstimator
    metrics = (
        Metric("pose_error", pose_error, higher_is_better=False),
        Metric("accuracy", accuracy, higher_is_better=True),
        Metric("median_pose_error", median_pose_error, higher_is_better=False),
    )
    default_model = "manifold"
    default_lineup: ClassVar = {
        "best": [],
        "paper": ["model=manifold_paper"],
        "nearest": ["model=manifold", "model.interpolate=false"],
    }

    every: Annotated[int, Bounds(least=2)] = 6
    """Train on every n-th view of each object, and test the others. On a full grid of poses this
    counts along each parameter, and an open parameter keeps its last value too."""

    def check(self, data: Samples) -> None:
        data = self.training(data)
        if self.trained(data).all():
            raise Incompatible(
                f"No {data.content} has a view between those that train. Give each at least three."
            )

    def training(self, data: Samples) -> Samples:
        poses, contents = poses_of(data)[0], data.index(data.content)[1]
        pairs = np.unique(np.column_stack([contents, poses]), axis=0)
        return data.with_roles(content=data.style) if len(pairs) == contents.max() + 1 else data

    def trained(self, data: Samples) -> Array:
        """Whether each row is one of its object's training views."""
        (poses, periods), chosen = poses_of(data), np.zeros(len(data), bool)
        for label in data.levels(data.content):
            own = data.contents == label
            views, places = np.unique(poses[own], axis=0, return_inverse=True)
            ranks = np.transpose([np.unique(x, return_inverse=True)[1] for x in views.T])
            if len(views) < np.prod(ranks.max(axis=0) + 1):  # Scattered, so count them in order.
                ranks = np.arange(len(views))[:, None]
            kept = (ranks % self.every == 0) | ((ranks == ranks.max(axis=0)) & (periods == 0))
            chosen[own] = kept.all(axis=1)[places]
        return chosen

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        data = self.training(data)
        (poses, periods), trained = poses_of(data), self.trained(data)
        if len(rows := rng.permutation(np.flatnonzero(~trained))):
            truth = Posed(data.contents[rows], poses[rows], tuple(periods.tolist()))
            yield Episode("all", data.take(trained), data.query(rows), truth)

    def validation(self, train: Samples, rng: Generator) -> Iterator[Episode]:
        # The training views are sparse already, so drop as few as the split allows.
        return PoseEstimation(every=2).episodes(train, rng)

    def ask(self, fitted: PoseEstimator, codec: Codec, query: Samples) -> Posed:
        return fitted.estimate_pose(codec.encode(query))

    def score(self, outcome: Outcome, metrics: Sequence[Metric]) -> Iterator[Score]:
        return scores_by_label(outcome, metrics)

    def apply(self, fitted: PoseEstimator, codec: Codec, samples: Samples) -> Samples:
        answer = self.ask(fitted, codec, samples.query(np.arange(len(samples))))
        numbers = dict(zip(samples.meta["angles"], answer.poses.T, strict=True))
        if answer.distance is not None:
            numbers["distance"] = answer.distance
        return with_answers(samples, answer.labels, **numbers)
