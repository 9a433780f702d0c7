from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.linalg import helmert
from scipy.special import logsumexp, softmax
from scipy.stats import invwishart, multivariate_normal

from stylecontent_plugins.algorithms import labelling, repeats
from stylecontent_plugins.algorithms.calibration import Rehearsal, fit_trust
from stylecontent_plugins.algorithms.neighbours import NEAREST, fit_neighbours
from stylecontent_plugins.algorithms.relabelling import anneal, count_prior, gain
from stylecontent_plugins.algorithms.scatter import Scatter, fit_scatter
from stylecontent_plugins.algorithms.style_prior import (
    StylePrior,
    decompose,
    fit_priors,
    split,
    tabulate,
)


def random_prior(rng, classes=3, features=2):
    roots = rng.normal(size=(features, classes, classes))
    means, shares = rng.normal(size=(classes, features)), rng.uniform(1, 4, classes)
    return StylePrior(np.eye(features), means, roots @ roots.mT, shares, styles=3)


def log_prior(target, labels):
    return count_prior(target, np.bincount(labels), 0, 0, 0, 0.0)


def evidence(x, labels, prior):
    """The joint Gaussian density of all samples, written out."""
    pairs, noise = np.ix_(labels, labels), np.eye(len(x))
    return sum(
        multivariate_normal.logpdf(column, means[list(labels)], covariance[pairs] + noise)
        for column, means, covariance in zip(x.T, prior.means.T, prior.covariances, strict=True)
    )


def scatter_evidence(x, labels, scatter):
    """What the law of scatter adds to `evidence`. By Bayes' rule, it is the ratio of the prior to
    the posterior density of a cell's covariance, at the identity."""
    scale, same, total = np.linalg.inv(scatter.basis @ scatter.basis.T), np.eye(x.shape[1]), 0
    for label in set(labels):
        if len(cell := x[np.equal(labels, label)]) > 1:
            free = helmert(len(cell)) @ cell
            total += invwishart.logpdf(same, scatter.freedom, scale)
            total -= invwishart.logpdf(same, scatter.freedom + len(free), scale + free.T @ free)
    return total


@pytest.mark.parametrize("seed", range(5))
def test_the_gain_of_a_move_is_the_change_in_the_joint_density(seed):
    rng = np.random.default_rng(seed)
    prior, x = random_prior(rng, 4, 11), rng.normal(size=(7, 11))
    before, after = np.array([0, 0, 0, 1, 2, 2, 3]), np.array([1, 1, 1, 0, 2, 2, 3])
    change = evidence(x, after, prior) - evidence(x, before, prior)
    belief = labelling.belief(prior, np.bincount(before), np.eye(4)[before].T @ x)
    assert gain(*belief, 0, 1, 2, x[:3].sum(0) - x[3]) == pytest.approx(change)
    ours = repeats.log_evidence(x, after, prior) - repeats.log_evidence(x, before, prior)
    assert ours == pytest.approx(change)


@pytest.mark.parametrize("size", [2, 4, 6])
def test_the_prior_over_labellings_sums_to_one(size, rng):
    batch = labelling.Batch(np.zeros((size, 2)), np.zeros((size, 4)), False)
    target = labelling.target_of(batch, replace(random_prior(rng, 4), shares=np.ones(4)), 1.0, None)
    every = [log_prior(target, labels) for labels in product(range(4), repeat=size)]
    assert logsumexp(every) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("scattered", [False, True])
@pytest.mark.parametrize(("size", "classes", "equal"), [(4, 3, False), (6, 2, True)])
def test_the_chain_visits_labels_as_enumeration_says(rng, size, classes, equal, scattered):
    prior, x, trust = random_prior(rng, classes), 1.5 * rng.normal(size=(size, 2)), 0.7
    scatter = Scatter(rng.normal(size=(2, 2)), 2.5) if scattered else None
    batch = labelling.Batch(x, rng.normal(size=(size, classes)), equal)
    target = labelling.target_of(batch, prior, trust, scatter)
    every = [z for z in product(range(classes), repeat=size) if not equal or sum(z) == size / 2]
    scores = [
        trust * (evidence(x, z, prior) + (scatter_evidence(x, z, scatter) if scattered else 0))
        + log_prior(target, z)
        + batch.hints[range(size), z].sum()
        for z in every
    ]
    state = labelling.state_of(target.x, np.zeros(size, int), prior)
    schedule = np.tile(labelling.schedule(6, trust, equal)[-1], (6000, 1))
    visits = labelling.visits(anneal(target, state, schedule, 30, rng), classes)
    expected = np.tensordot(softmax(scores), np.eye(classes)[every], 1)
    np.testing.assert_allclose(visits, expected, atol=0.03)
    for kept, fresh in zip(state, labelling.state_of(target.x, state.labels, prior), strict=True):
        np.testing.assert_allclose(kept, fresh, atol=1e-6)


