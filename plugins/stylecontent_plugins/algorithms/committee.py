"""Several readings of a batch from a new style, and their average."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import balance, nearest_rows
from stylecontent_plugins.algorithms.mixture import adapt_mixture
from stylecontent_plugins.algorithms.style_prior import StylePrior, decompose, fit_prior, tabulate
from stylecontent_plugins.algorithms.subspace import leading

# The settings of the separable mixture models: shares of the classes and of the spread in a class.
RANKS, VARIANCES, ITERATIONS = (0.18, 0.27), (0.01, 0.04), (2, 6)
BRIEF_COOLING = np.geomspace(1.5, 0.4, 8)
MOST_CAUTION = 0.65
DOUBT = 0.01  # A finite sample cannot show that a class is impossible.


@dataclass(frozen=True)
class Committee:
    priors: tuple[StylePrior, ...]
    noise_known: bool
    redundancy: float
    rows: Array
    """The training rows, shaped (n, K)."""
    classes: Array
    """The class of each, numbered from 0."""
    means: Array
    """The class means, shaped (C, K)."""
    contents: Array
    """The asymmetric model's class vectors (C, C), the constant first and then by importance."""

    def vote(self, rows: Array, chains: int, equal_counts: bool, rng: Generator) -> Array:
        """Class probabilities (n, C) for the `rows` (n, K) of one style.

        The posterior takes repeats to be independent. The less they are, the surer it is of wrong
        answers, and the more say goes to methods that stay near the nearest neighbours' labels.
        """
        from stylecontent_plugins.algorithms.labelling import label_batch

        order = np.lexsort(rows.T[::-1])  # So that the order of the rows steers no chain.
        rows = rows[order]
        settings = self.noise_known, chains, equal_counts, rng
        answer = np.mean([label_batch(rows, prior, *settings) for prior in self.priors], axis=0)
        if share := MOST_CAUTION * min(1, self.redundancy - 1) ** 2:
            answer = (1 - share) * answer + share * self.cautious(rows, equal_counts)
        if equal_counts:
            answer = balance(answer)
        return np.asarray((1 - DOUBT) * answer + DOUBT / len(self.means))[np.argsort(order)]

    def cautious(self, rows: Array, equal_counts: bool) -> Array:
        """A few steps of EM from the nearest neighbours: under the priors, and as in the paper."""
        from stylecontent_plugins.algorithms.labelling import soft_labels

        start = np.eye(len(self.means))[self.classes[nearest_rows(rows, self.rows)]]
        informed = [
            soft_labels(rows @ prior.basis, start, prior, BRIEF_COOLING, equal_counts)
            for prior in self.priors
        ]
        spread = np.sum((self.rows - self.means[self.classes]) ** 2) / len(self.rows)
        separable = []
        for rank, variance, iterations in product(RANKS, VARIANCES, ITERATIONS):
            contents = self.contents[:, : 1 + math.ceil(rank * len(self.means))]
            settings = contents, contents.T @ self.means, variance * spread, iterations
            separable.append(adapt_mixture(rows, start, *settings)[0])
        free = np.mean(separable, axis=0)
        free = balance(free) if equal_counts else free
        return np.asarray((np.mean(informed, axis=0) + free) / 2)


def fit_committee(
    rows: Array, styles: Array, classes: Array, shrinkages: Sequence[float]
) -> Committee:
    """One prior for each shrinkage. `styles` and `classes` number the `rows` (n, K) from 0."""
    cells = tabulate(rows, styles, classes)
    priors = tuple(fit_prior(cells, shrinkage) for shrinkage in shrinkages)
    means, _, interactions = decompose(cells.means, cells.counts > 0)
    vectors = leading([means - means.mean(axis=0) + interactions], 1, None).vectors
    contents = np.linalg.qr(np.column_stack([np.ones(len(means)), vectors[:, :-1]]))[0]
    noise_known = cells.repeats >= len(means)
    return Committee(priors, noise_known, cells.redundancy, rows, classes, means, contents)
