"""Images and sounds, a file to a sample."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Count, InputError, Samples, progress
from stylecontent_plugins.forms import writing
from stylecontent_plugins.forms.inputs import LISTING_SETTINGS, as_input, find_files, lists_files
from stylecontent_plugins.readers import pictures, sounds
from stylecontent_plugins.readers.boxes import face_box
from stylecontent_plugins.tasks.applying import SYNTHESISED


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
    if writing.names_table(to):
        writing.write_table(to, answers)
        return
    writing.need_folder(to)
    writing.write_table(to / "answers.csv", answers)
    for name, images in result.annotations.items():
        if images.ndim > 2 and images.shape[1:3] == result.shape[:2]:
            for file, image in zip(result.labels("file"), images, strict=True):
                path = writing.inside(to / name, f"{file.removesuffix('.png')}.png")
                writing.write_image(path, image.astype(float), ink)


class ImagesForm:
    description = "an image, or a folder or manifest of images"
    settings: ClassVar[dict[str, Any]] = {**LISTING_SETTINGS, "size": tuple[Count, Count]}

    def suits(self, source: Path, like: Samples) -> bool:
        return like.kind == "image" and lists_files(source, pictures.SUFFIXES)

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        listing = find_files(source, pictures.SUFFIXES, like, settings)
        height, width, *channels = like.shape
        sized = isinstance(settings.get("size"), list)  # That of `fonts` is one number.
        if sized and settings["size"] != [height, width]:
            raise InputError(f"The model takes one size. Set dataset.size=[{height},{width}].")
        size = (height, width) if sized or like.meta.get("resized") else None
        reader = pictures.ImageReader(size, bool(channels), bool(like.meta.get("ink")))
        reader.check_size(listing.files)
        boxes, notes = _face_boxes(listing.files) if like.meta.get("boxed") else ({}, [])
        images = np.empty((len(listing.files), *like.shape))
        for row, file in enumerate(progress(listing.files, "Images")):
            image = reader.read(file, boxes.get(file))
            if image.shape != like.shape:
                raise InputError(
                    f"{file} is {image.shape[0]} high and {image.shape[1]} wide, but the "
                    f"model was fitted to {height} by {width}. "
                    f"To resize the input, add dataset.size=[{height},{width}]."
                )
            images[row] = image
        return as_input(like, images, listing, *notes)

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        write_files(result, to)


def _face_boxes(files: list[Path]) -> tuple[dict[Path, pictures.Box], list[str]]:
    """The boxes that lie beside images, and a note if some have none."""
    beside = {file: file.with_suffix(".txt") for file in files}
    boxes = {file: face_box(text) for file, text in beside.items() if text.exists()}
    note = (
        f"{len(files) - len(boxes)} of the {len(files)} images have no face box in a .txt file "
        "beside them. They are taken to be cut to the face already."
    )
    return boxes, [note] if len(boxes) < len(files) else []


class SoundsForm:
    description = "a sound, or a folder or manifest of sounds"
    settings: ClassVar[dict[str, Any]] = LISTING_SETTINGS

    def suits(self, source: Path, like: Samples) -> bool:
        return like.kind == "audio" and lists_files(source, sounds.SUFFIXES)

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        listing = find_files(source, sounds.SUFFIXES, like, settings)
        return as_input(like, sounds.read_sounds(listing.files, like.meta["rate"])[0], listing)

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        write_files(result, to)
