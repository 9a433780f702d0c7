import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Model, Positive, Samples
from stylecontent_plugins.algorithms.bilinear import fit_asymmetric
from stylecontent_plugins.algorithms.groups import group_spread, nearest_rows
from stylecontent_plugins.algorithms.mixture import adapt_mixture, expect
from stylecontent_plugins.figures.bilinear import draw_bases
from stylecontent_plugins.models.holes import check_table, filled
from stylecontent_plugins.tasks.classification import Prediction


@dataclass(frozen=True)
class FittedMixture:
    classes: Array
    contents: Array
    """The classes' vectors, shaped (C, J)."""
    mean_style: Array
    variance: float
    iterations: int
    examples: tuple[Array, Array] | None
    """The training rows and their classes, if EM starts from the nearest neighbours."""

    def classify(self, batch: Samples, equal_counts: bool = False) -> Prediction:
        y = batch.vectors
        if self.examples is None:
            start = expect(y, self.contents @ self.mean_style, self.variance)[0]
        else:
            rows, classes = self.examples
            start = np.eye(len(self.classes))[classes[nearest_rows(y, rows)]]
        responsibilities, _ = adapt_mixture(
            y, start, self.contents, self.mean_style, self.variance, self.iterations
        )
        return Prediction(self.classes, responsibilities)


class Mixture(Model):
    """The separable mixture model: the asymmetric model, adapted to a new style by EM (Section 6).

    EM alternates between the labels of the batch and the new style's matrix.
    """

    name = "mixture"
    adapts = True

    rank: Count | None = None
    """The length of the class vectors. Null takes two fifths of the number of classes."""
    variance: Positive = 0.05
    """The variance of the Gaussians, over the mean squared distance of a sample from its class."""
    iterations: Count = 10
    """The rounds of EM. Stopping early keeps a new style near its start."""
    start: Literal["nearest", "mean"] = "mean"
    """The first labels: those of the nearest training samples, or those of the mean style."""

    def check(self, data: Samples) -> None:
        check_table(data, (data.style, data.content), {data.content: ("rank", self.rank)})

    def fit(self, train: Samples, rng: Generator) -> FittedMixture:
        table, rows, classes = train.table(), train.vectors, train.index(train.content)[1]
        rank = self.rank or math.ceil(0.4 * len(table.contents))
        cells = filled(table.means, table.counts, None, rng)
        fit = fit_asymmetric(cells.y, rank, weights=cells.weights)
        # One sample a class has no spread, so a little of the whole spread stands in.
        spread = max(group_spread(rows, classes), 1e-6 * rows.var(axis=0).sum()) or 1.0
        return FittedMixture(
            table.contents,
            fit.contents,
            fit.styles.mean(axis=0),
            float(self.variance * spread),
            self.iterations,
            (rows, classes) if self.start == "nearest" else None,
        )

    def draw(self, fitted: FittedMixture, codec: Any, train: Samples, folder: Path) -> None:
        """The paper's Fig. 9: each class's basis images, which a style's vector mixes."""
        if train.kind == "image":
            table = train.table()
            y = filled(table.means, table.counts, None, np.random.default_rng(0)).y
            bases = fit_asymmetric(y.swapaxes(0, 1), None).styles
            draw_bases(folder / "bases.png", table.contents, bases, None, train)
