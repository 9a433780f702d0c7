from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import (
    Array,
    Bounds,
    Codec,
    Count,
    Episode,
    Incompatible,
    InputError,
    Metric,
    Outcome,
    Samples,
    Score,
    Task,
)
from stylecontent_plugins.algorithms.shapes import (
    as_complex,
    as_pairs,
    bounds,
    in_box,
    perturbed_starts,
    procrustes_mean,
    radius,
)
from stylecontent_plugins.figures.landmarks import save_error_curves, save_fits

FAILURE = 0.1
BATCH = 16  # Images that a model is given at once, which bounds its memory.
MOST_SHOWN = 8


@runtime_checkable
class Aligner(Protocol):
    def align(self, images: Array, starts: Array) -> Array:
        """The landmarks of each image, found from `starts`. Both are (images, points, 2)."""


@dataclass(frozen=True)
class Marked:
    points: Array
    """Shaped (images, points, 2)."""
    scales: Array
    """The length in each image that errors are relative to."""


def pixel_errors(answer: Array, truth: Marked) -> Array:
    """Each image's mean distance from a point to its true place."""
    return np.asarray(np.linalg.norm(answer - truth.points, axis=-1).mean(axis=-1))


def point_errors(answer: Array, truth: Marked) -> Array:
    return np.asarray(pixel_errors(answer, truth) / truth.scales)


def scales(shapes: Array, eyes: Sequence[Sequence[int]] | None) -> Array:
    """The distance between the eyes' centres; or, without eyes, each shape's radius."""
    if not eyes:
        return radius(shapes)[:, 0]
    one, other = (shapes[:, first : last + 1].mean(axis=1) for first, last in eyes)
    return np.asarray(np.abs(one - other))


def landmarks_of(samples: Samples) -> Array:
    """The samples' landmarks as complex shapes."""
    points = samples.annotations.get("landmarks")
    if points is None or points.ndim != 3 or points.shape[2] != 2:
        raise Incompatible("These data have no landmarks. Use dataset=landmarks.")
    return as_complex(points)


def _extents(images: Array) -> Array:
    """Each image's width + i height, shaped (n, 1)."""
    return np.array([[complex(image.shape[1], image.shape[0])] for image in images])


def _length(extents: Array) -> Array:
    return np.asarray(np.sqrt(extents.real * extents.imag))


