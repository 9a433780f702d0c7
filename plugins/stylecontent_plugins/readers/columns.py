"""A table's columns of text, found by name and read as labels or as numbers."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from typing import Any, Literal, Self

import numpy as np

from stylecontent import Array, InputError

Decimal = Literal["point", "comma"]

GAPS = ("", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "?", "-", ".")
MINUS = "\N{MINUS SIGN}"
SEPARATORS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
# Also what only looks like a number, such as 12%, $5, (3.5) or 160 Hz: it must not pass for text.
NUMBER_LIKE = (
    rf"[-+{MINUS}('$€£<> ]*[.,]?\d[\d.,{SEPARATORS}]*([eE][-+]?\d+)?"
    rf"([-)%$€£°]|[{SEPARATORS}][^\d ]{{1,3}})?"
)
MARKS = {"point": ".", "comma": ","}
OTHER_MARK = {".": ",", ",": "."}


@lru_cache(maxsize=2**16)
def folded(name: str) -> str:
    """A column's name without its case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name)).casefold()


@dataclass(frozen=True)
class Columns:
    cells: Any
    """A DataFrame of text, indexed by the rows' numbers in the file."""
    where: str
    """The file, for messages."""
    decimal: Decimal | None = None
    """The decimal mark, if it is not to be told from the numbers."""
    delimiter: str = ","
    nominal: frozenset[str] = frozenset()
    """The columns that the file declares to be labels."""

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def matches(self, name: str) -> list[str]:
        """The column of that name, or else those that differ from it only in case and spaces."""
        if name in self.cells:
            return [name]
        return [column for column in self.names if folded(column) == folded(name)]

    def find(self, name: str) -> str:
        """The header's spelling of `name`."""
        found = self.matches(name)
        if len(found) > 1:
            raise InputError(
                f'"{name}" could be "{found[0]}" or "{found[1]}" in {self.where}. Spell it exactly.'
            )
        if not found:
            raise InputError(
                f'{self.where} has no column "{name}". Its columns are: {listed(self.names, 40)}.'
            )
        return found[0]

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With new names for those of the old `names` that are here."""
        new = {self.find(old): name for old, name in names.items() if self.matches(old)}
        cells = self.cells.rename(columns=new)
        for name in cells.columns[cells.columns.duplicated()]:
            raise InputError(f'{self.where} has a column "{name}" already. Choose another name.')
        return replace(self, cells=cells, nominal=frozenset(new.get(n, n) for n in self.nominal))

    def text(self, name: str) -> Array:
        """A column as it is written, with one spelling for each accented letter."""
        return np.array(self.cells[self.find(name)].str.normalize("NFC").tolist(), dtype=str)

    def labels(self, name: str) -> Array:
        """A column in which every row must have a label."""
        labels = self.text(name)
        if (labels == "").any():
            raise InputError(
                f"{self._place(name, int(np.argmax(labels == '')))} is empty. "
                "Give every row its label, and remove totals and notes."
            )
        return labels

    def numeric(self, names: Sequence[str]) -> list[str]:
        """Those columns most of whose entries are numbers. The rest are then faults, not labels."""
        cells = self._joined(names)
        numbers, gaps = (
            mask.to_numpy(bool).reshape(len(names), len(self.cells)).sum(axis=1)
            for mask in (cells.str.fullmatch(NUMBER_LIKE), cells.str.lower().isin(GAPS))
        )
        mostly = numbers >= np.maximum(len(self.cells) - numbers - gaps, 1)
        return [name for name in compress(names, mostly) if name not in self.nominal]

    def numbers(self, names: Sequence[str], remedy: str = "Mend or remove the row.") -> Array:
        """These columns, in this order, shaped (rows, names)."""
        cells = self._joined(names)

        def first(mask: Array) -> str:
            column, row = divmod(int(mask.argmax()), len(self.cells))
            cell = cells.iloc[mask.argmax()]
            return self._place(names[column], row) + (f' holds "{cell[:40]}"' if cell else "")

        decimal = MARKS[self.decimal] if self.decimal else self._decimal_mark(cells, first)
        values = _parsed(cells, decimal)
        if (bad := ~np.isfinite(values)).any():
            cell = cells.iloc[[bad.argmax()]]
            fault = ", which is not a number" if cell.item() else " is empty"
            if np.isfinite(_parsed(cell, OTHER_MARK[decimal])).all():
                fault += f' when the decimal mark is "{decimal}"'
            raise InputError(f"{first(bad)}{fault}. {remedy}")
        return values.reshape(len(names), len(self.cells)).T.copy()

    def _joined(self, names: Sequence[str]) -> Any:
        """The columns end to end. One pass over them all is far quicker than one over each."""
        import pandas as pd

        nothing = pd.Series([], dtype="string[pyarrow]")
        columns = [self.cells[self.find(name)] for name in names]
        return pd.concat([nothing, *columns], ignore_index=True)

    def _place(self, name: str, row: int) -> str:
        return f'{self.where}, row {self.cells.index[row]}, column "{self.find(name)}"'

    def _decimal_mark(self, cells: Any, first: Callable[[Array], str]) -> str:
        """The mark under which more cells are numbers. If only their values differ, stop."""
        commas = cells.str.contains(",", regex=False).to_numpy(bool)
        if self.delimiter == "," and not commas.any():
            return "."
        point, comma = (_parsed(cells, mark) for mark in ".,")
        if lead := np.isfinite(point).sum() - np.isfinite(comma).sum():
            return "." if lead > 0 else ","
        differs = np.abs(point - comma) > 0
        # Is 1.234 a thousand and more? It may be beside semicolons, or beside tabs and 987.
        if self.delimiter == "," or (self.delimiter != ";" and differs.all()):
            differs &= commas
        if differs.any():
            raise InputError(
                f"{first(differs)}, whose mark may part decimals or thousands. "
                "Set dataset.decimal=point or dataset.decimal=comma."
            )
        return "."


def _parsed(cells: Any, decimal: str) -> Array:
    """Text as numbers, or NaN. Thousands may be set apart, but only in groups of three."""
    plain = cells.str.fullmatch(PLAIN)
    if decimal == "," or not plain.all():
        separator, mark = f"[{SEPARATORS}{OTHER_MARK[decimal]}]", re.escape(decimal)
        cells = cells.str.replace(MINUS, "-")
        grouped = cells.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+({mark}\d*)?")
        cells = cells.mask(grouped, cells.str.replace(separator, "", regex=True))
        plain = cells.str.fullmatch(PLAIN.replace(r"\.", mark))
        cells = cells.str.replace(decimal, ".").where(plain, "nan")
    return np.asarray(cells.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan))


def listed(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, with the middle of a long list left out."""
    return ", ".join(names if len(names) <= most else [*names[: most - 2], "...", *names[-2:]])
