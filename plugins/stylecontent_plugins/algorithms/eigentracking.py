"""Affine motion and subspace coefficients, found together (Black & Jepson 1996)."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylecontent_plugins.algorithms import Array, F
from stylecontent_plugins.algorithms.boxes import sides
from stylecontent_plugins.algorithms.compiling import compiled
from stylecontent_plugins.algorithms.pca import fit_pca
from stylecontent_plugins.algorithms.robust import robust_weights
from stylecontent_plugins.algorithms.windows import window

MOTIONS = np.array(
    [
        [[0, 0, 1], [0, 0, 0]],  # Across.
        [[0, 0, 0], [0, 0, 1]],  # Down.
        [[1, 0, 0], [0, 1, 0]],  # Growth.
        [[0, -1, 0], [1, 0, 0]],  # Rotation.
        [[1, 0, 0], [0, -1, 0]],  # Stretch.
        [[0, 1, 0], [1, 0, 0]],  # Shear.
    ]
)
LONGEST_STEP = 0.15  # Of any motion, in the target's sizes. No linearisation holds further.


@dataclass(frozen=True)
class Level:
    """The eigenspace of a target's views at one resolution."""

    mean: Array
    """Shaped (channels, rows, columns)."""
    basis: Array
    """Shaped (rank, features). A row's length is the views' deviation along it."""

    def rebuild(self, codes: Array) -> Array:
        return np.asarray(self.mean + (codes.astype(F) @ self.basis).reshape(self.mean.shape))


@dataclass(frozen=True)
class Match:
    pose: Array
    codes: Array
    seen: Array
    """The window before the last step, shaped as the level's mean."""
    rebuilt: Array
    """What the eigenspace makes of it."""

    @cached_property
    def likeness(self) -> float:
        return likeness(self.seen, self.rebuilt)


def fit_pyramid(views: Sequence[Array], rank: int) -> tuple[tuple[Level, ...], Array]:
    """An eigen-pyramid, and the codes (n, rank) of the `views`, which have unit variance.

    `views` has a stack (n, channels, rows, columns) for each level. The levels are analysed
    together, so one set of codes serves them all.
    """
    joined = np.hstack([stack.reshape(len(stack), -1) for stack in views])
    space = fit_pca(joined, rank)
    deviations = space.deviations
    cuts = np.cumsum([stack[0].size for stack in views])[:-1]
    means, bases = np.split(space.mean, cuts), np.hsplit(space.basis * deviations[:, None], cuts)
    levels = tuple(
        Level(mean.reshape(stack.shape[1:]).astype(F), np.ascontiguousarray(basis, F))
        for stack, mean, basis in zip(views, means, bases, strict=True)
    )
    return levels, space.project(joined) / (deviations + 1e-6)


def align(
    frame: Array,
    pose: Array,
    codes: Array,
    level: Level,
    describe: Callable[[Array], Array],
    scales: Iterable[float | Callable[[Array], float]],
    stiffness: Array,
    ridge: float,
    support: Array | float = 1.0,
) -> Match:
    """Lower sum(rho(I(x + u(x, a)) - [U c](x), sigma)) over the motion a and the `codes` c.

    There is one reweighted Gauss-Newton step for each of `scales`: sigma, or a function that gives
    it from the squared residuals.

    Gaussian priors hold each of the `MOTIONS` near `pose` by its `stiffness`, and c near `codes` by
    `ridge`, against the mean of the weighted r^2 / sigma^2 over the pixels in `support`.
    """
    width, height = sides(pose).tolist()
    units = np.array([width, height, math.sqrt(width * height)])
    # So that a rotation is one in the frame too, whatever the target's proportions.
    motions = (MOTIONS * (units / units[:2, None])).astype(F)
    prior = np.concatenate([stiffness, np.full(len(codes), ridge)])
    gone = np.zeros(len(prior))
    for rule in scales:
        seen = describe(window(frame, pose, level.mean.shape[1:]))
        rebuilt = level.rebuild(codes + gone[6:])
        squares = squared_residuals(seen, rebuilt)
        scale = rule(squares) if callable(rule) else rule
        weights = robust_weights(squares, scale)
        weights *= support
        firmness = prior * (scale**2 * squares.size)
        pose = pose @ _step(seen, rebuilt, weights, level.basis, motions, firmness, gone)
    return Match(pose, codes + gone[6:], seen, rebuilt)


@compiled
def squared_residuals(seen: Array, rebuilt: Array) -> Array:
    """Summed over the channels."""
    squares = np.zeros(seen.shape[1:], F)
    for channel in range(len(seen)):
        squares += (seen[channel] - rebuilt[channel]) ** 2
    return squares


@compiled
def _step(
    seen: Array,
    rebuilt: Array,
    weights: Array,
    basis: Array,
    motions: Array,
    firmness: Array,
    gone: Array,
) -> Array:
    """One step of weighted least squares, as a change of pose. It is added to `gone`."""
    count, size = len(gone), seen.size
    flow = _flow(seen + rebuilt, motions).reshape(6, size)
    residuals, weighted, pixels = (seen - rebuilt).ravel(), np.empty(size, F), weights.ravel()
    normal, target = np.diag(firmness), -firmness * gone
    for i in range(count):
        column = flow[i] if i < 6 else basis[i - 6]
        for start in range(0, size, len(pixels)):
            source, out = column[start:], weighted[start:]
            for k in range(len(pixels)):
                out[k] = source[k] * pixels[k]
        target[i] += _dot(weighted, residuals)
        for j in range(i + 1):
            normal[i, j] += _dot(weighted, flow[j] if j < 6 else basis[j - 6])
            normal[j, i] = normal[i, j]
    step = np.linalg.solve(normal, target)
    step *= LONGEST_STEP / max(np.abs(step[:6]).max(), LONGEST_STEP)
    gone += step
    change = np.eye(3)
    for i in range(6):
        change[:2] += step[i] * motions[i]
    return change


@compiled
def _dot(a: Array, b: Array) -> np.float32:
    total = F(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@compiled
def _flow(both: Array, motions: Array) -> Array:
    """How fast the window falls under each motion: -grad I . u.

    `both` is the window plus its reconstruction. Their mean gradient is right to second order.
    """
    channels, rows, columns = both.shape
    result = np.zeros((6, channels, rows, columns), F)
    for k in range(6):
        (a, b, c), (d, e, f) = motions[k, 0], motions[k, 1]
        for channel in range(channels):
            image, out = both[channel], result[k, channel]
            for i in range(rows - 2):
                v = F((i + 1.5) / rows - 0.5)
                for j in range(columns - 2):
                    u = (F(j) + F(1.5)) / F(columns) - F(0.5)
                    across = (image[i + 1, j] - image[i + 1, j + 2]) * F(columns / 4)
                    down = (image[i, j + 1] - image[i + 2, j + 1]) * F(rows / 4)
                    out[i + 1, j + 1] = across * (a * u + b * v + c) + down * (d * u + e * v + f)
    return result


def likeness(a: Array, b: Array) -> float:
    """The cosine between two windows, or 0 if that is negative."""
    lengths = math.sqrt(float(np.vdot(a, a)) * float(np.vdot(b, b)))
    return min(max(float(np.vdot(a, b)) / (lengths + 1e-9), 0.0), 1.0)
