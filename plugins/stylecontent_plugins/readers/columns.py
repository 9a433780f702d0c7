"""A table's columns of text, found by name and read as labels or as numbers."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np

from stylecontent import Array, InputError
from stylecontent_plugins.readers import numerals
from stylecontent_plugins.readers.numerals import MARKS, OTHER_MARK, Decimal

UNNAMED = "Unnamed: "
"""With its place, the name of a column that has none. pandas calls it the same."""


def folded(name: str) -> str:
    """A column's name without its case, spaces and underscores."""
    return "".join(unicodedata.normalize("NFKC", name).replace("_", " ").split()).casefold()


def listed(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, with the middle of a long list left out."""
    return ", ".join(names if len(names) <= most else [*names[: most - 2], "...", *names[-2:]])


@dataclass(frozen=True)
class Columns:
    names: list[str]
    rows: Array
    """Each row's number in the file."""
    cells: Any
    """One pandas Series of all the text, row after row. A DataFrame would cost a call for each
    column, and a table may have thousands."""
    where: str
    """The file, for messages."""
    decimal: Decimal | None = None
    """The decimal mark, if it is not to be told from the numbers."""
    delimiter: str = ","
    nominal: frozenset[str] = frozenset()
    """The columns that the file declares to be labels."""

    def __len__(self) -> int:
        return len(self.rows)

    def matches(self, name: str) -> list[str]:
        """The column of that name, or else those that differ from it only in case and spaces."""
        return [name] if name in self._places else self._spellings.get(folded(name), [])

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
        header = [new.get(name, name) for name in self.names]
        name, count = Counter(header).most_common(1)[0]
        if count > 1:
            raise InputError(f'{self.where} has a column "{name}" already. Choose another name.')
        return replace(self, names=header, nominal=frozenset(new.get(n, n) for n in self.nominal))

    def take(self, keep: Array) -> Self:
        """The rows where `keep` is true."""
        cells = self.cells[np.repeat(keep, len(self.names))]
        return replace(self, rows=self.rows[keep], cells=cells)

    def without(self, names: Sequence[str]) -> Self:
        keep = ~np.isin(self.names, names)
        cells = self.cells[np.tile(keep, len(self))]
        return replace(self, names=list(compress(self.names, keep)), cells=cells)

    def joined(self, names: Sequence[str]) -> Any:
        """These columns end to end, as one Series."""
        places = np.array([self._places[self.find(name)] for name in names], int)
        return self.cells.take(np.add.outer(places, len(self.names) * np.arange(len(self))).ravel())

    def as_lists(self) -> dict[str, list[Any]]:
        """Every column, exactly as it is written."""
        cells = self.cells.to_numpy(object).reshape(len(self), len(self.names))
        return dict(zip(self.names, cells.T.tolist(), strict=True))

    def text(self, name: str) -> Array:
        """A column as it is written, with one spelling for each accented letter."""
        return np.array(self.joined([name]).str.normalize("NFC").tolist(), dtype=str)

    def labels(self, name: str) -> Array:
        """A column in which every row must have a label."""
        labels = self.text(name)
        if (labels == "").any():
            raise InputError(
                f"{self._place(name, int(np.argmax(labels == '')))} is empty. "
                "Give every row its label, and remove totals and notes."
            )
        return labels

    def gaps(self, names: Sequence[str]) -> Array:
        """Where these columns are empty or hold such as NA, shaped (rows, names)."""
        return self._by_row(numerals.is_gap(self.joined(names)))

    def number_like(self, names: Sequence[str]) -> Array:
        """Where these columns hold what looks like a number, shaped (rows, names)."""
        return self._by_row(numerals.is_number_like(self.joined(names)))

    def numeric(self, names: Sequence[str]) -> list[str]:
        """Those columns most of whose entries are numbers. The rest are then faults, not labels."""
        numbers = self.number_like(names).sum(axis=0)
        words = len(self) - numbers - self.gaps(names).sum(axis=0)
        mostly = numbers >= np.maximum(words, 1)
        return [name for name in compress(names, mostly) if name not in self.nominal]

    def numbers(self, names: Sequence[str], remedy: str = "Mend or remove the row.") -> Array:
        """These columns, in this order, shaped (rows, names)."""
        cells = self.joined(names)

        def first(mask: Array) -> str:
            column, row = divmod(int(mask.argmax()), len(self))
            cell = cells.iloc[mask.argmax()]
            return self._place(names[column], row) + (f' holds "{cell[:40]}"' if cell else "")

        if self.decimal:
            mark = MARKS[self.decimal]
        else:
            mark, doubtful = numerals.decimal_mark(cells, self.delimiter)
            if doubtful.any():
                raise InputError(
                    f"{first(doubtful)}, whose mark may part decimals or thousands. "
                    "Set dataset.decimal=point or dataset.decimal=comma."
                )
        values = numerals.parsed(cells, mark)
        if (bad := ~np.isfinite(values)).any():
            cell = cells.iloc[[bad.argmax()]]
            fault = ", which is not a number" if cell.item() else " is empty"
            if np.isfinite(numerals.parsed(cell, OTHER_MARK[mark])).all():
                fault += f' when the decimal mark is "{mark}"'
            raise InputError(f"{first(bad)}{fault}. {remedy}")
        return self._by_row(values).copy()

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.names:
            spellings[folded(name)].append(name)
        return spellings

    def _by_row(self, joined: Array) -> Array:
        return joined.reshape(-1, len(self)).T

    def _place(self, name: str, row: int) -> str:
        return f'{self.where}, row {self.rows[row]}, column "{self.find(name)}"'
