"""EM for the labels of a batch from a new style, under a `StylePrior`. The chains start from it."""

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import balance, closeness, softmax
from stylecontent_plugins.algorithms.style_prior import StylePrior

COOLING = np.geomspace(3, 0.3, 16)


def first_guess(x: Array, prior: StylePrior, shares: Array) -> Array:
    """Responsibilities under the mean style, moved as far toward the batch as its size warrants."""
    shared = prior.covariances.mean(axis=(1, 2))
    trust = shared / (shared + (prior.spreads + prior.means.var(axis=0)) / len(x))
    means = prior.means + trust * (x.mean(axis=0) - np.average(prior.means, 0, shares))
    return softmax(closeness(x, means) / (COOLING[0] * prior.spreads.mean()) + np.log(shares))


def soft_labels(x: Array, hints: Array, prior: StylePrior, equal_counts: bool) -> Array:
    """Responsibilities (n, C) from EM for the most probable class means, as the noise falls.

    The noise is in units of a class's spread over styles, so EM finds a broad optimum.
    """
    covariances, same = prior.covariances, np.eye(len(prior.means))
    shares = np.ones_like(prior.shares) if equal_counts else prior.shares
    responsibilities = first_guess(x, prior, shares)
    for noise in COOLING * prior.spreads.mean():
        counts = responsibilities.sum(axis=0)[:, None]
        pulls = (responsibilities.T @ x - counts * prior.means).T[..., None]
        shifts = covariances @ np.linalg.solve(counts * covariances + noise * same, pulls)
        means = prior.means + shifts[..., 0].T
        responsibilities = softmax(closeness(x, means) / noise + hints + np.log(shares))
        if equal_counts:
            responsibilities = balance(responsibilities)
    return responsibilities
