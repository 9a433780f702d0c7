from dataclasses import dataclass

from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.algorithms.boxes import Sighting
from stylecontent_plugins.tasks.tracking import See


@dataclass(frozen=True)
class FittedStill:
    def follow(self, frame: Array, pose: Array) -> See:
        return lambda frame: Sighting(pose, confidence=0.0)


class Still(Model):
    """Leave the box where it starts: the baseline of tracking."""

    name = "still"
    needs_geometry = True

    def fit(self, train: Samples, rng: Generator) -> FittedStill:
        return FittedStill()
