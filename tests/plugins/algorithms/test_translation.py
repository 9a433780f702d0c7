import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal

from stylecontent_plugins.algorithms import colorimetry, priors, relighting, translation


def problem(rng, noise=0.0):
    interaction, style = rng.normal(size=(3, 4, 10)), rng.normal(size=3)
    observed = rng.normal(size=(6, 4)) @ np.tensordot(style, interaction, 1)
    return interaction, style, observed + noise * rng.normal(size=observed.shape)


@pytest.mark.parametrize("seed", range(5))
def test_both_solvers_reach_the_same_style(seed):
    rng = np.random.default_rng(seed)
    interaction, style, observed = problem(rng, noise=0.1)
    start = style + 0.2 * rng.normal(size=3)
    slow = translation.alternate(interaction, observed, start, 300)
    fast = translation.project(interaction, observed, start[None])
    assert abs(slow @ fast) == pytest.approx(1, abs=1e-8)
    assert abs(fast @ style) / np.linalg.norm(style) > 0.99


def test_an_alternating_step_is_two_least_squares_fits(rng):
    interaction, _, observed = problem(rng, noise=0.5)
    start = rng.normal(size=3)
    vectors = observed @ np.linalg.pinv(np.tensordot(start, interaction, 1))
    design = np.einsum("nj,ijk->nki", vectors, interaction).reshape(-1, 3)
    expected = np.linalg.lstsq(design, observed.ravel())[0]
    found = translation.alternate(interaction, observed, start, 1)
    assert found == pytest.approx(expected / np.linalg.norm(expected))


def test_the_projected_gradient_matches_finite_differences(rng):
    interaction, _, observed = problem(rng, noise=0.5)
    point = rng.normal(size=3)
    numeric = approx_fprime(
        point, lambda a: translation.projected_cost(interaction, observed, a)[0]
    )
    gradient = translation.projected_cost(interaction, observed, point)[1]
    assert 2 * gradient == pytest.approx(numeric, rel=1e-4)


def test_the_scale_convention_forgets_the_scale_and_sign_it_was_given(rng):
    interaction, style, _ = problem(rng)
    known = rng.normal(size=(5, 3)) + 1
    fixed = translation.fix_scale(interaction, known, style)
    assert translation.fix_scale(interaction, known, -7 * style) == pytest.approx(fixed)
    sizes = np.linalg.norm(np.vstack([fixed, known]) @ interaction.reshape(3, -1), axis=1)
    assert sizes[0] == pytest.approx(sizes[1:].mean())


def test_a_style_that_contents_can_imitate_is_not_determined(rng):
    interaction, style, observed = problem(rng)
    assert translation.is_determined(interaction, observed, style)
    imitable = rng.normal(size=(3, 4, 4)) @ interaction[0]
    assert not translation.is_determined(imitable, rng.normal(size=(6, 4)) @ imitable[0], style)


def test_the_marginal_cost_is_the_gaussian_density(rng):
    prior = priors.learn_prior(rng.normal(size=(3, 5, 7)), noise=0.3)
    observed, points = rng.normal(size=(4, 7)), rng.normal(size=(2, 4))

    def brute(z):
        weights = prior.usual + z @ prior.spread
        basis = np.tensordot(weights, prior.deviations, 1)
        density = multivariate_normal(weights @ prior.means, basis.T @ basis + 0.3 * np.eye(7))
        return z @ z - 2 * density.logpdf(observed).sum()

    first, second = (priors.marginal_cost(prior, observed, z) for z in points)
    assert first[0] - second[0] == pytest.approx(brute(points[0]) - brute(points[1]))
    numeric = approx_fprime(points[0], lambda z: priors.marginal_cost(prior, observed, z, 0.7)[0])
    gradient = priors.marginal_cost(prior, observed, points[0], 0.7)[1]
    assert 2 * gradient == pytest.approx(numeric, rel=1e-4)


def test_many_contents_are_summarised_without_changing_their_covariance(rng):
    table = rng.normal(size=(2, 50, 3))
    rows = priors.learn_prior(table, 1.0).deviations.swapaxes(0, 1).reshape(-1, 6)
    assert len(rows) == 6
    assert rows.T @ rows == pytest.approx(np.cov(table.swapaxes(0, 1).reshape(50, 6).T))


def test_left_out_residuals_match_refitting(rng):
    table = rng.normal(size=(4, 3, 6))
    flat = table.reshape(4, -1)
    expected = flat[0] - np.linalg.lstsq(flat[1:].T, flat[0])[0] @ flat[1:]
    assert priors.left_out(table, 0)[0].ravel() == pytest.approx(expected)


def test_blurring_is_the_product_with_a_dense_kernel(rng):
    down, across = (
        np.exp(-abs(np.subtract.outer(*[range(n)] * 2)) / n / relighting.REACH) for n in (5, 4)
    )
    dense = np.kron(np.kron(down, across + 0.8 * across[::-1]), np.ones((3, 3)))
    images = rng.normal(size=(2, 60))
    blurred = relighting._blur(images, *relighting._roots((5, 4, 3), symmetry=0.8))
    assert blurred == pytest.approx(images @ dense, abs=1e-4)


def test_the_prior_holds_the_mirror_image_of_each_style(rng):
    table, shape = rng.random((2, 3, 20)), (5, 4, 1)
    prior = relighting.learn_images(table, shape, 1.0, np.ones(20), rng).prior
    mean, rows = relighting.directions(relighting.mirrored(table[1], shape), shape)
    assert prior.means[3] == pytest.approx(mean)
    assert prior.deviations[3] == pytest.approx(rows)


def test_the_misfit_is_the_mean_square_of_what_is_left_out(rng):
    table = rng.normal(size=(4, 3, 6))
    misfit, (styles, contents) = (
        priors.measure_misfit(table),
        (priors.left_out(table, a) ** 2 for a in (0, 1)),
    )
    assert misfit.of_styles == pytest.approx(styles.mean(axis=(0, 1)))
    assert misfit.noise == pytest.approx(max(styles.mean(), contents.mean()))


def test_chromaticity_error_ignores_intensity():
    true = np.array([[1.0, 1, 2]])
    assert colorimetry.chromaticity_error(5 * true, true) == 0
    by_hand = 100 * np.sqrt(2 * 0.25**2 / (2 * 0.25**2 + 0.5**2))
    assert colorimetry.chromaticity_error(true[:, ::-1], true) == pytest.approx(by_hand)
