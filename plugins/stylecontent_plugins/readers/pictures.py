"""Image files as floats in 0..1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent import Array, InputError, progress
from stylecontent_plugins.readers.files import reading, require_memory

# Pillow cannot read HEIC. It is listed so that such files are refused, and not passed over.
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".pbm", ".pnm"),
    *(".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif", ".heic"),
)

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True)
class ImageReader:
    """How a data set's images are read. A plain record, so it can be kept with a fitted model."""

    size: tuple[int, int] | None = None
    """The height and width to resize to."""
    colour: bool = False
    ink: bool = False
    """Whether dark is 1 and light is 0."""

    def read(self, file: Path, box: Box | None = None) -> Array:
        """One image, upright and on white, shaped (height, width) or (height, width, 3)."""
        from PIL import Image, ImageOps

        with reading(file, "an image"), Image.open(file) as image:
            ImageOps.exif_transpose(image, in_place=True)
            planes, white = _planes(image, self.colour)
            if box:
                planes = [_cropped(plane, box) for plane in planes]
            if self.size:
                planes = [p.resize(self.size[::-1], Image.Resampling.BILINEAR) for p in planes]
            values = np.stack(planes, axis=-1, dtype=float) / white
        if not (values.min() >= -1e-6 and values.max() <= 1 + 1e-6):
            raise InputError(
                f"{file} has values from {values.min() * white:g} to {values.max() * white:g}, "
                f"outside 0..{white}. Save it with 8 or 16 bits, or use dataset=arrays."
            )
        clipped: Array = np.clip(1 - values if self.ink else values, 0, 1)
        return clipped if self.colour else clipped[..., 0]

    def read_all(self, files: Sequence[Path], boxes: Sequence[Box] | None = None) -> Array:
        """A stack of images, which must be of one size."""
        self.check_size(files)
        images = (self.read(file, boxes[i] if boxes else None) for i, file in enumerate(files))
        stack, shapes = np.empty(0), []
        for row, image in enumerate(progress(images, "Images", len(files))):
            if not row:
                stack = np.empty((len(files), *image.shape))
            if image.shape == stack.shape[1:]:
                stack[row] = image
            shapes.append(image.shape[:2])
        usual, count = Counter(shapes).most_common(1)[0]
        for file, shape in zip(files, shapes, strict=True):
            if shape != usual:
                raise InputError(
                    f"{file} is {shape[0]} high and {shape[1]} wide, but {count} of the "
                    f"{len(files)} images are {usual[0]} by {usual[1]}. "
                    f"To resize them all, set dataset.size=[{usual[0]},{usual[1]}]."
                )
        return stack

    def check_size(self, files: Sequence[Path]) -> None:
        """Refuse images that would not fit in memory, going by the first one's header."""
        from PIL import Image

        with reading(files[0], "an image"), Image.open(files[0]) as image:
            height, width = self.size or (image.height, image.width)
        require_memory(
            8 * len(files) * height * width * (3 if self.colour else 1),
            f"{len(files):,} images of {height} by {width} pixels",
            "Make them smaller, as with dataset.size=[64,64].",
        )


def _planes(image: Any, colour: bool) -> tuple[list[Any], int]:
    """An image's one or three channels as float images, and the value of white."""
    from PIL import Image

    if image.mode.startswith(("I", "F")):  # Pillow's own conversions would clip these at 255.
        plane = Image.fromarray(np.asarray(image, np.float32))
        return [plane] * (3 if colour else 1), 1 if image.mode == "F" else 65535
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    if colour or image.mode != "L":
        image = image.convert("RGB")
    return [plane.convert("F") for plane in (image.split() if colour else [image])], 255


def _cropped(plane: Any, box: Box) -> Any:
    """Where the box overhangs the image the edge is repeated, so that nothing is stretched."""
    from PIL import Image

    left, top, right, bottom = box
    if max(left, 0) >= min(right, plane.width) or max(top, 0) >= min(bottom, plane.height):
        raise ValueError("its box holds none of it")
    rows = np.asarray(plane).take(np.arange(top, bottom), axis=0, mode="clip")
    return Image.fromarray(rows.take(np.arange(left, right), axis=1, mode="clip"))
