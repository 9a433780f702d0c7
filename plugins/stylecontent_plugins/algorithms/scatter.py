"""How the repeats of a cell scatter about their mean, when each cell has a covariance of its own.

That covariance is inverse Wishart with the scale I, in suitable axes. Few degrees of freedom say
that cells differ, as when each holds the frames of one utterance along a path of its own. Many say
that all share one Gaussian noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import group_rows, within_groups
from stylecontent_plugins.algorithms.style_prior import TINY, fold_of, whitening

MOST_CELLS = 256  # Enough to settle two numbers.
EXCESSES = np.geomspace(1, 2**12, 25)  # Degrees of freedom above the least that there can be.
SCALES = np.geomspace(2**-7, 2**13, 61)


@dataclass(frozen=True)
class Scatter:
    basis: Array
    """Takes rows of features to the axes where the scale is I."""
    freedom: float

    def density(self, counts: Array) -> tuple[Array, Array]:
        """A cell of n rows with the scatter S in those axes has the log density a - b log |I + S|,
        given its mean: a and b for each n of `counts`."""
        free = np.maximum(counts - 1, 0)
        constants = log_constants(free, self.freedom, len(self.basis))
        return constants + free * np.linalg.slogdet(self.basis)[1], (self.freedom + free) / 2


def log_constants(free: Array, freedom: float, size: int) -> Array:
    """The matrix t distribution's constant over the normal's, for `free` rows of `size`."""
    from scipy.special import multigammaln

    ratio = multigammaln((freedom + free) / 2, size) - multigammaln(freedom / 2, size)
    return np.asarray(ratio + free * size / 2 * np.log(2))


def fit_scatter(
    rows: Array, styles: Array, classes: Array, shrinkages: Sequence[float]
) -> Scatter | None:
    """The law under which the cells of held-out styles are likeliest, if there are repeats enough.

    Its axes whiten the pooled covariance of the repeats, with one of the `shrinkages`.
    """
    places, size = styles * (classes.max() + 1) + classes, rows.shape[1]
    residuals = within_groups(rows, places)
    cells = [members for members in group_rows(places) if len(members) > 1]
    repeats = sum(len(members) - 1 for members in cells)
    pooled, floor = residuals.T @ residuals, TINY * rows.var(axis=0).mean() * np.eye(size)
    cells = cells[:: 1 + len(cells) // MOST_CELLS]
    free, folds = np.array([len(m) - 1 for m in cells]), fold_of(styles[[m[0] for m in cells]])
    if len(set(folds)) < 2 or repeats <= classes.max() or pooled.trace() <= repeats * TINY**3:
        return None
    scatters = np.array([residuals[members].T @ residuals[members] for members in cells])
    freedoms = size - 1 + EXCESSES
    sizes, times = np.unique(free, return_counts=True)
    constants = np.array([log_constants(sizes, freedom, size) @ times for freedom in freedoms])
    likelihoods = np.zeros((len(shrinkages), len(freedoms), len(SCALES)))
    for fold in np.unique(folds):
        held = folds == fold
        others = (pooled - scatters[held].sum(axis=0)) / max(repeats - free[held].sum(), 1)
        for likelihood, shrinkage in zip(likelihoods, shrinkages, strict=True):
            axes = whitening(others + floor, shrinkage)
            spectra = np.linalg.eigvalsh(axes.T @ scatters[held] @ axes)[:, -free.max() :]
            volumes = np.log1p(spectra[..., None] / SCALES).sum(axis=1)
            likelihood -= (freedoms[:, None] + free[held]) @ volumes / 2
            likelihood += free[held].sum() * (
                np.linalg.slogdet(axes)[1] - size * np.log(SCALES) / 2
            )
    i, j, k = np.unravel_index(np.argmax(likelihoods + constants[:, None]), likelihoods.shape)
    axes = whitening(pooled / repeats + floor, shrinkages[int(i)])
    return Scatter(axes / np.sqrt(SCALES[k]), float(freedoms[j]))
