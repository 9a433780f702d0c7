"""Annealed Metropolis sampling of a batch's labels, with the new style integrated out.

Each feature k has its own Gaussian belief N(m[:, k], P[:, :, k]) about the style's class means, and
samples scatter around those with unit variance. A move changes the counts and sums of two classes
only, so its effect on the evidence needs only their 2 x 2 block of P. A sample is its K features
followed by C hints: log odds for the classes that do not depend on the style.
"""

import numpy as np
from numba import njit
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array

RUN = 8  # Determinants that are multiplied before one logarithm is taken, short of overflow.
# A move that is taken updates every covariance. Where many classes are alike, most are taken, and
# a sweep ends early once they have cost this much.
MOST_WORK = 2e7
HOPELESS = -30.0  # Log odds that are not worth a random number.

compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@compiled
def observe(means: Array, covariances: Array, label: int, count: int, total: Array) -> None:
    """Update the belief in place with `count` more samples of `label`, which sum to `total`."""
    classes, features = means.shape
    column, factors = covariances[label].copy(), np.empty(features)
    for k in range(features):
        factors[k] = (total[k] - count * means[label, k]) / (1 + count * column[label, k])
    for c in range(classes):
        for k in range(features):
            means[c, k] += column[c, k] * factors[k]
    if count == 0:
        return
    for c in range(classes):
        for k in range(features):
            factors[k] = column[c, k] * count / (1 + count * column[label, k])
        for d in range(classes):
            for k in range(features):
                covariances[c, d, k] -= factors[k] * column[d, k]


@compiled
def gain(means: Array, covariances: Array, a: int, b: int, count: int, total: Array) -> float:
    """The rise in log evidence when `count` samples that sum to `total` go from `a` to `b`.

    It is log E exp(h'f - f'Df / 2) over the two class means f ~ N(m, P), with
    h = (-total, total) and D = diag(-count, count).
    """
    twice, product = 0.0, 1.0
    for k in range(means.shape[1]):
        paa, pab, pbb = covariances[a, a, k], covariances[a, b, k], covariances[b, b, k]
        ga, gb = count * means[a, k] - total[k], total[k] - count * means[b, k]
        minor = count * (paa * pbb - pab * pab)
        determinant = 1 + count * (pbb - paa - minor)
        spread = ga * ga * (paa + minor) + 2 * ga * gb * pab + gb * gb * (pbb - minor)
        twice += (ga - total[k]) * means[a, k] + (gb + total[k]) * means[b, k]
        twice += spread / determinant
        product *= determinant
        if count and k % RUN == RUN - 1:
            twice, product = twice - np.log(product), 1.0
    return float(twice - np.log(product)) / 2


@compiled
def sweep(
    x: Array,
    labels: Array,
    means: Array,
    covariances: Array,
    occupancy: Array,
    temperature: float,
    moves: int,
    equal_counts: bool,
    rng: Generator,
) -> None:
    """Try so many `moves` on the `labels` of `x` (n, K + C), and keep the belief in step.

    `means` (C, K) and `covariances` (C, C, K) are the belief given those labels, and `occupancy[j]`
    is the log prior of a labelling that uses j classes. A move swaps the labels of two whole
    classes, swaps those of two samples, or, without `equal_counts`, relabels one sample.
    """
    (size, width), (classes, features) = x.shape, means.shape
    counts, sums, total = np.zeros(classes, np.int64), np.zeros((classes, width)), np.empty(width)
    for i in range(size):
        counts[labels[i]] += 1
        for k in range(width):
            sums[labels[i], k] += x[i, k]
    used, spare = np.count_nonzero(counts), max(8, int(MOST_WORK / covariances.size))
    for _ in range(moves):
        i = j = int(rng.random() * size)
        a, b, kind, emptied = labels[i], int(rng.random() * classes), rng.random(), 0
        bias = 0.0
        if kind < 1 / 3:
            count = counts[a] - counts[b]
            for k in range(width):
                total[k] = sums[a, k] - sums[b, k]
        elif equal_counts or kind > 2 / 3:
            j = int(rng.random() * size)
            count, b = 0, labels[j]
            for k in range(width):
                total[k] = x[i, k] - x[j, k]
        else:
            count, emptied = 1, (counts[a] == 1) - (counts[b] == 0)
            bias = occupancy[used - emptied] - occupancy[used]
            for k in range(width):
                total[k] = x[i, k]
        if a == b:
            continue
        hinted = total[features + b] - total[features + a]
        odds = (gain(means, covariances, a, b, count, total) + hinted) / temperature + bias
        if odds < HOPELESS or odds < np.log(rng.random()):
            continue
        for c, sign in ((b, 1), (a, -1)):
            observe(means, covariances, c, sign * count, sign * total)
            counts[c] += sign * count
            for k in range(width):
                sums[c, k] += sign * total[k]
        used -= emptied
        if kind < 1 / 3:
            for n in range(size):
                labels[n] += ((labels[n] == a) - (labels[n] == b)) * (b - a)
        else:
            labels[j], labels[i] = a, b
        if not (spare := spare - 1):
            return


@compiled
def anneal(
    x: Array,
    start: Array,
    belief: tuple[Array, Array],
    occupancy: Array,
    temperatures: Array,
    moves: int,
    equal_counts: bool,
    rng: Generator,
) -> Array:
    """The labels (temperatures, n) after a sweep at each temperature, from the labels `start`.

    Handing a generator to compiled code costs more than a small sweep, so it is done once a chain.
    """
    labels, means, covariances = start.copy(), belief[0].copy(), belief[1].copy()
    history = np.empty((len(temperatures), len(x)), np.int64)
    for stage, temperature in enumerate(temperatures):
        sweep(x, labels, means, covariances, occupancy, temperature, moves, equal_counts, rng)
        for i, label in enumerate(labels):
            history[stage, i] = label
    return history
