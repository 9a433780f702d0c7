"""Translation of images, in which a new content's weights vary smoothly from place to place.

No blend of other people's faces is a new face, but a patch of it is close to a blend of their
patches. So b, of `priors`, becomes a field b(p), drawn from a Gaussian process over the pixels.
About the global fit, an image is then linear in three Gaussian unknowns:

    y(p) = w M(p) + b(p) (w D)(p) + dw F(p) + shadow(p) + noise(p),

where F is the fitted content in each style, and the shadow is what no blend of styles renders.
The covariance of y is applied by blurring, and inverted by conjugate gradients: it is never formed.
"""

from dataclasses import dataclass, replace

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.priors import (
    EXACT,
    Prior,
    infer_contents,
    infer_style,
    learn_prior,
    style_prior,
)
from stylecontent_plugins.algorithms.translation import blend

# Lengths are shares of the image's sides. Variances are multiples of what the table shows.
BROAD, FINE = 0.2, 0.02  # The reach of the two parts of b's field.
FIELD = (0.3, 1.6, 0.5)  # The variances of b's constant, broad and fine parts.
SHIFT = 0.02  # How far a new content's features stray from their usual places.
SHADOW = 0.6  # The variance of the shadow, beside that of the noise.
MIRRORED = 0.05  # The variance of a mirrored style's weight, if contents are fully symmetric.
PATCHES = 24  # Neighbouring pixels err alike, so the global fit counts an image as this many.
TOLERANCE = 1e-2  # Of conjugate gradients.


@dataclass(frozen=True)
class ImagePrior:
    prior: Prior
    """Over the training styles and then their mirror images. The last two rows of D are shifts."""
    shape: tuple[int, int, int]
    """Height, width and channels."""
    unspanned: Array
    """At each pixel, the variance of what the other styles cannot render of a style."""
    symmetry: float
    """The correlation of a content's deviations with their mirror image."""


def mirrored(images: Array, shape: tuple[int, ...]) -> Array:
    return images.reshape(-1, *shape)[:, :, ::-1].reshape(images.shape)


def learn_images(
    table: Array, shape: tuple[int, int, int], noise: float, unspanned: Array
) -> ImagePrior:
    """The prior for a (styles, contents, pixels) `table` of images of this `shape`."""
    plain = learn_prior(table, noise * max(table.shape[2] / PATCHES, 1))
    typical = plain.deviations.mean(axis=0)
    symmetry = np.vdot(typical, mirrored(typical, shape)) / (np.vdot(typical, typical) + EXACT)
    symmetry = float(np.clip(symmetry, 0, 1))

    images = plain.means.reshape(-1, *shape)
    shifts = [SHIFT * shape[axis] * np.gradient(images, axis=axis + 1) for axis in (0, 1)]
    deviations = np.hstack([plain.deviations, np.stack(shifts, 1).reshape(len(table), 2, -1)])
    # For a symmetric object, the mirror image of a light from the left is one from the right.
    usual = np.concatenate([plain.usual, 0 * plain.usual])
    prior = replace(
        plain,
        means=np.vstack([plain.means, mirrored(plain.means, shape)]),
        deviations=np.vstack([deviations, mirrored(deviations, shape)]),
        usual=usual,
        spread=style_prior(np.append(plain.usual, MIRRORED * symmetry * plain.usual), usual),
    )
    return ImagePrior(prior, shape, unspanned, symmetry)


def relight(model: ImagePrior, table: Array, observed: Array) -> tuple[Array, Array]:
    """The rows `observed` in each style of `table`, and its contents in the new style."""
    prior = model.prior
    weights = infer_style(prior, observed, prior.usual[None])
    fitted = infer_contents(prior, observed, weights)
    # The likelihood of one image favours a dim style, which would leave too little to the field.
    scale = (
        np.linalg.norm(weights @ prior.means) / np.linalg.norm(prior.means, axis=1).mean()
    ) or 1
    new, weights, shadow = _refine(model, observed, weights / scale, fitted * scale)
    direct, flipped = blend(weights.reshape(2, -1), table)
    return new[: len(table)], direct + mirrored(flipped, model.shape) + shadow


def _refine(
    model: ImagePrior, observed: Array, weights: Array, fitted: Array
) -> tuple[Array, Array, Array]:
    """The posterior means of the contents in each style, of w, and of the shadow."""
    from scipy.sparse.linalg import LinearOperator, cg

    prior, spread = model.prior, model.prior.spread[:-1]  # The exposure is settled elsewhere.
    basis = blend(weights, prior.deviations).astype(np.float32)
    lights = blend(spread, fitted).reshape(len(spread), -1)
    depth = np.sqrt(model.unspanned)
    noise = model.unspanned + 0.1 * model.unspanned.mean() + EXACT
    broad, fine = (_kernels(model.shape, reach, model.symmetry) for reach in (BROAD, FINE))
    smooth = _kernels(model.shape, BROAD, 0)

    def field(dual: Array) -> Array:
        pull = basis * dual.astype(np.float32)
        constant = FIELD[0] * pull.sum(axis=1, keepdims=True)
        return np.asarray(constant + FIELD[1] * _blur(pull, broad) + FIELD[2] * _blur(pull, fine))

    def shadow(duals: Array) -> Array:
        return np.asarray(SHADOW * depth * _blur(depth * duals.sum(axis=0), smooth))

    def covariance(flat: Array) -> Array:
        duals = flat.reshape(observed.shape)
        own = np.array([np.einsum("jk,jk->k", basis, field(dual)) for dual in duals])
        return np.ravel(own + shadow(duals) + noise * duals) + lights @ flat @ lights

    usual = prior.usual * weights.sum()
    residual = observed - weights @ prior.means - blend(usual - weights, fitted)
    diagonal = np.tile(sum(FIELD) * np.sum(basis**2, axis=0) + noise, len(observed))
    square = (observed.size, observed.size)
    flat, _ = cg(
        LinearOperator(square, covariance, dtype=float),
        residual.ravel(),
        rtol=TOLERANCE,
        maxiter=500,
        M=LinearOperator(square, lambda vector: vector / diagonal, dtype=float),
    )
    duals = flat.reshape(observed.shape)
    own = [np.einsum("sjk,jk->sk", prior.deviations, field(dual)) for dual in duals]
    return prior.means[:, None] + np.stack(own, 1), usual + lights @ flat @ spread, shadow(duals)


def _kernels(shape: tuple[int, ...], reach: float, symmetry: float) -> tuple[Array, Array]:
    """exp(-distance / reach) down a column, and along a row with its mirror image added."""
    places = (np.arange(side, dtype=np.float32) / side for side in shape[:2])
    down, across = (np.exp(-np.abs(place[:, None] - place) / reach) for place in places)
    return down, across + symmetry * across[::-1]


def _blur(images: Array, kernels: tuple[Array, Array]) -> Array:
    """The product with the separable kernel. All channels of a pixel share one value."""
    down, across = kernels
    pixels = images.reshape(
        -1, len(down), len(across), images.shape[-1] // len(down) // len(across)
    )
    rows = pixels.sum(axis=3).reshape(-1, len(across)) @ across
    blurred = down @ rows.reshape(pixels.shape[:3])
    return np.broadcast_to(blurred[..., None], pixels.shape).reshape(images.shape)
