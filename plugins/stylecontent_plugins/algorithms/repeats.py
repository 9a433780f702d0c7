"""The noise in a batch, when training data with one sample a cell could not show it."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import group_means
from stylecontent_plugins.algorithms.labelling import Batch, posterior, target_of
from stylecontent_plugins.algorithms.relabelling import count_prior
from stylecontent_plugins.algorithms.style_prior import StylePrior

NOISE_SHARES = (0.0, 0.1, 0.3, 0.9)


def log_evidence(x: Array, labels: Array, prior: StylePrior) -> float:
    """The log density of the features behind `x` given its labels, up to a constant."""
    classes = len(prior.means)
    residuals, counts = x - prior.means[labels], np.bincount(labels, minlength=classes)[:, None]
    sums = (counts * group_means(residuals, labels, classes)).T[..., None]
    system = counts * prior.covariances + np.eye(classes)
    explained = np.sum(sums * (prior.covariances @ np.linalg.solve(system, sums)))
    volume = len(x) * np.linalg.slogdet(prior.basis)[1] - np.linalg.slogdet(system)[1].sum() / 2
    return float(volume + (explained - np.sum(residuals**2)) / 2)


def with_repeats(prior: StylePrior, share: float) -> StylePrior:
    """The same law for one sample a cell, with a `share` of what could be noise as noise."""
    white = share * np.linalg.eigvalsh(prior.covariances)[:, :1, None]
    covariances = (prior.covariances - white * np.eye(len(prior.means))) / (1 + white)
    scales = np.sqrt(1 + white.ravel())
    return replace(
        prior, basis=prior.basis / scales, means=prior.means / scales, covariances=covariances
    )


def noise_share(batch: Batch, prior: StylePrior, trust: float, rng: Generator) -> float:
    """The share for `with_repeats` under which a labelling of the batch is likeliest."""
    scores, target = [], target_of(batch, prior, trust, None)
    for share in NOISE_SHARES:
        noisy = with_repeats(prior, share)
        labels = posterior(batch, noisy, trust, None, 1, rng)[1][-1]
        bias = count_prior(target, np.bincount(labels), 0, 0, 0, 0.0)
        bias += batch.hints[range(len(labels)), labels].sum()
        scores.append(trust * log_evidence(batch.rows @ noisy.basis, labels, noisy) + bias)
    # All shares tie on a labelling without repeats, and rounding must not decide.
    return NOISE_SHARES[np.argmax(np.round(scores, 6))]
