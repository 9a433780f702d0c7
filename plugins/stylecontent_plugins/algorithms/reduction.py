"""Bringing any table of features to a few coordinates that are free of units and nearly normal."""

from dataclasses import dataclass

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.groups import group_means, within_groups
from stylecontent_plugins.algorithms.pca import fit_pca

POWERS = (1.0, 0.5, 0.25)
LEAST_SPREAD = 0.05  # Of a feature's whole spread, for one that hardly varies within classes.
FEW = 10  # Degrees of freedom, up to which the whole spread stands in for that within classes.
REACH = 2.0  # In units of a feature's range in training.


@dataclass(frozen=True)
class Reduction:
    powers: Array
    floors: Array
    """The least training value of each feature whose power is not 1."""
    centre: Array
    limits: Array
    """How far from the centre a feature counts. One faint in training may be loud later."""
    projection: Array
    """Shaped (features, coordinates)."""

    def apply(self, x: Array) -> Array:
        centred = bend(x, self.powers, self.floors) - self.centre
        return np.asarray(np.clip(centred, -self.limits, self.limits) @ self.projection)


def bend(x: Array, powers: Array, floors: Array) -> Array:
    """Box-Cox of each column over its floor. Under the floor it goes on as a straight line."""
    bent, curved = x.astype(float), powers != 1
    ratios, power = bent[:, curved] / floors, powers[curved]
    bent[:, curved] = (np.maximum(ratios, 1) ** power - 1) / power + np.minimum(ratios - 1, 0)
    return bent


def spread_within(x: Array, classes: Array) -> Array:
    """Each feature's standard deviation about its class means."""
    unit = np.where(x.any(axis=0), np.abs(x).max(axis=0), 1)  # Or a square could underflow.
    x = x / unit
    within = np.std(within_groups(x, classes), axis=0)
    # From few samples, some of many features look steady by chance.
    least = np.clip(FEW / max(len(x) - classes.max() - 1, 1), LEAST_SPREAD, 1)
    return np.asarray(unit * np.maximum(within, least * x.std(axis=0)))


def choose_powers(x: Array, classes: Array) -> Array:
    """For each positive column, the power under which normal classes of one variance fit best."""
    logs = np.log(x / x.min(axis=0))
    costs = [
        np.log(spread_within(np.expm1(power * logs) / power, classes))
        - (power - 1) * logs.mean(axis=0)
        for power in POWERS
    ]
    return np.asarray(np.take(POWERS, np.argmin(np.round(costs, 9), axis=0)))


def fit_reduction(x: Array, styles: Array, classes: Array, rank: int) -> Reduction:
    """Box-Cox, a scale for each feature, and the `rank` principal axes of the rows of `x` (n, K)
    without their styles' offsets. `styles` and `classes` are numbered from 0."""
    x, powers = x.astype(float), np.ones(x.shape[1])
    lows, highs = x.min(axis=0), x.max(axis=0)
    varies = highs - lows > 1e-12 * np.abs(highs)
    positive = varies & (lows > 0)
    powers[positive] = choose_powers(x[:, positive], classes)
    floors = lows[powers != 1]
    x = bend(x, powers, floors)
    centre = x.mean(axis=0)
    gains = np.divide(1, spread_within(x, classes), out=np.zeros_like(centre), where=varies)
    limits = REACH * np.ptp(x, axis=0)
    x -= group_means(within_groups(x, classes), styles)[styles]
    x *= gains
    return Reduction(powers, floors, centre, limits, (fit_pca(x, rank).basis * gains).T)
