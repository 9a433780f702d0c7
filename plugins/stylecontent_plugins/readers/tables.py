"""Table files as text cells under their header: CSV, TSV, ARFF, xlsx and Parquet."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from stylecontent import InputError, did_you_mean
from stylecontent_plugins.readers.arff import arff_rows
from stylecontent_plugins.readers.columns import UNNAMED, Columns, folded
from stylecontent_plugins.readers.files import read_text, reading, refuse_formats, require_memory
from stylecontent_plugins.readers.numerals import Decimal

SUFFIXES = (".csv", ".tsv", ".arff", ".xlsx", ".parquet")
DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # Rows that are not empty.
BATCH = 100_000  # Cells.

Row = tuple[int, list[str]]
"""A row's number in its file, and its cells."""


class Merit(NamedTuple):
    """How good a header is. The fields are compared in this order."""

    expected_names: int
    spans_the_data: bool
    width: int
    height: int
    """Zero at the top, and less further down."""


class Reading(NamedTuple):
    """A file's rows under one delimiter, or on one sheet."""

    merit: Merit
    rows: Iterable[Row]
    """From the header on, without the empty ones."""


def read_table(
    file: Path,
    expected: Collection[str] = (),
    *,
    encoding: str = "utf-8",
    decimal: Decimal | None = None,
    sheet: str | None = None,
) -> Columns:
    """Read a table. Its header is the row that holds most of the `expected` column names.

    The same test chooses a text file's delimiter and a workbook's sheet.
    """
    refuse_formats(file, (".xls", ".ods", ".numbers"), "xlsx or CSV")
    check_size(file)
    with reading(file, "a table"):
        match file.suffix.lower():
            case ".arff":
                rows, nominal = arff_rows(file, encoding)
                return replace(_columns(str(file), rows), decimal="point", nominal=nominal)
            case ".parquet":
                table = _columns(str(file), enumerate(_parquet_rows(file)))
            case ".xlsx":
                table = _workbook(file, expected, sheet)
            case _:
                table = _text_table(file, expected, encoding)
    return replace(table, decimal=decimal)


def check_size(file: Path) -> None:
    """Refuse a table that is too large, by an estimate of its cells' size while they are text."""
    with reading(file, "a table"):
        match file.suffix.lower():
            case ".parquet":
                from pyarrow.parquet import read_metadata

                facts = read_metadata(file)
                size = 30 * facts.num_rows * facts.num_columns
            case ".xlsx":
                with zipfile.ZipFile(file) as archive:
                    size = 2 * sum(member.file_size for member in archive.infolist())
            case _:
                size = 8 * file.stat().st_size
    require_memory(size, file, "Use fewer rows, or save the numbers for dataset=arrays.")


def _text_table(file: Path, expected: Collection[str], encoding: str) -> Columns:
    text = read_text(file, encoding)
    # Under a wrong delimiter, a wide table's whole row is one cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    readings = {d: _from_header(_delimited(text, d), expected) for d in DELIMITERS}
    delimiter = max(readings, key=lambda d: readings[d].merit)
    rows = _with_quotes_closed(file, readings[delimiter].rows, delimiter)
    return replace(_columns(str(file), rows), delimiter=delimiter)


def _delimited(text: str, delimiter: str) -> Iterator[Row]:
    # Split lazily: most delimiters are tried on the first rows alone.
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text))
    return enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1)


def _with_quotes_closed(file: Path, rows: Iterable[Row], delimiter: str) -> Iterator[Row]:
    """A cell may have several lines, but if one is as wide as a row, a quote has swallowed it."""
    for number, cells in rows:
        _, *further = "".join(cells).splitlines()
        if any(line.count(delimiter) >= max(len(cells) - 1, 1) for line in further):
            raise InputError(f"{file}, row {number} opens a quote and runs on. Close or remove it.")
        yield number, cells


