"""Fitting the bilinear models of Freeman & Tenenbaum (1997) to (styles, contents, features)."""

from dataclasses import dataclass, replace

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.multilinear import fit_multilinear, fit_reduced, uneven_weights
from stylecontent_plugins.algorithms.subspace import Rank, leading, multiply
from stylecontent_plugins.algorithms.threads import serial_blas
from stylecontent_plugins.algorithms.tucker import Tucker


@dataclass(frozen=True)
class AsymmetricFit:
    """Eq. 2: y[s, c, k] = sum over j of A[s, j, k] b[c, j]."""

    styles: Array
    """A, shaped (styles, J, features). Stacked, its J columns are orthonormal."""
    contents: Array
    """b, shaped (contents, J). As in the paper, it carries the singular values."""
    singular_values: Array

    def reconstruct(self) -> Array:
        return self.contents @ self.styles


@dataclass(frozen=True)
class SymmetricFit(Tucker):
    """Eq. 1: y[s, c, k] = sum over i and j of W[i, j, k] a[s, i] b[c, j]."""

    @property
    def styles(self) -> Array:
        """a, shaped (styles, I), with orthonormal columns."""
        return self.factors[0]

    @property
    def contents(self) -> Array:
        """b, shaped (contents, J), with orthonormal columns."""
        return self.factors[1]

    @property
    def interaction(self) -> Array:
        """W, shaped (I, J, features)."""
        return self.core


@serial_blas()
def fit_asymmetric(
    y: Array,
    rank: Rank,
    observed: Array | None = None,
    *,
    weights: Array | None = None,
    ridge: float | None = None,
) -> AsymmetricFit:
    """Eqs. 4 and 5: the SVD of the stacked table. For Eq. 3, swap the first two axes of `y`.

    `observed`, `weights` and `ridge` are those of `fit_multilinear`.
    """
    y = _as_table(y)
    if (weights := uneven_weights(y, observed, weights)) is not None:
        core, (_, contents), *_ = fit_reduced(y, weights, (None, rank), ridge)
        turned = fit_asymmetric(core, None)
        return replace(turned, contents=contents @ turned.contents)
    space = leading([y], 1, rank)
    scales = space.singular_values[: space.rank]
    # A direction that holds nothing but rounding error gets no basis image.
    real = scales > scales[0] * 1e-15
    inverse = np.divide(1, scales, out=np.zeros_like(scales), where=real)
    styles = multiply(y, (space.vectors * inverse).T, 1)
    return AsymmetricFit(styles, space.vectors * scales, space.singular_values)


def fit_symmetric(
    y: Array,
    style_rank: Rank,
    content_rank: Rank,
    observed: Array | None = None,
    *,
    weights: Array | None = None,
    ridge: float | None = None,
) -> SymmetricFit:
    """Eq. 1, by applying the SVD to styles and to contents in turn.

    `observed`, `weights` and `ridge` are those of `fit_multilinear`.
    """
    ranks = (style_rank, content_rank)
    fit = fit_multilinear(_as_table(y), ranks, observed, weights=weights, ridge=ridge)
    return SymmetricFit(**vars(fit))


def _as_table(y: Array) -> Array:
    y = np.ascontiguousarray(y, dtype=float)
    if y.ndim != 3:
        raise ValueError(f"y has shape {y.shape}. It must be (styles, contents, features).")
    return y