def _given(samples: Samples, name: str, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Which rows have the annotation `name` with no NaN, and their values."""
    values = samples.annotations.get(name, np.full((len(samples), *shape), np.nan))
    if values.shape[1:] != shape:
        raise InputError(f'Each "{name}" has shape {values.shape[1:]}. Make it {shape}.')
    rows = np.flatnonzero(np.isfinite(values).reshape(len(values), -1).all(axis=1))
    return rows, values[rows]


MEDIAN = Metric("median_error", lambda a, t: np.median(point_errors(a, t)), higher_is_better=False)


class Alignment(Task):
    """Find the landmarks in images of new people, from the mean shape in a roughly placed box.

    A row of scores is one image from one start. Its `median_error` is that of its person.
    """

    name = "alignment"
    requires = Aligner
    metrics = (
        Metric("point_error", lambda a, t: point_errors(a, t).mean(), higher_is_better=False),
        MEDIAN,
        Metric("failures", lambda a, t: (point_errors(a, t) > FAILURE).mean(), False),
        Metric("pixel_error", lambda a, t: pixel_errors(a, t).mean(), higher_is_better=False),
    )
    default_model = "descent"
    default_lineup: ClassVar = {
        "best": [],
        "paper": ["model=active_appearance"],
        "shape": ["model=active_shape"],
        "stay": ["model=stay"],
    }

    train_share: Annotated[float, Bounds(above=0, below=1)] = 0.75
    """The share of the people, first in natural order, to train on. The rest are tested."""
    perturbation: Annotated[float, Bounds(least=0, most=0.5)] = 0.1
    """How far a start's box is shifted and scaled at most, as a share of the true box."""
    starts: Count = 3
    """How often each image is tested, each time from another start."""

    def check(self, data: Samples) -> None:
        landmarks_of(data)
        if len(data.levels(data.style)) < 2:
            raise Incompatible(f"The data have one {data.style}. Alignment needs at least two.")

    def training(self, data: Samples) -> Samples:
        """The data, with what `apply` needs to start: the mean shape, and where it usually lies."""
        if data.meta.get("crop"):
            raise Incompatible(
                "A crop is centred on its landmarks, which gives them away. Set dataset.crop=null."
            )
        shapes, extents = landmarks_of(data), _extents(data.values)
        middles, sizes = bounds(shapes)
        usual = {
            "shape": as_pairs(procrustes_mean(shapes)).tolist(),
            "middle": np.median(as_pairs(middles) / as_pairs(extents), axis=(0, 1)).tolist(),
            "size": float(np.median(np.abs(sizes) / _length(extents))),
        }
        meta = {**data.meta, "any_size": True, "usual": usual}
        return replace(data, values=np.fromiter(data.values, object), meta=meta)

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        self.check(data)
        people, places = data.index(data.style)
        known = int(np.clip(round(self.train_share * len(people)), 1, len(people) - 1))
        train, shapes = self.training(data.take(places < known)), landmarks_of(data)
        mean = as_complex(np.array(train.meta["usual"]["shape"]))
        for place in range(known, len(people)):
            # Starts are asked apart: together, they would give the true box away.
            for _ in range(self.starts):
                rows = rng.permutation(np.flatnonzero(places == place))
                starts = perturbed_starts(mean, shapes[rows], self.perturbation, rng)
                query = replace(data.query(rows), annotations={"start": as_pairs(starts)})
                truth = Marked(as_pairs(shapes[rows]), scales(shapes[rows], data.meta.get("eyes")))
                yield Episode(str(people[place]), train, query, truth)

    def ask(self, fitted: Aligner, codec: Codec, query: Samples) -> Array:
        images, starts = codec.encode(query).values, query.annotations["start"]
        batches = [slice(first, first + BATCH) for first in range(0, len(query), BATCH)]
        return np.concatenate([fitted.align(images[rows], starts[rows]) for rows in batches])

    def score(self, outcome: Outcome, metrics: Sequence[Metric]) -> Iterator[Score]:
        answer, truth = outcome.answer, outcome.truth
        shared = Score.of(outcome.unit, [m for m in metrics if m is MEDIAN], answer, truth).metrics
        for row in range(len(answer)):
            own = Marked(truth.points[[row]], truth.scales[[row]])
            yield Score(
                outcome.unit, Score.of(outcome.unit, metrics, answer[[row]], own).metrics | shared
            )

    def apply(self, fitted: Aligner, codec: Codec, samples: Samples) -> Samples:
        """Each image's `landmarks`. A row starts from its annotation `start`; where that is absent
        or NaN, from its `box` (left, top, width, height); or else from the usual place."""
        usual, extents = samples.meta["usual"], _extents(samples.values)
        mean = as_complex(np.array(usual["shape"]))
        middles = as_complex(as_pairs(extents) * usual["middle"])
        starts = in_box(mean, middles, usual["size"] * _length(extents))
        rows, boxes = _given(samples, "box", (4,))
        corners, sizes = as_complex(boxes[:, None, :2]), as_complex(boxes[:, None, 2:])
        starts[rows] = in_box(mean, corners + sizes / 2, sizes)
        rows, points = _given(samples, "start", (len(mean), 2))
        starts[rows] = as_complex(points)
        for row in np.flatnonzero(radius(starts) == 0):
            raise InputError(f"The start of sample {row} has no size. Give it one.")
        query = replace(samples, annotations={"start": as_pairs(starts)})
        return replace(samples, annotations={"landmarks": self.ask(fitted, codec, query)})

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        found = np.concatenate([point_errors(o.answer, o.truth) for o in outcomes])
        started = [point_errors(o.query.annotations["start"], o.truth) for o in outcomes]
        unit = "distance between the eyes" if data.meta.get("eyes") else "shape's radius"
        curves = {"fitted": found, "start": np.concatenate(started)}
        save_error_curves(folder / "errors.png", curves, unit)
        cases = [(outcome, row) for outcome in outcomes for row in range(len(outcome.answer))]
        ranks = np.linspace(0, len(cases) - 1, min(MOST_SHOWN, len(cases))).round().astype(int)
        panels = []
        for case in found.argsort()[ranks]:
            o, row = cases[case]
            shapes = (o.query.annotations["start"][row], o.truth.points[row], o.answer[row])
            panels.append((f"{o.unit}: {found[case]:.3f}", o.query.values[row], *shapes))
        save_fits(folder / "fits.png", panels)
