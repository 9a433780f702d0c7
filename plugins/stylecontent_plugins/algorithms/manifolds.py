"""Appearance as a smooth function of pose (Murase & Nayar 1995).

Poses are shaped (n, D). `periods` has each parameter's period, or 0 where it is open.
"""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import nearest_rows

SAMPLES = {1: 361, 2: 41}  # Along each parameter, by the number of parameters.


def wrapped(poses: Array, periods: Array) -> Array:
    """`poses` with the periodic parameters in 0..period."""
    return np.where(periods > 0, poses % np.where(periods > 0, periods, 1), poses)


def differences(poses: Array, others: Array, periods: Array) -> Array:
    """The size of each parameter's difference, the short way round."""
    return np.asarray(np.abs(wrapped(poses - others + periods / 2, periods) - periods / 2))


def embedded(poses: Array, periods: Array) -> Array:
    """`poses` with each periodic parameter bent into a circle whose length is its period."""
    radii = periods[periods > 0] / (2 * np.pi)
    turns = poses[:, periods > 0] / radii
    return np.hstack([poses[:, periods == 0], radii * np.cos(turns), radii * np.sin(turns)])


def spline_weights(knots: Array, poses: Array, periods: Array) -> Array:
    """W (poses, knots) such that W y interpolates values y at the `knots`.

    The spline is f(p) = sum_i a_i |p - p_i|^3 + b'p + c, on any scatter of knots. For one open
    parameter it is the natural cubic spline.
    """
    knots, poses = embedded(knots, periods), embedded(poses, periods)
    centre, size = knots.mean(axis=0), np.ptp(knots, axis=0).max() or 1
    knots, poses = (knots - centre) / size, (poses - centre) / size

    def terms(points: Array) -> Array:
        cubes = np.linalg.norm(points[:, None] - knots, axis=2) ** 3
        return np.column_stack([cubes, points, np.ones(len(points))])

    fitting, count = terms(knots), len(knots)
    balance = np.pad(fitting[:, count:].T, [(0, 0), (0, fitting.shape[1] - count)])
    # Too few knots, or knots in a line, leave the linear part open: take the least.
    inverse = np.linalg.pinv(np.vstack([fitting, balance]), hermitian=True, rtol=1e-13)
    return np.asarray(terms(poses) @ inverse[:, :count])


@dataclass(frozen=True)
class Sampling:
    """The poses at which one object's appearance is known, or is interpolated."""

    poses: Array
    grid: tuple[int, ...]
    """The poses' count along each parameter. Empty if they are only the training views."""

    def place(self, points: Array, codes: Array) -> Array:
        """The pose of the point nearest to each of `codes`, on the manifold through `points`.

        From the nearest sample, one Gauss-Newton step along the tangents makes it continuous.
        """
        found = nearest_rows(codes, points)
        if not self.grid:
            return np.asarray(self.poses[found])
        cells, moves = np.transpose(np.unravel_index(found, self.grid)), np.eye(len(self.grid))

        def neighbours(sign: int) -> Array:
            beside = (cells[:, None] + sign * moves).astype(int).transpose(2, 0, 1)
            return np.asarray(np.ravel_multi_index(tuple(beside), self.grid, mode="clip"))

        after, before = neighbours(1), neighbours(-1)
        tangents, spans = points[after] - points[before], self.poses[after] - self.poses[before]
        shares = (codes - points[found])[:, None] @ np.linalg.pinv(tangents, rtol=1e-6)
        poses = self.poses[found] + (np.clip(shares, -0.5, 0.5) @ spans)[:, 0]
        return np.asarray(np.clip(poses, self.poses[0], self.poses[-1]))


def sample_poses(views: Array, periods: Array, interpolate: bool) -> tuple[Sampling, Array]:
    """Where to sample a manifold, and the weights (samples, n) on the `views`' codes that do it.

    Views that share a pose are averaged. An open parameter is sampled within the views' range.
    """
    knots, places = np.unique(wrapped(views, periods), axis=0, return_inverse=True)
    members = places == np.arange(len(knots))[:, None]
    means = members / members.sum(axis=1, keepdims=True)
    if not interpolate or len(knots) == 1:
        return Sampling(knots, ()), means
    lows = np.where(periods > 0, 0, knots.min(axis=0))
    highs = np.where(periods > 0, periods, knots.max(axis=0))
    axes = np.linspace(lows, highs, SAMPLES[len(periods)]).T
    poses = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(periods))
    return Sampling(poses, tuple(map(len, axes))), spline_weights(knots, poses, periods) @ means
