from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import (
    Array,
    Bounds,
    Codec,
    Episode,
    Incompatible,
    InputError,
    Metric,
    Outcome,
    Samples,
    Task,
    did_you_mean,
)
from stylecontent_plugins.figures.confusion import save_confusion
from stylecontent_plugins.tables import places
from stylecontent_plugins.tasks.applying import by_style, trained_levels, with_answers

SPLIT = "split"
VALIDATION_FOLDS = 8
LEAST_PROBABILITY = 1e-6  # So that one sure mistake does not make the log loss infinite.


@dataclass(frozen=True)
class Prediction:
    classes: Array
    probabilities: Array
    """Shaped (rows, classes)."""

    @property
    def labels(self) -> Array:
        return np.asarray(self.classes[self.probabilities.argmax(axis=1)])


@runtime_checkable
class Classifier(Protocol):
    def classify(self, batch: Samples, equal_counts: bool = False) -> Prediction:
        """The content of each row of an unlabelled `batch`, all in one new style.

        `equal_counts` promises that every class is equally frequent. A model may ignore it.
        """


@dataclass(frozen=True)
class Batch:
    samples: Samples
    """All of one style, shuffled, and without labels."""
    equal_counts: bool = False


def accuracy(answer: Prediction, truth: Array) -> float:
    return float(np.mean(answer.labels == truth))


def log_loss(answer: Prediction, truth: Array) -> float:
    given = np.sum(answer.probabilities * (answer.classes == truth[:, None]), axis=1)
    return float(-np.mean(np.log(np.maximum(given, LEAST_PROBABILITY))))


