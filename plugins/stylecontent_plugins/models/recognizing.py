"""What the models that recognise in an eigenspace share."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent import Array, Incompatible, Model, Samples
from stylecontent_plugins.algorithms.discriminant import Discriminant, fit_discriminant
from stylecontent_plugins.algorithms.eigenspace import locate, rebuild
from stylecontent_plugins.algorithms.pca import Components
from stylecontent_plugins.algorithms.rejection import learn_threshold
from stylecontent_plugins.figures.recognition import COLUMNS, draw_eigenspace
from stylecontent_plugins.tasks.classification import Prediction
from stylecontent_plugins.tasks.recognition_scores import Recognized


@dataclass(frozen=True)
class FaceSpace(ABC):
    space: Components
    people: Array
    threshold: float
    """A match that is farther than this is rejected."""

    @abstractmethod
    def recognize(self, samples: Samples) -> Recognized: ...

    def classify(self, batch: Samples, equal_counts: bool = False) -> Prediction:
        matches = self.recognize(batch).labels[:, None] == self.people
        return Prediction(self.people, matches.astype(float))

    @property
    def diagnostics(self) -> dict[str, float]:
        learned = {"threshold": self.threshold} if math.isfinite(self.threshold) else {}
        return {"rank": len(self.space.basis), **learned}

    def project(self, samples: Samples) -> tuple[Array, Array, Array]:
        """By least squares: codes, distances from face space, and reconstructions."""
        codes, distances = locate(self.space, samples.vectors)
        return codes, distances, rebuild(self.space, codes).reshape(samples.values.shape)

    def answer(
        self, matches: Array, distances: Array, outside: Array, reconstruction: Array
    ) -> Recognized:
        """From indices in `people`, the distances to them, and those from face space."""
        unknown = distances > self.threshold
        return Recognized(self.people[matches], unknown, distances, outside, reconstruction)

    def robust_answer(
        self, samples: Samples, match: tuple[Array, Array], reconstruction: Array, outliers: Array
    ) -> Recognized:
        _, outside, plain = self.project(samples)
        answer = self.answer(*match, outside, reconstruction.reshape(plain.shape))
        shown = tuple(plain[:COLUMNS].copy())
        return replace(answer, outliers=outliers.reshape(plain.shape), least_squares=shown)


class FaceSpaceModel(Model):
    def draw(self, fitted: FaceSpace, codec: Any, train: Samples, folder: Path) -> None:
        draw_eigenspace(folder, fitted.space, train)


def check_images(model: Model, data: Samples) -> None:
    if data.kind != "image" or len(data.shape) < 2 or min(data.shape[:2]) < 2 or len(data) < 2:
        raise Incompatible(
            f'Model "{model.name}" needs two or more images of one size, and these are '
            f"{len(data)} rows of {data.kind} data of shape {data.shape}. Use model=eigenfaces."
        )


def discriminate(x: Array, classes: Array, ridge: float) -> tuple[Discriminant, float]:
    """A discriminant of the rows of `x`, and its threshold of rejection."""

    def distances(kept: Array, held: Array) -> Array:
        renumbered = np.unique(classes[kept], return_inverse=True)[1]
        return fit_discriminant(x[kept], renumbered, ridge).match(x[held])[1]

    return fit_discriminant(x, classes, ridge), learn_threshold(classes, distances)
