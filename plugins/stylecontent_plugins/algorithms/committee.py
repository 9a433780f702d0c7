"""Several readings of a batch from a new style, and their average."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import balance, nearest_rows
from stylecontent_plugins.algorithms.mixture import adapt_mixture
from stylecontent_plugins.algorithms.neighbours import DOUBT, Neighbours, fit_neighbours
from stylecontent_plugins.algorithms.style_prior import StylePrior, decompose, fit_prior, tabulate
from stylecontent_plugins.algorithms.subspace import leading

# The settings of the separable mixture models: shares of the classes and of the spread in a class.
RANKS, VARIANCE, ITERATIONS = (0.18, 0.27), 0.02, 2
MOST_CAUTION = 1 / 3


@dataclass(frozen=True)
class Committee:
    priors: tuple[StylePrior, ...]
    noise_known: bool
    redundancy: float
    neighbours: Neighbours
    means: Array
    """The class means, shaped (C, K)."""
    contents: Array
    """The asymmetric model's class vectors (C, C), the constant first and then by importance."""

    def vote(self, rows: Array, chains: int, equal_counts: bool, rng: Generator) -> Array:
        """Class probabilities (n, C) for the `rows` (n, K) of one style.

        The posterior takes repeats to be independent. The less they are, the surer it is of wrong
        answers, and the more say goes to the paper's model, which errs in other ways.
        """
        from stylecontent_plugins.algorithms.labelling import noise_share, posterior, with_repeats

        order = np.lexsort(rows.T[::-1])  # So that the order of the rows steers no chain.
        rows, priors = rows[order], self.priors
        # Neighbours err alike all over a style, so independent samples share one vote of theirs.
        # Redundant ones keep more: they lie along paths, which the Gaussian noise does not see.
        hints = self.neighbours.log_odds(rows) / len(rows) ** (1 / self.redundancy)
        if not self.noise_known:
            share = noise_share(rows, hints, priors[len(priors) // 2], equal_counts, rng)
            priors = tuple(with_repeats(prior, share) for prior in priors)
        answers = [posterior(rows, hints, prior, chains, equal_counts, rng)[0] for prior in priors]
        answer = np.mean(answers, axis=0)
        if caution := MOST_CAUTION * min(1, self.redundancy - 1):
            second = self.separable(rows)
            answer += caution * ((balance(second) if equal_counts else second) - answer)
        if equal_counts:
            answer = balance(answer)
        return np.asarray((1 - DOUBT) * answer + DOUBT / len(self.means))[np.argsort(order)]

    def separable(self, rows: Array) -> Array:
        """A few steps of the paper's EM from the nearest neighbours' labels."""
        known, answers = self.neighbours, []
        start = np.eye(known.count)[known.classes[nearest_rows(rows, known.rows)]]
        for rank in RANKS:
            contents = self.contents[:, : 1 + math.ceil(rank * known.count)]
            settings = contents, contents.T @ self.means, VARIANCE * known.spread, ITERATIONS
            answers.append(adapt_mixture(rows, start, *settings)[0])
        return np.asarray(np.mean(answers, axis=0))


def fit_committee(
    rows: Array, styles: Array, classes: Array, shrinkages: Sequence[float]
) -> Committee:
    """One prior for each shrinkage. `styles` and `classes` number the `rows` (n, K) from 0."""
    cells, neighbours = tabulate(rows, styles, classes), fit_neighbours(rows, classes)
    priors = tuple(fit_prior(cells, shrinkage) for shrinkage in shrinkages)
    means, _, interactions = decompose(cells.means, cells.counts > 0)
    vectors = leading([means - means.mean(axis=0) + interactions], 1, None).vectors
    contents = np.linalg.qr(np.column_stack([np.ones(len(means)), vectors[:, :-1]]))[0]
    noise_known = cells.repeats >= len(means)
    return Committee(priors, noise_known, cells.redundancy, neighbours, means, contents)
