from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Positive, Samples
from stylecontent_plugins.algorithms.discriminant import Discriminant
from stylecontent_plugins.algorithms.eigenspace import fit_eigenspace
from stylecontent_plugins.algorithms.filters import blur
from stylecontent_plugins.algorithms.gradients import oriented_gradients
from stylecontent_plugins.algorithms.occlusion import expected_noise, fit_occluded, side
from stylecontent_plugins.models.recognizing import (
    FaceSpace,
    FaceSpaceModel,
    check_images,
    discriminate,
)
from stylecontent_plugins.tasks.recognition_scores import Recognized

ORIENTATIONS = 8
CELLS = 13  # Of gradients, along the side of a square image.
MOST_COVERED = 0.2  # The share of a cell that may be outliers before the cell is left out.


def channelled(samples: Samples) -> Array:
    return samples.values.reshape(len(samples), *samples.shape[:2], -1)


def cell_size(images: Array) -> tuple[float, int]:
    """The blur and the step of the cells of gradients."""
    step = max(1, round(side(images.shape[1:]) / CELLS))
    return step * 0.6, step


def edges(images: Array) -> Array:
    maps = oriented_gradients(images.mean(axis=3), ORIENTATIONS, *cell_size(images))
    return maps.reshape(len(images), -1)


def visible(outliers: Array) -> Array:
    """Which of the features of `edges` the `outliers` leave to be seen."""
    covered = blur(outliers[..., 0], *cell_size(outliers)).reshape(len(outliers), -1)
    # An image that is all outliers is still matched, by its least covered cells.
    limit = np.maximum(MOST_COVERED, np.quantile(covered, 0.1, axis=1, keepdims=True))
    return np.tile(covered <= limit, ORIENTATIONS)


@dataclass(frozen=True)
class FittedMasked(FaceSpace):
    discriminant: Discriminant
    noise: Array
    scale: float

    def recognize(self, samples: Samples) -> Recognized:
        images = channelled(samples)
        rebuilt, outliers = fit_occluded(self.space, self.noise, images, self.scale)
        pairs = map(self._match, edges(images), visible(outliers))
        matches, distances = map(np.concatenate, zip(*pairs, strict=True))
        return self.robust_answer(samples, (matches, distances), rebuilt, outliers)

    def _match(self, features: Array, seen: Array) -> tuple[Array, Array]:
        discriminant, shown = self.discriminant.restricted(seen), features[seen]
        # The features had unit length together with the occluder's: restore the usual share.
        whole = np.linalg.norm(self.discriminant.mean)
        gain = np.linalg.norm(discriminant.mean) / (whole * np.linalg.norm(shown) or 1)
        return discriminant.match(gain * shown[None])


class Masked(FaceSpaceModel):
    """Robust eigenfaces that find an occluder as one region, and recognise from what is left.

    The match is that of "discriminant", on oriented gradients outside the outlier mask.
    """

    name = "masked"
    needs_geometry = True

    rank: Count = 40
    """The most eigenfaces to keep."""
    scale: Positive = 1.5
    """The Geman-McClure sigma, in units of the residual that an unoccluded new image leaves."""
    ridge: Positive = 0.1
    """The variance added in every direction, as a share of the mean one within a person."""

    def check(self, data: Samples) -> None:
        check_images(self, data)

    def fit(self, train: Samples, rng: Generator) -> FittedMasked:
        (people, owners), images = train.index(train.content), channelled(train)
        discriminant, threshold = discriminate(edges(images), owners, self.ridge)
        space, noise = fit_eigenspace(train.vectors, self.rank), expected_noise(images, self.rank)
        return FittedMasked(space, people, threshold, discriminant, noise, self.scale)