def test_counting_variation_as_noise_keeps_the_law_of_one_sample_a_cell(rng):
    prior, x, labels = random_prior(rng), rng.normal(size=(3, 2)), np.arange(3)
    noisy = repeats.with_repeats(prior, 0.9)
    assert repeats.log_evidence(x @ noisy.basis, labels, noisy) == pytest.approx(
        repeats.log_evidence(x, labels, prior)
    )


def test_a_class_is_as_likely_as_the_ball_to_its_nearest_sample_is_small(rng):
    rows, classes, x = rng.normal(size=(12, 4)), np.arange(12) % 3, rng.normal(size=(5, 4))
    known = fit_neighbours(rows, classes)
    squares = np.sum((x[:, None] - rows) ** 2, axis=2).reshape(5, 4, 3).min(axis=1)
    densities = 1 / (squares + NEAREST * known.spread) ** 2
    expected = densities / densities.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(softmax(known.log_odds(x), axis=1), expected)


def test_a_question_holds_the_odds_of_swapping_two_labels(rng):
    prior, x, labels = random_prior(rng, 4), rng.normal(size=(5, 2)), np.array([0, 0, 1, 3, 3])
    odds = rng.normal(size=(5, 4))
    asked = Rehearsal(x, odds, np.eye(4, dtype=bool)[labels]).questions(prior)

    def scores(z):
        return np.array([evidence(x, z, prior), odds[range(5), z].sum()])

    for (row, a), b in product(enumerate([0, 1, 3]), range(4)):
        swapped = np.where(labels == a, b, np.where(labels == b, a, labels))
        np.testing.assert_allclose(asked[row, b], scores(swapped) - scores(labels), atol=1e-9)


def test_the_weights_that_made_the_answers_are_recovered(rng):
    odds = 3 * rng.normal(size=(4000, 5, 2))
    answers = np.argmax(odds @ [0.6, 0.2] + rng.gumbel(size=(4000, 5)), axis=1)
    asked = odds - odds[range(4000), answers][:, None]
    assert fit_trust([asked])[:2] == pytest.approx((0.6, 0.2), abs=0.03)


@pytest.mark.parametrize(("freedom", "least", "most"), [(5, 4, 6.5), (10**6, 100, np.inf)])
def test_the_law_of_scatter_finds_how_much_cells_differ(rng, freedom, least, most):
    styles, classes, _ = np.indices((16, 16, 5)).reshape(3, -1)
    roots = np.linalg.cholesky(invwishart.rvs(freedom, freedom * np.eye(3), 256, rng))
    rows = (rng.normal(size=(256, 5, 3)) @ roots.mT).reshape(-1, 3)
    scatter = fit_scatter(rows, styles, classes, [0.05, 0.8])
    assert least < scatter.freedom < most
    scale = np.linalg.inv(scatter.basis @ scatter.basis.T) / scatter.freedom
    np.testing.assert_allclose(scale, np.eye(3), atol=0.3)


def test_an_additive_table_is_recovered_from_part_of_its_cells(rng):
    table = rng.normal(size=(6, 1, 3)) + rng.normal(size=(5, 3))
    seen = np.add.outer(range(6), range(5)) % 3 > 0
    means, offsets, _ = decompose(table, seen)
    np.testing.assert_allclose(means + offsets[:, None], table, atol=1e-3)


def test_the_prior_learns_the_variances_that_made_the_styles(rng):
    styles, classes, _ = np.indices((300, 5, 2)).reshape(3, -1)
    table = rng.normal(0, 5, (5, 3)) + rng.normal(0, 3, (300, 1, 3)) + rng.normal(0, 2, (300, 5, 3))
    rows = table[styles, classes] + rng.normal(size=(len(styles), 3))
    cells = tabulate(rows, styles, classes)
    prior = fit_priors(cells, split(cells), shrinkage=0.5)[0]
    learned = prior.covariances / np.sum(prior.basis**2, axis=0)[:, None, None]
    np.testing.assert_allclose(learned.mean(axis=0), 9 + 4 * np.eye(5), atol=1.2)
