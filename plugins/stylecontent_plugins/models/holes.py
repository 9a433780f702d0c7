"""Tables with missing cells or unequal repeats: checking them, and making them ready to fit."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Incompatible, Samples
from stylecontent_plugins.algorithms import imputation
from stylecontent_plugins.algorithms.threads import serial_blas
from stylecontent_plugins.tables import occupied

FIXED_RIDGE = 1e-3  # For models with no such setting. Validating it would triple a small fit.
GUESS = 0.1  # The weight of a predicted cell, in samples: it decides only what the data leave open.


@dataclass(frozen=True)
class Filled:
    y: Array
    """The cell means, with predictions in the holes."""
    weights: Array | None
    """None if all cells weigh the same."""
    diagnostics: dict[str, float]


def filled(means: Array, counts: Array, ridge: float | None, rng: Generator) -> Filled:
    """Weight each cell by its samples, and predict the empty ones. A null ridge is validated."""
    if counts.all():
        return Filled(means, None if counts.min() == counts.max() else counts, {})
    observed = counts > 0
    with serial_blas():
        ridge = ridge or imputation.choose_ridge(means, observed, rng)
        y = imputation.impute(means, observed, ridge)
    facts = {"missing_cells": int(np.sum(~observed)), "ridge": ridge}
    return Filled(y, np.where(observed, counts, GUESS), facts)


def check_rank(setting: str, rank: float | None, data: Samples, factor: str) -> None:
    levels = len(data.levels(factor))
    if isinstance(rank, int) and rank > levels:
        raise Incompatible(
            f"model.{setting}={rank} is more than the {levels} levels of {factor} in the training "
            f"data. Use {levels} or fewer."
        )


def check_table(
    data: Samples, factors: Sequence[str], ranks: Mapping[str, tuple[str, float | None]]
) -> None:
    """Refuse what the observed cells cannot determine. `ranks` has a factor's setting and value."""
    observed = occupied(data, factors)
    sizes, lengths = dict(zip(factors, observed.shape, strict=True)), observed.shape
    given = {factor: pair for factor, pair in ranks.items() if pair[1] is not None}
    for factor, (setting, rank) in given.items():
        check_rank(setting, rank, data, factor)
        sizes[factor] = rank if isinstance(rank, int) else 1
    named = [f"model.{name}={rank}" for name, rank in given.values() if isinstance(rank, int)]
    if not named or observed.all():
        return
    stated, unknowns = " with ".join(named), math.prod(sizes.values())
    if unknowns > observed.sum():
        raise Incompatible(
            f"The {observed.sum()} observed cells cannot determine {stated}, which needs at least "
            f"{unknowns}. Lower the rank, or set it to null."
        )
    for axis, factor in enumerate(factors):
        cells = np.moveaxis(observed, axis, 0).reshape(lengths[axis], -1).sum(axis=1)
        if sizes[factor] == lengths[axis] and cells.min() < unknowns // lengths[axis]:
            warnings.warn(
                f'{factor} "{data.levels(factor)[cells.argmin()]}" has too few cells to determine '
                f"{stated}, so its fit leans on predicted ones. Lower the rank to avoid that.",
                stacklevel=1,
            )
