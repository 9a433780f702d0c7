"""Annealed Metropolis sampling of a batch's labels, with the new style integrated out.

Each feature k has its own Gaussian belief N(m[:, k], P[:, :, k]) about the style's class means, and
samples scatter around those with unit variance. A move changes the counts and sums of two classes
only, so its effect on the evidence needs only their 2 x 2 block of P. Where the law of a cell's
scatter is known, it takes the place of the unit variance in all but the cell's mean.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.compiling import compiled, inlined

RUN = 8  # Determinants that are multiplied before one logarithm is taken, short of overflow.
# A move that is taken updates every covariance. Where many classes are alike, most are taken, and
# a sweep ends early once they have cost this much.
MOST_WORK = 2e7
HOPELESS = -30.0  # Log odds that are not worth a random number.


class Target(NamedTuple):
    """What the probability of a labelling depends on."""

    x: Array
    """Each sample's K features, its C hints, and its D coordinates under the law of scatter."""
    trust: float
    """The power of the evidence."""
    occupancy: Array
    """As `labelling.occupancy_prior` gives it."""
    shares: Array
    """The classes' usual shares, and their logs, shaped (2, C)."""
    factorials: Array
    """log n! for each count n."""
    constants: Array
    exponents: Array
    """The scatter S of n samples has the log density constants[n] - exponents[n] log |I + S|."""


class State(NamedTuple):
    """A labelling, and what follows from it. The functions below change it in place."""

    labels: Array
    counts: Array
    sums: Array
    """Of the rows of `Target.x` in each class."""
    means: Array
    covariances: Array
    """The belief, shaped (C, K) and (C, C, K)."""
    precisions: Array
    volumes: Array
    """The inverse (C, D, D) and the log determinant of I + S, for each class's scatter S."""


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


@inlined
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
def swap_gains(means: Array, covariances: Array, counts: Array, sums: Array) -> Array:
    """The `gain` (C, C) of swapping the labels of each pair of classes."""
    gains, total = np.zeros((len(counts), len(counts))), np.empty(sums.shape[1])
    for a in range(len(counts)):
        for b in range(a):
            for k in range(len(total)):
                total[k] = sums[a, k] - sums[b, k]
            gains[a, b] = gains[b, a] = gain(means, covariances, a, b, counts[a] - counts[b], total)
    return gains


@inlined
def rescatter(
    target: Target, state: State, c: int, i: int, j: int, s: int, t: int, work: Array, commit: bool
) -> float:
    """How much more the law of scatter gains than unit variance does, when class `c` takes sample
    `i` `s` times and sample `j` `t` times; -1 gives it up. `work` is room for four rows.

    With the two samples' residuals R and w = (s, t), the scatter grows by R' M R, where
    M = diag(w) - w w' / n for the new count n. The rest is Woodbury's identity.
    """
    x, sums, precisions = target.x, state.sums, state.precisions
    old, size = state.counts[c], precisions.shape[1]
    new, first = old + s + t, x.shape[1] - size
    before, after = 1 / max(old, 1), 1 / max(new, 1)
    for k in range(size):
        work[0, k] = x[i, first + k] - sums[c, first + k] * before
        work[1, k] = x[j, first + k] - sums[c, first + k] * before
    qii = qij = qjj = 0.0
    for k in range(size):
        u = v = 0.0
        for m in range(size):
            u, v = u + precisions[c, k, m] * work[0, m], v + precisions[c, k, m] * work[1, m]
        work[2, k], work[3, k] = u, v
        qii, qij, qjj = qii + u * work[0, k], qij + u * work[1, k], qjj + v * work[1, k]
    mii, mij, mjj = s - s * s * after, -s * t * after, t - t * t * after
    minor = mii * mjj - mij * mij
    ratio = max(1 + mii * qii + 2 * mij * qij + mjj * qjj + minor * (qii * qjj - qij * qij), 1e-30)
    volume = max(state.volumes[c] + np.log(ratio), 0.0)
    rise = target.constants[new] - target.exponents[new] * volume
    rise -= target.constants[old] - target.exponents[old] * state.volumes[c]
    for k in range(state.means.shape[1]):
        total = sums[c, k] + s * x[i, k] + t * x[j, k]
        rise += (sums[c, k] ** 2 * before - total**2 * after) / 2
    if commit:
        state.volumes[c] = volume
        for k in range(size):
            u = ((mii + minor * qjj) * work[2, k] + (mij - minor * qij) * work[3, k]) / ratio
            v = ((mij - minor * qij) * work[2, k] + (mjj + minor * qii) * work[3, k]) / ratio
            for m in range(size):
                precisions[c, k, m] -= u * work[2, m] + v * work[3, m]
    return float(rise)


