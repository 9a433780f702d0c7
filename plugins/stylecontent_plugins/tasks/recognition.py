import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, get_args, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import (
    Array,
    Bounds,
    Codec,
    Decoder,
    Episode,
    Incompatible,
    Metric,
    Outcome,
    Samples,
    Score,
    Task,
)
from stylecontent_plugins.figures.recognition import save_reconstructions
from stylecontent_plugins.tasks.applying import with_answers
from stylecontent_plugins.tasks.classification import Classifier
from stylecontent_plugins.tasks.occluders import Occluder, occlude
from stylecontent_plugins.tasks.recognition_scores import METRICS, Identities, Recognized
from stylecontent_plugins.tasks.rows import scores_by_label

UNKNOWN = "unknown"
Fraction = Annotated[float, Bounds(above=0, below=1)]


@runtime_checkable
class Recognizer(Protocol):
    def recognize(self, samples: Samples) -> Recognized:
        """More than a classifier tells: rejection, distances and reconstructions, row by row."""


class Recognition(Task):
    """Name the person in new takes of known people, perhaps occluded, perhaps among strangers.

    The person is the content, and the take is the style. Any classifier can enter.
    """

    name = "recognition"
    requires = Classifier
    metrics = METRICS
    default_model = "discriminant"
    default_lineup: ClassVar = {
        "best": [],
        "paper": ["model=eigenfaces"],
        "nearest": ["model=nearest"],
        "lda": ["model=lda"],
    }

    train: Fraction = 0.5
    """The share of each person's takes, counted from the first and rounded up, to train on."""
    occluders: tuple[Occluder, ...] = ()
    """What covers a block of each test image. Every test image is shown once under each."""
    area: Fraction = 0.3
    """The share of an image that an occluder covers."""
    unknown: Annotated[float, Bounds(least=0, below=1)] = 0.0
    """The share of people, drawn at random, who are left out of training and must be rejected."""
    reject: bool | None = None
    """Whether to answer "unknown" to a poor match. Null does so wherever a stranger can appear:
    in `apply`, and in a run whose `unknown` is above 0."""

    def check(self, data: Samples) -> None:
        if self.occluders and (data.kind != "image" or len(data.shape) < 2):
            raise Incompatible(
                f"Only images can be occluded, and these are {data.kind} data. "
                "Set task.occluders=[]."
            )
        if len(data.levels(data.content)) - self.stranger_count(data) < 2:
            raise Incompatible(
                f'Recognition needs at least two levels of "{data.content}" to train on. '
                f"{'Lower task.unknown' if self.unknown else 'Add data, or set task.content'}."
            )
        if self.early(data).all():
            raise Incompatible(
                f"task.train={self.train} leaves no {data.style} of any {data.content} to test. "
                f"Lower it, or give each {data.content} at least two."
            )
        idle = {f"accuracy_{kind}": kind not in self.occluders for kind in get_args(Occluder)}
        idle |= {"mask_iou": not self.occluders, "unknown_rejected": not self.unknown}
        if self.metric and idle.get(self.metric):
            raise Incompatible(
                f"Nothing would be scored by task.metric={self.metric}. "
                "Set task.occluders or task.unknown to match it."
            )

    def stranger_count(self, data: Samples) -> int:
        people = len(data.levels(data.content))
        return max(1, round(self.unknown * people)) if self.unknown else 0

    def early(self, data: Samples) -> Array:
        """Whether each row is among its person's first takes."""
        takes, people = data.index(data.style)[1], data.index(data.content)[1]
        early = np.zeros(len(data), bool)
        for person in range(people.max() + 1):
            own = np.unique(takes[people == person])
            count = max(1, math.ceil(round(self.train * len(own), 9)))
            early |= (people == person) & (takes <= own[count - 1])
        return early

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        people, early = rng.permutation(data.levels(data.content)), self.early(data)
        strange = np.isin(data.contents, people[: self.stranger_count(data)])
        if early.all() or strange.all():
            return
        train = data.take(early & ~strange)
        # All people share a batch: a batch for each would tell a model that its rows agree.
        for kind in dict.fromkeys(self.occluders) or [None]:
            rows = rng.permutation(np.flatnonzero(~early))
            query = data.query(rows)
            truth = Identities(data.contents[rows], strange[rows], query.values)
            if kind:
                images, covered = occlude(query.values, kind, self.area, rng)
                query = query.with_values(images, query.kind)
                truth = replace(truth, occluder=kind, covered=covered)
            yield Episode(kind or "all", train, query, truth)

    def ask(self, fitted: Classifier, codec: Codec, query: Samples) -> Recognized:
        answer = self._recognize(fitted, codec, query)
        rejects = self.unknown > 0 if self.reject is None else self.reject
        return answer if rejects else replace(answer, unknown=np.zeros(len(query), bool))

    def _recognize(self, fitted: Classifier, codec: Any, query: Samples) -> Recognized:
        codes = codec.encode(query)
        if not isinstance(fitted, Recognizer):
            return Recognized(fitted.classify(codes).labels, np.zeros(len(query), bool))
        answer = fitted.recognize(codes)
        decodes = all(isinstance(step, Decoder) for step in getattr(codec, "steps", [codec]))
        if answer.reconstruction is None or not decodes:
            return replace(answer, reconstruction=None)
        return replace(answer, reconstruction=codec.decode(answer.reconstruction))

    def score(self, outcome: Outcome, metrics: Sequence[Metric]) -> Iterator[Score]:
        if not self.unknown:  # Everyone is known, so it would repeat the accuracy.
            metrics = [metrics[0], *(m for m in metrics[1:] if m.name != "known_accuracy")]
        return scores_by_label(outcome, metrics)

    def apply(self, fitted: Classifier, codec: Codec, samples: Samples) -> Samples:
        answer = self._recognize(fitted, codec, samples.query(np.arange(len(samples))))
        numbers = {name: x for name, x in vars(answer).items() if isinstance(x, np.ndarray)}
        if not isinstance(fitted, Recognizer):
            del numbers["unknown"]
        rejected = answer.unknown & (self.reject is not False)
        match = numbers.pop("labels")
        return with_answers(samples, np.where(rejected, UNKNOWN, match), match=match, **numbers)

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        for outcome in outcomes:
            answer, truth = outcome.answer, outcome.truth
            if data.kind == "image" and answer.reconstruction is not None:
                save_reconstructions(
                    folder / f"{truth.occluder or 'reconstructions'}.png",
                    truth.labels,
                    np.where(answer.unknown, UNKNOWN, answer.labels),
                    {
                        "input": outcome.query.values,
                        "least squares": np.array(answer.least_squares)
                        if answer.least_squares
                        else None,
                        "reconstruction": answer.reconstruction,
                        "outliers": answer.outliers,
                        "unoccluded": truth.values if truth.occluder else None,
                    },
                )
