"""Finding the files that `apply` is given, and the labels that they bring."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from stylecontent import Array, Samples
from stylecontent_plugins.forms.writing import label_of, names_table
from stylecontent_plugins.readers import listings, tables
from stylecontent_plugins.readers.columns import Columns, listed
from stylecontent_plugins.readers.listings import Listing, Pattern
from stylecontent_plugins.readers.numerals import Decimal

TABLE_SETTINGS: dict[str, Any] = {"encoding": str, "decimal": Decimal, "sheet": str}
LISTING_SETTINGS: dict[str, Any] = {"pattern": str, "file_column": str, **TABLE_SETTINGS}


def open_table(source: Path, expected: Collection[str], settings: dict[str, Any]) -> Columns:
    options = {key: settings[key] for key in TABLE_SETTINGS if key in settings}
    return tables.read_table(source, expected, **options)


def lists_files(source: Path, suffixes: Collection[str]) -> bool:
    """Whether `source` is a folder, a manifest, or one file of these kinds."""
    return source.is_dir() or names_table(source) or source.suffix.lower() in suffixes


def find_files(
    source: Path, suffixes: Collection[str], like: Samples, settings: dict[str, Any]
) -> Listing:
    """The files that `source` lists. The factor "file" has their paths from there."""
    pattern = settings.get("pattern") or like.meta.get("pattern")
    if source.is_dir():
        named = listings.named_files(source, suffixes, ())
        return Listing(list(named.values()), _path_labels(list(named), source, like, pattern), {})
    if source.suffix.lower() in suffixes:
        return Listing([source], _path_labels([source.name], source.parent, like, pattern), {})
    column = settings.get("file_column", "file")
    table = open_table(source, (column, like.style, like.content), settings)
    names = listings.manifest_names(table, column)
    given = {name: table.text(name) for name in like.factors if table.matches(name)}
    if like.style in given:
        given[like.style], pattern = table.labels(like.style), None
    factors = _path_labels(names, source.parent, like, pattern) | given | {"file": np.array(names)}
    return Listing(listings.manifest_files(table, column, source.parent), factors, {}, table)


def as_input(like: Samples, values: Array, listing: Listing, *notes: str) -> Samples:
    styles = list(dict.fromkeys(listing.factors[like.style]))
    note = f"Files: {len(values)}. Grouped by {like.style}: {listed(styles)}."
    return replace(
        like, values=values, factors=listing.factors, annotations={}, notes=(note, *notes)
    )


def _path_labels(
    names: list[str], home: Path, like: Samples, pattern: str | None
) -> dict[str, Array]:
    """A folder is a style and a file's name its content, but for what the `pattern` finds."""
    known, top = set(like.meta["levels"][like.content]), home.resolve().name
    rows = [
        {
            like.style: str(path.parent) if path.parent.name else top,
            like.content: label_of(path.stem, known),
        }
        for path in map(PurePosixPath, names)
    ]
    if pattern:
        matcher = Pattern(pattern)
        for name, row in zip(names, rows, strict=True):
            row |= matcher.labels(name, needed=[like.style])
    shared = [factor for factor in rows[0] if all(factor in row for row in rows)]
    factors = {factor: np.array([row[factor] for row in rows]) for factor in shared}
    return factors | {"file": np.array(names)}
