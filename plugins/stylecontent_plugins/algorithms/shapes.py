"""Point distribution models (Cootes, Taylor, Cooper & Graham 1995).

A shape is a vector of complex points x + iy, so that turning and scaling it is one product.
Functions take any leading axes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.pca import Components, fit_pca
from stylecontent_plugins.algorithms.subspace import Rank


def as_complex(pairs: Array) -> Array:
    """Points (..., 2) as complex numbers (...)."""
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def as_pairs(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1)


def as_vectors(shapes: Array) -> Array:
    """Shapes (..., P) as real vectors (..., 2P)."""
    return np.concatenate([shapes.real, shapes.imag], axis=-1)


def as_shapes(vectors: Array) -> Array:
    x, y = np.split(vectors, 2, axis=-1)
    return np.asarray(x + 1j * y)


def centre(shapes: Array) -> Array:
    return np.asarray(shapes.mean(axis=-1, keepdims=True))


def radius(shapes: Array) -> Array:
    """The root mean square distance of the points from their centre."""
    return np.asarray(shapes.std(axis=-1, keepdims=True))


def pose(shapes: Array, reference: Array) -> tuple[Array, Array]:
    """The a and t that minimise |a reference + t - shape|, for a `reference` centred on zero."""
    overlap = (shapes * reference.conj()).sum(axis=-1, keepdims=True)
    return overlap / (np.abs(reference) ** 2).sum(axis=-1, keepdims=True), centre(shapes)


def aligned(shapes: Array, reference: Array) -> Array:
    """The shapes without their pose: in the tangent space of the `reference`."""
    turn, shift = pose(shapes, reference)
    return np.asarray((shapes - shift) / turn)


def procrustes_mean(shapes: Array) -> Array:
    """The shape nearest to all `shapes` (n, P) under similarities: of radius 1, turned as they are.

    Generalised Procrustes alignment converges to this leading eigenvector.
    """
    units = (shapes - centre(shapes)) / radius(shapes)
    mean = np.linalg.eigh(units.T @ units.conj())[1][:, -1]
    mean = mean * np.exp(1j * np.angle(pose(units, mean)[0].sum()))
    return np.asarray(mean / radius(mean))


@dataclass(frozen=True)
class ShapeModel:
    """x = mean + P b, in the frame of the mean."""

    mean: Array
    modes: Components

    @property
    def deviations(self) -> Array:
        """The standard deviation of each b."""
        return self.modes.deviations

    def parameters(self, shapes: Array) -> Array:
        return self.modes.project(as_vectors(aligned(shapes, self.mean)))

    def shape(self, parameters: Array) -> Array:
        return as_shapes(self.modes.reconstruct(parameters))

    def plausible(self, shapes: Array, limit: float) -> Array:
        """The model's nearest shapes, in place, with every b within `limit` deviations."""
        reach = limit * self.deviations
        allowed = self.shape(np.clip(self.parameters(shapes), -reach, reach))
        turn, shift = pose(shapes, allowed)
        return np.asarray(turn * allowed + shift)


def fit_shapes(shapes: Array, rank: Rank) -> ShapeModel:
    mean = procrustes_mean(shapes)
    return ShapeModel(mean, fit_pca(as_vectors(aligned(shapes, mean)), rank))


def bounds(shapes: Array) -> tuple[Array, Array]:
    """The middle of each shape's box, and its width + i height."""
    pairs = as_pairs(shapes)
    low, high = pairs.min(axis=-2, keepdims=True), pairs.max(axis=-2, keepdims=True)
    return as_complex(low + high) / 2, as_complex(high - low)


def in_box(shape: Array, middle: Array, size: Array) -> Array:
    """`shape` with its proportions kept, and the middle and the diagonal of a box."""
    own_middle, own_size = bounds(shape)
    return np.asarray((shape - own_middle) * np.abs(size / own_size) + middle)


def perturbed_starts(mean: Array, shapes: Array, reach: float, rng: Generator) -> Array:
    """`mean` in the box of each of the `shapes` (n, P), shifted and scaled by up to `reach`."""
    middle, size = bounds(shapes)
    across, down, growth = rng.uniform(-reach, reach, (3, len(shapes), 1))
    return in_box(mean, middle + across * size.real + 1j * down * size.imag, size * (1 + growth))


def mirror_order(mean: Array, tolerance: float = 0.1) -> Array | None:
    """Which point each becomes in a mirror, if `mean` is symmetric to `tolerance` of its radius."""
    from scipy.optimize import linear_sum_assignment

    mirrored = -mean.conj()
    for _ in range(3):  # The axis of symmetry may lean a little.
        order: Array = linear_sum_assignment(np.abs(mean[:, None] - mirrored) ** 2)[1]
        mirrored = mirrored * np.exp(1j * np.angle(pose(mean, mirrored[order])[0]))
    paired = np.array_equal(order[order], np.arange(len(mean)))
    return order if paired and radius(mirrored[order] - mean) < tolerance else None


def neighbours(mean: Array) -> Array:
    """The points before and after each on its outline, shaped (P, 2), guessed from their order.

    An outline ends, with a point as its own neighbour, where the next is unusually far away.
    """
    gaps, points = np.abs(np.diff(mean)), np.arange(len(mean))
    joined = gaps <= 2.5 * np.median(gaps)
    return np.column_stack([points - np.r_[False, joined], points + np.r_[joined, False]])