@inlined
def count_prior(
    target: Target, counts: Array, a: int, b: int, moved: int, evenness: float
) -> float:
    """The log prior of a labelling with these `counts`, once so many are `moved` from `a` to `b`.

    The classes shown have their usual shares, or else any counts at all. Counts also cost
    `evenness` times half the sum of their squares.
    """
    used, size, squares, shown, usual, free = 0, 0, 0, 0.0, 0.0, 0.0
    for c in range(len(counts)):
        count = counts[c] + moved * ((c == b) - (c == a))
        if count:
            used, size, squares = used + 1, size + count, squares + count * count
            shown, usual = shown + target.shares[0, c], usual + count * target.shares[1, c]
            free += target.factorials[count]
    usual += target.occupancy[0, used] - size * np.log(shown / used)
    return float(np.logaddexp(usual, free + target.occupancy[1, used]) - evenness * squares / 2)


@compiled
def swap_classes(state: State, a: int, b: int) -> None:
    for i, label in enumerate(state.labels):
        state.labels[i] += ((label == a) - (label == b)) * (b - a)
    precisions, volumes = state.precisions, state.volumes
    volumes[a], volumes[b] = volumes[b], volumes[a]
    for k, m in np.ndindex(precisions.shape[1:]):
        precisions[a, k, m], precisions[b, k, m] = precisions[b, k, m], precisions[a, k, m]


@compiled
def sweep(
    target: Target, state: State, temperature: float, evenness: float, moves: int, rng: Generator
) -> None:
    """Try so many `moves`. One swaps the labels of two whole classes, swaps those of two samples,
    or relabels one sample."""
    x, (labels, counts, sums, means, covariances, precisions, _) = target.x, state
    (size, width), (classes, features) = x.shape, means.shape
    total, work = np.empty(width), np.empty((4, precisions.shape[1]))
    prior = count_prior(target, counts, 0, 0, 0, evenness)
    spare = max(8, int(MOST_WORK / covariances.size))
    for _ in range(moves):
        i = j = int(rng.random() * size)
        a, b, kind = labels[i], int(rng.random() * classes), rng.random()
        whole, count, bias = kind < 1 / 3, 1, 0.0
        if whole:
            count = counts[a] - counts[b]
            for k in range(width):
                total[k] = sums[a, k] - sums[b, k]
        elif kind > 2 / 3:
            j = int(rng.random() * size)
            b, count = labels[j], 0
            for k in range(width):
                total[k] = x[i, k] - x[j, k]
        else:
            for k in range(width):
                total[k] = x[i, k]
        if a == b:
            continue
        evidence, rescatters = gain(means, covariances, a, b, count, total), work.size and not whole
        if rescatters:
            evidence += rescatter(target, state, a, i, j, -1, 1 - count, work, False)
            evidence += rescatter(target, state, b, i, j, 1, count - 1, work, False)
        odds = (target.trust * evidence + total[features + b] - total[features + a]) / temperature
        if count:
            bias = count_prior(target, counts, a, b, count, evenness) - prior
        if odds + bias < HOPELESS or odds + bias < np.log(rng.random()):
            continue
        for c, sign in ((b, 1), (a, -1)):
            if rescatters:
                rescatter(target, state, c, i, j, sign, sign * (count - 1), work, True)
            observe(means, covariances, c, sign * count, sign * total)
            counts[c] += sign * count
            for k in range(width):
                sums[c, k] += sign * total[k]
        prior += bias
        if whole:
            swap_classes(state, a, b)
        else:
            labels[j], labels[i] = a, b
        if not (spare := spare - 1):
            return


@compiled
def anneal(target: Target, state: State, schedule: Array, moves: int, rng: Generator) -> Array:
    """The labels (sweeps, n) after a sweep at each temperature and evenness of the `schedule`.

    Handing a generator to compiled code costs more than a small sweep, so it is done once a chain.
    """
    history = np.empty((len(schedule), len(state.labels)), np.int64)
    for stage in range(len(schedule)):
        sweep(target, state, schedule[stage, 0], schedule[stage, 1], moves, rng)
        for i, label in enumerate(state.labels):
            history[stage, i] = label
    return history
