"""Regularised linear discriminants that can leave out any features of a query."""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.eigenspace import fit_eigenspace
from stylecontent_plugins.algorithms.groups import group_means

MOST_AXES = 150  # Of variation within classes. The ridge stands for the rest.


@dataclass(frozen=True)
class Discriminant:
    mean: Array
    """Shaped (K,)."""
    centres: Array
    """Each class's mean less `mean`, shaped (classes, K)."""
    variation: Array
    """V, shaped (J, K). The covariance within a class is S = I + V'V, up to a factor."""

    def restricted(self, seen: Array) -> "Discriminant":
        """The same Gaussian classes, with the features that are not `seen` marginalised out."""
        return Discriminant(self.mean[seen], self.centres[:, seen], self.variation[:, seen])

    def match(self, x: Array) -> tuple[Array, Array]:
        """Each row's class and 1 - cosine to its centre, under the inner product a' S^-1 b."""
        rows = np.vstack([self.centres, x - self.mean])
        # Woodbury: S^-1 = I - V'(I + V V')^-1 V.
        along = rows @ self.variation.T
        inner = np.eye(len(self.variation)) + self.variation @ self.variation.T
        solved, count = np.linalg.solve(inner, along.T).T, len(self.centres)
        lengths = np.sqrt(np.maximum(np.vecdot(rows, rows) - np.vecdot(solved, along), 1e-100))
        products = rows[count:] @ self.centres.T - solved[count:] @ along[:count].T
        cosines = products / lengths[count:, None] / lengths[:count]
        return cosines.argmax(axis=1), 1 - cosines.max(axis=1)


def fit_discriminant(x: Array, classes: Array, ridge: float) -> Discriminant:
    """From rows `x` (n, K) whose `classes` are 0, 1, ..., with none missing.

    `ridge` times the mean variance of the axes within classes is added in every direction.
    """
    centres = group_means(x, classes)
    within, mean = fit_eigenspace(x - centres[classes], MOST_AXES), x.mean(axis=0)
    variances = within.variances[: len(within.basis)]
    scales = np.sqrt(variances / (ridge * variances.mean() or 1))
    return Discriminant(mean, centres - mean, scales[:, None] * within.basis)
