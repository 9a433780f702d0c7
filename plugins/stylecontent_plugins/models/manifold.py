from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Incompatible, Model, Rank, Samples
from stylecontent_plugins.algorithms.eigenspace import fit_eigenspace, locate
from stylecontent_plugins.algorithms.groups import nearest_rows
from stylecontent_plugins.algorithms.manifolds import SAMPLES, Sampling, sample_poses, wrapped
from stylecontent_plugins.algorithms.pca import Components
from stylecontent_plugins.figures.manifolds import save_manifolds
from stylecontent_plugins.tasks.pose_estimation import Posed, poses_of


@dataclass(frozen=True)
class Appearance:
    """One object's manifold, in the eigenspace of all objects and in its own."""

    sampling: Sampling
    views: Array
    """The training views, in the universal eigenspace."""
    points: Array
    space: Components
    own_points: Array

    def distances(self, codes: Array) -> Array:
        """From each of `codes` to the manifold, sought in the span of its few views."""
        span = np.linalg.qr(self.views.T).Q
        found = nearest_rows(codes @ span, self.points @ span)
        return np.asarray(np.linalg.norm(codes - self.points[found], axis=1))


@dataclass(frozen=True)
class FittedManifold:
    space: Components
    labels: Array
    objects: tuple[Appearance, ...]
    periods: Array

    def estimate_pose(self, samples: Samples) -> Posed:
        x = samples.vectors
        codes, outside = locate(self.space, x)
        distances = np.array([each.distances(codes) for each in self.objects])
        found, poses = distances.argmin(axis=0), np.empty((len(x), len(self.periods)))
        for index in np.unique(found):
            known, own = self.objects[index], found == index
            poses[own] = known.sampling.place(known.own_points, locate(known.space, x[own])[0])
        periods, distance = tuple(self.periods.tolist()), np.hypot(distances.min(axis=0), outside)
        return Posed(self.labels[found], wrapped(poses, self.periods), periods, distance)


class Manifold(Model):
    """Each object as a spline through its views in eigenspace (Murase & Nayar 1995).

    The nearest manifold in the eigenspace of all objects names the object. The nearest point in
    that object's own eigenspace gives the pose, of one or two parameters.
    """

    name = "manifold"

    rank: Rank = 200
    """The most dimensions of the eigenspace of all objects, or its share of variance."""
    object_rank: Rank = 60
    """The same for each object's own eigenspace."""
    interpolate: bool = True
    """Without this, the answer is the nearest training view: a baseline."""

    def check(self, data: Samples) -> None:
        if (count := len(poses_of(data)[1])) not in SAMPLES:
            raise Incompatible(f"A manifold has one or two parameters, not {count}. Give fewer.")

    def fit(self, train: Samples, rng: Generator) -> FittedManifold:
        (labels, owners), (poses, periods) = train.index(train.content), poses_of(train)
        space = fit_eigenspace(train.vectors, self.rank)

        def appearance(own: Array) -> Appearance:
            x = train.vectors[own]
            sampling, weights = sample_poses(poses[own], periods, self.interpolate)
            own_space = fit_eigenspace(x, self.object_rank)
            views, own_views = locate(space, x)[0], locate(own_space, x)[0]
            return Appearance(sampling, views, weights @ views, own_space, weights @ own_views)

        objects = tuple(appearance(owners == index) for index in range(len(labels)))
        return FittedManifold(space, labels, objects, periods)

    def draw(self, fitted: FittedManifold, codec: Any, train: Samples, folder: Path) -> None:
        if not self.interpolate:
            return
        shaped = [
            each.points.reshape(*each.sampling.grid or [-1], each.points.shape[1])
            for each in fitted.objects
        ]
        views = [each.views for each in fitted.objects]
        save_manifolds(folder / "manifolds.png", fitted.labels, shaped, views)
