from dataclasses import dataclass

import numpy as np

from stylecontent import Array, Representation, Samples
from stylecontent_plugins.representations.pixel import Pixel

FEWEST = 3  # Samples that a style needs before its own statistics are used.


@dataclass(frozen=True)
class Scaler:
    means: Array
    spreads: Array
    per_style: bool

    def encode(self, samples: Samples) -> Samples:
        scores = (samples.vectors - self.means) / self.spreads
        if self.per_style:
            # An unlabelled batch is one style.
            styles = samples.factors.get(samples.style, np.zeros(len(samples)))
            for style in np.unique(styles):
                own = styles == style
                if own.sum() >= FEWEST:
                    means, spreads = moments(scores[own])
                    scores[own] = (scores[own] - means) / spreads
        return samples.with_values(scores)


def moments(rows: Array) -> tuple[Array, Array]:
    """Each column's mean and standard deviation. A constant column gets a deviation of 1."""
    means, spreads = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
    return means, np.where(spreads > 1e-12 * np.abs(means), spreads, 1)


class Standardize(Representation):
    """Each feature with mean 0 and variance 1: over the training data, or within each style."""

    name = "standardize"

    per_style: bool = False
    """Use each style's own mean and variance. Those of a new style come from its batch."""

    @property
    def adapts(self) -> bool:  # type: ignore[override]
        return self.per_style

    def check(self, data: Samples) -> None:
        Pixel().check(data)

    def fit(self, train: Samples) -> Scaler:
        self.check(train)
        return Scaler(*moments(train.vectors), self.per_style)
