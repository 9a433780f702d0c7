"""The leading singular vectors along one axis of an array, without unfolding it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.threads import thread_map

Rank = int | float | None
"""A number of dimensions; or, as a float, the share of the sum of squares to keep; or all."""

# A Gram matrix squares the condition number. Under this share of the largest eigenvalue, its
# eigenvectors have lost half their digits, and the slower QR takes over.
TRUSTED = 1e-8
SHARE = 2**18  # Elements that are worth a thread.
BLOCK = 2**18  # Elements in a block that QR copies.


@dataclass(frozen=True)
class Subspace:
    vectors: Array
    """Orthonormal columns, shaped (length of the axis, rank)."""
    singular_values: Array
    """All of them, kept or not, largest first."""

    @property
    def rank(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def discarded(self) -> float:
        """The sum of squares outside the subspace."""
        return float(np.sum(self.singular_values[self.rank :] ** 2))


def around(y: Array, axis: int) -> Array:
    """`y` viewed as (axes before, `axis`, axes after)."""
    return y.reshape(math.prod(y.shape[:axis]), y.shape[axis], -1)


def multiply(y: Array, matrix: Array, axis: int) -> Array:
    """The mode product: `matrix` (m, n) takes `axis` of `y` from length n to length m."""
    slabs, matrix = around(y, axis), np.ascontiguousarray(matrix)
    product = np.empty((len(slabs), len(matrix), slabs.shape[2]))
    thread_map(lambda share: np.matmul(matrix, slabs[share], out=product[share]), _shares(slabs))
    return product.reshape(*y.shape[:axis], len(matrix), *y.shape[axis + 1 :])


def multiply_at(y: Array, matrices: Sequence[Array], cells: Iterable[Array]) -> Array:
    """The product with a matrix along each axis, only at `cells`: an array of indices for each."""
    used = [np.unique(indices, return_inverse=True) for indices in cells]
    for axis in sorted(range(len(used)), key=lambda axis: len(used[axis][0]) / y.shape[axis]):
        y = multiply(y, matrices[axis][used[axis][0]], axis)
    return y[tuple(places for _, places in used)]


def gram(y: Array, axis: int) -> Array:
    """The inner products of the slices of `y` along `axis`."""
    slabs = around(y, axis)
    sums = thread_map(lambda share: sum(slab @ slab.T for slab in slabs[share]), _shares(slabs))
    return np.asarray(sum(sums))


def sketch(y: Array, width: int) -> Array:
    """`y` with its features folded into `width` sums under fixed random signs (a count sketch).

    Inner products are kept on average. If it would not halve the features, `y` itself is returned.
    """
    folds, rest = divmod(y.shape[-1], width)
    if folds < 2:
        return y
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (folds + 1, width))
    whole = y[..., : folds * width].reshape(*y.shape[:-1], folds, width)
    sums: Array = np.einsum("...fw,fw->...w", whole, signs[:-1])
    sums[..., :rest] += y[..., folds * width :] * signs[-1, :rest]
    return sums


def _shares(slabs: Array) -> list[tuple[slice, ...]]:
    """Pieces for threads. They depend on the shape alone, and so does the rounding of their sum."""
    if slabs.size < 2 * SHARE:
        return [()]
    count = 2 ** min(3, int(math.log2(slabs.size / SHARE)))
    axis = 0 if len(slabs) >= min(4 * count, slabs.shape[2]) else 2
    edges = np.linspace(0, slabs.shape[axis], count + 1).astype(int)
    return [(*[slice(None)] * axis, slice(*edge)) for edge in pairwise(edges)]


def leading(parts: Iterable[Array], axis: int, rank: Rank) -> Subspace:
    """The left singular vectors of the unfolding along `axis`.

    `parts` are pieces of one array, split along another axis. They may be iterated twice.
    """
    eigenvalues, vectors = np.linalg.eigh(sum(gram(part, axis) for part in parts))
    singular_values, vectors = np.sqrt(np.maximum(eigenvalues[::-1], 0)), vectors[:, ::-1]
    if singular_values[kept(singular_values, rank) - 1] ** 2 < TRUSTED * eigenvalues[-1]:
        triangle = np.zeros_like(vectors)
        for block in _blocks(parts, axis):
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block.T]), mode="r"))
        vectors, singular_values, _ = np.linalg.svd(triangle.T)
    return Subspace(fix_signs(vectors[:, : kept(singular_values, rank)]), singular_values)


def kept(singular_values: Array, rank: Rank) -> int:
    """The number of dimensions that `rank` stands for."""
    most = len(singular_values)
    if rank is None or (isinstance(rank, float) and rank == 1):
        return most
    if isinstance(rank, float) and 0 < rank < 1:
        energy = np.cumsum(singular_values**2)
        return int(np.searchsorted(energy, rank * energy[-1])) + 1
    if isinstance(rank, float) or not 1 <= rank <= most:
        raise ValueError(
            f"rank={rank} must be a whole number from 1 to {most}, or a share up to 1."
        )
    return int(rank)


def fix_signs(vectors: Array) -> Array:
    """Turn each column so that its largest entry is positive, and results repeat."""
    peaks = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return np.ascontiguousarray(vectors * np.where(peaks < 0, -1.0, 1.0))


def _blocks(parts: Iterable[Array], axis: int) -> Iterator[Array]:
    for part in parts:
        width = max(BLOCK // part.shape[axis], 4 * part.shape[axis])
        for slab in around(part, axis):
            yield from (slab[:, at : at + width] for at in range(0, slab.shape[1], width))
