from dataclasses import dataclass
from typing import Annotated

from numpy.random import Generator

from stylecontent import Array, Bounds, Count, Positive, Samples
from stylecontent_plugins.algorithms.cutouts import Cutouts, cut
from stylecontent_plugins.algorithms.descent import Cascade, augmented, fit_cascade
from stylecontent_plugins.models.aligning import Aligning, Searcher
from stylecontent_plugins.tasks.alignment import landmarks_of


@dataclass(frozen=True)
class FittedDescent(Searcher):
    cascade: Cascade
    passes: int

    def search(self, cutouts: Cutouts, starts: Array) -> Array:
        return self.cascade.search(cutouts, starts, self.passes)


class Descent(Aligning):
    """Landmarks by learned steps, from a patch of oriented gradients at each."""

    name = "descent"

    examples: Count = 2000
    """The least number of displaced copies of the training images to learn from."""
    reach: Annotated[float, Bounds(above=0, most=0.5)] = 0.15
    """How far their starts are shifted and scaled at most, as a share of the true box."""
    ridge: Positive = 0.5
    """The penalty on each landmark's regression."""
    mirror: bool = True
    """Whether to learn from mirror images too, if the mean shape is symmetric."""
    passes: Count = 2
    """How often to go through the levels. A second pass recovers from a distant start."""

    def fit(self, train: Samples, rng: Generator) -> FittedDescent:
        cutouts, shapes = cut(train.values, landmarks_of(train))
        views, truths = augmented(shapes, self.examples, self.mirror, rng)
        cascade = fit_cascade(
            cutouts, views, truths, rng, steps=self.steps, reach=self.reach, ridge=self.ridge
        )
        return FittedDescent(cascade, self.passes)
