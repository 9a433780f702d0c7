from dataclasses import dataclass

from numpy.random import Generator

from stylecontent import Array, Count, Positive, Rank, Samples
from stylecontent_plugins.algorithms import active_shape
from stylecontent_plugins.algorithms.cutouts import Cutouts, cut
from stylecontent_plugins.algorithms.shapes import fit_shapes
from stylecontent_plugins.models.aligning import Aligning, Searcher, Steps, links_of
from stylecontent_plugins.tasks.alignment import landmarks_of


@dataclass(frozen=True)
class FittedActiveShape(Searcher):
    model: active_shape.ActiveShape
    reach: int
    iterations: int
    limit: float

    @property
    def diagnostics(self) -> dict[str, int]:
        return {"shape_modes": len(self.model.shapes.deviations)}

    def search(self, cutouts: Cutouts, starts: Array) -> Array:
        return self.model.search(cutouts, starts, self.reach, self.iterations, self.limit)


class ActiveShape(Aligning):
    """The active shape model: points move along their normals, within plausible shapes (Cootes)."""

    name = "active_shape"

    steps: Steps = (8, 4, 2, 1)
    """The levels to search, coarse to fine. At step s, the shape's radius is 40 / s pixels."""
    rank: Rank = 0.8
    """The number of modes of shape, or the share of variance to keep. Null keeps all."""
    limit: Positive = 3.0
    """How many standard deviations a mode may reach."""
    profile: Count = 8
    """The pixels that a profile has on either side of its point."""
    reach: Count = 2
    """The pixels that a point may move in one iteration."""
    iterations: Count = 8
    """The iterations at each level."""

    def fit(self, train: Samples, rng: Generator) -> FittedActiveShape:
        (cutouts, shapes), links = cut(train.values, landmarks_of(train)), links_of(train)
        levels = active_shape.fit_profiles(cutouts, shapes, links, self.steps, self.profile)
        model = active_shape.ActiveShape(fit_shapes(shapes, self.rank), links, levels)
        return FittedActiveShape(model, self.reach, self.iterations, self.limit)
