"""A factor matrix for each axis but the last, by iterated SVD (Marimont & Wandell 1992)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.subspace import (
    Rank,
    Subspace,
    gram,
    leading,
    multiply,
    multiply_at,
)
from stylecontent_plugins.algorithms.threads import serial_blas

PART = 2**20  # Elements of the table that are projected at a time.


@dataclass(frozen=True)
class Tucker:
    """y[s, c, ..., k] = sum of core[i, j, ..., k] factors[0][s, i] factors[1][c, j] ..."""

    core: Array
    factors: tuple[Array, ...]
    singular_values: tuple[Array, ...]
    """The spectrum along each factor's axis."""
    sweeps: int
    converged: bool

    def reconstruct(self) -> Array:
        y = self.core
        for axis, factor in reversed(list(enumerate(self.factors))):
            y = multiply(y, factor, axis)
        return y

    def at(self, cells: Sequence[Array]) -> Array:
        """The fit's rows for `cells`, which holds an array of levels for each factor."""
        return multiply_at(self.core, self.factors, cells)


@dataclass(frozen=True)
class Projected:
    """The table projected on some factors, a few features at a time so that it is never whole."""

    y: Array
    factors: dict[int, Array]

    def __iter__(self) -> Iterator[Array]:
        width = max(64, PART // math.prod(self.y.shape[:-1]))
        for start in range(0, self.y.shape[-1], width):
            part = self.y[..., start : start + width]
            for axis, factor in self.factors.items():
                part = multiply(part, factor.T, axis)
            yield part


@serial_blas()
def fit_tucker(
    y: Array, ranks: Sequence[Rank], tolerance: float = 1e-5, most_sweeps: int = 100
) -> Tucker:
    """The least-squares fit to `y`, shaped (levels of each factor..., features).

    The start truncates one axis after another. Sweeps then refit each factor with the others
    fixed, until one improves the relative error by less than `tolerance`.
    """
    core, spaces = y, []
    for axis, rank in enumerate(ranks):
        spaces.append(leading([core], axis, rank))
        core = multiply(core, spaces[-1].vectors.T, axis)
    spectra = tuple(space.singular_values for space in spaces)
    factors = [space.vectors for space in spaces]
    total, residual = np.sum(spectra[0] ** 2), sum(space.discarded for space in spaces)

    def settled(before: float, after: float) -> bool:
        return math.sqrt(before) - math.sqrt(max(after, 0)) <= tolerance * math.sqrt(total)

    sweeps, converged = 0, settled(residual, residual - _likely_gain(y, spaces))
    while not converged and sweeps < most_sweeps:
        for axis in range(len(factors)):
            others = {other: factor for other, factor in enumerate(factors) if other != axis}
            space = leading(Projected(y, others), axis, factors[axis].shape[1])
            factors[axis] = space.vectors
        after = max(total - np.sum(space.singular_values[: space.rank] ** 2), 0)
        sweeps, converged, residual = sweeps + 1, settled(residual, after), after
    if sweeps:
        start = 0
        for part in Projected(y, dict(enumerate(factors))):
            core[..., start : start + part.shape[-1]] = part
            start += part.shape[-1]
    return Tucker(core, tuple(factors), spectra, sweeps, converged)


def _likely_gain(y: Array, spaces: Sequence[Subspace]) -> float:
    """About what a sweep would take off the squared error of the start, at a tenth of its cost.

    Each factor was chosen before the later axes were truncated. What they removed couples its kept
    and its discarded directions, and a sweep would turn one toward the other. The coupling is
    measured on a sample of the features, whose noise errs toward sweeping.
    """
    features = np.arange(y.shape[-1])
    sample = np.flatnonzero(features // 8 % np.clip(len(features) // 64, 1, 24) == 0)
    part, gain = y.take(sample, axis=-1), 0.0
    for axis, space in enumerate(spaces[:-1]):
        if space.rank < y.shape[axis]:
            projected = part
            for later in range(axis + 1, len(spaces)):
                projected = multiply(projected, spaces[later].vectors.T, later)
            lost = (gram(part, axis) - gram(projected, axis)) * len(features) / len(sample)
            inside = space.vectors.T @ lost @ space.vectors
            coupling = np.linalg.norm(lost @ space.vectors - space.vectors @ inside, axis=0)
            energy = space.singular_values**2
            gap = energy[: space.rank] - np.diag(inside) - energy[space.rank]
            gain += np.sum(np.hypot(gap / 2, coupling) - gap / 2)
        part = multiply(part, space.vectors.T, axis)
    return gain
