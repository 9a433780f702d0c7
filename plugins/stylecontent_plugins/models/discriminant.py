from dataclasses import dataclass

from numpy.random import Generator

from stylecontent import Positive, Rank, Samples
from stylecontent_plugins.algorithms.discriminant import Discriminant
from stylecontent_plugins.algorithms.eigenspace import fit_eigenspace
from stylecontent_plugins.models.recognizing import FaceSpace, FaceSpaceModel, discriminate
from stylecontent_plugins.tasks.recognition_scores import Recognized


@dataclass(frozen=True)
class FittedDiscriminant(FaceSpace):
    discriminant: Discriminant

    def recognize(self, samples: Samples) -> Recognized:
        _, distances, reconstruction = self.project(samples)
        return self.answer(*self.discriminant.match(samples.vectors), distances, reconstruction)


class DiscriminantFaces(FaceSpaceModel):
    """Eigenfaces' discriminant variant: it discounts the ways in which one person's takes vary.

    The match is the person's mean at the least angle, once that variation is whitened.
    """

    name = "discriminant"

    ridge: Positive = 0.1
    """The variance added in every direction, as a share of the mean one within a person."""
    rank: Rank = 40
    """The eigenfaces that reconstruct, and that the distance from face space is measured from.
    They play no part in the match."""

    def fit(self, train: Samples, rng: Generator) -> FittedDiscriminant:
        people, owners = train.index(train.content)
        discriminant, threshold = discriminate(train.vectors, owners, self.ridge)
        space = fit_eigenspace(train.vectors, self.rank)
        return FittedDiscriminant(space, people, threshold, discriminant)
