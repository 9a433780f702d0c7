"""Principal components, from the Gram matrix of the data's smaller side."""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.subspace import Rank, fix_signs, leading

NEGLIGIBLE = 1e-12  # A singular value under this share of the largest is rounding error.


@dataclass(frozen=True)
class Components:
    mean: Array
    """Shaped (features,)."""
    basis: Array
    """Orthonormal rows, shaped (rank, features), by falling variance."""
    variances: Array
    """The variance along each principal axis that was found, kept or not."""

    @property
    def deviations(self) -> Array:
        """The standard deviation along each axis of the basis."""
        return np.asarray(np.sqrt(self.variances[: len(self.basis)]))

    def project(self, x: Array) -> Array:
        return np.asarray((x - self.mean) @ self.basis.T)

    def reconstruct(self, codes: Array) -> Array:
        return np.asarray(codes @ self.basis + self.mean)


def fit_pca(x: Array, rank: Rank) -> Components:
    """The leading principal axes of the rows of `x` (n, K), in O(n K min(n, K)).

    `rank` is an upper limit: axes along which the rows do not vary are left out, but one is kept.
    """
    mean = x.mean(axis=0, dtype=float)
    centred, (rows, features) = x - mean, x.shape
    most = max(1, min(rows - 1, features))  # Centring takes one dimension from the rows.
    if not isinstance(rank, float):
        rank = most if rank is None else min(rank, most)
    space = leading([centred.T if rows > features else centred], 0, rank)
    scales = space.singular_values
    count = min(space.rank, most, max(1, int(np.sum(scales > NEGLIGIBLE * scales[0]))))
    axes = space.vectors[:, :count]
    if rows <= features:
        axes = centred.T @ axes / scales[:count] if scales[0] else np.eye(features, 1)
    return Components(mean, fix_signs(axes).T, scales[:most] ** 2 / max(rows - 1, 1))
