"""Student's t over independent units. Each value here is one unit's score."""

import math
from collections.abc import Sequence
from functools import cache

from scipy.special import stdtr, stdtrit

FEWEST_UNITS = 5  # With fewer, a test's verdict would rest on normality alone.
LEVEL = 0.05


def mean_and_error(values: Sequence[float]) -> tuple[float, float]:
    """The mean and its standard error, which is NaN for a single value."""
    n, mean = len(values), sum(values) / len(values)
    squares = sum((value - mean) * (value - mean) for value in values)
    return mean, math.sqrt(squares / (n * (n - 1))) if n > 1 else math.nan


@cache
def _critical(units: int) -> float:
    return float(stdtrit(units - 1, 1 - LEVEL / 2))


def interval(values: Sequence[float]) -> tuple[float, float] | None:
    """The 95% interval of the mean."""
    if len(values) < 3:  # Of two values it would span 25 standard errors, and say nothing.
        return None
    mean, error = mean_and_error(values)
    return mean - _critical(len(values)) * error, mean + _critical(len(values)) * error


def paired_p(differences: Sequence[float]) -> float:
    """The two-sided p-value of the paired t-test."""
    mean, error = mean_and_error(differences)
    if not error:
        return 0.0 if mean else 1.0
    return float(2 * stdtr(len(differences) - 1, -abs(mean / error)))


def holm(p_values: Sequence[float], family: int) -> list[float]:
    """Holm's correction of some of a `family` of tests, the others taken to be less significant.

    The leader is picked from the same scores, so any pair could have been tested: the family is
    all pairs of entrants, and not only those with the leader.
    """
    corrected, highest = [1.0] * len(p_values), 0.0
    for step, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (family - step) * p_values[index]))
        corrected[index] = highest
    return corrected
