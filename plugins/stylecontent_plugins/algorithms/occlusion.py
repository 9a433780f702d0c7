"""A robust eigenspace fit that a large occluder cannot capture, and what it leaves to be seen.

An occluder is one connected region. So a pixel is judged with its neighbours, and the search
starts from several guesses of the region in place of least squares. Images are (n, H, W, C).
"""

import math
from itertools import product

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.eigenspace import fit_eigenspace, rebuild
from stylecontent_plugins.algorithms.filters import blur
from stylecontent_plugins.algorithms.pca import Components
from stylecontent_plugins.algorithms.robust import descend, geman_mcclure, robust_weights
from stylecontent_plugins.algorithms.threads import blocks, thread_map

SEARCHED = 32  # The search reads a lattice of about this many pixels on a side.
NEIGHBOURHOOD = 0.05  # The blur that joins pixels, as a share of the image's side.
INDEPENDENT = 300  # Residuals that an image counts as against the prior: neighbours are alike.
TRIAL_ROUNDS, FINAL_ROUNDS, STEPS = 2, 4, 3
LEAST_NOISE = 0.01
OUTLYING = 0.4  # The mean of rho around a pixel, above which it is an outlier.


def side(shape: tuple[int, ...]) -> float:
    """The side of a square with the area of an image of this `shape`."""
    return math.sqrt(shape[0] * shape[1])


def local_mean(images: Array) -> Array:
    """The mean over each pixel's neighbourhood and channels, shaped as `images` are."""
    grey = images[..., 0] if images.shape[3] == 1 else images.mean(axis=3)
    means = blur(grey, NEIGHBOURHOOD * side(images.shape[1:]))
    return np.broadcast_to(means[..., None], images.shape)


def expected_noise(images: Array, rank: int) -> Array:
    """The size (H, W, C) of the residual that a new image leaves in an eigenspace of `images`.

    It is measured on a held-out fifth, since an eigenspace fits its own images far too well.
    """
    x, held = images.reshape(len(images), -1), np.arange(len(images)) % 5 == 1
    space = fit_eigenspace(x[~held], rank)
    squares = np.mean((x[held] - space.reconstruct(space.project(x[held]))) ** 2, axis=0)
    variances = local_mean(squares.reshape(1, *images.shape[1:]))[0]
    return np.asarray(np.sqrt(variances + LEAST_NOISE**2), np.float32)


def guesses(shape: tuple[int, ...]) -> Array:
    """Nine maps of weights, each blind to another window of 3/5 by 3/5 of the image."""
    weights = np.ones((9, *shape), np.float32)
    rows, columns = (np.arange(6) * size // 5 for size in shape[:2])
    for guess, (i, j) in zip(weights, product(range(3), repeat=2), strict=True):
        guess[rows[i] : rows[i + 3], columns[j] : columns[j + 3]] = 0
    return weights.reshape(9, -1)


def fit_occluded(
    space: Components, noise: Array, images: Array, scale: float
) -> tuple[Array, Array]:
    """Reconstructions of `images`, and masks of their outliers, both shaped as they are.

    The cost is sigma^2 sum(rho(e, sigma)) + kappa sum(c^2 / variances), where e^2 is the local
    mean of (residual / `noise`)^2 and sigma = `scale`. The cheapest guess is refined.
    """
    stride = max(1, min(round(side(noise.shape) / SEARCHED), *noise.shape[:2]))
    lattice = np.s_[:, stride // 2 :: stride, stride // 2 :: stride]
    shape = noise[None][lattice].shape[1:]

    def sampled(rows: Array) -> Array:
        values = rows.reshape(-1, *noise.shape)[lattice] / noise[None][lattice]
        return np.asarray(values.reshape(len(values), -1), np.float32)

    basis, mean, starts = sampled(space.basis), sampled(space.mean), guesses(shape)
    variances = np.maximum(space.variances[: len(basis)], LEAST_NOISE**2)
    ridge = (math.prod(shape) / INDEPENDENT / variances).astype(np.float32)

    def refine(codes: Array, residuals: Array, weights: Array, rounds: int) -> Array:
        for _ in range(rounds):
            descend(basis, codes, residuals, weights, STEPS, ridge)
            squares = local_mean(residuals.reshape(-1, *shape) ** 2).reshape(residuals.shape)
            weights[:] = robust_weights(squares, scale)
        return np.asarray(scale**2 * geman_mcclure(squares, scale).sum(axis=1) + codes**2 @ ridge)

    def fit(block: Array) -> tuple[Array, Array]:
        residuals = np.repeat(sampled(block) - mean, len(starts), axis=0)
        codes = np.zeros((len(residuals), len(basis)), np.float32)
        weights = np.tile(starts, (len(block), 1))
        costs = refine(codes, residuals, weights, TRIAL_ROUNDS).reshape(len(block), -1)
        best = costs.argmin(axis=1) + len(starts) * np.arange(len(block))
        codes = codes[best]
        refine(codes, residuals[best], weights[best], FINAL_ROUNDS)
        rebuilt = rebuild(space, codes).reshape(block.shape)
        squares = ((block.astype(np.float32) - rebuilt) / noise) ** 2
        return rebuilt, local_mean(geman_mcclure(squares, scale)) > OUTLYING

    rebuilt, outliers = zip(*thread_map(fit, blocks(images)), strict=True)
    return np.concatenate(rebuilt), np.concatenate(outliers)
