from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from stylecontent_plugins.algorithms import labelling
from stylecontent_plugins.algorithms.neighbours import DOUBT, WIDTH, fit_neighbours
from stylecontent_plugins.algorithms.relabelling import anneal, gain, observe
from stylecontent_plugins.algorithms.style_prior import (
    StylePrior,
    decompose,
    fit_prior,
    tabulate,
)


def random_prior(rng, classes=3, features=2):
    roots = rng.normal(size=(features, classes, classes))
    return StylePrior(np.eye(features), rng.normal(size=(classes, features)), roots @ roots.mT)


def evidence(x, labels, prior):
    """The joint Gaussian density of all samples, written out."""
    pairs, noise = np.ix_(labels, labels), np.eye(len(x))
    return sum(
        multivariate_normal.logpdf(column, means[list(labels)], covariance[pairs] + noise)
        for column, means, covariance in zip(x.T, prior.means.T, prior.covariances, strict=True)
    )


def belief(x, labels, prior):
    means, covariances = prior.means.copy(), prior.covariances.transpose(1, 2, 0).copy()
    for row, label in zip(x, labels, strict=True):
        observe(means, covariances, label, 1, row)
    return means, covariances


@pytest.mark.parametrize("seed", range(5))
def test_the_gain_of_a_move_is_the_change_in_the_joint_density(seed):
    rng = np.random.default_rng(seed)
    prior, x = random_prior(rng, 4, 11), rng.normal(size=(7, 11))
    before, after = np.array([0, 0, 0, 1, 2, 2, 3]), np.array([1, 1, 1, 0, 2, 2, 3])
    change = evidence(x, after, prior) - evidence(x, before, prior)
    assert gain(*belief(x, before, prior), 0, 1, 2, x[:3].sum(0) - x[3]) == pytest.approx(change)
    ours = labelling.log_evidence(x, after, prior) - labelling.log_evidence(x, before, prior)
    assert ours == pytest.approx(change)


def test_the_prior_over_labellings_sums_to_one():
    prior = labelling.occupancy_prior(5, 4)
    every = [prior[len(set(labels))] for labels in product(range(4), repeat=5)]
    assert logsumexp(every) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("equal_counts", [False, True])
def test_the_chain_visits_labels_as_often_as_enumeration_says(rng, equal_counts):
    size = 3 if equal_counts else 4
    prior, x = random_prior(rng), 1.5 * rng.normal(size=(size, 2))
    occupancy = labelling.occupancy_prior(size, 3)
    every = [z for z in product(range(3), repeat=size) if not equal_counts or len(set(z)) == 3]
    hints = rng.normal(size=(size, 3))
    biases = [occupancy[len(set(z))] + hints[range(size), z].sum() for z in every]
    weights = softmax(np.add([evidence(x, z, prior) for z in every], biases))
    start = np.arange(size) % 3
    state = belief(x, start, prior)
    hinted = np.hstack([x, hints])
    draws = anneal(hinted, start, state, occupancy, np.ones(6000), 30, equal_counts, rng)
    visits = np.eye(3)[draws].mean(axis=0)
    np.testing.assert_allclose(visits, np.tensordot(weights, np.eye(3)[every], 1), atol=0.03)


def test_counting_variation_as_noise_keeps_the_law_of_one_sample_a_cell(rng):
    prior, x, labels = random_prior(rng), rng.normal(size=(3, 2)), np.arange(3)
    noisy = labelling.with_repeats(prior, 0.9)
    assert labelling.log_evidence(x @ noisy.basis, labels, noisy) == pytest.approx(
        labelling.log_evidence(x, labels, prior)
    )


def test_neighbours_share_their_vote_as_gaussian_densities_do(rng):
    rows, classes, x = rng.normal(size=(12, 2)), np.arange(12) % 3, rng.normal(size=(5, 2))
    known = fit_neighbours(rows, classes)
    densities = [multivariate_normal.pdf(x, row, WIDTH * known.spread) for row in rows]
    sums = np.reshape(densities, (4, 3, 5)).sum(axis=0)
    np.testing.assert_allclose(np.exp(known.log_odds(x)), (sums / sums.sum(axis=0)).T + DOUBT)


def test_an_additive_table_is_recovered_from_part_of_its_cells(rng):
    table = rng.normal(size=(6, 1, 3)) + rng.normal(size=(5, 3))
    seen = np.add.outer(range(6), range(5)) % 3 > 0
    means, offsets, _ = decompose(table, seen)
    np.testing.assert_allclose(means + offsets[:, None], table, atol=1e-3)


def test_the_prior_learns_the_variances_that_made_the_styles(rng):
    styles, classes, _ = np.indices((300, 5, 2)).reshape(3, -1)
    table = rng.normal(0, 5, (5, 3)) + rng.normal(0, 3, (300, 1, 3)) + rng.normal(0, 2, (300, 5, 3))
    rows = table[styles, classes] + rng.normal(size=(len(styles), 3))
    prior = fit_prior(tabulate(rows, styles, classes), shrinkage=0.5)
    learned = prior.covariances / np.sum(prior.basis**2, axis=0)[:, None, None]
    np.testing.assert_allclose(learned.mean(axis=0), 9 + 4 * np.eye(5), atol=1.2)


def test_repeats_along_a_path_are_redundant_and_independent_ones_are_not(rng):
    styles, classes, times = np.indices((10, 8, 6)).reshape(3, -1)
    paths = rng.normal(size=(10, 8, 10))[styles, classes] * times[:, None]
    assert tabulate(rng.normal(size=paths.shape), styles, classes).redundancy < 1.05
    assert tabulate(paths, styles, classes).redundancy > 3
