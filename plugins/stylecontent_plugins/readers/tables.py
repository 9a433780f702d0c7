"""Table files as text cells under their header: CSV, TSV, ARFF, xlsx and Parquet."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from stylecontent import InputError, did_you_mean
from stylecontent_plugins.readers.columns import Columns, Decimal, folded
from stylecontent_plugins.readers.files import reading, require_memory

SUFFIXES = (".csv", ".tsv", ".arff", ".xlsx", ".parquet")
DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # Rows that are not empty.
BATCH = 100_000  # Cells.
MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first.
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
ARFF_VALUE = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""

Row = tuple[int, list[str]]
"""A row's number in its file, and its cells."""


class Reading(NamedTuple):
    """A file's rows under one delimiter, or on one sheet."""

    merit: tuple[int, bool, int, int]
    """The expected names in the header; whether it is as wide as the data; their width; and how
    near the top it is."""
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
    check_size(file)
    with reading(file, "a table"):
        match file.suffix.lower():
            case ".parquet":
                return _parquet(file, decimal)
            case ".xlsx":
                return _workbook(file, expected, decimal, sheet)
            case ".arff":
                return _arff(file, read_text(file, encoding))
            case ".xls" | ".ods" | ".numbers":
                raise InputError(f"{file} is in a format that is not read. Save it as xlsx or CSV.")
        text = read_text(file, encoding)
        # Under a wrong delimiter, a wide table's whole row is one cell.
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        readings = {d: _from_header(_delimited(text, d), expected) for d in DELIMITERS}
        delimiter = max(readings, key=lambda d: readings[d].merit)
        rows = _with_quotes_closed(file, readings[delimiter].rows, delimiter)
        return Columns(_frame(str(file), rows), str(file), decimal, delimiter)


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


def read_text(file: Path, encoding: str) -> str:
    """A file's text, in the encoding of its byte-order mark if it has one."""
    data = file.read_bytes()
    encoding = next((name for mark, name in MARKS.items() if data.startswith(mark)), encoding)
    remedy = "Save it as UTF-8, or name its encoding, as in dataset.encoding="
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"dataset.encoding={encoding} is unknown. Try utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line} is not {encoding} text. {remedy}cp1252.") from None
    if "\0" in text:
        raise InputError(f"{file} is not {encoding} text. {remedy}utf-16-le.")
    return text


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
        return Reading((0, False, 0, 0), [])
    widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    usual = median_low(widths)
    # A title is narrower than the data. So, by one, is a header over a column of row names.
    scores = [
        (len(wanted.intersection(map(folded, cells))), width >= max(usual - 1, 2))
        for (_, cells), width in zip(top, widths, strict=True)
    ]
    start = scores.index(max(scores))
    return Reading((*scores[start], min(widths[start], usual), -start), chain(top[start:], rows))


def _frame(where: str, rows: Iterable[Row]) -> Any:
    """A DataFrame of text, indexed by row number. The first of `rows` is the header."""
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
    by_row = pa.chunked_array(batches, pa.large_string()).combine_chunks()
    columns = (by_row.take(np.arange(place, len(by_row), width)) for place in range(width))
    return _tidy(where, header, columns, numbers)


def _tidy(where: str, header: Iterable[str], columns: Iterable[Any], numbers: Sequence[int]) -> Any:
    """Arrow columns of text as a DataFrame, stripped, and without blank columns."""
    import pandas as pd
    from pyarrow import compute

    if not numbers:
        raise InputError(f"{where} has no rows of data. Give a header row, and rows below it.")
    kept = {}
    for place, (title, column) in enumerate(zip(header, columns, strict=True)):
        cells = pd.arrays.ArrowStringArray(compute.utf8_trim_whitespace(column))
        name = " ".join(title.split())
        if name in kept:
            raise InputError(f'{where} has two columns called "{name}". Rename one.')
        if name or (cells != "").any():
            kept[name or f"Unnamed: {place}"] = cells
    return pd.DataFrame(kept, index=numbers)


def _workbook(
    file: Path, expected: Collection[str], decimal: Decimal | None, sheet: str | None
) -> Columns:
    from openpyxl import load_workbook

    def rows(page: Any) -> Iterator[Row]:
        page.reset_dimensions()  # Some programs write wrong ones, which would cut the table short.
        for number, cells in enumerate(page.iter_rows(values_only=True), 1):
            yield number, ["" if cell is None else str(cell) for cell in cells]

    with warnings.catch_warnings(action="ignore"):  # Remarks on styles, which do not matter here.
        book = load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        names = [page.title for page in book.worksheets]
        if sheet is not None and sheet not in names:
            raise InputError(f'{file} has no sheet "{sheet}". {did_you_mean(sheet, names)}')
        readings = {n: _from_header(rows(book[n]), expected) for n in ([sheet] if sheet else names)}
        best = max(readings, key=lambda name: readings[name].merit)
        for name, other in readings.items():
            if name != best and other.merit[0] == readings[best].merit[0] > 0:
                raise InputError(
                    f'Sheets "{best}" and "{name}" of {file} both have the columns. '
                    "Choose one with dataset.sheet, or put all rows on one."
                )
        where = f'{file}, sheet "{best}"'
        return Columns(_frame(where, readings[best].rows), where, decimal)


def _parquet(file: Path, decimal: Decimal | None) -> Columns:
    import pandas as pd
    import pyarrow as pa

    frame = pd.read_parquet(file, dtype_backend="pyarrow")
    frame = frame.reset_index(drop=not any(frame.index.names))
    columns = (pa.array(cells.astype("string[pyarrow]").fillna("")) for _, cells in frame.items())
    cells = _tidy(str(file), map(str, frame.columns), columns, range(1, len(frame) + 1))
    return Columns(cells, str(file), decimal)


def _arff(file: Path, text: str) -> Columns:
    """Not by SciPy, whose reader refuses string attributes and labels outside ASCII."""

    def unquoted(value: str) -> str:
        if re.fullmatch(ARFF_VALUE, value):
            return re.sub(r"\\(.)", r"\1", value[1:-1])
        return "" if value == "?" else value

    attribute = re.compile(rf"@attribute\s+({ARFF_VALUE}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
    value = re.compile(rf"(?:^|,)\s*({ARFF_VALUE}|[^,]*)")
    header, nominal, rows = [], set(), []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if declared := attribute.match(line):
            header.append(unquoted(declared[1]))
            if not declared[2].lower().startswith(("real", "numeric", "integer")):
                nominal.add(header[-1])
        elif line.startswith("{"):
            raise InputError(f"{file}, row {number} is sparse ARFF. Save it with every value.")
        elif line and not line.startswith(("%", "@")):
            rows.append((number, [unquoted(cell.strip()) for cell in value.findall(line)]))
    if not header:
        raise InputError(f"{file} has no @attribute line. If it is CSV, end its name in .csv.")
    cells = _frame(str(file), [(0, header), *rows])
    return Columns(cells, str(file), "point", nominal=frozenset(nominal))
