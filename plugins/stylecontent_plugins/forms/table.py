from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.forms.inputs import TABLE_SETTINGS, open_table
from stylecontent_plugins.forms.writing import TEXT, answer_columns, names_table, write_table
from stylecontent_plugins.readers.columns import Columns
from stylecontent_plugins.tasks.applying import SYNTHESISED


class TableForm:
    """The table comes back with a `predicted` column: a label, or whether the row was filled in."""

    description = "a table"
    settings: ClassVar[dict[str, Any]] = {
        **TABLE_SETTINGS,
        "rename": dict[str, str],
        "relabel": dict[str, dict[str, str]],
    }

    def suits(self, source: Path, like: Samples) -> bool:
        return names_table(source) and len(like.shape) == 1

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        _, table = _open(source, like, settings)
        features = _features(table, like)
        table = table.take(_measured(table, features))
        if not len(table):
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
        features, columns = _features(table, result), table.as_lists()
        measured = _measured(table, features)
        if to.suffix.lower() not in TEXT:  # These formats tell numbers from text.
            labels = _labels(table, result) if result.meta.get(SYNTHESISED) else set()
            for name in columns.keys() - {*features, *labels}:
                columns[name] = _typed(columns[name])
            numbers = table.take(measured).numbers(features).T.tolist()
            for name, column in zip(features, numbers, strict=True):
                columns[name] = _spread(column, measured)
        if result.meta.get(SYNTHESISED):
            answers = {"predicted": _fill_in(columns, table, features, measured, result)}
        else:
            answers = {name: _spread(v, measured) for name, v in answer_columns(result).items()}
        for name in answers:
            if name in original.names:
                raise InputError(
                    f'{source} already has a column "{name}". Rename it, so it is not lost.'
                )
        header = dict(zip(table.names, original.names, strict=True))
        named = {header.get(name, name): cells for name, cells in columns.items()}
        commas = table.delimiter != "," and table.joined(features).str.contains(",").any()
        write_table(to, named | answers, table.delimiter, "," if commas else ".")


def _open(source: Path, like: Samples, settings: dict[str, Any]) -> tuple[Columns, Columns]:
    """The table as it is, and with its columns renamed as in training."""
    rename = settings.get("rename", {})
    expected = (like.style, like.content, *like.meta.get("features", ()), *rename)
    table = open_table(source, expected, settings)
    return table, table.renamed(rename)


def _labels(table: Columns, like: Samples) -> set[str]:
    """The columns that hold factors."""
    return {found for name in like.factors for found in table.matches(name)}


def _features(table: Columns, like: Samples) -> list[str]:
    """The features' columns: by name, or in their order if training gave them no names."""
    if "features" in like.meta:
        return [table.find(name) for name in like.meta["features"]]
    labels = _labels(table, like)
    return table.numeric([name for name in table.names if name not in labels])


def _measured(table: Columns, features: list[str]) -> Array:
    """The rows that hold anything but labels. The others are cells to fill in."""
    return np.asarray(~table.gaps(features).all(axis=1))


def _spread(values: list[Any], measured: Array) -> list[Any]:
    """A column with `values` in the measured rows, and nothing in the others."""
    given = iter(values)
    return [next(given) if here else None for here in measured.tolist()]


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


def _fill_in(
    columns: dict[str, list[Any]],
    table: Columns,
    features: list[str],
    measured: Array,
    result: Samples,
) -> list[Any]:
    """Put each new row into `columns`: in the blank row that has its labels, or else at the end.

    Returns "yes" for each row that is new, and "no" for the others.
    """
    marks: list[Any] = ["no"] * len(table)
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
    return marks
