from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Bounds, Count, InputError, Model, Samples
from stylecontent_plugins.algorithms.committee import Committee, fit_committee
from stylecontent_plugins.algorithms.groups import group_means
from stylecontent_plugins.algorithms.reduction import Reduction, fit_reduction
from stylecontent_plugins.algorithms.threads import serial_blas
from stylecontent_plugins.tasks.classification import Prediction


@dataclass(frozen=True)
class FittedHierarchical:
    classes: Array
    reduction: Reduction
    committee: Committee
    chains: int
    seed: int

    @property
    def diagnostics(self) -> dict[str, float]:
        return {"rank": self.reduction.projection.shape[1], "redundancy": self.committee.redundancy}

    @serial_blas()
    def classify(self, batch: Samples, equal_counts: bool = False) -> Prediction:
        rows, rng = self.reduction.apply(batch.vectors), np.random.default_rng(self.seed)
        return Prediction(self.classes, self.committee.vote(rows, self.chains, equal_counts, rng))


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
        committee = fit_committee(rows, renumbered(styles, rows)[1], classes, self.shrinkages)
        seed = int(rng.integers(2**32))
        return FittedHierarchical(names[order], reduction, committee, self.chains, seed)
