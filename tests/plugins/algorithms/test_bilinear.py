import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorly.decomposition import partial_tucker

from stylecontent_plugins.algorithms import adaptation
from stylecontent_plugins.algorithms.bilinear import fit_asymmetric, fit_symmetric


def stacked(y):
    return y.transpose(0, 2, 1).reshape(-1, y.shape[1])


def error(fit, y):
    return np.linalg.norm(fit.reconstruct() - y) / np.linalg.norm(y)


def orthonormal(rng, rows, columns):
    return np.linalg.qr(rng.normal(size=(rows, columns)))[0]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.tuples(*[st.integers(1, 7)] * 3), st.integers(0, 99))
def test_full_rank_is_exact(shape, seed):
    y = np.random.default_rng(seed).normal(size=shape)
    assert error(fit_asymmetric(y, shape[1]), y) < 1e-12
    assert error(fit_symmetric(y, *shape[:2]), y) < 1e-12


@pytest.mark.parametrize("shape", [(4, 9, 20), (9, 30, 2500)])
def test_asymmetric_is_the_truncated_svd(rng, shape):
    y = rng.normal(size=shape)
    u, s, vt = np.linalg.svd(stacked(y), full_matrices=False)
    fit = fit_asymmetric(y, 3)
    np.testing.assert_allclose(fit.singular_values, s)
    np.testing.assert_allclose(stacked(fit.reconstruct()), u[:, :3] * s[:3] @ vt[:3], atol=1e-9)
    np.testing.assert_allclose(np.linalg.norm(fit.contents, axis=0), s[:3])


@pytest.mark.parametrize("noise", [0.05, 0.5, 5])
@pytest.mark.parametrize("features", [6, 700])
def test_symmetric_is_as_good_as_tensorly(rng, noise, features):
    core = rng.normal(size=(4, 5, features))
    y = rng.normal(size=(12, 5)) @ np.tensordot(rng.normal(size=(9, 4)), core, 1) / 4
    y += noise * rng.normal(size=y.shape)
    (core, _), _ = partial_tucker(y, [3, 4], [0, 1], tol=1e-10, n_iter_max=300)
    theirs = np.sqrt(1 - np.sum(core**2) / np.sum(y**2))
    assert error(fit_symmetric(y, 3, 4), y) == pytest.approx(theirs, abs=2e-4)


def test_singular_values_may_span_twelve_orders(rng):
    values = np.logspace(0, -12, 13)
    matrix = orthonormal(rng, 150, 13) * values @ orthonormal(rng, 13, 13)
    y = matrix.reshape(5, 30, 13).transpose(0, 2, 1)
    np.testing.assert_allclose(fit_asymmetric(y, 13).singular_values, values, rtol=1e-3)
    for rank in (7, 10, 12):
        best = np.linalg.norm(values[rank:]) / np.linalg.norm(values)
        assert error(fit_asymmetric(y, rank), y) == pytest.approx(best, rel=1e-2)
        assert error(fit_symmetric(y, 5, rank), y) == pytest.approx(best, rel=1e-2)
        turned = y.swapaxes(0, 1)
        assert error(fit_symmetric(turned, rank, 5), turned) == pytest.approx(best, rel=1e-2)


@pytest.mark.parametrize("share", [0.3, 0.8, 0.99])
def test_a_share_keeps_the_fewest_dimensions_that_reach_it(rng, share):
    y = rng.normal(size=(4, 10, 20))
    fit = fit_asymmetric(y, share)
    fewer = fit_asymmetric(y, fit.contents.shape[1] - 1)
    assert 1 - error(fewer, y) ** 2 < share <= 1 - error(fit, y) ** 2


def test_threads_do_not_change_a_bit(rng, monkeypatch):
    y, fits = rng.normal(size=(10, 40, 3000)), []
    for threads in "12":
        monkeypatch.setenv("STYLECONTENT_THREADS", threads)
        fits.append(fit_asymmetric(y, 5).styles)
    np.testing.assert_array_equal(*fits)


def test_an_impossible_rank_is_refused(rng):
    with pytest.raises(ValueError, match="from 1 to 4"):
        fit_asymmetric(rng.normal(size=(3, 4, 5)), 5)


@pytest.mark.parametrize("examples", [3, 9])
def test_equation_6_has_no_gradient_at_the_closed_form(rng, examples):
    prior, b, y = (
        rng.normal(size=(5, 7)),
        rng.normal(size=(examples, 5)),
        rng.normal(size=(examples, 7)),
    )
    weight = 0.8
    a = adaptation.adapt_style(prior, b, y, weight / (1 - weight))
    np.testing.assert_allclose(
        (1 - weight) * b.T @ (b @ a - y) + weight * (a - prior), 0, atol=1e-10
    )


def test_leave_one_out_matches_brute_force(rng):
    b, y, strengths = rng.normal(size=(8, 5)), rng.normal(size=(8, 6)), np.array([0.01, 1, 50])

    def held_out(row, strength):
        rest = np.arange(8) != row
        style = adaptation.adapt_style(np.zeros((5, 6)), b[rest], y[rest], strength)
        return np.sum((b[row] @ style - y[row]) ** 2)

    expected = [sum(held_out(row, strength) for row in range(8)) for strength in strengths]
    np.testing.assert_allclose(adaptation.leave_one_out_errors(b, y, strengths), expected)


def test_a_blend_of_styles_is_recovered(rng):
    bases, b, weights = rng.normal(size=(3, 5, 7)), rng.normal(size=(4, 5)), np.array([0.5, -1, 2])
    observed = b @ np.tensordot(weights, bases, 1)
    np.testing.assert_allclose(adaptation.combine_styles(bases, b, observed), weights)
