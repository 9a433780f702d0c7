"""The separable mixture model: EM for the labels of a batch and the matrix of its new style."""

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.adaptation import adapt_style
from stylecontent_plugins.algorithms.groups import closeness, softmax


def expect(y: Array, means: Array, variance: float) -> tuple[Array, float]:
    """The responsibilities (n, C) of equally likely classes N(`means`[c], `variance` I) for the
    rows of `y`, and the log likelihood of `y`."""
    scores = closeness(y, means) / variance
    responsibilities, best = softmax(scores), scores.argmax(axis=1)
    # p(y) = p(y, c) / p(c | y) for any c, and the likeliest c never underflows.
    joint = -np.sum((y - means[best]) ** 2) / (2 * variance) - len(y) * np.log(len(means))
    joint -= y.size * np.log(2 * np.pi * variance) / 2
    return responsibilities, float(joint - np.log(responsibilities.max(axis=1)).sum())


def maximise(y: Array, responsibilities: Array, contents: Array, style: Array) -> Array:
    """The matrix A (J, K) that minimises the sum of r[i, c] |y[i] - b[c] A|^2.

    What the batch leaves open stays as it is in `style`.
    """
    roots = np.sqrt(responsibilities.sum(axis=0))[:, None]
    targets = responsibilities.T @ y / np.where(roots > 0, roots, 1)
    return adapt_style(style, roots * contents, targets, strength=0)


def adapt_mixture(
    y: Array, start: Array, contents: Array, style: Array, variance: float, iterations: int
) -> tuple[Array, list[float]]:
    """EM from the responsibilities `start` (Freeman & Tenenbaum 1997, Section 6).

    `y` is (n, K), and the content vectors (C, J) stay fixed. Returns the last responsibilities,
    and the log likelihood after each iteration.
    """
    responsibilities, likelihoods = start, []
    for _ in range(iterations):
        style = maximise(y, responsibilities, contents, style)
        responsibilities, likelihood = expect(y, contents @ style, variance)
        likelihoods.append(likelihood)
    return responsibilities, likelihoods
