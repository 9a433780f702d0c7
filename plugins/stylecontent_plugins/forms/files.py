"""Images and sounds, a file to a sample. Files in one folder share a style."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Array, Count, InputError, Samples
from stylecontent_plugins.datasets.faces import face_box
from stylecontent_plugins.forms import writing
from stylecontent_plugins.readers import columns, pictures, sounds, tables
from stylecontent_plugins.readers.listings import Pattern, named_files
from stylecontent_plugins.tasks.applying import SYNTHESISED


def listing(
    source: Path, suffixes: tuple[str, ...], like: Samples, settings: dict[str, Any]
) -> tuple[list[Path], dict[str, Array]]:
    """The files and their labels: by the training data's pattern, or else by folder and name."""
    named = {source.name: source} if source.is_file() else named_files(source, suffixes, ())
    paths, home = list(map(Path, named)), source.absolute().parent if source.is_file() else source
    known = set(like.meta["levels"][like.content])
    factors = {
        "file": np.array(list(named)),
        like.style: np.array(
            [str(p.parent) if p.parent.name else home.resolve().name for p in paths]
        ),
        like.content: np.array([writing.label_of(path.stem, known) for path in paths]),
    }
    text = settings.get("pattern") or like.meta.get("pattern")
    if text and all(map(Pattern(text).matches, named)):
        factors |= Pattern(text).listing(named).factors
    return list(named.values()), factors


def listed(like: Samples, values: Array, factors: dict[str, Array]) -> Samples:
    styles = list(dict.fromkeys(factors[like.style]))
    note = f"Files: {len(values)}. Grouped by {like.style}: {columns.listed(styles)}."
    return replace(like, values=values, factors=factors, annotations={}, notes=(note,))


def write_files(result: Samples, to: Path) -> None:
    """New images as style/content.png; or a table of answers, beside those that are images."""
    ink = bool(result.meta.get("ink"))
    if result.meta.get(SYNTHESISED):
        writing.need_folder(to)
        styles = set(result.styles)
        contents = {*result.contents, *result.meta["levels"][result.content]}
        for style, content, image in zip(
            result.styles, result.contents, result.values, strict=True
        ):
            folder = to / writing.file_name(style, styles) if len(styles) > 1 else to
            writing.write_image(folder / f"{writing.file_name(content, contents)}.png", image, ink)
        return
    answers = {"file": result.labels("file").tolist()} | writing.answer_columns(result)
    if to.suffix.lower() in tables.SUFFIXES:
        writing.write_table(to, answers)
        return
    writing.need_folder(to)
    writing.write_table(to / "answers.csv", answers)
    for name, images in result.annotations.items():
        if images.ndim > 2 and images.shape[1:3] == result.shape[:2]:
            for file, image in zip(result.labels("file"), images, strict=True):
                path = Path(file if file.endswith(".png") else f"{file}.png")
                writing.write_image(to / name / path, image.astype(float), ink)


class ImagesForm:
    description = "an image, or a folder of images"
    settings: ClassVar[dict[str, Any]] = {"pattern": str, "size": tuple[Count, Count]}

    def suits(self, source: Path, like: Samples) -> bool:
        pictured = source.is_dir() or source.suffix.lower() in pictures.SUFFIXES
        return like.kind == "image" and pictured

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        files, factors = listing(source, pictures.SUFFIXES, like, settings)
        height, width, *channels = like.shape
        resize = like.meta.get("resized") or isinstance(settings.get("size"), list)
        if isinstance(settings.get("size"), list) and settings["size"] != [height, width]:
            raise InputError(f"The model takes one size. Set dataset.size=[{height},{width}].")
        ink = bool(like.meta.get("ink"))
        reader = pictures.ImageReader((height, width) if resize else None, bool(channels), ink)
        images = []
        for file in files:
            box = file.with_suffix(".txt")
            images.append(
                reader.read(
                    file, face_box(box) if like.meta.get("boxed") and box.exists() else None
                )
            )
            if images[-1].shape != like.shape:
                raise InputError(
                    f"{file} is {images[-1].shape[0]} high and {images[-1].shape[1]} wide, but the "
                    f"model was fitted to {height} by {width}. "
                    f"To resize the input, add dataset.size=[{height},{width}]."
                )
        return listed(like, np.array(images), factors)

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        write_files(result, to)


class SoundsForm:
    description = "a sound, or a folder of sounds"
    settings: ClassVar[dict[str, Any]] = {"pattern": str}

    def suits(self, source: Path, like: Samples) -> bool:
        return like.kind == "audio" and (
            source.is_dir() or source.suffix.lower() in sounds.SUFFIXES
        )

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        files, factors = listing(source, sounds.SUFFIXES, like, settings)
        return listed(like, sounds.read_sounds(files, like.meta["rate"])[0], factors)

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        write_files(result, to)
