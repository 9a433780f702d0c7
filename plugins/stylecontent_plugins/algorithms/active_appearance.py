"""The active appearance model (Cootes, Edwards & Taylor 1998).

Shape x = mean + Ps bs and shape-free texture g = mean + Pg bg are joined as (w bs, bg) = Q c.
A search corrects c and the pose by a learned linear function of the texture's residual.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.cutouts import Cutouts
from stylecontent_plugins.algorithms.meshes import Mesh, cover, render, triangulate
from stylecontent_plugins.algorithms.pca import Components, fit_pca
from stylecontent_plugins.algorithms.ridge import Linear, fit_ridge
from stylecontent_plugins.algorithms.shapes import ShapeModel, pose
from stylecontent_plugins.algorithms.subspace import Rank

GAINS = (1.0, 1.5, 0.5, 0.25)  # The lengths of step that are tried, in turn.
EXAMPLES, RIDGE = 2000, 0.1
SHIFT, DISTORTION, DEVIATIONS = 1.5, 0.7, 0.5
"""The spread of training displacements: of position, and of scale and angle at the shape's
radius, in a level's pixels; and of c, in its standard deviations."""


def textures(level: Cutouts, mesh: Mesh, rows: Array, shapes: Array) -> Array:
    """The grey values under `shapes`, warped to the mean shape, with mean 0 and length 1."""
    values = level.at(rows, mesh.warp(shapes.astype(np.complex64)))
    values -= values.mean(axis=1, keepdims=True)
    return np.asarray(values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-9))


@dataclass(frozen=True)
class Appearance:
    """The combined model at one level of the pyramid."""

    step: int
    shapes: ShapeModel
    frame: Array
    """The mean shape, in the pixels of the mesh."""
    triangles: Array
    mesh: Mesh
    texture: Components
    weight: float
    """w, which gives shape the same total variance as texture."""
    combined: Components

    @property
    def deviations(self) -> Array:
        return self.combined.deviations

    def parameters(self, shapes: Array, seen: Array) -> Array:
        """c for shapes, and the textures `seen` under them."""
        parts = [self.weight * self.shapes.parameters(shapes), self.texture.project(seen)]
        return self.combined.project(np.hstack(parts))

    def synthesise(self, parameters: Array) -> tuple[Array, Array]:
        """The shapes and the shape-free textures of `parameters` c."""
        parts = np.split(self.combined.reconstruct(parameters), [len(self.shapes.deviations)], -1)
        return self.shapes.shape(parts[0] / self.weight), self.texture.reconstruct(parts[1])

    def picture(self, shape: Array, texture: Array) -> Array:
        """A texture warped to a shape, as an image that is NaN outside it."""
        from scipy.ndimage import distance_transform_edt

        # Without the nearest values around it, interpolation would give the texture a dark rim.
        nearest = distance_transform_edt(
            ~self.mesh.inside, return_distances=False, return_indices=True
        )
        turn, shift = pose(self.frame, self.shapes.mean)
        padded = self.mesh.image(texture)[tuple(nearest)]
        return render(padded, self.frame, turn * shape + shift, self.triangles, np.nan)


def fit_appearance(
    cutouts: Cutouts, shapes: Array, model: ShapeModel, step: int, rank: Rank
) -> Appearance:
    level = cutouts.reduced(step)
    half = int(1.25 * np.abs(model.mean).max() / level.pixel)  # With room for other shapes.
    frame, triangles = model.mean / level.pixel + half * (1 + 1j), triangulate(model.mean)
    mesh = cover(frame, triangles, (2 * half + 1, 2 * half + 1))
    if len(mesh.weights) < 3:
        raise ValueError(f"At step {step}, the mean shape covers too few pixels")
    seen = textures(level, mesh, np.arange(len(shapes)), shapes)
    texture = fit_pca(seen, rank)
    weight = float(np.sqrt((texture.variances.sum() + 1e-9) / (model.modes.variances.sum() + 1e-9)))
    combined = fit_pca(np.hstack([weight * model.parameters(shapes), texture.project(seen)]), rank)
    return Appearance(step, model, frame, triangles, mesh, texture, weight, combined)


@dataclass(frozen=True)
class Placement:
    """Model instances in their cutouts: the shape of `parameters`, times `turn`, plus `shift`."""

    parameters: Array
    turn: Array
    shift: Array

    @classmethod
    def of(cls, model: Appearance, level: Cutouts, rows: Array, shapes: Array) -> "Placement":
        seen = textures(level, model.mesh, rows, shapes)
        return cls(model.parameters(shapes, seen), *pose(shapes, model.shapes.mean))

    def moved(self, changes: Array) -> "Placement":
        """After `changes` (n, 4 + len(c)) to scale, angle, position, and c."""
        turn, shift = (changes[:, [i]] + 1j * changes[:, [i + 1]] for i in (0, 2))
        return Placement(
            self.parameters + changes[:, 4:],
            self.turn * np.exp(turn),
            self.shift + self.turn * shift,
        )

    def compare(self, model: Appearance, level: Cutouts, rows: Array) -> tuple[Array, Array]:
        """The shapes in the cutouts, and the images' textures there less the model's."""
        shapes, expected = model.synthesise(self.parameters)
        shapes = self.turn * shapes + self.shift
        return shapes, (textures(level, model.mesh, rows, shapes) - expected).astype(np.float32)


def fit_update(cutouts: Cutouts, shapes: Array, model: Appearance, rng: Generator) -> Linear:
    """Regress known displacements of the training images' parameters on their residuals."""
    level, rows = cutouts.reduced(model.step), np.resize(rng.permutation(len(shapes)), EXAMPLES)
    spread = level.pixel * np.repeat([DISTORTION, SHIFT], 2)
    changes = rng.normal(size=(EXAMPLES, 4 + len(model.deviations)))
    changes *= np.r_[spread, DEVIATIONS * model.deviations]
    displaced = Placement.of(model, level, rows, shapes[rows]).moved(changes)
    _, residuals = displaced.compare(model, level, rows)
    return fit_ridge(residuals, -changes, RIDGE)


def refine(
    model: Appearance, update: Linear, cutout: Cutouts, shape: Array, iterations: int, limit: float
) -> Array:
    """Improve `shape` (1, P) in one cutout, until no length of step lowers the residual."""
    level, rows, reach = cutout.reduced(model.step), np.zeros(1, int), limit * model.deviations
    placed = Placement.of(model, level, rows, shape)
    shape, residual = placed.compare(model, level, rows)
    for _ in range(iterations):
        change = update(residual)
        for gain in GAINS:
            trial = placed.moved(gain * change)
            trial = Placement(np.clip(trial.parameters, -reach, reach), trial.turn, trial.shift)
            moved, left = trial.compare(model, level, rows)
            if np.linalg.norm(left) < np.linalg.norm(residual):
                placed, shape, residual = trial, moved, left
                break
        else:
            break
    return shape
