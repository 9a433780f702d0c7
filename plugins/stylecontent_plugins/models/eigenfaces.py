from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Rank, Samples
from stylecontent_plugins.algorithms.eigenspace import decompose
from stylecontent_plugins.algorithms.groups import nearest_rows
from stylecontent_plugins.algorithms.rejection import learn_threshold
from stylecontent_plugins.algorithms.subspace import gram
from stylecontent_plugins.models.recognizing import FaceSpace, FaceSpaceModel
from stylecontent_plugins.tasks.recognition_scores import Recognized


def nearest(gallery: Array, codes: Array) -> tuple[Array, Array]:
    """For each of `codes`, the index of the nearest in the `gallery`, and the distance to it."""
    found = nearest_rows(codes, gallery)
    return found, np.linalg.norm(codes - gallery[found], axis=1)


@dataclass(frozen=True)
class FittedEigenfaces(FaceSpace):
    gallery: Array
    """The codes of the training samples."""
    owners: Array
    """Each one's index in `people`."""

    def match(self, codes: Array) -> tuple[Array, Array]:
        found, distances = nearest(self.gallery, codes)
        return self.owners[found], distances

    def recognize(self, samples: Samples) -> Recognized:
        codes, distances, reconstruction = self.project(samples)
        return self.answer(*self.match(codes), distances, reconstruction)


def fit_eigenfaces(train: Samples, rank: Rank) -> FittedEigenfaces:
    people, owners = train.index(train.content)
    space, codes = decompose(train.vectors, rank)
    count = len(space.basis)

    def distances(kept: Array, held: Array) -> Array:
        # New samples lose more to a projection than its own do, so each fold needs eigenfaces of
        # its own. They are found cheaply, from the codes of twice the rank.
        centred = (codes - codes[kept].mean(axis=0)).T
        projected = centred.T @ np.linalg.eigh(gram(centred[:, kept], 0)).eigenvectors[:, -count:]
        return nearest(projected[kept], projected[held])[1]

    threshold = learn_threshold(owners, distances)
    return FittedEigenfaces(space, people, threshold, codes[:, :count].copy(), owners)


class Eigenfaces(FaceSpaceModel):
    """The nearest training sample in the space of principal components (Turk & Pentland 1991)."""

    name = "eigenfaces"

    rank: Rank = 40
    """The most eigenfaces to keep, or the share of variance. Null keeps all."""

    def fit(self, train: Samples, rng: Generator) -> FittedEigenfaces:
        return fit_eigenfaces(train, self.rank)
