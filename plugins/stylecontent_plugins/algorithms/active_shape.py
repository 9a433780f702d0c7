"""The active shape model: a search along profiles, coarse to fine (Cootes et al. 1995)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.cutouts import Cutouts
from stylecontent_plugins.algorithms.shapes import ShapeModel

SHRINKAGE = 0.1  # Of the mean variance. It keeps a covariance from few images invertible.


def normals(shapes: Array, links: Array) -> Array:
    """Unit normals. `links` (P, 2) has the points before and after each on its outline."""
    return np.asarray(1j * np.exp(1j * np.angle(shapes[:, links[:, 1]] - shapes[:, links[:, 0]])))


def slopes(level: Cutouts, shapes: Array, links: Array, half: int) -> Array:
    """Derivatives along each point's normal, `half` to either side. Shaped (n, P, 2 half + 1)."""
    along = level.pixel * (np.arange(-half, half + 2) - 0.5)
    points = shapes[..., None] + normals(shapes, links)[..., None] * along
    return np.diff(level.at(np.arange(len(shapes)), points))


def normalised(profiles: Array) -> Array:
    return np.asarray(profiles / (np.abs(profiles).sum(axis=-1, keepdims=True) + 1e-6))


@dataclass(frozen=True)
class Profiles:
    """A Gaussian for each landmark's profile, at one level of the pyramid."""

    step: int
    means: Array
    precisions: Array

    def costs(self, candidates: Array) -> Array:
        """The Mahalanobis distances (g - mean)' S^-1 (g - mean) of `candidates` (n, P, m, k)."""
        away = normalised(candidates) - self.means[:, None]
        return np.asarray((away @ self.precisions * away).sum(axis=-1))


@dataclass(frozen=True)
class ActiveShape:
    shapes: ShapeModel
    links: Array
    levels: tuple[Profiles, ...]

    def search(
        self, cutouts: Cutouts, shapes: Array, reach: int, iterations: int, limit: float
    ) -> Array:
        """Move each point to its best profile within `reach` pixels, then make the shape legal."""
        for profiles in self.levels:
            level, length = cutouts.reduced(profiles.step), profiles.means.shape[1]
            for _ in range(iterations):
                seen = slopes(level, shapes, self.links, length // 2 + reach)
                costs = profiles.costs(sliding_window_view(seen, length, axis=-1))
                costs[..., reach] -= 1e-6  # On a blank ground all tie, and a point should stay.
                best = costs.argmin(axis=-1)
                moves = normals(shapes, self.links) * (best - reach) * level.pixel
                shapes = self.shapes.plausible(shapes + moves, limit)
        return shapes


def fit_profiles(
    cutouts: Cutouts, shapes: Array, links: Array, steps: Sequence[int], half: int
) -> tuple[Profiles, ...]:
    levels = []
    for step in steps:
        seen = normalised(slopes(cutouts.reduced(step), shapes, links, half)).swapaxes(0, 1)
        away = seen - seen.mean(axis=1, keepdims=True)
        covariances = away.swapaxes(1, 2) @ away / len(shapes)
        floor = (SHRINKAGE * away.var() + 1e-9) * np.eye(2 * half + 1)
        levels.append(Profiles(step, seen.mean(axis=1), np.linalg.inv(covariances + floor)))
    return tuple(levels)
