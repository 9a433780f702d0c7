from dataclasses import dataclass

import numpy as np

from stylecontent import Array, Incompatible, Positive, Representation, Samples
from stylecontent_plugins.algorithms.cutouts import sample
from stylecontent_plugins.algorithms.meshes import Mesh, cover, render, triangulate
from stylecontent_plugins.algorithms.shapes import as_shapes, as_vectors
from stylecontent_plugins.representations.grey import is_grey
from stylecontent_plugins.tasks.alignment import landmarks_of


def pinned(shapes: Array, size: tuple[int, ...]) -> Array:
    """The shapes with eight more points on the frame's edge, so that a warp moves every pixel."""
    rows, columns = (np.linspace(0, length - 1, 3) for length in size)
    pins = np.delete(np.add.outer(1j * rows, columns), 4)
    return np.hstack([shapes, np.broadcast_to(pins, (len(shapes), len(pins)))])


@dataclass(frozen=True)
class Morphs:
    mean: Array
    """The mean shape, in pixels."""
    triangles: Array
    mesh: Mesh
    weight: float

    def encode(self, samples: Samples) -> Samples:
        shapes = landmarks_of(samples)
        places = self.mesh.warp(pinned(shapes, samples.shape))
        textures = sample(samples.values, np.arange(len(samples)), places)
        moves = self.weight * as_vectors(shapes - self.mean)
        return samples.with_values(np.hstack([moves, textures]))

    def decode(self, codes: Array) -> Array:
        moves, textures = np.split(codes, [2 * len(self.mean)], axis=1)
        shapes = self.mean + as_shapes(moves) / self.weight
        mean, *targets = pinned(np.vstack([self.mean, shapes]), self.mesh.inside.shape)
        images = [
            render(self.mesh.image(texture), mean, target, self.triangles, 0)
            for texture, target in zip(textures, targets, strict=True)
        ]
        return np.clip(images, 0, 1)


class Morph(Representation):
    """An image with landmarks as its shape, and its texture warped to the mean shape.

    Blends of these are sharp faces, where blends of pixels are double exposures.
    """

    name = "morph"

    shape_weight: Positive = 1.0
    """The total deviation of shape in a code, as a multiple of the pixels'."""

    def check(self, data: Samples) -> None:
        landmarks_of(data)
        if not is_grey(data):
            raise Incompatible(
                'Representation "morph" needs grey images of one size. Set dataset.crop=96.'
            )

    def fit(self, train: Samples) -> Morphs:
        self.check(train)
        shapes = landmarks_of(train)
        mean = shapes.mean(axis=0)
        (frame,) = pinned(mean[None], train.shape)
        triangles = triangulate(frame)
        spreads = [np.sqrt(x.var(axis=0).sum()) or 1 for x in (train.values, shapes)]
        weight = float(self.shape_weight * spreads[0] / spreads[1])
        return Morphs(mean, triangles, cover(frame, triangles, train.shape), weight)
