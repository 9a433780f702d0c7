from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Bounds, Count, Model, Positive, Samples, Share
from stylecontent_plugins.algorithms.boxes import sides
from stylecontent_plugins.algorithms.robust import falling_scales
from stylecontent_plugins.tasks.tracking import See
from stylecontent_plugins.tasks.tracks import Views


@dataclass(frozen=True)
class FittedEigentracker:
    views: Views
    """Their labels and angles, without the pictures."""
    space: object
    """The views' `ViewSpace`, or None if there were none."""
    sides: tuple[int, ...]
    scales: Array
    threshold: float

    def follow(self, frame: Array, pose: Array) -> See:
        from stylecontent_plugins.algorithms.viewing import ViewFollower, ViewSpace, fit_views
        from stylecontent_plugins.algorithms.windows import window, window_shape

        if isinstance(self.space, ViewSpace):
            return ViewFollower(frame, pose, self.space, self.scales, self.threshold).see
        first = window(frame, pose, window_shape(sides(pose), self.sides[-1]))
        space = fit_views([first], [np.ones_like(first)], self.sides, rank=1)
        see = ViewFollower(frame, pose, space, self.scales, self.threshold).see
        return lambda frame: replace(see(frame), view=-1)


class Eigentracker(Model):
    """Black & Jepson's EigenTracking, in views learned beforehand. It tells which view it sees.

    Where the data have no views, the first box is the only one.
    """

    name = "eigentracker"
    needs_geometry = True

    rank: Count = 40
    """The most dimensions of the eigenspace."""
    side: Annotated[int, Bounds(least=8, most=512)] = 64
    """The side in pixels of the pyramid's finest level."""
    levels: Annotated[int, Bounds(least=1, most=8)] = 3
    """The pyramid's levels. Each has half the side of the next."""
    first_scale: Positive = 0.3
    """The norm's sigma at the start of each level, where black is 0 and white is 1."""
    last_scale: Positive = 0.06
    """Its sigma at the end."""
    steps: Count = 5
    """The Gauss-Newton steps at each level, over which sigma falls geometrically."""
    threshold: Share = 0.3
    """The confidence below which the target is lost."""

    def fit(self, train: Samples, rng: Generator) -> FittedEigentracker:
        from stylecontent_plugins.algorithms.viewing import fit_views

        views = Views.joined(train.values)
        sizes = tuple(self.side >> level for level in reversed(range(self.levels)))
        return FittedEigentracker(
            replace(views, images=(), masks=()),
            fit_views(views.images, views.masks, sizes, self.rank) if views.images else None,
            sizes,
            falling_scales(self.first_scale, self.last_scale, self.steps),
            self.threshold,
        )
