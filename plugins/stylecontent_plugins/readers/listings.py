"""Files with their labels, taken from their paths by a pattern or from a manifest table."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import compress
from pathlib import Path

import numpy as np

from stylecontent import Array, InputError
from stylecontent_plugins.readers.columns import Columns
from stylecontent_plugins.readers.files import files_under, reading
from stylecontent_plugins.readers.numerals import PLAIN


@dataclass(frozen=True)
class Listing:
    files: list[Path]
    factors: dict[str, Array]
    angles: dict[str, Array]
    """The factors that are also numbers."""
    manifest: Columns | None = None
    """The files' rows in the table that listed them."""

    def take(self, keep: Array) -> "Listing":
        return Listing(
            list(compress(self.files, keep)),
            {name: labels[keep] for name, labels in self.factors.items()},
            {name: numbers[keep] for name, numbers in self.angles.items()},
            self.manifest and self.manifest.take(keep),
        )


class Pattern:
    """A path such as `{style}/{content}_{take:d}.png`, relative to a folder.

    `{name}` is a label, `{name:d}` a whole number, perhaps signed, and `{name:2d}` two digits.
    `*` is any part of a name, `**/` any folders, and a last `.*` any suffix. Labels keep their
    case; the rest matches in either.
    """

    PART = re.compile(r"(\{[^{}]*\}|\*\*/|\.\*$|\*)")

    def __init__(self, text: str) -> None:
        self.text = text
        self.shortest, self.longest = (self._compile(lazy) for lazy in ("?", ""))
        self.fields = list(self.shortest.groupindex)

    def _compile(self, lazy: str) -> re.Pattern[str]:
        wild = {"**/": "(?:.*/)?", ".*": r"\.[^./]+", "*": f"[^/]*{lazy}"}
        parts, seen = [], set()
        for part in self.PART.split(unicodedata.normalize("NFC", self.text)):
            if field := re.fullmatch(r"\{([^\W\d]\w*)(?::([1-9]?)d)?\}", part):
                name, width = field.groups()
                kinds = {None: f"[^/]+{lazy}", "": "[-+]?[0-9]+"}
                label = kinds.get(width, f"[0-9]{{{width}}}")
                parts.append(f"(?P={name})" if name in seen else f"(?P<{name}>{label})")
                seen.add(name)
            elif "{" in part or "}" in part:
                raise InputError(
                    f'The pattern {self.text} has a fault at "{part}". '
                    "Write a label as {name}, or as {name:d} if it is a whole number."
                )
            else:
                parts.append(wild.get(part) or re.escape(part))
        return re.compile("".join(parts), re.IGNORECASE)

    def matches(self, name: str) -> bool:
        return self.shortest.fullmatch(name) is not None

    def labels(self, name: str, needed: Collection[str]) -> dict[str, str]:
        """The labels in a name, if it matches. One that reads two ways is refused if `needed`."""
        first, last = self.shortest.fullmatch(name), self.longest.fullmatch(name)
        if not first or not last:
            return {}
        for field in self.fields:
            if field in needed and first[field] != last[field]:
                raise InputError(
                    f'In {name}, {field} could be "{first[field]}" or "{last[field]}". '
                    f"Rename it, mark the numbers in {self.text} as {{name:d}}, "
                    "or list the files in a manifest."
                )
        return {field: first[field] for field in self.fields if first[field] == last[field]}

    def listing(self, files: dict[str, Path], angles: Sequence[str] = ()) -> Listing:
        """The labels in the names of `files`, each of which must match in just one way."""
        rows = []
        for name, file in files.items():
            if not (labels := self.labels(name, self.fields)):
                raise InputError(
                    f"{file} does not match the pattern {self.text}. "
                    "Rename it, or leave it out with dataset.exclude."
                )
            for angle in angles:
                if not re.fullmatch(PLAIN, labels[angle]):
                    raise InputError(
                        f'In {file}, {angle} is "{labels[angle]}", which is not a number. '
                        "Rename it."
                    )
            rows.append(labels)
        factors = {field: np.array([row[field] for row in rows], str) for field in self.fields}
        return Listing(list(files.values()), factors, {a: factors[a].astype(float) for a in angles})


def named_files(folder: Path, suffixes: Collection[str], exclude: Sequence[str]) -> dict[str, Path]:
    """A folder's files by their paths within it, but for those that match a glob in `exclude`."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the folder that holds the data.")
    named = {
        unicodedata.normalize("NFC", file.relative_to(folder).as_posix()): file
        for file in files_under(folder, suffixes)
    }
    kept = {name: file for name, file in named.items() if not excluded(name, exclude)}
    if not kept:
        raise InputError(f"dataset.exclude leaves no file in {folder}. Exclude fewer.")
    return kept


def excluded(name: str, globs: Sequence[str]) -> bool:
    """Whether a glob matches the path `name`, or any of the folders or the file in it."""
    return any(fnmatchcase(f"/{name}/", f"*/{glob.strip('/')}/*") for glob in globs)


def manifest_names(table: Columns, column: str) -> list[str]:
    """The paths in a manifest's `column`, with Windows' separators made plain."""
    return [name.replace("\\", "/") for name in table.labels(column)]


def manifest_files(table: Columns, column: str, folder: Path) -> list[Path]:
    """The files that a manifest's `column` names, relative to `folder`."""
    rows: dict[Path, int] = {}
    for row, name in zip(table.rows, manifest_names(table, column), strict=True):
        # macOS writes an accent apart from its letter, and other file systems tell the two apart.
        spellings = [folder / name, folder / unicodedata.normalize("NFD", name)]
        with reading(spellings[0], "a file"):
            file = next(filter(Path.is_file, spellings), None)
        if file is None:
            raise InputError(
                f'{table.where}, row {row} names "{name}", but there is no file {folder / name}. '
                "Give paths from the manifest's folder."
            )
        if rows.setdefault(file, row) != row:
            raise InputError(
                f'{table.where} names "{name}" in rows {rows[file]} and {row}. Remove one.'
            )
    return list(rows)
