"""Translation of images, in which a new content's weights vary from place to place.

No blend of other people's faces is a new face, but a patch of it is close to a blend of their
patches. So b, of `priors`, becomes a field b(p), drawn from a Gaussian process over the pixels.
About the global fit, an image is then linear in its Gaussian unknowns:

    y(p) = (w M)(p) + b(p) (w D)(p) + dw F(p) + shadow(p) + noise(p),

where F is the fitted content in each style, and the shadow is what no blend of styles renders.
The covariance of y is applied by blurring, and inverted by conjugate gradients: it is never formed.
"""

import math
from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array, F
from stylecontent_plugins.algorithms.filters import separably
from stylecontent_plugins.algorithms.priors import (
    EXACT,
    Prior,
    content_vectors,
    infer_style,
    style_spread,
)
from stylecontent_plugins.algorithms.translation import blend

Shape = tuple[int, int, int]
"""Height, width and channels."""

# Lengths are shares of the image's sides. Variances are multiples of those in the training table.
CONSTANT, SMOOTH, ROUGH = 0.3, 1.6, 0.6  # The variances of the three parts of b's field.
REACH = 0.2  # Of the smooth part, and of the shadow.
SHIFT = 0.02  # How far a new content's features stray from their usual places.
SHADOW = 0.6  # The variance of the shadow.
MIRRORED = 0.05  # The variance of a mirrored style's weight, if contents are fully symmetric.
# Neighbouring pixels err alike, so more pixels are not more evidence. An image counts as at most:
PATCHES, PIXELS = 24, 1000  # independent values in the global fit, and in the local one.
MODES = 24  # Of a smooth field, along each axis. Finer detail is left to the rough part.
TOLERANCE, MOST_STEPS = 1e-2, 500  # Of conjugate gradients.


@dataclass(frozen=True)
class ImagePrior:
    prior: Prior
    """For the global fit: over the training styles and then their mirror images."""
    pixels: Array
    """The sample of pixels that the global fit sees."""
    shape: Shape
    unspanned: Array
    """At each pixel, the variance of what the other styles cannot render of a style."""
    symmetry: float
    """The correlation of the contents' deviations with their mirror images."""


def mirrored(images: Array, shape: Shape) -> Array:
    return images.reshape(-1, *shape)[:, :, ::-1].reshape(images.shape)


def directions(cells: Array, shape: Shape) -> tuple[Array, Array]:
    """M and D for one style's (contents, pixels) `cells`. D gains two rows, which shift M."""
    mean, rows = cells.mean(axis=0), np.empty((len(cells) + 2, cells.shape[1]), F)
    np.subtract(cells, mean, out=rows[:-2])
    rows[:-2] /= math.sqrt(len(cells) - 1)
    for axis, row in enumerate(rows[-2:]):
        row[:] = SHIFT * shape[axis] * np.gradient(mean.reshape(shape), axis=axis).ravel()
    return mean, rows


def _mirror_signs(count: int) -> Array:
    """In a style's mirror image, D is mirrored too, and its last row shifts the other way."""
    return np.append(np.ones(count - 1), -1)


def learn_images(
    table: Array, shape: Shape, noise: float, unspanned: Array, rng: np.random.Generator
) -> ImagePrior:
    """The prior for a (styles, contents, pixels) `table`."""
    typical = table.mean(axis=0) - table.mean(axis=(0, 1))
    symmetry = np.vdot(typical, mirrored(typical, shape)) / (np.vdot(typical, typical) or 1)
    symmetry = float(np.clip(symmetry, 0, 1))

    pixels = np.sort(rng.permutation(table.shape[2])[:PIXELS])
    # On a symmetric object, a style's mirror image is a light from the other side.
    opposite = mirrored(np.arange(table.shape[2]), shape)[pixels]
    direct, flipped = [], []
    for cells in table:  # One at a time, since at full size each D is large.
        mean, rows = directions(cells, shape)
        direct.append((mean[pixels], rows[:, pixels]))
        flipped.append((mean[opposite], _mirror_signs(len(rows))[:, None] * rows[:, opposite]))
    means, deviations = map(np.array, zip(*direct, *flipped, strict=True))
    usual = np.repeat([1, 0], len(table)) / len(table)
    spread = style_spread(usual, np.repeat([1, MIRRORED * symmetry], len(table)) / len(table))
    noise *= max(len(pixels) / PATCHES, 1)
    prior = Prior(means, deviations, usual, spread, noise, table.shape[1])
    return ImagePrior(prior, pixels, shape, unspanned, symmetry)


