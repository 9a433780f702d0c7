"""Piecewise-affine warps: a pixel keeps its barycentric place in its triangle of landmarks."""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.cutouts import sample
from stylecontent_plugins.algorithms.shapes import as_pairs


@dataclass(frozen=True)
class Mesh:
    """The pixels of a frame that a shape's triangles cover."""

    inside: Array
    """A mask, shaped (height, width), of K pixels."""
    corners: Array
    """The landmarks of each pixel's triangle, shaped (K, 3)."""
    weights: Array
    """Its barycentric coordinates, shaped (K, 3)."""

    def warp(self, shapes: Array) -> Array:
        """Where the pixels go when the landmarks move to `shapes` (..., P). Shaped (..., K)."""
        return np.asarray(
            sum(shapes[..., self.corners[:, i]] * self.weights[:, i] for i in range(3))
        )

    def image(self, values: Array, ground: float = 0.0) -> Array:
        """The frame, with `values` (K,) in its covered pixels."""
        image = np.full(self.inside.shape, ground, float)
        image[self.inside] = values
        return image


def triangulate(shape: Array) -> Array:
    """The Delaunay triangles of a shape, as indices shaped (triangles, 3)."""
    from scipy.spatial import Delaunay

    return np.asarray(Delaunay(as_pairs(shape)).simplices)


def cover(shape: Array, triangles: Array, size: tuple[int, ...]) -> Mesh:
    """The mesh of `shape`, given in the pixels of a frame of `size`. Triangles may fold over."""
    owners, weights = np.full(size, -1), np.zeros((*size, 3))
    rows, columns = np.indices(size)
    pixels = columns + 1j * rows
    for index, corners in enumerate(shape[triangles]):
        box = tuple(
            slice(max(int(axis.min()), 0), max(int(axis.max()) + 2, 0))
            for axis in (corners.imag, corners.real)
        )
        spokes = corners - pixels[box][..., None]
        # A corner's weight is the area that the pixel makes with the other two.
        areas = (spokes[..., [1, 2, 0]].conj() * spokes[..., [2, 0, 1]]).imag
        whole = ((corners[1] - corners[0]).conjugate() * (corners[2] - corners[0])).imag
        if abs(whole) > 1e-9:
            within = (areas / whole > -1e-9).all(axis=-1)
            owners[box][within], weights[box][within] = index, areas[within] / whole
    inside = owners >= 0
    return Mesh(inside, triangles[owners[inside]], weights[inside])


def render(image: Array, source: Array, target: Array, triangles: Array, ground: float) -> Array:
    """`image` with its landmarks moved from `source` to `target`, and `ground` around them."""
    mesh = cover(target, triangles, image.shape)
    return mesh.image(sample(image[None], np.zeros(1, int), mesh.warp(source)[None])[0], ground)
