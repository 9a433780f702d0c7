from dataclasses import dataclass

from numpy.random import Generator

from stylecontent import Array, Model, Samples


@dataclass(frozen=True)
class FittedStay:
    def align(self, images: Array, starts: Array) -> Array:
        return starts.copy()


class Stay(Model):
    """Baseline for alignment: the landmarks stay at the start."""

    name = "stay"
    needs_geometry = True

    def fit(self, train: Samples, rng: Generator) -> FittedStay:
        return FittedStay()
