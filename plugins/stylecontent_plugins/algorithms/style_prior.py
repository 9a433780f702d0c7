"""A Gaussian prior on a new style's table of class means, learned from known styles.

Features are rotated until noise and style variation are both uncorrelated. Each feature k then
has its own covariance between classes: a weighted sum of terms, most of them a kernel on classes
times a variance of features. The weights maximise the likelihood of held-out styles.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import group_means

FOLDS, ROUNDS = 4, 8
FIRST_WEIGHT = 0.2
# The weights are few, so a part of a large table settles them.
MOST_CLASSES, MOST_PATTERNS = 32, 6
LEAST_NOISE = 0.03  # Of the style variation. It is all the noise where no cell has repeats.
TINY = 1e-4


@dataclass(frozen=True)
class Cells:
    """What the prior needs of training data with S styles, C classes and K features."""

    means: Array
    """Shaped (S, C, K)."""
    counts: Array
    """Shaped (S, C). Zero marks a missing cell."""
    scatter: Array
    """The sum of outer products of samples about their cell's mean, shaped (K, K)."""
    redundancy: float

    @property
    def repeats(self) -> int:
        """The degrees of freedom in the scatter."""
        return int(np.maximum(self.counts - 1, 0).sum())


@dataclass(frozen=True)
class StylePrior:
    basis: Array
    """Takes rows of features to the coordinates of the other fields, where noise is N(0, I)."""
    means: Array
    """Shaped (C, K)."""
    covariances: Array
    """Between the class means of one style, shaped (K, C, C)."""

    @property
    def spreads(self) -> Array:
        """Each feature's variance about its class mean, once the style's offset is known."""
        diagonal = np.einsum("kcc->k", self.covariances) / len(self.means)
        return np.asarray(1 + diagonal - self.covariances.mean(axis=(1, 2)))


def redundancy(residuals: Array, places: Array) -> float:
    """How many repeats are worth one independent sample: over 1 for frames of one utterance.

    The d free residuals of a cell, if independent and white in K dimensions, spread over about
    (d K + 2) / (d + K + 1) directions, counted as trace(G)^2 / trace(G^2) of their Gram matrix.
    """
    scales, axes = np.linalg.eigh(residuals.T @ residuals)
    real = scales > TINY * scales[-1] + TINY**3
    white, ratios = residuals @ axes[:, real] / np.sqrt(scales[real]), []
    for place in np.flatnonzero(np.bincount(places) > 1):
        cell = white[places == place]
        gram, free, size = cell.T @ cell, len(cell) - 1, cell.shape[1]
        if gram.trace() > TINY**3:
            expected = (free * size + 2) / (free + size + 1)
            ratios.append(expected * np.sum(gram**2) / gram.trace() ** 2)
    return float(max(1, np.mean(ratios))) if ratios else 1.0


def tabulate(x: Array, styles: Array, classes: Array) -> Cells:
    """The cells of the rows `x` (n, K), whose `styles` and `classes` are numbered from 0."""
    shape = (styles.max() + 1, classes.max() + 1)
    places = np.ravel_multi_index((styles, classes), shape)
    means = group_means(x, places, shape[0] * shape[1])
    counts, residuals = np.bincount(places, minlength=len(means)), x - means[places]
    scatter, factor = residuals.T @ residuals, redundancy(residuals, places)
    return Cells(means.reshape(*shape, -1), counts.reshape(shape), scatter, factor)


def decompose(table: Array, seen: Array) -> tuple[Array, Array, Array]:
    """Class means (C, K), style offsets (S, K) and what is left (S, C, K), over `seen` cells."""
    table = table * seen[..., None]
    # Least squares with the offsets eliminated. A faint ridge on them gives to the classes
    # whatever either factor could explain.
    shares = seen / (seen.sum(axis=1, keepdims=True) + TINY)
    averages = np.einsum("sc,sck->sk", shares, table)
    normal = np.diag(np.maximum(seen.sum(axis=0), 1)) - seen.T @ shares
    means = np.linalg.solve(normal, table.sum(axis=0) - seen.T @ averages)
    offsets = averages - shares @ means
    return means, offsets, (table - means - offsets[:, None]) * seen[..., None]


def second_moment(rows: Array) -> Array:
    rows = rows.reshape(-1, rows.shape[-1])
    return np.asarray(rows.T @ rows / len(rows))


def shrunk(covariance: Array, share: float) -> Array:
    """`covariance` with a `share` of it spread evenly over all directions."""
    size = len(covariance)
    return np.asarray((1 - share) * covariance + share * covariance.trace() / size * np.eye(size))


