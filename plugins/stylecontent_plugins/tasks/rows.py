"""Answers and truths in which one batch tests many units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stylecontent import Array, Metric, Outcome, Score


@dataclass(frozen=True)
class Rows:
    """A record whose arrays each have an entry for every row of a query."""

    labels: Array

    def take(self, rows: Array) -> Self:
        arrays = {name: x[rows] for name, x in vars(self).items() if isinstance(x, np.ndarray)}
        return replace(self, **arrays)


def scores_by_label(outcome: Outcome, metrics: Sequence[Metric]) -> Iterator[Score]:
    """A score for each true label. The answer and the truth are `Rows`."""
    for label in np.unique(outcome.truth.labels).tolist():
        own = outcome.truth.labels == label
        yield Score.of(label, metrics, outcome.answer.take(own), outcome.truth.take(own))
