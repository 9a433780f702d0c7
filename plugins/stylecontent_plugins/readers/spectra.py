"""A user's table of spectra, with wavelengths across the header or down the first column."""

import re
from collections import Counter
from itertools import compress

import numpy as np

from stylecontent import Array, InputError
from stylecontent_plugins.algorithms.colorimetry import WAVELENGTHS, resample
from stylecontent_plugins.readers.columns import UNNAMED, Columns

WAVELENGTH = re.compile(r"(?:nm|[a-z])?[ _]?(\d{3,4}(?:[.,]\d+)?)[ _]?(?:nm)?", re.IGNORECASE)
"""A column's name: 400, 400.0, 400 nm, nm400 or R400."""
DOWN = re.compile(r"wave|lambda|λ|^nm$", re.IGNORECASE)
"""The name of a column that holds wavelengths."""
HEADINGS = ("name", "id", "sample", "surface", "light", "nm", "wavelength", "wavelength (nm)")
"""Likely names of the first column, by which the header is told from titles and data."""


def read_spectra(table: Columns) -> dict[str, Array]:
    """Each spectrum by its name, sampled at `WAVELENGTHS`."""
    across = {name: found[1] for name in table.names if (found := WAVELENGTH.fullmatch(name))}
    down = [name for name in table.names if DOWN.search(name)]
    if down or len(across) < 2:
        names, wavelengths, spectra = _in_columns(table, (down or table.names)[0])
    else:
        names, wavelengths, spectra = _in_rows(table, across)
    _check(table.where, names, wavelengths, spectra)
    order = np.argsort(wavelengths)
    # A meter's noise can take a dark sample a little below zero.
    return dict(zip(names, resample(wavelengths[order], spectra[:, order]).clip(0), strict=True))


def _in_columns(table: Columns, wavelengths: str) -> tuple[list[str], Array, Array]:
    """Only a column of words alone is no spectrum. In any other, a word or a gap is a fault."""
    numbers, gaps = table.number_like(table.names), table.gaps(table.names)
    spectral = compress(table.names, np.asarray(numbers.any(axis=0) | gaps.all(axis=0)))
    names = [name for name in spectral if name != wavelengths and not _is_index(table, name)]
    if not names or not table.numeric([wavelengths]):
        raise InputError(
            f"{table.where} holds no spectra. Put wavelengths in nm across the header, with a "
            "spectrum in each row; or down the first column, with a spectrum in each other."
        )
    values = table.numbers([wavelengths, *names], "Mend it, or remove its row or column.").T
    return names, values[0], values[1:]


def _in_rows(table: Columns, wavelengths: dict[str, str]) -> tuple[list[str], Array, Array]:
    others = [n for n in table.names if n not in wavelengths and not _is_index(table, n)]
    numbered = [f"spectrum {row + 1}" for row in range(len(table))]
    return (
        table.labels(others[0]).tolist() if others else numbered,
        np.array([float(text.replace(",", ".")) for text in wavelengths.values()]),
        table.numbers(list(wavelengths)),
    )


def _is_index(table: Columns, name: str) -> bool:
    """Whether a column is the row numbers that pandas and R write first, without a name."""
    return name == f"{UNNAMED}0" and all(map(str.isdigit, table.text(name)))


def _check(where: str, names: list[str], wavelengths: Array, spectra: Array) -> None:
    if wavelengths.min() > WAVELENGTHS[0] or wavelengths.max() < WAVELENGTHS[-1]:
        raise InputError(
            f"{where} has wavelengths from {wavelengths.min():g} to {wavelengths.max():g}. "
            f"Give them in nm, covering {WAVELENGTHS[0]} to {WAVELENGTHS[-1]}."
        )
    for what, values in (("spectrum", names), ("wavelength", wavelengths.tolist())):
        value, count = Counter(values).most_common(1)[0]
        if count > 1:
            raise InputError(f'{where} has the {what} "{value}" {count} times. Keep one of each.')
    visible = (wavelengths >= WAVELENGTHS[0]) & (wavelengths <= WAVELENGTHS[-1])
    for name, spectrum in zip(names, spectra[:, visible], strict=True):
        if not spectrum.sum() > 0 or spectrum.min() < -0.1 * spectrum.max():
            raise InputError(f'{where}: "{name}" is black or negative. Mend or remove it.')
