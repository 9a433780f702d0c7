import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from tensorly.decomposition import partial_tucker
from tensorly.tenalg import multi_mode_dot

from stylecontent_plugins.algorithms import imputation
from stylecontent_plugins.algorithms.bilinear import fit_asymmetric, fit_symmetric
from stylecontent_plugins.algorithms.cells import choose_holes, linked
from stylecontent_plugins.algorithms.multilinear import fit_multilinear

FITS = [
    lambda y, observed=None, **more: fit_asymmetric(y, 3, observed, **more),
    lambda y, observed=None, **more: fit_symmetric(y, 2, 3, observed, **more),
]


def table(rng, shape, ranks, noise=0.0):
    factors = [rng.normal(size=pair) for pair in zip(shape, ranks, strict=False)]
    core = rng.normal(size=(*ranks, shape[-1])) / np.sqrt(np.prod(ranks))
    y = multi_mode_dot(core, factors, range(len(ranks))) + noise * rng.normal(size=shape)
    return y, ~choose_holes(np.ones(shape[:-1], bool), 0.3, rng)


def error(fitted, y, cells=...):
    return np.linalg.norm((fitted - y)[cells]) / np.linalg.norm(y[cells])


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("features", [5, 203])
def test_exact_data_are_recovered_whatever_the_holes_hold(rng, fit, features):
    y, observed = table(rng, (9, 14, features), (2, 3))
    first, second = (
        fit(np.where(observed[..., None], y, junk), observed).reconstruct()
        for junk in (np.nan, 1e9)
    )
    np.testing.assert_array_equal(first, second)
    assert error(first, y, ~observed) < 1e-5


@pytest.mark.parametrize("fit", FITS)
def test_a_full_mask_is_the_complete_fit(rng, fit):
    y = rng.normal(size=(5, 6, 7))
    np.testing.assert_array_equal(fit(y, np.ones((5, 6), bool)).reconstruct(), fit(y).reconstruct())


@pytest.mark.parametrize("fit", FITS)
def test_weighting_a_content_is_repeating_it(rng, fit):
    y, repeats = table(rng, (6, 8, 10), (2, 3), 0.3)[0], rng.integers(1, 5, 8)
    weighted = fit(y, weights=np.tile(repeats, (6, 1))).reconstruct()
    repeated = fit(y.repeat(repeats, axis=1)).reconstruct()
    np.testing.assert_allclose(weighted.repeat(repeats, axis=1), repeated, atol=0.01)


@pytest.mark.parametrize(("shape", "ranks"), [((14, 20, 150), (4, 5)), ((6, 20, 600), (5, 12))])
def test_masked_fit_is_as_good_as_tensorly(rng, shape, ranks):
    y, observed = table(rng, shape, ranks, 0.1)
    mask = np.broadcast_to(observed[..., None] * 1.0, shape)
    (core, factors), _ = partial_tucker(y * mask, ranks, [0, 1], mask=mask, n_iter_max=40)
    ours, theirs = fit_symmetric(y, *ranks, observed), multi_mode_dot(core, factors, [0, 1])
    for cells in (observed, ~observed):
        assert error(ours.reconstruct(), y, cells) < 1.002 * error(theirs, y, cells)
    np.testing.assert_allclose(ours.contents.T @ ours.contents, np.eye(ranks[1]), atol=1e-10)


def test_three_factors_match_tensorly(rng):
    y, _ = table(rng, (8, 5, 6, 20), (4, 3, 3), 0.3)
    (core, factors), _ = partial_tucker(y, [3, 2, 3], [0, 1, 2], tol=1e-9)
    theirs = error(multi_mode_dot(core, factors, [0, 1, 2]), y)
    assert error(fit_multilinear(y, (3, 2, 3)).reconstruct(), y) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("ranks", [(2, 2, 3), (2, None, 3), (None, 2, None)])
def test_three_factors_with_holes_are_recovered(rng, ranks):
    y, observed = table(rng, (6, 9, 7, 8), (2, 2, 3))
    fit = fit_multilinear(y, ranks, observed)
    assert error(fit.at(np.nonzero(~observed)), y[~observed]) < 1e-4


def test_what_the_cells_cannot_determine_is_refused(rng):
    y, blocks = rng.normal(size=(6, 6, 4)), np.kron(np.eye(2), np.ones((3, 3))) > 0
    with pytest.raises(ValueError, match="unconnected"):
        fit_symmetric(y, 2, 2, blocks)
    with pytest.raises(ValueError, match="30 observed cells cannot determine"):
        fit_asymmetric(y, 6, ~np.eye(6, dtype=bool))
    with pytest.raises(ValueError, match=r"must be \(6, 6\)"):
        fit_symmetric(y, 2, 2, blocks[0])


def parts(observed):
    rows, columns = np.nonzero(observed)
    edges = (np.ones(len(rows)), (rows, columns + len(observed)))
    return connected_components(coo_array(edges, (sum(observed.shape),) * 2), directed=False)[0]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 9999), st.floats(0.1, 0.99))
def test_links_agree_with_scipy_and_holes_break_none(seed, share):
    rng = np.random.default_rng(seed)
    observed = rng.random(rng.integers(2, 8, 2)) < 0.5
    assert all(levels.all() for levels in linked(observed)) == (parts(observed) == 1)
    holes = choose_holes(observed, share, rng)
    assert observed[holes].all() and parts(observed & ~holes) == parts(observed)


def test_holes_get_the_gaussian_conditional_mean(rng):
    y, observed = table(rng, (5, 7, 6), (2, 3), 0.2)
    (precisions,) = imputation.anneal(y, ~observed, [0.1])
    covariance, known = np.linalg.inv(np.kron(*precisions)), observed.ravel()
    expected = covariance[~known][:, known] @ np.linalg.solve(
        covariance[known][:, known], y[observed]
    )
    np.testing.assert_allclose(y[~observed], expected, atol=1e-8)


def test_many_holes_taken_in_blocks_are_predicted_as_well(rng, monkeypatch):
    y, observed = table(rng, (15, 20, 300), (3, 4), 0.2)
    whole = error(imputation.impute(y, observed, 0.02), y, ~observed)
    monkeypatch.setattr(imputation, "BLOCK", 16)
    assert error(imputation.impute(y, observed, 0.02), y, ~observed) < 1.05 * whole


def test_noisier_data_get_a_stronger_ridge(rng):
    clean, noisy = (table(rng, (10, 12, 20), (2, 3), noise) for noise in (0.001, 1))
    assert imputation.choose_ridge(*noisy, rng) > 10 * imputation.choose_ridge(*clean, rng)


def test_additive_data_are_completed_exactly_by_means(rng):
    y = rng.normal(size=(5, 1, 3)) + rng.normal(size=(1, 6, 3))
    observed = ~choose_holes(np.ones((5, 6), bool), 0.6, rng)
    holed = np.where(observed[..., None], y, np.nan)
    np.testing.assert_allclose(imputation.with_means(holed, observed), y)


@pytest.mark.parametrize("value", [0.0, 7.0])
def test_a_constant_table_is_completed(rng, value):
    y, observed = np.full((6, 8, 4), value), ~choose_holes(np.ones((6, 8), bool), 0.2, rng)
    ridge = imputation.choose_ridge(y, observed, rng)
    np.testing.assert_allclose(imputation.impute(y, observed, ridge), y, atol=1e-6)
    np.testing.assert_allclose(fit_symmetric(y, 1, 1, observed).reconstruct(), y, atol=1e-4)
