import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from stylecontent_plugins.algorithms.mixture import adapt_mixture, expect, maximise


@pytest.mark.parametrize("variance", [1e-4, 0.3, 10])
@pytest.mark.parametrize("seed", range(6))
def test_the_likelihood_never_falls(seed, variance):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=(rng.integers(1, 40), 5))
    start = np.eye(7)[rng.integers(7, size=len(y))]
    contents, style = rng.normal(size=(7, 3)), rng.normal(size=(3, 5))
    responsibilities, likelihoods = adapt_mixture(y, start, contents, style, variance, 15)
    assert np.all(np.diff(likelihoods) >= -1e-9 * np.abs(likelihoods[1:]))
    np.testing.assert_allclose(responsibilities.sum(axis=1), 1)


@pytest.mark.parametrize("variance", [1e-5, 2.0])
def test_the_e_step_is_that_of_a_gaussian_mixture_even_where_densities_underflow(rng, variance):
    y, means = rng.normal(size=(9, 4)), rng.normal(size=(3, 4))
    logs = np.array([multivariate_normal.logpdf(y, mean, variance) for mean in means]).T
    totals = logsumexp(logs, axis=1, keepdims=True)
    responsibilities, likelihood = expect(y, means, variance)
    np.testing.assert_allclose(responsibilities, np.exp(logs - totals), atol=1e-9)
    assert likelihood == pytest.approx(np.sum(totals - np.log(3)))


def test_the_m_step_solves_the_normal_equations(rng):
    y, contents = rng.normal(size=(20, 4)), rng.normal(size=(6, 3))
    weights = rng.dirichlet(np.ones(6), 20)
    normal = contents.T * weights.sum(axis=0) @ contents
    expected = np.linalg.solve(normal, contents.T @ weights.T @ y)
    np.testing.assert_allclose(maximise(y, weights, contents, np.ones((3, 4))), expected)
