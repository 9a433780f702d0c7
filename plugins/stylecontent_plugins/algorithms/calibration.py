"""How far to trust a prior, the neighbours and EM, learned from styles that none has seen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import group_rows, softmax
from stylecontent_plugins.algorithms.labelling import Batch, belief, posterior, visits
from stylecontent_plugins.algorithms.neighbours import Neighbours, fit_neighbours
from stylecontent_plugins.algorithms.relabelling import swap_gains
from stylecontent_plugins.algorithms.scatter import Scatter
from stylecontent_plugins.algorithms.style_prior import (
    Fold,
    StylePrior,
    fit_priors,
    split,
    tabulate,
)

SHOWN = (1, 1 / 2, 1 / 4)  # Shares of a style's classes, since a batch may lack some.
MOST_STYLES, MOST_REPEATS = 8, 8  # Of a fold, and of a cell.
MOST_SAMPLED = 4  # The styles of a fold whose labels are sampled.
LEAST_TRUST = 0.01


@dataclass(frozen=True)
class Reading:
    prior: StylePrior
    trust: float
    """The power of the prior's evidence."""
    neighbour_weight: float
    loss: float
    """On held-out styles."""


@dataclass(frozen=True)
class Rehearsal:
    """A batch from a held-out style, among the c classes of its fold."""

    rows: Array
    odds: Array
    """The log odds (n, c) that the other styles' samples give."""
    truth: Array
    """One-hot, shaped (n, c)."""

    def part(self, share: float, rng: Generator) -> "Rehearsal":
        """With a `share` of its classes."""
        present = rng.permutation(np.flatnonzero(self.truth.any(axis=0)))
        kept = self.truth[:, present[: math.ceil(share * len(present))]].any(axis=1)
        return Rehearsal(self.rows[kept], self.odds[kept], self.truth[kept])

    def questions(self, prior: StylePrior) -> Array:
        """Does each class shown keep its label, or swap it with another? The log odds
        (shown, c, 2) of each swap, by the prior and then by the neighbours. The true
        answer has zeros."""
        counts, sums = self.truth.sum(axis=0), self.truth.T @ self.rows @ prior.basis
        hints = self.truth.T @ self.odds
        hints = hints - hints.diagonal()[:, None]
        gains = swap_gains(*belief(prior, counts, sums), counts, sums)
        return np.dstack([gains[counts > 0], (hints + hints.T)[counts > 0]])


def rehearse(fold: Fold, known: Neighbours, styles: Array, rng: Generator) -> Iterator[Rehearsal]:
    """Batches from the styles that the `fold` holds out. `styles` are those of the `known` rows."""
    rest = ~fold.held[styles]
    others = replace(known, rows=known.rows[rest], classes=known.classes[rest])
    for style in rng.permutation(np.flatnonzero(fold.held))[:MOST_STYLES]:
        own = rng.permutation(np.flatnonzero(styles == style))
        cells = group_rows(known.classes[own], known.count)
        if len(own := own[np.concatenate([cells[c][:MOST_REPEATS] for c in fold.classes])]):
            rows, truth = known.rows[own], known.classes[own, None] == fold.classes
            whole = Rehearsal(rows, others.log_odds(rows)[:, fold.classes], truth)
            yield from (whole.part(share, rng) for share in SHOWN)


def fit_trust(asked: list[Array]) -> tuple[float, float, float]:
    """The weights of the prior and of the neighbours, up to 1, that answer the
    `Rehearsal.questions` best, and their mean log loss.

    It is a pseudo-likelihood over whole classes: convex, and with no label to sample.
    One more question's worth of loss draws the weights toward the prior alone, at its face value.
    """
    if not asked:
        return 1.0, 0.0, 0.0
    # Folds may differ in their number of classes.
    most = max(part.shape[1] for part in asked)
    odds = np.concatenate([np.pad(p, [(0, 0), (0, most - p.shape[1]), (0, 0)]) for p in asked])
    real = np.concatenate([np.tile(np.arange(most) < p.shape[1], (len(p), 1)) for p in asked])

    def loss(weights: Array) -> tuple[float, Array]:
        scores = np.where(real, odds @ weights, -np.inf)
        chances = softmax(scores)
        value = np.sum(scores.max(axis=1) - np.log(chances.max(axis=1)))
        pull, slope = weights[1] - np.log(weights[0]), np.array([-1 / weights[0], 1])
        return value + pull, np.tensordot(chances, odds, 2) + slope

    best = minimize(loss, [1, 0], jac=True, bounds=[(LEAST_TRUST, 1), (0, 1)])
    # Rounded, so that the features' units leave no trace.
    trust, weight = best.x.round(3).tolist()
    return trust, weight, round(float(best.fun) / len(odds), 6)


class Examiner:
    """Tries every prior that is learned from the `rows` (n, K) on the same held-out batches."""

    def __init__(self, rows: Array, styles: Array, classes: Array, seed: int) -> None:
        self.cells, self.known = tabulate(rows, styles, classes), fit_neighbours(rows, classes)
        self.folds, self.rng = split(self.cells), np.random.default_rng(seed)
        self.batches = [list(rehearse(fold, self.known, styles, self.rng)) for fold in self.folds]

    def weigh(self, shrinkage: float) -> tuple[Reading, list[StylePrior]]:
        """The reading of a prior, and that prior as each fold has it."""
        prior, *others = fit_priors(self.cells, self.folds, shrinkage)
        pairs = zip(others, self.batches, strict=True)
        asked = [batch.questions(other) for other, batches in pairs for batch in batches]
        return Reading(prior, *fit_trust(asked)), others

    def em_share(
        self, reading: Reading, priors: list[StylePrior], scatter: Scatter | None
    ) -> float:
        """EM's share of the vote beside the chains', for the least squared error."""
        found = spread = 0.0
        for prior, own in zip(priors, self.batches, strict=True):
            for tried in own[:: len(SHOWN)][:MOST_SAMPLED]:
                batch = Batch(tried.rows, reading.neighbour_weight * tried.odds, False)
                soft, draws = posterior(batch, prior, reading.trust, scatter, 2, self.rng)
                # One chain in each factor, so that the chance in a chain is not held against it.
                one, other = (visits(half, len(prior.means)) for half in np.array_split(draws, 2))
                found += np.sum((soft - one) * (tried.truth - other))
                spread += np.sum((soft - one) * (soft - other))
        return round(float(np.clip(found / (1 + max(spread, 0)), 0, 1)), 3)