class Classification(Task):
    """Name the content of each sample of a new style, given all its samples without labels.

    Freeman & Tenenbaum 1997, Section 6. To name the other factor, set `content` to it.
    """

    name = "classification"
    requires = Classifier
    metrics = (
        Metric("accuracy", accuracy, higher_is_better=True),
        Metric("log_loss", log_loss, higher_is_better=False),
    )
    default_model = "hierarchical"
    default_lineup: ClassVar = {
        "best": [],
        "paper": ["model=mixture_selected"],
        "nearest": ["model=nearest"],
        "lda": ["model=lda"],
        "lda_per_style": ["model=lda", "model.standardize=style"],
        "svm": ["model=svm"],
        "svm_per_style": ["model=svm", "model.standardize=style"],
    }

    split: str | None = SPLIT
    """The factor that marks styles as "train" or "test". If it is null, or the data have no factor
    called "split", each style is left out in turn."""
    test: tuple[str, ...] = ()
    """The styles to test, after training on all the others. It takes the place of `split`."""
    folds: Annotated[int, Bounds(least=2)] | None = None
    """Without a fixed split, leave the styles out in this many groups and not one by one."""
    absent: Annotated[float, Bounds(least=0, below=1)] = 0.0
    """The share of classes, drawn anew for each test style, that are left out of its batch."""
    equal_counts: bool = False
    """Tell the model that all classes are equally frequent in a batch: extra information."""

    def check(self, data: Samples) -> None:
        if self.absent and self.equal_counts:
            raise Incompatible(
                "Counts are not equal when classes are absent. Set only one of "
                "task.absent and task.equal_counts."
            )
        for factor, role in ((data.style, "style"), (data.content, "content")):
            if len(levels := data.levels(factor)) < 2:
                raise Incompatible(
                    f'Every sample has {factor} "{levels[0]}". Classification needs at least two '
                    f"levels of its {role}. Add data, or choose another factor as the {role}."
                )
        for styles in self.test_groups(data):
            tested = np.isin(data.styles, styles)
            for row in np.flatnonzero(tested & ~np.isin(data.contents, data.contents[~tested])):
                raise Incompatible(
                    f'{data.content} "{data.contents[row]}" is seen only at test time, with '
                    f'{data.style} "{data.styles[row]}", so no model can name it. Remove its '
                    f"samples, or give it to a training {data.style} too (see task.split)."
                )
            for style in styles if self.equal_counts else ():
                if not is_balanced(data.contents[data.styles == style], data.levels(data.content)):
                    raise Incompatible(
                        f'task.equal_counts is not true of {data.style} "{style}", which has more '
                        f"samples of one {data.content} than of another. Set it to false."
                    )

    def test_groups(self, data: Samples) -> list[Array]:
        """The styles that are left out together, for each fit."""
        styles = data.levels(data.style)
        if self.test:
            for style in sorted(set(self.test) - set(styles)):
                raise InputError(
                    f'task.test: there is no {data.style} "{style}". {did_you_mean(style, styles)}'
                )
            tested = np.isin(styles, self.test)
        elif self.split is None or (self.split == SPLIT and SPLIT not in data.factors):
            return dealt(styles, self.folds or len(styles))
        else:
            tested = np.isin(styles, marked_as_test(data, self.split))
        if tested.all() or not tested.any():
            raise Incompatible(
                f"The split leaves no {data.style} to {'train on' if tested.all() else 'test'}. "
                "Change task.test, or set task.split=null to leave each out in turn."
            )
        return [styles[tested]]

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        return self._episodes(data, self.test_groups(data), rng)

    def validation(self, train: Samples, rng: Generator) -> Iterator[Episode]:
        styles = train.levels(train.style)
        return self._episodes(
            train, dealt(styles, VALIDATION_FOLDS) if styles[1:].size else [], rng
        )

    def _episodes(self, data: Samples, groups: list[Array], rng: Generator) -> Iterator[Episode]:
        for styles in groups:
            train = data.take(~np.isin(data.styles, styles))
            classes = train.levels(train.content)
            known = np.isin(data.contents, classes)  # Only a validation split can lack a class.
            for style in styles:
                own = known & (data.styles == style)
                present = rng.permutation(np.unique(data.contents[own]))
                shown = present[: max(1, round((1 - self.absent) * len(present)))]
                rows = rng.permutation(np.flatnonzero(own & np.isin(data.contents, shown)))
                if len(rows):
                    truth = data.contents[rows]
                    equal = self.equal_counts and is_balanced(truth, classes)
                    yield Episode(str(style), train, Batch(data.query(rows), equal), truth)

    def ask(self, fitted: Classifier, codec: Codec, query: Batch) -> Prediction:
        return fitted.classify(codec.encode(query.samples), query.equal_counts)

    def apply(self, fitted: Classifier, codec: Codec, samples: Samples) -> Samples:
        classes = trained_levels(samples, samples.content)
        probabilities = np.empty((len(samples), len(classes)))
        for style, rows in by_style(samples):
            if self.equal_counts and len(rows) % len(classes):
                raise InputError(
                    f'{samples.style} "{style}" has {len(rows)} samples, which {len(classes)} '
                    "classes cannot share equally. Add task.equal_counts=false."
                )
            answer = self.ask(fitted, codec, Batch(samples.query(rows), self.equal_counts))
            probabilities[rows] = answer.probabilities[:, places(classes, answer.classes)]
        columns = {f"probability_{c}": p for c, p in zip(classes, probabilities.T, strict=True)}
        return with_answers(samples, Prediction(classes, probabilities).labels, **columns)

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        truth = np.concatenate([outcome.truth for outcome in outcomes])
        answers = np.concatenate([outcome.answer.labels for outcome in outcomes])
        save_confusion(folder, data.content, data.levels(data.content), truth, answers)


def dealt(styles: Array, folds: int) -> list[Array]:
    """The `styles` in at most so many groups. Neighbours, which are often alike, are parted."""
    return [styles[fold::folds] for fold in range(min(folds, len(styles)))]


def is_balanced(labels: Array, classes: Array) -> bool:
    counts = np.unique(labels, return_counts=True)[1]
    return bool(len(counts) == len(classes) and counts.min() == counts.max())


def marked_as_test(data: Samples, factor: str) -> Array:
    """The styles whose rows have the label "test" for `factor`."""
    labels = data.labels(factor)
    marks, remedy = np.char.lower(labels), f"set task.split=null to leave out each {data.style}."
    for label in labels[~np.isin(marks, ["train", "test"])]:
        raise Incompatible(
            f'{factor} has the label "{label}". Use only "train" and "test", or {remedy}'
        )
    for style in np.intersect1d(data.styles[marks == "train"], data.styles[marks == "test"]):
        raise Incompatible(
            f'{factor} puts {data.style} "{style}" in both train and test, so it would not be '
            f"new. Keep each on one side, or {remedy}"
        )
    return np.unique(data.styles[marks == "test"])
