"""Videos, read a frame at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from stylecontent import Array, InputError
from stylecontent_plugins.algorithms.boxes import SMALLEST
from stylecontent_plugins.readers import pictures
from stylecontent_plugins.readers.files import files_under, reading

SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ogv", ".wmv")
CONTAINERS = "mov,avi,matroska,mpeg,mpegvideo,ogg,asf,gif"
FRAME_FOLDERS = ("img", "imgs")


class Video(Protocol):
    def frames(self) -> Iterator[Array]:
        """Each frame in turn: grey, in 0..1, as 32-bit floats."""


@dataclass(frozen=True)
class Frames:
    """Image files. Like any record, it is hashed by its files' content."""

    files: tuple[Path, ...]

    def frames(self) -> Iterator[Array]:
        reader = pictures.ImageReader()
        return _of_one_size((str(file), reader.read(file)) for file in self.files)

    def count(self) -> int:
        return len(self.files)

    def part(self, start: int, length: int) -> "Frames":
        return Frames(self.files[start : start + length])


@dataclass(frozen=True)
class Film:
    """A video file. Its frames are turned upright, as a player shows them."""

    file: Path
    start: int = 0
    stop: int | None = None

    def frames(self) -> Iterator[Array]:
        return _of_one_size(islice(self._decoded(), self.start, self.stop))

    def count(self) -> int:
        return sum(1 for _ in self._decoded())

    def part(self, start: int, length: int) -> "Film":
        return Film(self.file, start, start + length)

    def _decoded(self) -> Iterator[tuple[str, Array]]:
        import av

        # Without the list, FFmpeg would follow a playlist to other files or to the network.
        options = {"format_whitelist": CONTAINERS}
        path = str(self.file.absolute())  # In "at10:30.mp4", FFmpeg would see a protocol.
        with reading(self.file, "a video"), av.open(path, options=options) as film:
            if not film.streams.video:
                raise ValueError("it has no picture")
            for number, frame in enumerate(film.decode(video=0), 1):
                yield f"Frame {number} of {self.file}", _upright(frame) / np.float32(255)


def _upright(frame: Any) -> Array:
    """A decoded frame in grey. Its `rotation` says nothing of a mirror, but its matrix does."""
    grey: Array = frame.to_ndarray(format="gray")
    if matrix := frame.side_data.get("DISPLAYMATRIX"):
        mirrored = np.linalg.det(np.frombuffer(matrix, np.int32).reshape(3, 3)) < 0
        grey = np.flipud(grey) if mirrored else grey
    return np.rot90(grey, round(frame.rotation / 90))


def _of_one_size(named: Iterator[tuple[str, Array]]) -> Iterator[Array]:
    shape = None
    for name, frame in named:
        shape = shape or frame.shape
        if frame.shape != shape or min(shape) < SMALLEST:
            raise InputError(
                f"{name} is {frame.shape[0]} high and {frame.shape[1]} wide, but the first frame "
                f"is {shape[0]} by {shape[1]}. Give frames of one size, {SMALLEST} pixels or more."
            )
        yield np.ascontiguousarray(frame, np.float32)


def open_video(source: Path) -> Frames | Film:
    """A video file; or a folder with one, or with frames in img/, imgs/ or itself."""
    folder = next((source / name for name in FRAME_FOLDERS if (source / name).is_dir()), source)
    files = files_under(folder, (*pictures.SUFFIXES, *SUFFIXES))
    films = [file for file in files if file.suffix.lower() in SUFFIXES]
    if source.is_file() or len(films) == 1:
        return Film((films or files)[0])
    if films or files[0].parent != files[-1].parent:
        raise InputError(f"{source} holds several videos. Name one.")
    return Frames(tuple(files))
