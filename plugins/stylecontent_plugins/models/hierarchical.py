from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Bounds, Count, InputError, Model, Samples
from stylecontent_plugins.algorithms.groups import group_means
from stylecontent_plugins.algorithms.reduction import Reduction, fit_reduction
from stylecontent_plugins.algorithms.style_prior import StylePrior, fit_prior, tabulate
from stylecontent_plugins.algorithms.threads import serial_blas
from stylecontent_plugins.tasks.classification import Prediction


@dataclass(frozen=True)
class FittedHierarchical:
    classes: Array
    reduction: Reduction
    priors: tuple[StylePrior, ...]
    noise_known: bool
    chains: int
    seed: int

    @serial_blas()
    def classify(self, batch: Samples, equal_counts: bool = False) -> Prediction:
        from stylecontent_plugins.algorithms.labelling import label_batch

        rows, rng = self.reduction.apply(batch.vectors), np.random.default_rng(self.seed)
        answer = label_batch(rows, self.priors, self.noise_known, self.chains, equal_counts, rng)
        return Prediction(self.classes, answer)


def renumbered(groups: Array, rows: Array) -> tuple[Array, Array]:
    """Groups in the order of their mean rows, so that names decide nothing: the old number of
    each, and every row's new number."""
    order = np.lexsort(group_means(rows, groups).round(9).T[::-1])
    return order, np.argsort(order)[groups]


class Hierarchical(Model):
    """Labels a new style's whole batch together, under a prior learned from the known styles.

    A style is a table of class means with a Gaussian prior, of which the asymmetric bilinear model
    is one term. The table is integrated out, and the labels are sampled.
    """

    name = "hierarchical"
    adapts = True

    rank: Count | None = None
    """The principal components to work in. Null keeps 32, or one a class up to 64."""
    shrinkages: tuple[Annotated[float, Bounds(above=0, most=1)], ...] = (0.1, 0.4, 0.8)
    """Shares of the noise that are taken as isotropic. Each gives a prior, and all are averaged."""
    chains: Count = 8
    """The most Markov chains for each prior. Large batches get fewer."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.shrinkages:
            raise InputError("model.shrinkages is empty. List at least one share.")

    @serial_blas()
    def fit(self, train: Samples, rng: Generator) -> FittedHierarchical:
        (_, styles), (names, classes) = train.index(train.style), train.index(train.content)
        rank = self.rank or int(np.clip(len(names), 32, 64))
        reduction = fit_reduction(train.vectors, styles, classes, rank)
        rows = reduction.apply(train.vectors)
        order, classes = renumbered(classes, rows)
        cells = tabulate(rows, renumbered(styles, rows)[1], classes)
        priors = tuple(fit_prior(cells, shrinkage) for shrinkage in self.shrinkages)
        noise_known, seed = cells.repeats >= len(names), int(rng.integers(2**32))
        return FittedHierarchical(names[order], reduction, priors, noise_known, self.chains, seed)
