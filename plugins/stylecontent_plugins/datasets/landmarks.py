from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Bounds, InputError, Samples
from stylecontent_plugins.algorithms.cutouts import portrait
from stylecontent_plugins.datasets.stored import FileSet
from stylecontent_plugins.readers import landmarks, pictures
from stylecontent_plugins.readers.columns import Columns
from stylecontent_plugins.readers.listings import Listing, Pattern, named_files

IMM = "**/{person:d}-{condition:d}*.*"
EYES = {58: ((13, 20), (21, 28)), 68: ((36, 41), (42, 47))}  # The schemes of IMM and of iBUG.

Span = tuple[Annotated[int, Bounds(least=0)], Annotated[int, Bounds(least=0)]]


def held(images: list[Array], points: list[Array], crop: int | None) -> dict[str, Any]:
    """The fields of `Samples` for photographs as they are, or for their crops of one size."""
    if crop:
        crops, moved = zip(*map(portrait, images, points, [crop] * len(images)), strict=True)
        values, points = np.array(crops, float), list(moved)
    else:
        values = np.fromiter(images, object)
    kind = "image" if crop else "photograph"
    return {"values": values, "annotations": {"landmarks": np.array(points)}, "kind": kind}


class Landmarks(FileSet):
    """Images with landmarks: an .asf, .pts or .csv file beside each, or one table of them all.

    The images are grey, and may differ in size.
    """

    name = "landmarks"
    suffixes = pictures.SUFFIXES

    path: Path | None = None
    """A folder, or a table with a row for each image: its file, and x0, y0, x1, y1, ..."""
    public: str | None = "imm-faces"
    style: str = "person"
    """The factor whose levels are kept apart, between training and test."""
    content: str = "condition"
    """The factor that plays content."""
    pattern: str = IMM
    """Where a file's path holds its labels. By default as in IMM (01-2m.jpg); if the files are
    not named so, each counts as another person."""
    eyes: Literal["standard"] | tuple[Span, Span] | None = None
    """The first and last point of each eye, counted from 0: errors are relative to the distance
    between the two. `standard` knows the schemes of 58 and 68 points. Without eyes, errors are
    relative to the shape's radius."""
    crop: Annotated[int, Bounds(least=8, most=1024)] | None = None
    """Cut a square of this many pixels around each shape, for tasks that need one size."""

    def listing(self) -> Listing:
        path = self.location()
        if path.is_dir() and self.pattern == IMM:
            named = named_files(path, self.suffixes, self.exclude)
            if 2 * sum(map(Pattern(IMM).matches, named)) <= len(named) and not self.angles:
                return Listing(list(named.values()), self._apart(np.array(list(named))), {})
        return super().listing()

    def table_factors(self, table: Columns, skip: Collection[str] = ()) -> dict[str, Array]:
        factors = self._apart(table.labels(self.file_column))
        for name, default in ((self.style, "person"), (self.content, "condition")):
            if name != default or table.matches(name):
                factors[name] = table.labels(name)
        return factors

    def sources(self) -> list[Path]:
        listing = self.listing()
        marks = [] if listing.manifest else self._mark_files(listing)
        return self.files_read(listing) + marks

    def load(self, rng: Generator) -> Samples:
        listing = self.listing()
        images = landmarks.read_photographs(listing.files)
        if listing.manifest:
            sizes = [image.shape for image in images]
            points = list(landmarks.table_points(listing.manifest, sizes))
            meta: dict[str, Any] = {"format": ".csv"}
        else:
            points, meta = self._from_files(listing, images)
        if eyes := self._eyes(listing, points):
            meta["eyes"] = [list(span) for span in eyes]
        if self.crop:
            meta["crop"] = self.crop
        fields = held(images, points, self.crop)
        samples = self.samples(listing, fields["values"], fields["kind"], **meta)
        notes = []
        if len(samples.levels(self.style)) == len(samples):
            notes.append(
                f"Each image counts as another {self.style}. If some show the same, say which "
                f'with dataset.pattern or a column "{self.style}", or scores will be too good.'
            )
        if self.eyes and not eyes:
            notes.append("Errors are relative to a shape's radius, since dataset.eyes names none.")
        annotations = {**samples.annotations, **fields["annotations"]}
        return replace(samples, annotations=annotations, notes=tuple(notes))

    def _apart(self, names: Array) -> dict[str, Array]:
        return {self.style: names, self.content: np.full(len(names), "any")}

    def _mark_files(self, listing: Listing) -> list[Path]:
        find, found = landmarks.beside(landmarks.SUFFIXES), []
        for image in listing.files:
            if (file := find(image)) is None:
                raise InputError(
                    f"{image} has no landmarks. Put {image.stem}.asf, .pts or .csv beside it, "
                    "leave it out with dataset.exclude, or set dataset.path to a table of them."
                )
            found.append(file)
        return found

    def _from_files(
        self, listing: Listing, images: list[Array]
    ) -> tuple[list[Array], dict[str, Any]]:
        files = self._mark_files(listing)
        marks = [
            landmarks.read_marks(file, image.shape, self.encoding, self.decimal)
            for file, image in zip(files, images, strict=True)
        ]
        points = [mark.points for mark in marks]
        landmarks.require_one_count(dict(zip(files, map(len, points), strict=True)))
        return points, {"format": files[0].suffix.lower(), "outline": marks[0].outline}

    def _eyes(self, listing: Listing, points: list[Array]) -> tuple[Span, Span] | None:
        count = len(points[0])
        eyes = EYES.get(count) if self.eyes == "standard" else self.eyes
        if eyes is None:
            return None
        if not all(first <= last < count for first, last in eyes):
            raise InputError(
                f"dataset.eyes must give each eye's first and last point, from 0 to {count - 1}."
            )
        for file, shape in zip(listing.files, points, strict=True):
            if np.allclose(*(shape[first : last + 1].mean(axis=0) for first, last in eyes)):
                raise InputError(f"Both eyes of {file} are in one place. Check dataset.eyes.")
        return eyes
