"""Images whose landmarks are to be found, or that bring their own."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.datasets.landmarks import held
from stylecontent_plugins.forms import writing
from stylecontent_plugins.forms.files import listed, listing, write_files
from stylecontent_plugins.readers import landmarks, pictures, tables
from stylecontent_plugins.readers.columns import Decimal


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


class LandmarksForm:
    description = "an image, or a folder of images, with landmarks or a box beside any"
    settings: ClassVar[dict[str, Any]] = {"pattern": str, "encoding": str, "decimal": Decimal}

    def suits(self, source: Path, like: Samples) -> bool:
        pictured = source.is_dir() or source.suffix.lower() in pictures.SUFFIXES
        return pictured and "landmarks" in like.annotations

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        files, factors = listing(source, pictures.SUFFIXES, like, settings)
        images = list(map(landmarks.read_photograph, files))
        count, encoding = like.annotations["landmarks"].shape[1], settings.get("encoding", "utf-8")
        starts, boxes = np.full((len(files), count, 2), np.nan), np.full((len(files), 4), np.nan)
        find_points, find_box = map(landmarks.beside, (landmarks.SUFFIXES, (landmarks.BOX,)))
        for row, (file, image) in enumerate(zip(files, images, strict=True)):
            if marked := find_points(file):
                marks = landmarks.read_marks(marked, image.shape, encoding, settings.get("decimal"))
                if len(marks.points) != count:
                    raise InputError(
                        f"{marked} has {len(marks.points)} landmarks, but the model was fitted to "
                        f"{count}. Mark the same points, or remove the file."
                    )
                starts[row] = marks.points
            elif "usual" not in like.meta:
                raise InputError(
                    f"{file} has no landmarks, and this model needs them. Put {file.stem}.asf, "
                    ".pts or .csv beside it. A model of experiment=landmarks can find them."
                )
            elif boxed := find_box(file):
                boxes[row] = landmarks.read_box(boxed, image.shape, encoding)
        if "usual" not in like.meta:
            fields = held(images, list(starts), like.meta.get("crop"))
            return replace(listed(like, fields["values"], factors), **fields)
        unplaced = np.sum(np.isnan(starts[:, 0, 0]) & np.isnan(boxes[:, 0]))
        note = (
            f"{unplaced} of the {len(files)} images have no landmarks or {landmarks.BOX} file "
            "beside them. They start where the training shapes usually lay, so check the results."
        )
        return replace(
            like,
            values=np.fromiter(images, object),
            factors=factors,
            annotations={"start": starts, "box": boxes},
            notes=(note,) if unplaced else (),
        )

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        if "usual" not in result.meta:
            write_files(result, to)
            return
        names, shapes = result.labels("file").tolist(), result.annotations["landmarks"]
        if to.suffix.lower() in tables.SUFFIXES:
            titles = (f"{axis}{point}" for point in range(shapes.shape[1]) for axis in "xy")
            numbers = shapes.reshape(len(names), -1).T.round(3).tolist()
            writing.write_table(to, {"file": names, **dict(zip(titles, numbers, strict=True))})
            return
        writing.need_folder(to)
        suffix = result.meta.get("format", ".csv")
        for name, image, points in zip(names, result.values, shapes, strict=True):
            file = (to / name).with_suffix(suffix)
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
