import numpy as np
import pytest
from scipy.interpolate import CubicSpline, RBFInterpolator
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from stylecontent_plugins.algorithms import eigenspace, groups, manifolds, robust
from stylecontent_plugins.algorithms.cropping import crop_object
from stylecontent_plugins.algorithms.discriminant import fit_discriminant
from stylecontent_plugins.algorithms.rejection import learn_threshold, separate
from stylecontent_plugins.models.eigenfaces import nearest


@pytest.mark.parametrize("shape", [(30, 20), (60, 500), (450, 420)], ids=str)
@pytest.mark.parametrize("decay", [0.8, 0.1])
def test_every_route_to_an_eigenspace_agrees_with_the_svd(rng, shape, decay):
    x = 5 + rng.normal(size=(shape[0], 20)) * decay ** np.arange(20) @ rng.normal(
        size=(20, shape[1])
    )
    space, codes = eigenspace.decompose(x, 5)
    _, values, axes = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(space.basis @ axes[:5].T), np.eye(5), atol=1e-3)
    np.testing.assert_allclose(space.variances[:5], values[:5] ** 2 / (len(x) - 1), rtol=1e-3)
    np.testing.assert_allclose(codes[:, :5], space.project(x), atol=1e-3)
    new = rng.normal(size=(4, shape[1]))
    located, distances = eigenspace.locate(space, new)
    residuals = new - eigenspace.rebuild(space, located)
    np.testing.assert_allclose(distances, np.linalg.norm(residuals, axis=1), rtol=1e-4)


def test_nearest_agrees_with_brute_force_across_blocks(rng, monkeypatch):
    monkeypatch.setattr(groups, "BLOCK", 70)
    points, x = rng.normal(size=(20, 3)), rng.normal(size=(11, 3))
    found, distances = nearest(points, x)
    np.testing.assert_array_equal(found, cdist(x, points).argmin(axis=1))
    np.testing.assert_allclose(distances, cdist(x, points).min(axis=1))


def test_a_restricted_discriminant_inverts_the_marginal_covariance(rng):
    classes, x = np.arange(12) % 3, rng.normal(size=(12, 15))
    centres = np.array([x[classes == c].mean(axis=0) for c in range(3)])
    scatter = (x - centres[classes]).T @ (x - centres[classes])
    covariance = scatter + 0.2 * np.trace(scatter) / 9 * np.eye(15)
    seen, new = np.arange(15) % 3 > 0, rng.normal(size=(8, 15))
    whiten = np.linalg.cholesky(np.linalg.inv(covariance[seen][:, seen]))
    expected = cdist(*((y - x.mean(axis=0))[:, seen] @ whiten for y in (new, centres)), "cosine")
    found, distances = fit_discriminant(x, classes, 0.2).restricted(seen).match(new[:, seen])
    np.testing.assert_array_equal(found, expected.argmin(axis=1))
    np.testing.assert_allclose(distances, expected.min(axis=1))


def test_the_threshold_balances_both_errors_and_needs_enough_data():
    assert separate(np.array([1, 2, 3, 9.0]), np.array([5, 6.0])) == 4
    assert learn_threshold(np.array([0, 0, 1, 1]), None) == np.inf
    assert learn_threshold(np.arange(5), None) == np.inf


def test_weights_are_the_slope_of_the_norm_which_peaks_where_outliers_begin():
    r = np.linspace(0.001, 3, 3000)
    slope = np.gradient(robust.geman_mcclure(r**2, 0.7), r, edge_order=2)
    weights = robust.robust_weights(r**2, 0.7)
    np.testing.assert_allclose(weights, slope / r * 0.7**2 / 2, atol=1e-3)
    assert abs(slope.argmax() - robust.is_outlier(r**2, 0.7).argmax()) <= 1


def test_descent_solves_the_weighted_ridge_problem(rng):
    basis, x, weights = rng.normal(size=(4, 30)), rng.normal(size=(3, 30)), rng.random((3, 30))
    codes, residuals, ridge = np.zeros((3, 4)), x.copy(), rng.random(4)
    robust.descend(basis, codes, residuals, weights, 4, ridge)
    for code, row, w in zip(codes, x, weights, strict=True):
        expected = np.linalg.solve(basis * w @ basis.T + np.diag(ridge), basis * w @ row)
        np.testing.assert_allclose(code, expected)
    np.testing.assert_allclose(residuals, x - codes @ basis)


def test_annealing_finds_the_minimum_that_lies_by_the_truth(rng):
    basis, true = np.linalg.qr(rng.normal(size=(200, 3))).Q.T, rng.normal(size=3)
    x = true @ basis + rng.normal(0, 0.01, 200) + (np.arange(200) < 40)
    found = robust.fit_annealed(basis, np.stack([x, 0 * x]), np.geomspace(2, 0.1, 30))
    best = minimize(lambda c: robust.geman_mcclure((x - c @ basis) ** 2, 0.1).sum(), true).x
    np.testing.assert_allclose(found, [best, 0 * best], atol=1e-3)


def test_splines_agree_with_scipy(rng):
    knots, y, at = np.sort(rng.uniform(0, 90, 7)), rng.normal(size=7), np.linspace(30, 60, 9)
    weights = manifolds.spline_weights(knots[:, None], at[:, None], np.zeros(1))
    np.testing.assert_allclose(weights @ y, CubicSpline(knots, y, bc_type="natural")(at))

    knots, at = rng.uniform(0, 90, (7, 2)), rng.uniform(0, 90, (9, 2))
    weights = manifolds.spline_weights(knots, at, np.zeros(2))
    np.testing.assert_allclose(weights @ y, RBFInterpolator(knots, y, kernel="cubic")(at))

    knots, at = np.arange(13) * 30.0, np.linspace(0, 360, 50)
    weights = manifolds.spline_weights(knots[:-1, None], at[:, None], np.array([360.0]))
    periodic = CubicSpline(knots, np.eye(12)[np.arange(13) % 12], bc_type="periodic")
    np.testing.assert_allclose(weights, periodic(at), atol=0.01)


def test_a_crop_ignores_place_size_brightness_and_background():
    def scene(top, left, size, ground, ink):
        image = np.full((80, 90, 1), ground)
        image[top : top + size, left : left + size // 4] = ink
        image[top : top + size // 4, left : left + size // 2] = ink
        return crop_object(image, 16, 0.1).ravel()

    assert scene(5, 7, 32, 0.0, 1.0) @ scene(12, 40, 64, 0.3, 0.5) > 0.99
    assert not scene(5, 7, 32, 0.5, 0.5).any()
