from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.forms.writing import TEXT, answer_columns, write_table
from stylecontent_plugins.readers.columns import Columns, Decimal
from stylecontent_plugins.readers.tables import SUFFIXES, read_table
from stylecontent_plugins.tasks.applying import SYNTHESISED

BLANKS = ("", "?", "NA", "NaN", "nan")


class TableForm:
    """The table comes back with a `predicted` column: a label, or whether the row was filled in."""

    description = "a table"
    settings: ClassVar[dict[str, Any]] = {
        "encoding": str,
        "decimal": Decimal,
        "sheet": str,
        "rename": dict[str, str],
        "relabel": dict[str, dict[str, str]],
    }

    def suits(self, source: Path, like: Samples) -> bool:
        return source.suffix.lower() in (*SUFFIXES, ".txt") and len(like.shape) == 1

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        _, table = _open(source, like, settings)
        features = _features(table, like)
        table = replace(table, cells=table.cells[_measured(table, features)])
        if not len(table.cells):
            raise InputError(f"{source} has no row with measurements. Give it some.")
        factors = {name: table.text(name) for name in like.factors if table.matches(name)}
        notes = [f'{source} has no column "{like.style}", so its rows are taken to share one.']
        if like.style in factors:
            factors[like.style], notes = table.labels(like.style), []
        for name in factors.keys() & settings.get("relabel", {}).keys():
            factors[name] = np.array([settings["relabel"][name].get(x, x) for x in factors[name]])
        values = table.numbers(features)
        return replace(like, values=values, factors=factors, annotations={}, notes=tuple(notes))

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        original, table = _open(source, result, settings)
        features, rows = _features(table, result), len(table.cells)
        measured = _measured(table, features)

        def spread(values: list[Any]) -> list[Any]:
            given = iter(values)
            return [next(given) if here else None for here in measured]

        columns: dict[str, list[Any]] = {name: table.cells[name].tolist() for name in table.names}
        if to.suffix.lower() not in TEXT:  # These formats tell numbers from text.
            columns = {name: _typed(cells) for name, cells in columns.items()}
            numbers = replace(table, cells=table.cells[measured]).numbers(features)
            columns |= {name: spread(numbers[:, i].tolist()) for i, name in enumerate(features)}
            if result.meta.get(SYNTHESISED):
                labels = [table.find(name) for name in result.factors if table.matches(name)]
                columns |= {name: table.cells[name].tolist() for name in labels}
        if result.meta.get(SYNTHESISED):
            answers: dict[str, list[Any]] = {"predicted": ["no"] * rows}
            columns = _completed(columns, answers["predicted"], table, features, measured, result)
        else:
            answers = {name: spread(values) for name, values in answer_columns(result).items()}
        header = dict(zip(table.names, original.names, strict=True))
        for name in answers.keys() & {*header.values()}:
            raise InputError(
                f'{source} already has a column "{name}". Rename it, so it is not lost.'
            )
        named = {header.get(name, name): cells for name, cells in columns.items()}
        commas = table.delimiter != "," and any(
            table.cells[f].str.contains(",").any() for f in features
        )
        write_table(to, named | answers, table.delimiter, "," if commas else ".")


def _open(source: Path, like: Samples, settings: dict[str, Any]) -> tuple[Columns, Columns]:
    """The table as it is, and with its columns renamed as in training."""
    rename = settings.get("rename", {})
    expected = (like.style, like.content, *like.meta.get("features", ()), *rename)
    options = {key: settings[key] for key in ("encoding", "decimal", "sheet") if key in settings}
    table = read_table(source, expected, **options)
    return table, table.renamed(rename)


def _features(table: Columns, like: Samples) -> list[str]:
    """The features' columns: by name, or in their order if training gave them no names."""
    if "features" in like.meta:
        return [table.find(name) for name in like.meta["features"]]
    labels = {found for name in like.factors for found in table.matches(name)}
    return table.numeric([name for name in table.names if name not in labels])


def _measured(table: Columns, features: list[str]) -> Array:
    """The rows that hold anything but labels. The others are cells to fill in."""
    return np.asarray(~table.cells[features].isin(BLANKS).all(axis="columns"), bool)


def _typed(cells: list[str]) -> list[Any]:
    """A column as numbers, if that loses nothing of its text, as it would of 01."""
    for kind in (int, float):
        with suppress(ValueError):
            values = [kind(cell) if cell else None for cell in cells]
            pairs = zip(values, cells, strict=True)
            if all(
                v is None or (abs(v) < 2**53 and cell in (str(v), f"{v:.0f}")) for v, cell in pairs
            ):
                return values
    return cells


def _completed(
    columns: dict[str, list[Any]],
    marks: list[str],
    table: Columns,
    features: list[str],
    measured: Array,
    result: Samples,
) -> dict[str, list[Any]]:
    """Put each new row in the blank row that has its labels, or else at the end."""
    names = [table.find(name) if table.matches(name) else name for name in result.factors]
    for name in names:
        columns.setdefault(name, [None] * len(marks))
    blank = {tuple(columns[name][row] for name in names): row for row in np.flatnonzero(~measured)}
    every = zip(*(labels.tolist() for labels in result.factors.values()), strict=True)
    for labels, values in zip(every, result.values.tolist(), strict=True):
        row = blank.get(labels, len(marks))
        if row == len(marks):
            for cells in (*columns.values(), marks):
                cells.append(None)
        marks[row] = "yes"
        for name, cell in zip([*names, *features], [*labels, *values], strict=True):
            columns[name][row] = cell
    return columns
