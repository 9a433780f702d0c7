"""Supervised descent (Xiong & De la Torre 2013), with a regression for each landmark.

In a stage, the patch of gradients at each landmark votes for that landmark's move. A second
regression turns all votes and the present shape into the move of the whole shape, and so learns
which votes to trust and which shapes are likely. One regression from all patches at once has far
more weights, and learns the training subjects by heart.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.cutouts import RADII, Cutouts
from stylecontent_plugins.algorithms.ridge import Linear, fit_ridge
from stylecontent_plugins.algorithms.shapes import (
    aligned,
    as_pairs,
    as_shapes,
    as_vectors,
    mirror_order,
    perturbed_starts,
    pose,
    procrustes_mean,
)
from stylecontent_plugins.algorithms.threads import thread_map

TURN, STRETCH = 0.1, 0.05  # Deviations of the training starts' angle, and of the images' aspect.
INFLATION, JITTER = 1.2, 0.015  # New subjects leave a stage with larger errors than known ones.
SHAPE_WEIGHT, JOINT_RIDGE = 0.3, 0.03
BATCH = 256


@dataclass(frozen=True)
class Views:
    """Cutouts seen through linear maps: point z of a view is a z + b conj(z) of cutout `row`."""

    rows: Array
    a: Array
    b: Array

    @classmethod
    def plain(cls, rows: Array) -> "Views":
        return cls(rows, np.ones((len(rows), 1)), np.zeros((len(rows), 1)))

    def to_cutout(self, points: Array) -> Array:
        return np.asarray(self.a * points + self.b * points.conj())

    def from_cutout(self, points: Array) -> Array:
        determinant = np.abs(self.a) ** 2 - np.abs(self.b) ** 2
        return np.asarray((self.a.conj() * points - self.b * points.conj()) / determinant)


def patches(level: Cutouts, views: Views, shapes: Array, mean: Array) -> Array:
    """The patch at each point of `shapes` (n, P), in the frame of `mean`. Shaped (P, n, K)."""
    from stylecontent_plugins.algorithms.patches import LENGTH, describe

    turn, shift = pose(shapes, mean)
    frames = np.hstack(
        [level.in_pixels(views.to_cutout(shift)), views.to_cutout(turn * np.array([1, 1j]))]
    )
    # A shape that has gone astray must not ask for a canvas without bounds.
    places = as_shapes(np.clip(as_vectors(aligned(shapes, mean)), -RADII, RADII)) / level.pixel

    def batch(start: int) -> Array:
        own = slice(start, start + BATCH)
        out = np.empty((len(mean), len(places[own]), LENGTH), np.float32)
        describe(level.pixels, views.rows[own], frames[own], places[own], out)
        return out

    return np.concatenate(thread_map(batch, range(0, len(shapes), BATCH)), axis=1)


def evidence(votes: Array, shapes: Array, mean: Array) -> Array:
    """The `votes` (P, n, 2) beside each shape's departure from the mean. Shaped (n, 4P)."""
    departures = SHAPE_WEIGHT * as_vectors(aligned(shapes, mean) - mean)
    return np.hstack([votes[..., 0].T, votes[..., 1].T, departures])


@dataclass(frozen=True)
class Stage:
    step: int
    """The level of the pyramid."""
    vote: Linear
    joint: Linear


@dataclass(frozen=True)
class Cascade:
    mean: Array
    stages: tuple[Stage, ...]

    def search(self, cutouts: Cutouts, shapes: Array, passes: int) -> Array:
        """Take `shapes` (n, P) through all the stages, `passes` times over."""
        levels = {step: cutouts.reduced(step) for step in {stage.step for stage in self.stages}}
        views = Views.plain(np.arange(len(shapes)))
        for stage in self.stages * passes:
            votes = stage.vote(patches(levels[stage.step], views, shapes, self.mean))
            moves = as_shapes(stage.joint(evidence(votes, shapes, self.mean)))
            shapes = shapes + pose(shapes, self.mean)[0] * moves
        return shapes


def augmented(shapes: Array, count: int, mirror: bool, rng: Generator) -> tuple[Views, Array]:
    """At least `count` views of the cutouts, each stretched a little, and the shapes in them.

    With `mirror`, and if the mean shape is symmetric, half of the views are mirror images.
    """
    rows = np.tile(np.arange(len(shapes)), max(2, -(-count // len(shapes))))
    a, b = np.ones((len(rows), 1), complex), as_shapes(rng.normal(0, STRETCH, (len(rows), 2)))
    truths = shapes[rows]
    if mirror and (order := mirror_order(procrustes_mean(shapes))) is not None:
        flipped = np.arange(len(rows)) // len(shapes) % 2 == 1
        a[flipped], b[flipped], truths[flipped] = b[flipped], -1, truths[flipped][:, order]
    views = Views(rows, a, b)
    return views, views.from_cutout(truths)


def fit_cascade(
    cutouts: Cutouts,
    views: Views,
    truths: Array,
    rng: Generator,
    *,
    steps: Sequence[int],
    reach: float,
    ridge: float,
) -> Cascade:
    """Learn a stage for each of the pyramid's `steps`, from starts up to `reach` of a box away."""
    mean, count = procrustes_mean(truths), len(truths)
    shapes = perturbed_starts(rng.permutation(aligned(truths, mean)), truths, reach, rng)
    shapes = shapes * np.exp(1j * rng.normal(0, TURN, (count, 1)))
    stages = []
    for step in steps:
        wanted = (truths - shapes) / pose(shapes, mean)[0]
        seen = patches(cutouts.reduced(step), views, shapes, mean)
        vote = fit_ridge(seen, as_pairs(wanted.T), ridge)
        known = evidence(vote(seen), shapes, mean)
        joint = fit_ridge(known, as_vectors(wanted), JOINT_RIDGE)
        stages.append(Stage(step, vote, joint))
        # Each example goes on with another's error. With its own, the next stage could tell the
        # error from who the subject is, which does not carry over to new ones.
        errors = rng.permutation(wanted - as_shapes(joint(known))) * rng.choice([-1, 1], (count, 1))
        jitter = as_shapes(rng.normal(0, JITTER, (count, 2 * len(mean))))
        shapes = truths + pose(truths, mean)[0] * (INFLATION * errors + jitter)
    return Cascade(mean, tuple(stages))
