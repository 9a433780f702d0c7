"""Translation with Gaussian priors on both factors, learned from the training table.

A new style is a blend w of the training styles, and a new content has weights b ~ N(0, I):

    y = sum over s of w[s] (M[s] + b D[s]) + noise,    w = usual + z R,    z ~ N(0, I).

M[s] is style s's mean, and D[s] holds the contents' deviations from it. This is Eq. 1 of Freeman
& Tenenbaum (1997) at full rank, with each prior's covariance that of the training levels.
"""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.subspace import gram, leading, multiply
from stylecontent_plugins.algorithms.translation import Quadratic, blend, descend

EXACT = 1e-12  # The least noise variance, as a share of the data's mean square.
EXPOSURE = 0.3  # The prior's standard deviation for a style's overall strength.


@dataclass(frozen=True)
class Prior:
    means: Array
    """M, shaped (styles, K)."""
    deviations: Array
    """D, shaped (styles, J, K)."""
    usual: Array
    """The mean of w, shaped (styles,)."""
    spread: Array
    """R, shaped (directions, styles)."""
    noise: float
    """The variance of what the model leaves unexplained."""
    contents: int
    """How many contents M is the mean of."""


@dataclass(frozen=True)
class Misfit:
    """What a blend of the training levels cannot render of a new one."""

    of_styles: Array
    """Its variance for a new style, at each feature."""
    noise: float
    """Its mean variance, for a new style or a new content: the greater."""
    sigma: float
    """Its deviation for the best-rendered style, which bounds the sensor's noise."""
    wide: bool
    """Whether a new content has something of its own, which the others do not span."""


def precision(table: Array, axis: int, ridge: float) -> Array:
    """The inverse Gram matrix of the levels along `axis`. `ridge` is a share of its diagonal."""
    products = gram(table, axis)
    loading = ridge * (products.diagonal().mean() or 1)
    return np.linalg.inv(products + loading * np.eye(len(products)))


def _leaving_out(table: Array, axis: int) -> Array:
    """The matrix that takes from each level along `axis` the best blend of the other levels."""
    inverse = precision(table, axis, EXACT)
    return np.asarray(inverse / inverse.diagonal()[:, None])


def left_out(table: Array, axis: int) -> Array:
    """How far a new style (axis 0) or content (axis 1) lies outside the known ones' span."""
    return multiply(table, _leaving_out(table, axis), axis)


def _left_out_variances(table: Array, axis: int) -> Array:
    """The mean square of `left_out` over the other factor, without an array as large as `table`."""
    matrix, others = _leaving_out(table, axis), table if axis else table.swapaxes(0, 1)
    return np.asarray(sum((matrix @ levels) ** 2 for levels in others) / len(others))


def measure_misfit(table: Array) -> Misfit:
    """Leave out each style and each content, and see how well the others render it."""
    styles, contents, features = table.shape
    floor = EXACT * float(np.vdot(table, table) / table.size or 1)
    # Where styles are many and small, some blend renders anything, and only contents can tell.
    wide, crowded = features > contents, 2 * styles > contents * features
    of_contents = _left_out_variances(table, 1).mean() if wide or crowded else 0
    of_styles = _left_out_variances(table, 0)
    least = of_contents if crowded else of_styles.mean(axis=1).min()
    return Misfit(
        of_styles=of_styles.mean(axis=0),
        noise=float(max(of_styles.mean(), of_contents, floor)),
        sigma=float(np.sqrt(max(least, floor))),
        wide=bool(wide and of_contents > floor),
    )


def truncated(table: Array, rank: int) -> Array:
    """`table` within its `rank` leading directions of style. The rest is taken to be noise."""
    kept = leading([table], 0, rank).vectors
    return multiply(table, kept @ kept.T, 0)


def norms(rows: Array) -> Array:
    """Along the last axis, with no temporary as large as `rows`."""
    return np.asarray(np.sqrt(np.einsum("...k,...k->...", rows, rows)))


