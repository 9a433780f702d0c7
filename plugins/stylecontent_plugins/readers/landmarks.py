"""Landmark files: .asf, .pts and CSV. Points are (x, y) in pixels, the first being (0, 0)."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylecontent import Array, InputError, progress
from stylecontent_plugins.readers.columns import Columns, folded
from stylecontent_plugins.readers.files import read_text, require_memory
from stylecontent_plugins.readers.numerals import PLAIN, Decimal
from stylecontent_plugins.readers.pictures import ImageReader
from stylecontent_plugins.readers.tables import read_table

SUFFIXES = (".asf", ".pts", ".csv")
BOX = ".box"

Line = tuple[int, str]


@dataclass(frozen=True)
class Marks:
    points: Array
    """Shaped (P, 2)."""
    outline: list[list[int]] | None = None
    """What an .asf file also says of each point: its path, its type, and its two neighbours."""


def read_photographs(files: Sequence[Path]) -> list[Array]:
    """Grey images in bytes: large photographs would take eight times the room as floats."""
    images, total = [], 0
    for file in progress(files, "Images"):
        images.append(np.asarray(np.rint(255 * ImageReader().read(file)), np.uint8))
        total += images[-1].nbytes
        require_memory(total, f"The images up to {file}", "Use fewer, or smaller ones.")
    return images


def beside(suffixes: tuple[str, ...]) -> Callable[[Path], Path | None]:
    """A function that finds the file with an image's name and one of `suffixes`, in any case."""
    folders: dict[Path, dict[str, list[Path]]] = {}

    def find(image: Path) -> Path | None:
        if image.parent not in folders:
            stems = folders[image.parent] = {}
            for file in sorted(image.parent.iterdir()):
                if file.suffix.lower() in suffixes:
                    stems.setdefault(file.stem, []).append(file)
        found = folders[image.parent].get(image.stem, [])
        if len(found) > 1:
            raise InputError(f"{image} has both {found[0].name} and {found[1].name}. Keep one.")
        return found[0] if found else None

    return find


def read_marks(
    file: Path, size: tuple[int, ...], encoding: str = "utf-8", decimal: Decimal | None = None
) -> Marks:
    """The landmarks of an image whose height and width are `size`."""
    match file.suffix.lower():
        case ".asf":
            marks = _asf(file, _lines(file, encoding), size)
        case ".pts":
            marks = _pts(file, _lines(file, encoding))
        case _:
            table = read_table(file, ("x", "y"), encoding=encoding, decimal=decimal)
            marks = Marks(table.numbers(["x", "y"]))
    check_points(marks.points, size, str(file))
    return marks


def read_box(file: Path, size: tuple[int, ...], encoding: str = "utf-8") -> Array:
    """The left, top, width and height in a file of four numbers."""
    lines = _lines(file, encoding)
    words = re.split(r"[\s,]+", " ".join(text for _, text in lines))
    box = _numbers(file, (lines[0][0], " ".join(words)), (4,), "left, top, width and height")
    if (box[2:] <= 0).any():
        raise InputError(f"{file} has a box of no size. Give left, top, width and height.")
    check_points(box[:2] + box[2:] * np.array([[0, 0], [1, 0], [0, 1], [1, 1]]), size, str(file))
    return box


def point_numbers(table: Columns) -> list[str]:
    """The numbers in the names of a table's columns x0, y0, x1, y1, ..."""
    found = (re.fullmatch(r"[xy]([0-9]+)", folded(name)) for name in table.names)
    return sorted({match[1] for match in found if match}, key=int)


def table_points(table: Columns, sizes: Sequence[tuple[int, ...]]) -> Array:
    """The landmarks in a table with a row for each image of these `sizes`. Shaped (rows, P, 2)."""
    if not (numbers := point_numbers(table)):
        raise InputError(f"{table.where} has no landmarks. Name their columns x0, y0, x1, y1, ...")
    values = table.numbers([axis + number for number in numbers for axis in "xy"])
    points = values.reshape(len(values), -1, 2)
    for row, shape, size in zip(table.rows, points, sizes, strict=True):
        check_points(shape, size, f"{table.where}, row {row}")
    return points


def check_points(points: Array, size: tuple[int, ...], where: str) -> None:
    """Refuse points that cannot be a shape in an image of `size`. Some may lie beyond its edge."""
    if len(points) < 3:
        raise InputError(f"{where} has {len(points)} landmarks. A shape needs at least 3.")
    extent, middle = np.array([size[1], size[0]]), points.mean(axis=0)
    if not (np.abs(middle - extent / 2) <= extent / 2).all() or (
        np.abs(points - middle).max() > 2 * extent.max()
    ):
        raise InputError(
            f"{where} lies outside its image, which is {size[1]} wide and {size[0]} high. "
            "Check that the two belong together."
        )
    if np.ptp(points, axis=0).max() < 2:
        raise InputError(f"{where} has all its points in one spot. Check their unit.")


def require_one_count(counts: Mapping[Path, int]) -> None:
    usual, tally = Counter(counts.values()).most_common(1)[0]
    for file, count in counts.items():
        if count != usual:
            raise InputError(
                f"{file} has {count} landmarks, but {tally} of the {len(counts)} files "
                f"have {usual}. Mark the same points in every image."
            )


def _lines(file: Path, encoding: str) -> list[Line]:
    stripped = enumerate(map(str.strip, read_text(file, encoding).splitlines()), 1)
    lines = [(number, text) for number, text in stripped if text and not text.startswith("#")]
    if not lines:
        raise InputError(f"{file} is empty. Mend or remove it.")
    return lines


def _numbers(file: Path, line: Line, counts: range | tuple[int, ...], meaning: str) -> Array:
    words = line[1].split()
    if len(words) in counts and all(re.fullmatch(PLAIN, word) for word in words):
        values = np.array(words, float)
        if np.abs(values).max() < 1e9:
            return values
    raise InputError(f'{file}, line {line[0]} holds "{line[1][:60]}". It should hold {meaning}.')


def _require_count(file: Path, stated: float, found: int) -> None:
    if stated != found:
        raise InputError(f"{file} announces {stated:g} points, but holds {found}. Mend it.")


def _asf(file: Path, lines: list[Line], size: tuple[int, ...]) -> Marks:
    """A count, a row for each point with x and y as shares of the image, and the image's name."""
    (count,) = _numbers(file, lines[0], (1,), "the number of points")
    named = len(lines) > 1 and not re.fullmatch(PLAIN, lines[-1][1].split()[-1])
    meaning = "path, type, x, y, point, from and to"
    rows = [
        _numbers(file, line, range(7, 99), meaning)[:7] for line in lines[1 : len(lines) - named]
    ]
    _require_count(file, count, len(rows))
    table = np.reshape(rows, (-1, 7))
    if ((table[:, 5:] < 0) | (table[:, 5:] >= count)).any():
        raise InputError(f"{file} connects to a point that it does not have. Count them from 0.")
    return Marks(table[:, 2:4] * (size[1], size[0]), table[:, [0, 1, 5, 6]].astype(int).tolist())


def _pts(file: Path, lines: list[Line]) -> Marks:
    """Lines of `key: value`, then x and y between braces. The first pixel is (1, 1)."""
    body = [line for line in lines if ":" not in line[1] and line[1] not in ("{", "}")]
    rows = [_numbers(file, line, (2,), "x and y") for line in body]
    for number, text in lines:
        key, _, value = text.partition(":")
        if folded(key) == "npoints":
            _require_count(file, _numbers(file, (number, value), (1,), "a count")[0], len(rows))
    return Marks(np.reshape(rows, (-1, 2)) - 1)