def _from_header(every: Iterable[Row], expected: Collection[str]) -> Reading:
    wanted = set(map(folded, expected))
    rows = (row for row in every if any(map(str.strip, row[1])))
    top = list(islice(rows, HEADER_WITHIN))
    if not top:
        return Reading(Merit(0, False, 0, 0), [])
    widths = [sum(map(bool, map(str.strip, cells))) for _, cells in top]
    usual = median_low(widths)
    # Folding a row whole is far quicker than folding its cells.
    found = [len(wanted.intersection(folded("\0".join(cells)).split("\0"))) for _, cells in top]
    # A title is narrower than the data. So, by one, is a header over a column of row names.
    spans = [width >= max(usual - 1, 2) for width in widths]
    start = max(range(len(top)), key=lambda row: (found[row], spans[row]))
    merit = Merit(found[start], spans[start], min(widths[start], usual), -start)
    return Reading(merit, chain(top[start:], rows))


def _columns(where: str, rows: Iterable[Row]) -> Columns:
    """The first of `rows` is the header. Cells are stripped, and blank columns left out."""
    import pandas as pd
    import pyarrow as pa

    rows = iter(rows)
    _, header = next(rows, (0, []))
    width, numbers, batches = len(header), [], []
    # Arrow holds a short text in a fifth of Python's space, so few rows are Python's at once.
    while batch := list(islice(rows, 1 + BATCH // max(width, 1))):
        flat = []
        for number, cells in batch:
            if any(map(str.strip, cells[width:])):
                raise InputError(
                    f"{where}, row {number} has {len(cells)} cells, but the header has {width}. "
                    "Name every column, and put quotes around a cell that holds the delimiter."
                )
            numbers.append(number)
            flat += cells[:width] + [""] * (width - len(cells))
        batches.append(pa.array(flat, pa.large_string()))
    if not numbers:
        raise InputError(f"{where} has no rows of data. Give a header row, and rows below it.")
    names = [" ".join(title.split()) or f"{UNNAMED}{place}" for place, title in enumerate(header)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f'{where} has two columns called "{name}". Rename one.')
    text = pd.Series(pd.arrays.ArrowStringArray(pa.concat_arrays(batches))).str.strip()
    table = Columns(names, np.array(numbers), text, where)
    unnamed = [name for name in names if name.startswith(UNNAMED)]
    blank = [name for name in unnamed if (table.joined([name]) == "").all()]
    return table.without(blank) if blank else table


def _as_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def _workbook(file: Path, expected: Collection[str], sheet: str | None) -> Columns:
    from openpyxl import load_workbook

    def rows(page: Any) -> Iterator[Row]:
        page.reset_dimensions()  # Some programs write wrong ones, which would cut the table short.
        for number, cells in enumerate(page.iter_rows(values_only=True), 1):
            # openpyxl leaves Excel's escape for a carriage return as it is.
            yield number, [_as_text(cell).replace("_x000D_", "\r") for cell in cells]

    with warnings.catch_warnings(action="ignore"):  # Remarks on styles, which do not matter here.
        book = load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        names = [page.title for page in book.worksheets]
        if sheet is not None and sheet not in names:
            raise InputError(f'{file} has no sheet "{sheet}". {did_you_mean(sheet, names)}')
        readings = {n: _from_header(rows(book[n]), expected) for n in ([sheet] if sheet else names)}
        best = max(readings, key=lambda name: readings[name].merit)
        most = readings[best].merit.expected_names
        for name, other in readings.items():
            if name != best and 0 < other.merit.expected_names == most:
                raise InputError(
                    f'Sheets "{best}" and "{name}" of {file} both have the columns. '
                    "Choose one with dataset.sheet, or put all rows on one."
                )
        return _columns(f'{file}, sheet "{best}"', readings[best].rows)


def _parquet_rows(file: Path) -> Iterator[list[str]]:
    """The header, and then each row."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file) as table:
        # pandas stores an index without a name of its own under such a one.
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
        yield names
        for batch in table.iter_batches(batch_size=256):
            for row in zip(*(cells.to_pylist() for cells in batch.select(names)), strict=True):
                yield list(map(_as_text, row))