def relight(model: ImagePrior, table: Array, observed: Array) -> tuple[Array, Array, bool]:
    """The rows `observed` in each style of `table`, its contents in the new style, and whether
    conjugate gradients converged."""
    prior, shape, sample = model.prior, model.shape, observed[:, model.pixels]

    def render(weights: Array) -> Array:
        direct, flipped = blend(weights.reshape(2, -1), table)
        return np.asarray(direct + mirrored(flipped, shape))

    weights = infer_style(prior, sample, prior.usual[None])
    vectors = content_vectors(prior, sample, weights)
    # The likelihood of one image favours a dim style, which would leave too little to the field.
    scale = np.linalg.norm(weights @ prior.means) / np.linalg.norm(prior.means, axis=1).mean() or 1
    weights = weights / scale
    both = np.array([vectors, vectors * _mirror_signs(vectors.shape[1])], F)
    styles = (directions(cells, shape) for cells in table)
    direct, flipped = np.stack([mean + both @ rows for mean, rows in styles], axis=1)
    fitted = scale * np.concatenate([direct, mirrored(flipped, shape)])

    mean, basis = directions(render(weights), shape)
    usual, spread = prior.usual * weights.sum(), prior.spread[:-1]  # All but the exposure.
    residual = observed - mean - blend(usual - weights, fitted)
    fields, change, shadow, converged = _explain(model, residual, basis, blend(spread, fitted))
    styles = (directions(cells, shape) for cells in table)
    new = [mean + np.einsum("njk,jk->nk", fields, rows) for mean, rows in styles]
    return np.array(new), render(usual + change @ spread) + shadow, converged


def _explain(
    model: ImagePrior, residual: Array, basis: Array, lights: Array
) -> tuple[Array, Array, Array, bool]:
    """Split the (rows, pixels) `residual`: the posterior means of each row's field over `basis`,
    of the weights over `lights`, which all rows share, and of the shadow. Lastly, convergence."""
    from scipy.sparse.linalg import LinearOperator, cg

    lights = lights.reshape(len(lights), -1)
    density = max(residual.shape[1] / PIXELS, 1)
    depth = np.sqrt(model.unspanned)
    noise = density * (model.unspanned + 0.1 * model.unspanned.mean() + EXACT)
    paired, plain = _roots(model.shape, model.symmetry), _roots(model.shape, 0)

    def field(dual: Array) -> Array:
        pull = basis * dual.astype(F)
        total = _blur(pull, *paired)
        total *= SMOOTH
        total += CONSTANT * pull.sum(axis=1, keepdims=True)
        total += density * ROUGH * pull
        return total

    def shadow(duals: Array) -> Array:
        return np.asarray(SHADOW * depth * _blur(depth * duals.sum(axis=0), *plain))

    def covariance(flat: Array) -> Array:
        duals = flat.reshape(residual.shape)
        own = np.array([np.einsum("jk,jk->k", basis, field(dual)) for dual in duals])
        return np.asarray(np.ravel(own + shadow(duals) + noise * duals) + lights @ flat @ lights)

    diagonal = np.tile(density * (SMOOTH + ROUGH) * np.sum(basis**2, 0) + noise, len(residual))
    square = (residual.size, residual.size)
    flat, unfinished = cg(
        LinearOperator(square, covariance, dtype=float),
        residual.ravel(),
        rtol=TOLERANCE,
        maxiter=MOST_STEPS,
        M=LinearOperator(square, lambda vector: vector / diagonal, dtype=float),
    )
    duals = flat.reshape(residual.shape)
    return np.array([field(dual) for dual in duals]), lights @ flat, shadow(duals), not unfinished


def _roots(shape: Shape, symmetry: float) -> tuple[Array, Array]:
    """The leading modes R of two kernels R R', down a column and along a row.

    Each is exp(-distance / REACH). Along a row, `symmetry` times its mirror image is added, and
    all channels of a pixel share one value.
    """

    def root(side: int, mirror: float) -> Array:
        places = np.arange(side) / side
        kernel = np.exp(-np.abs(places[:, None] - places) / REACH)
        sizes, modes = np.linalg.eigh(kernel + mirror * kernel[::-1])
        return np.asarray((modes * np.sqrt(np.maximum(sizes, 0)))[:, -MODES:], F)

    return root(shape[0], 0), root(shape[1], symmetry).repeat(shape[2], axis=0)


def _blur(images: Array, down: Array, across: Array) -> Array:
    """The product of flat `images` with the separable kernel that has these roots."""
    modes = separably(images.reshape(-1, len(down), len(across)), down.T, across.T)
    return np.reshape(down @ modes @ across.T, images.shape)