def find_basis(cells: Cells, parts: tuple[Array, Array, Array], shrinkage: float) -> Array:
    """Columns that whiten the noise, and along which style variation is uncorrelated."""
    means, offsets, interactions = parts
    # Tables with no interaction, or one style, still need a scale and a definite set of axes.
    rest = second_moment(means) + second_moment(offsets) + TINY * np.eye(means.shape[1])
    variation = second_moment(interactions) + TINY * rest
    noise = cells.redundancy * cells.scatter / max(cells.repeats, 1) + LEAST_NOISE * variation
    scales, axes = np.linalg.eigh(shrunk(noise, shrinkage))
    whitening = axes / np.sqrt(scales)
    return np.asarray(whitening @ np.linalg.eigh(whitening.T @ variation @ whitening)[1])


def terms(parts: tuple[Array, Array, Array], basis: Array, classes: Array) -> Iterator[Array]:
    """Covariances (K, c, c) among the chosen `classes`, each one way in which styles differ."""
    centred = parts[0] - parts[0].mean(axis=0)
    products = centred[classes] @ centred[classes].T
    distances = np.diag(products)[:, None] + np.diag(products) - 2 * products
    spread = np.sum(centred**2) / len(centred) + TINY
    means, offsets, interactions = centred @ basis, parts[1] @ basis, parts[2] @ basis
    varied, between = np.mean(interactions**2, axis=(0, 1)), np.mean(means**2, axis=0)
    even = np.sum(basis**2, axis=0)
    even *= (varied.mean() + 0.01 * between.mean() + TINY) / even.mean()
    between *= even.mean() / (between.mean() + TINY)
    means, interactions = means[classes].T, interactions[:, classes].T
    same = np.eye(len(classes))
    # The style moves all classes together,
    for variances in (np.mean(offsets**2, axis=0), even):
        yield variances[:, None, None] * np.ones_like(same)
    # each on its own, by a linear map (the asymmetric bilinear model), or by a smooth one.
    for kernel in (same, products / spread, np.exp(-distances / (2 * spread))):
        for variances in (varied, even, between):
            yield variances[:, None, None] * kernel
    # It stretches a feature,
    yield means[:, :, None] * means[:, None, :] * even.mean() / (np.mean(means**2) + TINY)
    # or does as the known styles do: to a class, to all features, or to this feature.
    known = interactions @ interactions.mT / len(offsets)
    yield known * same
    yield varied[:, None, None] * known.sum(axis=0) / (varied.sum() + TINY)
    deviations = interactions + offsets.T[:, None]
    yield deviations @ deviations.mT / len(offsets)


def held_out(cells: Cells, shrinkage: float) -> Iterator[tuple[Array, Array, Array]]:
    """For groups of styles with the same counts: the terms that the other styles give, the
    group's deviations (K, c, styles), and the noise (c, c) in its cell means."""
    seen, styles = cells.counts > 0, np.arange(len(cells.counts))
    for fold in range(min(FOLDS, len(styles)) if len(styles) > 2 else 0):
        held = styles % FOLDS == fold
        parts = decompose(cells.means[~held], seen[~held])
        basis = find_basis(cells, parts, shrinkage)
        counts = cells.counts * seen[~held].any(axis=0)
        for pattern in np.unique(counts[held], axis=0)[::-1][:MOST_PATTERNS]:
            if len(classes := np.flatnonzero(pattern)):
                classes = classes[:: -(-len(classes) // MOST_CLASSES)]
                group = cells.means[held & (counts == pattern).all(axis=1)]
                deviations = (group - parts[0])[:, classes] @ basis
                stack = np.array(list(terms(parts, basis, classes)))
                yield stack, deviations.T, np.diag(1 / pattern[classes])


def fit_weights(groups: list[tuple[Array, Array, Array]], count: int) -> Array:
    """Maximum likelihood for variance components, by multiplicative updates.

    The likelihood is stationary where r' S^-1 T S^-1 r = trace(S^-1 T) for every term T.
    """
    if not groups:
        return np.ones(count)  # One or two styles understate how much styles differ.
    weights = np.full(count, FIRST_WEIGHT)
    for _ in range(ROUNDS):
        found, expected = np.full(count, TINY), np.full(count, TINY)
        for stack, deviations, noise in groups:
            inverse = np.linalg.inv(np.tensordot(weights, stack, 1) + noise)
            solved = inverse @ deviations
            found += np.tensordot(stack, solved @ solved.mT, 3)
            expected += np.tensordot(stack, inverse, 3) * deviations.shape[2]
        weights *= found / expected
    return weights


def fit_prior(cells: Cells, shrinkage: float) -> StylePrior:
    """The prior, with a share `shrinkage` of the noise taken to be equal in all directions."""
    parts = decompose(cells.means, cells.counts > 0)
    basis, classes = find_basis(cells, parts, shrinkage), np.arange(len(parts[0]))
    count = sum(1 for _ in terms(parts, basis, classes[:1]))
    weights = fit_weights(list(held_out(cells, shrinkage)), count)
    weighted = (w * term for w, term in zip(weights, terms(parts, basis, classes), strict=True))
    return StylePrior(basis, parts[0] @ basis, np.asarray(sum(weighted)))
