"""What recognition answers, and how that is measured."""

from dataclasses import dataclass
from functools import partial
from typing import get_args

import numpy as np

from stylecontent import Array, Metric
from stylecontent_plugins.algorithms.similarity import iou, rmse
from stylecontent_plugins.tasks.occluders import Occluder
from stylecontent_plugins.tasks.rows import Rows


@dataclass(frozen=True)
class Recognized(Rows):
    """`labels` has the best match among the known people, even where it is rejected."""

    unknown: Array
    """Whether the match is too poor to be believed."""
    distance: Array | None = None
    """To the match, in the model's own measure."""
    face_space_distance: Array | None = None
    reconstruction: Array | None = None
    outliers: Array | None = None
    least_squares: tuple[Array, ...] = ()
    """Beside a robust reconstruction, the plain one of the first few rows, for figures."""


@dataclass(frozen=True)
class Identities(Rows):
    unknown: Array
    """Whether the person is absent from the training data."""
    values: Array
    """The samples before any occlusion."""
    occluder: str | None = None
    covered: Array | None = None


def accuracy(answer: Recognized, truth: Identities) -> float:
    """A known person must be named, and an unknown one rejected."""
    named = (answer.labels == truth.labels) & ~answer.unknown
    return float(np.mean(np.where(truth.unknown, answer.unknown, named)))


def accuracy_under(occluder: str, answer: Recognized, truth: Identities) -> float | None:
    return accuracy(answer, truth) if truth.occluder == occluder else None


def known_accuracy(answer: Recognized, truth: Identities) -> float | None:
    return None if truth.unknown.any() else accuracy(answer, truth)


def unknown_rejected(answer: Recognized, truth: Identities) -> float | None:
    return accuracy(answer, truth) if truth.unknown.any() else None


def reconstruction_error(answer: Recognized, truth: Identities) -> float | None:
    return None if answer.reconstruction is None else rmse(answer.reconstruction, truth.values)


def mask_iou(answer: Recognized, truth: Identities) -> float | None:
    if answer.outliers is None or truth.covered is None:
        return None
    return iou(answer.outliers, truth.covered)


METRICS = (
    Metric("accuracy", accuracy, higher_is_better=True),
    *(
        Metric(f"accuracy_{kind}", partial(accuracy_under, kind), higher_is_better=True)
        for kind in get_args(Occluder)
    ),
    Metric("known_accuracy", known_accuracy, higher_is_better=True),
    Metric("unknown_rejected", unknown_rejected, higher_is_better=True),
    Metric("reconstruction_error", reconstruction_error, higher_is_better=False),
    Metric("mask_iou", mask_iou, higher_is_better=True),
)
