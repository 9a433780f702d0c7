from dataclasses import dataclass
from typing import Annotated

from numpy.random import Generator

from stylecontent import Array, Bounds, Count, Model, Samples, Share
from stylecontent_plugins.tasks.tracking import See


@dataclass(frozen=True)
class FittedAdaptive:
    rank: int
    memory: int
    rate: float
    threshold: float

    def follow(self, frame: Array, pose: Array) -> See:
        from stylecontent_plugins.algorithms.following import Follower

        return Follower(frame, pose, self.rank, self.memory, self.rate, self.threshold).see


class Adaptive(Model):
    """EigenTracking from the first box alone: it learns the target's views as it goes.

    A correlation filter gives each frame's start, and finds a lost target again.
    """

    name = "adaptive"
    needs_geometry = True

    rank: Count = 8
    """The most dimensions of the eigenspace."""
    memory: Annotated[int, Bounds(least=2)] = 24
    """The most views to keep. The first always stays."""
    rate: Share = 0.07
    """The share of the correlation filter that each of its updates replaces."""
    threshold: Share = 0.25
    """The confidence below which the target is lost, and nothing is learned."""

    def fit(self, train: Samples, rng: Generator) -> FittedAdaptive:
        return FittedAdaptive(self.rank, self.memory, self.rate, self.threshold)
