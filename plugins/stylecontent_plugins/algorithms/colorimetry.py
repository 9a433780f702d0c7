"""Lights, surfaces and what cones make of them. A spectrum is a row, sampled at `WAVELENGTHS`."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from stylecontent_plugins.algorithms import Array

WAVELENGTHS = np.arange(400, 701, 10)


def resample(wavelengths: Array, spectra: Array) -> Array:
    """`spectra`, given at increasing `wavelengths` in nm, interpolated at `WAVELENGTHS`."""
    return np.apply_along_axis(lambda row: np.interp(WAVELENGTHS, wavelengths, row), -1, spectra)


def daylights(basis: Array, count: int, rng: Generator) -> Array:
    """S0 + M1 S1 + M2 S2 for the CIE `basis`, with M1 in -1.5..3 and M2 in -1..3."""
    return _accepted(
        lambda: basis[0] + rng.uniform((-1.5, -1), (3, 3), (count, 2)) @ basis[1:], np.inf, count
    )


def linear_surfaces(measured: Array, count: int, rng: Generator, rank: int = 3) -> Array:
    """Reflectances in the span of the first singular vectors of `measured`, with Gaussian weights
    of the same mean and covariance as theirs."""
    basis = np.linalg.svd(measured, full_matrices=False)[2][:rank]
    basis *= np.sign(basis[:, :1])  # The same draws, whichever signs LAPACK gives.
    weights = measured @ basis.T
    mean, spread = weights.mean(axis=0), np.linalg.cholesky(np.cov(weights.T))
    return _accepted(lambda: (mean + rng.normal(size=(count, rank)) @ spread.T) @ basis, 1, count)


def _accepted(draw: Callable[[], Array], most: float, count: int) -> Array:
    """`count` drawn spectra that lie between 0 and `most`."""
    kept: list[Array] = []
    while len(kept) < count:
        kept += [row for row in draw() if row.min() >= 0 and row.max() <= most]
    return np.array(kept[:count])


def render(cones: Array, lights: Array, surfaces: Array, specular: Array) -> Array:
    """Q diag(E) (S + f), shaped (lights, surfaces, samples, cones).

    `specular` is f, shaped (surfaces, samples). Each light is scaled so that the cones' mean
    response to white is 1.
    """
    lit = lights[:, None] * cones
    lit /= lit.sum(axis=2).mean(axis=1)[:, None, None]
    return np.asarray((surfaces[:, None] + specular[..., None]) @ lit[:, None].swapaxes(2, 3))


def chromaticity_error(predicted: Array, true: Array) -> float:
    """The RMS error of chromaticity, in percent of its RMS. The last axis holds the channels."""

    def chromaticity(colours: Array) -> Array:
        total = colours.sum(axis=-1, keepdims=True)
        grey = np.full(colours.shape, 1 / colours.shape[-1])
        return np.asarray(np.divide(colours, total, out=grey, where=total != 0))

    ours, theirs = chromaticity(predicted), chromaticity(true)
    return float(100 * np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