def strengths(cells: Array, observed: Array) -> tuple[float, float]:
    """How strong the new observations are beside the usual, and how much of that is the style's.

    `cells` and `observed` are the norms of the table's cells and of the new rows. A dark face and a
    dim light look alike, so each factor takes the share of the logarithm that its variance earns.
    """
    total = float(observed.mean() / (cells.mean() or 1))
    of_styles, of_contents = cells.mean(axis=1).var(), cells.mean(axis=0).var() / len(observed)
    return total, total ** float(of_styles / (of_styles + of_contents or 1))


def style_spread(usual: Array, variances: Array) -> Array:
    """R, under which w strays from `usual` toward each style, and lastly in its exposure."""
    return np.vstack([(np.eye(len(usual)) - usual) * np.sqrt(variances)[:, None], EXPOSURE * usual])


def learn_prior(table: Array, noise: float, copies: int = 1) -> Prior:
    """The prior for a (styles, contents, K) `table`, which has `copies` of each real content."""
    styles, contents, _ = table.shape
    means, usual = table.mean(axis=1), np.full(styles, 1 / styles)
    deviations = (table - means[:, None]) / np.sqrt(contents - copies)
    if contents > means.size:  # Fewer rows then have the same covariance.
        rows = np.linalg.qr(deviations.swapaxes(0, 1).reshape(contents, -1), mode="r")
        deviations = np.reshape(rows, (-1, *means.shape)).swapaxes(0, 1).copy()
    return Prior(means, deviations, usual, style_spread(usual, usual), noise, contents // copies)


def marginal_cost(prior: Prior, observed: Array, z: Array, trust: float = 1.0) -> Quadratic:
    """Twice the negative log posterior of z, with every b integrated out, less a constant.

    `trust` scales the batch's mean residual.
    """
    weights = prior.usual + z @ prior.spread
    left, sizes, right = np.linalg.svd(blend(weights, prior.deviations), full_matrices=False)
    totals = sizes**2 + prior.noise
    centred = observed - (1 - trust) * observed.mean(axis=0) - trust * weights @ prior.means
    inside = centred @ right.T
    vectors = (inside * sizes / totals) @ left.T
    residual = (centred - (inside * sizes**2 / totals) @ right).ravel()

    slopes = blend(prior.spread, trust * prior.means[:, None] + vectors @ prior.deviations)
    explained = ((slopes @ right.T) * sizes**2 / totals @ right).reshape(len(z), -1)
    slopes = slopes.reshape(len(z), -1)
    volume = len(observed) * np.log(totals / prior.noise).sum()
    growth = prior.deviations.reshape(len(weights), -1) @ (left * sizes / totals @ right).ravel()
    return (
        residual @ residual / prior.noise + np.sum(vectors**2) + volume + z @ z,
        -slopes @ residual / prior.noise + len(observed) * prior.spread @ growth + z,
        slopes @ (slopes - explained).T / prior.noise + np.eye(len(z)),
    )


def infer_style(prior: Prior, observed: Array, starts: Array) -> Array:
    """The most probable w for the rows `observed`, searched from each blend in `starts`."""
    # M is itself a mean of few contents, so a large batch must not be expected to match it.
    trust = 1 / np.sqrt(1 + len(observed) / prior.contents)
    ends = [
        descend(lambda z: marginal_cost(prior, observed, z, trust), start, 0, 1e-2)
        for start in np.linalg.lstsq(prior.spread.T, (starts - prior.usual).T)[0].T
    ]
    return np.asarray(prior.usual + min(ends, key=lambda end: end[0])[1] @ prior.spread)


def content_vectors(prior: Prior, observed: Array, weights: Array) -> Array:
    """The posterior mean of b for each row, given w."""
    left, sizes, right = np.linalg.svd(blend(weights, prior.deviations), full_matrices=False)
    inside = (observed - weights @ prior.means) @ right.T
    return np.asarray((inside * sizes / (sizes**2 + prior.noise)) @ left.T)


def carried(residual: Array, weights: Array, unspanned: Array, noise: float) -> Array:
    """The part of each row's `residual` that belongs to its content, in each style.

    `unspanned` is `left_out(table, 1)`. It shows, feature by feature, how what is unique to a
    content goes from the blend `weights` to each style.
    """
    seen = blend(weights, unspanned)
    covariance = np.einsum("sck,ck->sk", unspanned, seen) / len(seen)
    return np.asarray(residual * (covariance / (np.mean(seen**2, axis=0) + noise))[:, None])
