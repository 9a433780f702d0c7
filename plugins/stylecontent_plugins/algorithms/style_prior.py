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

Parts = tuple[Array, Array, Array]
"""A table's class means (C, K), its style offsets (S, K), and what is left (S, C, K)."""
Group = tuple[Array, Array, Array]
"""For held-out styles with the same counts: the terms (T, K, c, c) that the other styles give, the
group's deviations (K, c, styles), and the noise (c, c) in its cell means."""


@dataclass(frozen=True)
class Cells:
    """What the prior needs of training data with S styles, C classes and K features."""

    means: Array
    """Shaped (S, C, K)."""
    counts: Array
    """Shaped (S, C). Zero marks a missing cell."""
    scatter: Array
    """The sum of outer products of samples about their cell's mean, shaped (K, K)."""

    @property
    def repeats(self) -> int:
        """The degrees of freedom in the scatter."""
        return int(np.maximum(self.counts - 1, 0).sum())


@dataclass(frozen=True)
class Fold:
    held: Array
    """Whether each style is held out."""
    classes: Array
    """Those that the other styles have, or a part of them."""
    parts: Parts
    """Of the other styles' table."""


@dataclass(frozen=True)
class StylePrior:
    basis: Array
    """Takes rows of features to the coordinates of the other fields, where noise is N(0, I)."""
    means: Array
    """Shaped (C, K)."""
    covariances: Array
    """Between the class means of one style, shaped (K, C, C)."""
    shares: Array
    """How many samples each class has, on average over the styles that show it."""
    styles: int
    """How many styles were seen."""

    @property
    def spreads(self) -> Array:
        """Each feature's variance about its class mean, once the style's offset is known."""
        diagonal = np.einsum("kcc->k", self.covariances) / len(self.means)
        return np.asarray(1 + diagonal - self.covariances.mean(axis=(1, 2)))


def tabulate(x: Array, styles: Array, classes: Array) -> Cells:
    """The cells of the rows `x` (n, K), whose `styles` and `classes` are numbered from 0."""
    shape = (styles.max() + 1, classes.max() + 1)
    places = np.ravel_multi_index((styles, classes), shape)
    means = group_means(x, places, shape[0] * shape[1])
    counts, residuals = np.bincount(places, minlength=len(means)), x - means[places]
    return Cells(means.reshape(*shape, -1), counts.reshape(shape), residuals.T @ residuals)


def decompose(table: Array, seen: Array) -> Parts:
    """The parts of a `table` (S, C, K), over its `seen` cells."""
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


def whitening(covariance: Array, shrinkage: float) -> Array:
    """Columns that whiten `covariance`, with a share `shrinkage` of it spread over all axes."""
    scales, axes = np.linalg.eigh(covariance)
    return np.asarray(axes / np.sqrt((1 - shrinkage) * scales + shrinkage * scales.mean()))


def find_basis(cells: Cells, parts: Parts, shrinkage: float) -> Array:
    """Columns that whiten the noise, and along which style variation is uncorrelated."""
    means, offsets, interactions = parts
    # Tables with no interaction, or one style, still need a scale and a definite set of axes.
    rest = second_moment(means) + second_moment(offsets) + TINY * np.eye(means.shape[1])
    variation = second_moment(interactions) + TINY * rest
    noise = cells.scatter / max(cells.repeats, 1) + LEAST_NOISE * variation
    white = whitening(noise, shrinkage)
    return np.asarray(white @ np.linalg.eigh(white.T @ variation @ white)[1])


def terms(parts: Parts, basis: Array, classes: Array) -> Iterator[Array]:
    """Covariances (K, c, c) among the chosen `classes`, each one way in which styles differ."""
    centred = parts[0] - parts[0].mean(axis=0)
    products = centred[classes] @ centred[classes].T
    distances = np.diag(products)[:, None] + np.diag(products) - 2 * products
    spread = np.sum(centred**2) / len(centred) + TINY
    means, offsets, interactions = centred @ basis, parts[1] @ basis, parts[2] @ basis
    varied, between = np.mean(interactions**2, axis=(0, 1)), np.mean(means**2, axis=0)
    # One style shows no offset, and the next may well lie as far off as its classes lie apart.
    shifted = (
        np.mean(offsets**2, axis=0) if len(offsets) > 1 else np.full_like(between, between.mean())
    )
    even = np.sum(basis**2, axis=0)
    even *= (varied.mean() + 0.01 * between.mean() + TINY) / even.mean()
    between *= even.mean() / (between.mean() + TINY)
    means, interactions = means[classes].T, interactions[:, classes].T
    same = np.eye(len(classes))
    # The style moves all classes together,
    for variances in (shifted, even):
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


def fold_of(styles: Array) -> Array:
    return np.asarray(styles % FOLDS)


def split(cells: Cells) -> list[Fold]:
    """Ways to hold styles out. Of fewer than three, none can be spared."""
    seen, folds = cells.counts > 0, fold_of(np.arange(len(cells.counts)))
    result = []
    for held in folds == np.unique(folds)[:, None] if len(folds) > 2 else ():
        classes = np.flatnonzero(seen[~held].any(axis=0))
        parts = decompose(cells.means[~held], seen[~held])
        result.append(Fold(held, classes[:: -(-len(classes) // MOST_CLASSES)], parts))
    return result


def held_out(cells: Cells, fold: Fold, basis: Array, stack: Array) -> Iterator[Group]:
    """The `fold`'s styles, in groups with the same counts. `stack` holds its `terms`."""
    counts = cells.counts[fold.held][:, fold.classes]
    deviations = (cells.means[fold.held] - fold.parts[0])[:, fold.classes] @ basis
    for pattern in np.unique(counts, axis=0)[::-1][:MOST_PATTERNS]:
        if len(own := np.flatnonzero(pattern)):
            group = deviations[(counts == pattern).all(axis=1)][:, own]
            yield stack.take(own, axis=2).take(own, axis=3), group.T, np.diag(1 / pattern[own])


def fit_weights(groups: list[Group], count: int) -> Array:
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


def fit_priors(cells: Cells, folds: list[Fold], shrinkage: float) -> list[StylePrior]:
    """The prior from all styles, and then each fold's, on its own classes and without its styles.

    A share `shrinkage` of the noise is taken to be equal in all directions.
    """
    groups: list[Group] = []
    pieces = []
    for fold in folds:
        basis = find_basis(cells, fold.parts, shrinkage)
        stack = np.array(list(terms(fold.parts, basis, fold.classes)))
        groups += held_out(cells, fold, basis, stack)
        pieces.append((basis, fold.parts[0][fold.classes] @ basis, stack))
    parts = decompose(cells.means, cells.counts > 0)
    basis, classes = find_basis(cells, parts, shrinkage), np.arange(len(parts[0]))
    weights = fit_weights(groups, sum(1 for _ in terms(parts, basis, classes[:1])))
    # One term at a time, since all classes can make a large stack.
    weighted = (w * term for w, term in zip(weights, terms(parts, basis, classes), strict=True))
    shares = cells.counts.sum(axis=0) / np.count_nonzero(cells.counts, axis=0)
    covariances = np.asarray(sum(weighted))
    return [StylePrior(basis, parts[0] @ basis, covariances, shares, len(cells.counts))] + [
        StylePrior(
            axes, means, np.tensordot(weights, stack, 1), shares[fold.classes], sum(~fold.held)
        )
        for fold, (axes, means, stack) in zip(folds, pieces, strict=True)
    ]
