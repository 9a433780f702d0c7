"""The posterior over the labels of a batch from one new style, under a `StylePrior`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln, logsumexp

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import balance, closeness, group_means, softmax
from stylecontent_plugins.algorithms.relabelling import anneal, observe
from stylecontent_plugins.algorithms.style_prior import StylePrior

COOLING = np.geomspace(3, 0.3, 16)
HOTTEST, SWEEPS = 4.0, 60
MOVES = 0.4  # In a sweep, for each pair of a sample and a class.
WORK = 2e7  # The n C^2 K that all chains may cost together, above which there are fewer.
EM_SHARE = 0.3
NOISE_SHARES = (0.0, 0.1, 0.3, 0.9)
MILDNESS = (1.0, 0.5, 0.25)  # A style that varies less than expected is no sign of repeats.


def occupancy_prior(size: int, classes: int) -> Array:
    """The log prior of one labelling of `size` samples that uses 0, 1, ... `classes` classes.

    The style offers all classes or, as likely, a random few; each sample is any one of those.
    """
    offered, used = np.arange(1, classes + 1), np.arange(classes + 1)[:, None]
    chances = np.where(offered == classes, 1, 1 / max(classes - 1, 1)) / 2
    covered = gammaln(offered + 1) - gammaln(np.maximum(offered - used, 0) + 1)
    covered += gammaln(classes - used + 1) - gammaln(classes + 1)
    logs = np.log(chances) + covered - size * np.log(offered)
    return np.asarray(logsumexp(np.where(offered >= used, logs, -np.inf), axis=1))


def first_guess(x: Array, prior: StylePrior) -> Array:
    """Responsibilities under the mean style, moved as far toward the batch as its size warrants."""
    shared = prior.covariances.mean(axis=(1, 2))
    trust = shared / (shared + (prior.spreads + prior.means.var(axis=0)) / len(x))
    means = prior.means + trust * (x.mean(axis=0) - prior.means.mean(axis=0))
    return softmax(closeness(x, means) / (COOLING[0] * prior.spreads.mean()))


def soft_labels(x: Array, hints: Array, prior: StylePrior, equal_counts: bool = False) -> Array:
    """Responsibilities (n, C) from EM for the most probable class means, as the noise falls.

    The noise is in units of a class's spread over styles, so EM finds a broad optimum.
    """
    covariances, same = prior.covariances, np.eye(len(prior.means))
    responsibilities = first_guess(x, prior)
    for noise in COOLING * prior.spreads.mean():
        counts = responsibilities.sum(axis=0)[:, None]
        pulls = (responsibilities.T @ x - counts * prior.means).T[..., None]
        shifts = covariances @ np.linalg.solve(counts * covariances + noise * same, pulls)
        means = prior.means + shifts[..., 0].T
        responsibilities = softmax(closeness(x, means) / noise + hints)
        if equal_counts:
            responsibilities = balance(responsibilities)
    return responsibilities


def deal(responsibilities: Array) -> Array:
    """Labels that fill all classes alike. The surest samples choose first."""
    size, classes = responsibilities.shape
    labels, room = np.empty(size, int), np.full(classes, -(-size // classes))
    for i in np.argsort(-responsibilities.max(axis=1).round(9), kind="stable"):
        labels[i] = np.argmax(np.where(room > 0, responsibilities[i], -1))
        room[labels[i]] -= 1
    return labels


def log_evidence(x: Array, labels: Array, prior: StylePrior) -> float:
    """The log density of the features behind `x` given its labels, up to a constant."""
    classes = len(prior.means)
    residuals, counts = x - prior.means[labels], np.bincount(labels, minlength=classes)[:, None]
    sums = (counts * group_means(residuals, labels, classes)).T[..., None]
    system = counts * prior.covariances + np.eye(classes)
    explained = np.sum(sums * (prior.covariances @ np.linalg.solve(system, sums)))
    volume = len(x) * np.linalg.slogdet(prior.basis)[1] - np.linalg.slogdet(system)[1].sum() / 2
    return float(volume + (explained - np.sum(residuals**2)) / 2)


def sample_labels(
    x: Array,
    hints: Array,
    start: Array,
    prior: StylePrior,
    chains: int,
    equal_counts: bool,
    rng: Generator,
) -> Iterator[Array]:
    """Draws of the labels, from chains that begin at `start` and cool to the posterior."""
    size, (classes, features) = len(x), prior.means.shape
    means, covariances = prior.means.copy(), prior.covariances.transpose(1, 2, 0).copy()
    for label in np.unique(start):
        members = x[start == label]
        observe(means, covariances, label, len(members), members.sum(axis=0))
    affordable = WORK / (size * classes**2 * features)
    sweeps = int(np.clip(5 * SWEEPS * affordable, 6, SWEEPS))
    temperatures = np.concatenate([np.geomspace(HOTTEST, 1, sweeps), np.ones(sweeps // 3)])
    occupancy, moves = occupancy_prior(size, classes), 10 + int(MOVES * size * classes)
    hinted = np.hstack([x, hints])
    for _ in range(int(np.clip(affordable, 1, chains))):
        settings = occupancy, temperatures, moves, equal_counts, rng
        yield from anneal(hinted, start, (means, covariances), *settings)[temperatures == 1]


def posterior(
    rows: Array, hints: Array, prior: StylePrior, chains: int, equal_counts: bool, rng: Generator
) -> tuple[Array, Array]:
    """Each row's class probabilities (n, C), and the last labels drawn.

    The `hints` (n, C) are log odds that are added to each row's likelihood.
    """
    x = rows @ prior.basis
    soft = soft_labels(x, hints, prior, equal_counts)
    start = deal(soft) if equal_counts else soft.argmax(axis=1)
    visits = np.zeros_like(soft)
    for labels in sample_labels(x, hints, start, prior, chains, equal_counts, rng):
        visits[np.arange(len(x)), labels] += 1
    blend = EM_SHARE * soft + (1 - EM_SHARE) * visits / visits[0].sum()
    return blend, labels


def with_repeats(prior: StylePrior, share: float) -> StylePrior:
    """The same law for one sample a cell, with a `share` of what could be noise as noise."""
    white = share * np.linalg.eigvalsh(prior.covariances)[:, :1, None]
    covariances = (prior.covariances - white * np.eye(len(prior.means))) / (1 + white)
    scales = np.sqrt(1 + white.ravel())
    return StylePrior(prior.basis / scales, prior.means / scales, covariances)


def noise_share(
    rows: Array, hints: Array, prior: StylePrior, equal_counts: bool, rng: Generator
) -> float:
    """The share for `with_repeats` under which the batch has the most evidence.

    Training data without repeats cannot tell noise from a style's own way with a class.
    """
    evidences, occupancy = [], occupancy_prior(*hints.shape)
    for share in NOISE_SHARES:
        noisy = with_repeats(prior, share)
        labels = posterior(rows, hints, noisy, 1, equal_counts, rng)[1]
        milder = [replace(noisy, covariances=scale * noisy.covariances) for scale in MILDNESS]
        evidence = max(log_evidence(rows @ noisy.basis, labels, mild) for mild in milder)
        evidences.append(evidence + occupancy[len(set(labels))])
    # Two classes that a style happens to bring close also pass for repeats, but gain less.
    evidences[0] += len(rows) * np.sqrt(rows.shape[1])
    return NOISE_SHARES[np.argmax(evidences)]
