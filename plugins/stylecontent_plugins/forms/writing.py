"""Tables and images as files. Text is written so that it stays text."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from stylecontent import Array, InputError, Samples, as_cell
from stylecontent_plugins.readers import glyphs, pictures, tables

TEXT = (".csv", ".tsv", ".txt")
TABLES = (*tables.SUFFIXES, ".txt")
SHEET = (1_048_576, 16_384)  # The most rows and columns that Excel opens.


def names_table(path: Path) -> bool:
    return path.suffix.lower() in TABLES


def answer_columns(result: Samples) -> dict[str, list[Any]]:
    """The predicted label, and each answer that is one number a row."""
    labels = {name: rows for name, rows in result.factors.items() if name == "predicted"}
    numbers = {name: rows for name, rows in result.annotations.items() if rows.ndim == 1}
    return {name: rows.tolist() for name, rows in (labels | numbers).items()}


def write_table(
    file: Path, columns: Mapping[str, Sequence[Any]], delimiter: str = ",", decimal: str = "."
) -> None:
    """Write in the format that the file's suffix names. Cells are text, numbers or None."""
    rows = zip(*columns.values(), strict=True)
    match file.suffix.lower():
        case ".parquet":
            import pyarrow.parquet

            pyarrow.parquet.write_table(pyarrow.table(dict(columns)), file)
        case ".xlsx":
            _write_workbook(file, [list(columns), *rows])
        case ".arff":
            _write_arff(file, columns)
        case suffix if suffix in TEXT:
            # A table that came with semicolons keeps them, but tabs do not belong in a .csv.
            delimiter = {".tsv": "\t", ".csv": delimiter.replace("\t", ",")}.get(suffix, delimiter)
            decimal = "." if decimal == delimiter else decimal
            _write_text(file, chain([list(columns)], rows), delimiter, decimal)
        case _:
            raise InputError(
                f"{file.name} names no table. End it in .csv, .tsv, .xlsx, .parquet or .arff."
            )


def _write_text(file: Path, rows: Iterable[Sequence[Any]], delimiter: str, decimal: str) -> None:
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(
            [repr(c).replace(".", decimal) if isinstance(c, float) else as_cell(c) for c in row]
            for row in rows
        )


def _write_workbook(file: Path, rows: Sequence[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(rows) > SHEET[0] or len(rows[0]) > SHEET[1]:
        raise InputError(
            f"{file.name} would have {len(rows):,} rows and {len(rows[0]):,} columns, which is "
            "more than Excel opens. End it in .csv or .parquet."
        )
    book = Workbook()
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                cell = book.active.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                cell.data_type = "s"  # Or else text that begins with = is stored as a formula.
            else:
                book.active.cell(number, column, value)
    book.save(file)


def _write_arff(file: Path, columns: Mapping[str, Sequence[Any]]) -> None:
    def word(cell: Any) -> str:
        if isinstance(cell, str):
            return "'" + re.sub(r"['\\]", r"\\\g<0>", " ".join(cell.splitlines())) + "'"
        return "?" if cell is None else repr(float(cell))

    lines = ["@relation answers"]
    for name, cells in columns.items():
        labels = [word(cell) for cell in dict.fromkeys(cells) if isinstance(cell, str)]
        lines.append(
            f"@attribute {word(name)} {'{' + ','.join(labels) + '}' if labels else 'numeric'}"
        )
    lines += ["@data", *(",".join(map(word, row)) for row in zip(*columns.values(), strict=True))]
    file.write_text("\n".join(lines) + "\n", "utf-8")


def write_image(file: Path, image: Array, ink: bool = False) -> None:
    from PIL import Image

    file.parent.mkdir(parents=True, exist_ok=True)
    shades = np.clip(1 - image if ink else image, 0, 1)
    Image.fromarray(np.round(255 * shades).astype(np.uint8)).save(file)


def need_folder(to: Path) -> None:
    if to.suffix.lower() in (*TABLES, *pictures.SUFFIXES, *glyphs.SUFFIXES):
        raise InputError(
            f"The answer is several files, and {to.name} names one. Give --to a folder."
        )
    to.mkdir()


def inside(folder: Path, name: str) -> Path:
    """The place in `folder` for an input's path, even one that is absolute or leads upward."""
    return folder.joinpath(*("%2E%2E" if part == ".." else part for part in name.split("/")))


def file_name(label: str, others: Collection[str]) -> str:
    """A label as a name that is safe on any system, even one that takes A and a for the same."""
    name = re.sub(r'[\x00-\x1f"%*/:<>?\\|]|^\.|[._ ]$', lambda c: f"%{ord(c[0]):02X}", label)
    return f"{name}_" if label != label.lower() and label.lower() in others else name


def label_of(name: str, known: Collection[str]) -> str:
    """The label that a file's name stands for: itself, or what `file_name` made it from."""
    meant = unquote(name.removesuffix("_"))
    return meant if name not in known and meant in known else name
