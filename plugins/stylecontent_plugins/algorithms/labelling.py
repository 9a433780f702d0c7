"""The posterior over the labels of a batch from one new style, under a `StylePrior`."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import group_means, group_rows
from stylecontent_plugins.algorithms.relabelling import State, Target, anneal, observe
from stylecontent_plugins.algorithms.scatter import Scatter
from stylecontent_plugins.algorithms.starting import soft_labels
from stylecontent_plugins.algorithms.style_prior import StylePrior

HOTTEST, SWEEPS = 4.0, 60
# Equal counts are asked for gently at first, since a chain that may only swap samples gets stuck.
EVENNESS = (0.1, 1000.0)
MOVES = 0.4  # In a sweep, for each pair of a sample and a class.
WORK = 2e7  # The n C^2 K that all chains may cost together, above which there are fewer.


@dataclass(frozen=True)
class Batch:
    rows: Array
    """Shaped (n, K)."""
    hints: Array
    """Log odds (n, C) for each row's class, whatever the other rows are."""
    equal_counts: bool


def occupancy_prior(size: int, classes: int, styles: int) -> Array:
    """The log prior (2, C + 1) of a labelling of `size` samples that uses 0, 1, ... C `classes`.

    A batch shows all classes or, as likely, any smaller number. In the first row all labellings
    with that number are equally likely. In the second all counts are, and the log factorials of the
    counts remain to be added. The odds of the first row are the number of training `styles`.
    """
    used = np.arange(1, min(size, classes) + 1)
    ways = np.append(0, np.full(len(used), -np.inf))
    for _ in range(size):  # The next sample joins a class in use, or opens another.
        joins, opens = ways[1:] + np.log(used), ways[:-1] + np.log(classes + 1 - used)
        ways[0], ways[1:] = -np.inf, np.logaddexp(joins, opens)
    splits = log_choose(classes, used) + log_choose(size - 1, used - 1) + gammaln(size + 1)
    chances = np.where(used == classes, max(classes - 1, 1), 1)
    logs = np.log(chances / chances.sum() / (styles + 1)) - [ways[1:] - np.log(styles), splits]
    return np.pad(logs, [(0, 0), (1, classes - len(used))], constant_values=-np.inf)


def log_choose(n: int, k: Array) -> Array:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def belief(prior: StylePrior, counts: Array, sums: Array) -> tuple[Array, Array]:
    """The mean (C, K) and covariances (C, C, K) of a style's class means, given its samples."""
    means, covariances = prior.means.copy(), prior.covariances.transpose(1, 2, 0).copy()
    for label in np.flatnonzero(counts):
        observe(means, covariances, label, counts[label], sums[label])
    return means, covariances


def target_of(batch: Batch, prior: StylePrior, trust: float, scatter: Scatter | None) -> Target:
    columns, counts = [batch.rows @ prior.basis, batch.hints], np.arange(len(batch.rows) + 1)
    constants = exponents = np.zeros(0)
    if scatter:
        columns.append(batch.rows @ scatter.basis)
        constants, exponents = scatter.density(counts)
        constants -= np.maximum(counts - 1, 0) * np.linalg.slogdet(prior.basis)[1]
    shares = np.ones_like(prior.shares) if batch.equal_counts else prior.shares
    occupancy = occupancy_prior(len(batch.rows), len(shares), prior.styles)
    on_counts = occupancy, np.array([shares, np.log(shares)]), gammaln(counts + 1)
    return Target(np.hstack(columns), trust, *on_counts, constants, exponents)


def state_of(x: Array, labels: Array, prior: StylePrior) -> State:
    classes, first = len(prior.means), sum(prior.means.shape)
    counts, means = np.bincount(labels, minlength=classes), group_means(x, labels, classes)
    residuals, sums = (x - means[labels])[:, first:], counts[:, None] * means
    scatters = np.array(
        [residuals[rows].T @ residuals[rows] for rows in group_rows(labels, classes)]
    )
    scatters += np.eye(residuals.shape[1])
    precisions, volumes = np.linalg.inv(scatters), np.linalg.slogdet(scatters)[1]
    return State(labels, counts, sums, *belief(prior, counts, sums), precisions, volumes)


def schedule(sweeps: int, trust: float, equal_counts: bool) -> Array:
    """The temperature and evenness of so many `sweeps`, and of a third as many at the posterior."""
    cooling = np.geomspace((max(HOTTEST * trust, 1), EVENNESS[0]), (1, EVENNESS[1]), sweeps)
    return np.asarray(np.pad(cooling, [(0, sweeps // 3), (0, 0)], "edge") * (1, equal_counts))


def posterior(
    batch: Batch,
    prior: StylePrior,
    trust: float,
    scatter: Scatter | None,
    chains: int,
    rng: Generator,
) -> tuple[Array, Array]:
    """Each row's class probabilities (n, C) by EM, and draws (draws, n) of the labels from chains
    that start there and cool to the posterior."""
    size, (classes, features) = len(batch.rows), prior.means.shape
    soft = soft_labels(batch.rows @ prior.basis, batch.hints, prior, batch.equal_counts)
    target = target_of(batch, prior, trust, scatter)
    start = state_of(target.x, soft.argmax(axis=1), prior)
    affordable = WORK / (size * classes**2 * features)
    sweeps = int(np.clip(5 * SWEEPS * affordable, 6, SWEEPS))
    stages, moves = schedule(sweeps, trust, batch.equal_counts), 10 + int(MOVES * size * classes)
    draws = []
    for _ in range(int(np.clip(affordable, 1, chains))):
        state = State(*(array.copy() for array in start))
        draws.append(anneal(target, state, stages, moves, rng)[sweeps:])
    return soft, np.concatenate(draws)


def visits(draws: Array, classes: int) -> Array:
    """The share (n, C) of the `draws` in which each row has each label."""
    return np.array([np.bincount(labels, minlength=classes) for labels in draws.T]) / len(draws)
