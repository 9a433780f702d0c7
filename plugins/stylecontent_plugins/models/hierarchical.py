from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Bounds, Count, InputError, Model, Samples
from stylecontent_plugins.algorithms.groups import group_means
from stylecontent_plugins.algorithms.reduction import Reduction, fit_reduction
from stylecontent_plugins.algorithms.threads import serial_blas
from stylecontent_plugins.tasks.classification import Prediction

if TYPE_CHECKING:
    from stylecontent_plugins.algorithms.committee import Committee

RANKS = (16, 32, 64)


@dataclass(frozen=True)
class FittedHierarchical:
    classes: Array
    reduction: Reduction
    committee: "Committee"
    chains: int
    seed: int

    @property
    def diagnostics(self) -> dict[str, float]:
        committee, reading = self.committee, self.committee.readings[0]
        return {
            "rank": committee.rank,
            "trust": reading.trust,
            "neighbour_weight": reading.neighbour_weight,
            "em_share": committee.em_share,
        } | ({"scatter_freedom": committee.scatter.freedom} if committee.scatter else {})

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
    """The principal components to work in. Null chooses 16, 32 or 64 on held-out styles."""
    shrinkages: tuple[Annotated[float, Bounds(above=0, most=1)], ...] = (0.05, 0.2, 0.8)
    """Shares of the noise that are taken as isotropic. Each gives a prior, and all are averaged."""
    chains: Count = 8
    """The most Markov chains for each prior. Large batches get fewer."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.shrinkages:
            raise InputError("model.shrinkages is empty. List at least one share.")

    @serial_blas()
    def fit(self, train: Samples, rng: Generator) -> FittedHierarchical:
        from stylecontent_plugins.algorithms.committee import fit_committee

        (_, styles), (names, classes) = train.index(train.style), train.index(train.content)
        reduction = fit_reduction(train.vectors, styles, classes, self.rank or max(RANKS))
        rows, seed = reduction.apply(train.vectors), int(rng.integers(2**32))
        ranks = np.unique(np.minimum(self.rank or RANKS, rows.shape[1])).tolist()
        (_, styles), (order, classes) = renumbered(styles, rows), renumbered(classes, rows)
        committee = fit_committee(rows, styles, classes, ranks, self.shrinkages, seed)
        reduction = replace(reduction, projection=reduction.projection[:, : committee.rank])
        return FittedHierarchical(names[order], reduction, committee, self.chains, seed)
