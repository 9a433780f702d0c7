"""Several readings of a batch from a new style, each weighed on held-out styles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.calibration import MOST_REPEATS, Examiner, Reading
from stylecontent_plugins.algorithms.groups import balance
from stylecontent_plugins.algorithms.labelling import Batch, posterior, visits
from stylecontent_plugins.algorithms.neighbours import Neighbours
from stylecontent_plugins.algorithms.repeats import noise_share, with_repeats
from stylecontent_plugins.algorithms.scatter import Scatter, fit_scatter

DOUBT = 0.01  # A finite number of draws cannot show that a class is impossible.


@dataclass(frozen=True)
class Committee:
    readings: tuple[Reading, ...]
    """That of the middle shrinkage first."""
    neighbours: Neighbours
    scatter: Scatter | None
    """None if training had too few repeats to tell."""
    usual_size: float
    """The samples of a held-out style on which the neighbours were weighed."""
    em_share: float

    @property
    def rank(self) -> int:
        return int(self.neighbours.rows.shape[1])

    def vote(self, rows: Array, chains: int, equal_counts: bool, rng: Generator) -> Array:
        """Class probabilities (n, C) for the `rows` (n, rank) of one style."""
        order, classes = row_order(rows), self.neighbours.count
        rows = rows[order]
        # Neighbours err alike all over a style, so more samples give them no more say.
        odds = self.neighbours.log_odds(rows) * min(1, self.usual_size / len(rows))
        answer, share = np.zeros((len(rows), classes)), None
        for reading in self.readings:
            batch, prior = Batch(rows, reading.neighbour_weight * odds, equal_counts), reading.prior
            if not self.scatter:
                share = noise_share(batch, prior, reading.trust, rng) if share is None else share
                prior = with_repeats(prior, share)
            soft, draws = posterior(batch, prior, reading.trust, self.scatter, chains, rng)
            answer += self.em_share * soft + (1 - self.em_share) * visits(draws, classes)
        answer = (1 - DOUBT) * answer / len(self.readings) + DOUBT / classes
        return np.asarray((balance(answer) if equal_counts else answer)[np.argsort(order)])


def row_order(rows: Array) -> Array:
    """An order that follows from the values, so that the one they came in steers no chance."""
    return np.lexsort(rows.round(9).T[::-1])


def fit_committee(
    rows: Array,
    styles: Array,
    classes: Array,
    ranks: Sequence[int],
    shrinkages: Sequence[float],
    seed: int,
) -> Committee:
    """One reading for each shrinkage, in as many of the first columns of `rows` (n, K) as do best
    on held-out styles, of the `ranks`. `styles` and `classes` number the rows from 0."""
    order, rest = row_order(rows), sorted(shrinkages)
    rows, styles, classes = rows[order], styles[order], classes[order]
    middle = rest.pop(len(rest) // 2)
    examiners = (Examiner(rows[:, :rank], styles, classes, seed) for rank in ranks)
    trials = ((*examiner.weigh(middle), examiner) for examiner in examiners)
    first, held_out, examiner = min(trials, key=lambda trial: trial[0].loss)
    readings = [first, *(examiner.weigh(shrinkage)[0] for shrinkage in rest)]
    scatter = fit_scatter(examiner.known.rows, styles, classes, shrinkages)
    size = np.median(np.minimum(examiner.cells.counts, MOST_REPEATS).sum(axis=1))
    share = examiner.em_share(first, held_out, scatter)
    return Committee(tuple(readings), examiner.known, scatter, float(size), share)
