"""What datasets that read files have in common."""

from collections.abc import Collection
from dataclasses import field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Array, Dataset, InputError, Positive, Samples, data_folder
from stylecontent_plugins.readers.columns import Columns
from stylecontent_plugins.readers.listings import (
    Listing,
    Pattern,
    excluded,
    manifest_files,
    manifest_names,
    named_files,
)
from stylecontent_plugins.readers.numerals import Decimal
from stylecontent_plugins.readers.tables import read_table


class Stored(Dataset):
    """Data at a path, or else in the folder of a public data set."""

    path: Path | None = None
    """Where the data are."""
    public: str | None = None
    """The public data set to read if there is no `path`. `stylecontent data` lists them."""

    def location(self) -> Path:
        if self.path:
            return self.path
        if self.public:
            return data_folder(self.public)
        raise InputError(f'Dataset "{self.name}" needs data. Set dataset.path.')


class Labelled(Stored):
    """Data whose factors the user names, perhaps in a table."""

    style: str = "style"
    """The factor that plays style: the one of which a task meets a new level."""
    content: str = "content"
    """The factor that plays content."""
    encoding: str = "utf-8"
    """The encoding of a text table that has no byte-order mark, such as cp1252."""
    decimal: Decimal | None = None
    """A table's decimal mark. By default, its numbers must show which it is."""
    sheet: str | None = None
    """A workbook's sheet. By default, the one that has the named columns."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.style == self.content:
            raise InputError(
                f'dataset.style and dataset.content are both "{self.style}". Name two factors.'
            )

    def for_new_input(self) -> dict[str, Any]:
        of_one_file = ("encoding", "decimal", "sheet")
        return {k: value for k, value in super().for_new_input().items() if k not in of_one_file}

    def read_table(self, file: Path, expected: Collection[str]) -> Columns:
        """A table by this dataset's settings. Its header is where the `expected` names are."""
        return read_table(
            file, expected, encoding=self.encoding, decimal=self.decimal, sheet=self.sheet
        )

    def roles(self, table: Columns) -> dict[str, Array]:
        """The labels of style and content, under the user's spelling of their columns."""
        if table.find(self.style) == table.find(self.content):
            raise InputError(f'Style and content are both column "{self.style}". Name two.')
        return {name: table.labels(name) for name in (self.style, self.content)}

    def table_factors(self, table: Columns, skip: Collection[str] = ()) -> dict[str, Array]:
        """Style and content, then every other column but those to `skip`."""
        used = {table.find(name) for name in (self.style, self.content, *skip)}
        return self.roles(table) | {n: table.text(n) for n in table.names if n not in used}


class FileSet(Labelled):
    """One file a sample, labelled by its path or by a manifest."""

    path: Path | None = None
    """A folder whose files match `pattern`, or a manifest: a table with a row for each file."""
    pattern: str = "{style}/{content}.*"
    """Where a file's path holds its labels, as in {style}/{content}_{take}.png. {name:d} is a
    whole number, * any part of a name, and **/ any folders."""
    file_column: str = "file"
    """The manifest's column of paths, which start from the manifest's folder."""
    exclude: tuple[str, ...] = ()
    """Files or folders to leave out, by name or with * as a wildcard."""
    angles: tuple[str, ...] = ()
    """The factors that are also numbers, such as a pose to estimate."""
    periods: dict[str, Positive] = field(default_factory=dict)
    """The period of each of the `angles` that goes full circle, such as 360."""

    suffixes: ClassVar[tuple[str, ...]]

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.periods:
            if name not in self.angles:
                raise InputError(f'dataset.periods names "{name}". Add it to dataset.angles too.')

    def listing(self) -> Listing:
        path = self.location()
        if path.is_file() and path.suffix.lower() not in self.suffixes:
            return self._manifest(path)
        pattern = Pattern(self.pattern)
        for name in (self.style, self.content, *self.angles):
            if name not in pattern.fields:
                raise InputError(
                    f"dataset.pattern={self.pattern} has no {{{name}}}. "
                    "Its labels must include dataset.style, dataset.content and any dataset.angles."
                )
        files = named_files(path, self.suffixes, self.exclude)
        if not any(map(pattern.matches, files)):
            raise InputError(
                f"{next(iter(files.values()))} does not match the pattern {self.pattern}, nor "
                "does any other file. Say where the labels are, as in "
                "'dataset.pattern=\"{style}/{content}/*.*\"'."
            )
        return pattern.listing(files, self.angles)

    def _manifest(self, file: Path) -> Listing:
        table = self.read_table(file, (self.file_column, self.style, self.content))
        names = manifest_names(table, self.file_column)
        keep = np.array([not excluded(name, self.exclude) for name in names])
        if not keep.any():
            raise InputError(f"dataset.exclude leaves no file of {file}. Exclude fewer.")
        table = table.take(keep)
        return Listing(
            manifest_files(table, self.file_column, file.parent),
            self.table_factors(table, [self.file_column]),
            dict(zip(self.angles, table.numbers(self.angles).T, strict=True)),
            table,
        )

    def files_read(self, listing: Listing) -> list[Path]:
        return [self.location(), *listing.files] if listing.manifest else listing.files

    def samples(self, listing: Listing, values: Array, kind: str, **meta: object) -> Samples:
        if self.angles:
            meta |= {"angles": list(self.angles), "periods": self.periods}
        return Samples(
            values, listing.factors, listing.angles, self.style, self.content, kind, meta
        )
