"""Images whose landmarks are to be found, or that bring their own."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.datasets.landmarks import held
from stylecontent_plugins.forms import writing
from stylecontent_plugins.forms.files import write_files
from stylecontent_plugins.forms.inputs import LISTING_SETTINGS, as_input, find_files, lists_files
from stylecontent_plugins.readers import landmarks, pictures
from stylecontent_plugins.readers.listings import Listing


def asf_text(points: Array, outline: list[list[int]], name: str, size: tuple[int, ...]) -> str:
    rows = [
        f"{path}\t{kind}\t{x / size[1]:.8f}\t{y / size[0]:.8f}\t{point}\t{before}\t{after}"
        for point, ((x, y), (path, kind, before, after)) in enumerate(
            zip(points, outline, strict=True)
        )
    ]
    sections = {
        "number of model points": [str(len(points))],
        "model points: <path#> <type> <x rel.> <y rel.> <point#> <from> <to>": rows,
        "host image": [name],
    }
    return "\n".join("\n".join(["#", f"# {k}", "#", *lines, ""]) for k, lines in sections.items())


def pts_text(points: Array) -> str:
    rows = (f"{x:.3f} {y:.3f}" for x, y in points + 1)
    return "\n".join(["version: 1", f"n_points: {len(points)}", "{", *rows, "}", ""])


def finds_landmarks(like: Samples) -> bool:
    """Whether the model is one of alignment, which knows where shapes usually lie."""
    return "usual" in like.meta


def given_points(
    listing: Listing, images: list[Array], count: int, settings: dict[str, Any]
) -> Array:
    """The landmarks in the manifest or beside each image, shaped (images, count, 2); or NaN."""
    given: list[tuple[int, object, Array]] = []
    if listing.manifest and landmarks.point_numbers(listing.manifest):
        shapes = landmarks.table_points(listing.manifest, [image.shape for image in images])
        given = [(row, listing.manifest.where, shape) for row, shape in enumerate(shapes)]
    else:
        find = landmarks.beside(landmarks.SUFFIXES)
        encoding, decimal = settings.get("encoding", "utf-8"), settings.get("decimal")
        for row, (file, image) in enumerate(zip(listing.files, images, strict=True)):
            if marked := find(file):
                marks = landmarks.read_marks(marked, image.shape, encoding, decimal)
                given.append((row, marked, marks.points))
    points = np.full((len(images), count, 2), np.nan)
    for row, where, shape in given:
        if len(shape) != count:
            raise InputError(
                f"{where} has {len(shape)} landmarks, but the model was fitted to {count}. "
                "Mark the same points, or remove them."
            )
        points[row] = shape
    return points


class LandmarksForm:
    description = "an image, or a folder or manifest of images, with landmarks or a box beside any"
    settings: ClassVar[dict[str, Any]] = LISTING_SETTINGS

    def suits(self, source: Path, like: Samples) -> bool:
        return "landmarks" in like.annotations and lists_files(source, pictures.SUFFIXES)

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        listing = find_files(source, pictures.SUFFIXES, like, settings)
        files, images = listing.files, landmarks.read_photographs(listing.files)
        points = given_points(listing, images, like.annotations["landmarks"].shape[1], settings)
        unmarked = np.flatnonzero(np.isnan(points[:, 0, 0]))
        if not finds_landmarks(like):
            if len(unmarked):
                file = files[unmarked[0]]
                raise InputError(
                    f"{file} has no landmarks, and this model needs them. Put {file.stem}.asf, "
                    ".pts or .csv beside it. A model of experiment=landmarks can find them."
                )
            fields = held(images, list(points), like.meta.get("crop"))
            return replace(as_input(like, fields["values"], listing), **fields)
        boxes, find_box = np.full((len(files), 4), np.nan), landmarks.beside((landmarks.BOX,))
        encoding = settings.get("encoding", "utf-8")
        for row in unmarked:
            if boxed := find_box(files[row]):
                boxes[row] = landmarks.read_box(boxed, images[row].shape, encoding)
        unplaced = np.isnan(boxes[unmarked, 0]).sum()
        note = (
            f"{unplaced} of the {len(files)} images have no landmarks or {landmarks.BOX} file "
            "beside them. They start where the training shapes usually lay, so check the results."
        )
        return replace(
            like,
            values=np.fromiter(images, object),
            factors=listing.factors,
            annotations={"start": points, "box": boxes},
            notes=(note,) if unplaced else (),
        )

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        if not finds_landmarks(result):
            write_files(result, to)
            return
        names, shapes = result.labels("file").tolist(), result.annotations["landmarks"]
        if writing.names_table(to):
            titles = (f"{axis}{point}" for point in range(shapes.shape[1]) for axis in "xy")
            numbers = shapes.reshape(len(names), -1).T.round(3).tolist()
            writing.write_table(to, {"file": names, **dict(zip(titles, numbers, strict=True))})
            return
        writing.need_folder(to)
        suffix = result.meta.get("format", ".csv")
        for name, image, points in zip(names, result.values, shapes, strict=True):
            file = writing.inside(to, name).with_suffix(suffix)
            if file.exists():
                raise InputError(f"{name} and another image would share {file.name}. Rename one.")
            file.parent.mkdir(parents=True, exist_ok=True)
            if suffix == ".asf":
                text = asf_text(points, result.meta["outline"], Path(name).name, image.shape)
                file.write_text(text, "utf-8")
            elif suffix == ".pts":
                file.write_text(pts_text(points), "utf-8")
            else:
                writing.write_table(file, dict(zip("xy", points.T.round(3).tolist(), strict=True)))
