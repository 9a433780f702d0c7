"""Image files as floats in 0..1."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent import Array, InputError, progress
from stylecontent_plugins.readers.files import reading, refuse_formats, require_memory

UNREAD = (".heic", ".heif")  # Among the suffixes, so that they are refused and not passed over.
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".pgm", ".ppm", ".pbm", ".pnm"),
    *(".bmp", ".gif", ".tif", ".tiff", ".webp", ".jp2", ".avif", *UNREAD),
)
# Pillow goes by a file's content. Left to try all it knows, it would hand some to Ghostscript.
FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP", "JPEG2000", "AVIF")
SUBFILE_TYPE, PHOTOMETRIC = 254, 262  # Tags of TIFF.

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True)
class ImageReader:
    """How a data set's images are read."""

    size: tuple[int, int] | None = None
    """The height and width to resize to."""
    colour: bool = False
    ink: bool = False
    """Whether dark is 1 and light is 0."""

    def read(self, file: Path, box: Box | None = None) -> Array:
        """One image, upright and on white, shaped (height, width) or (height, width, 3)."""
        from PIL import Image, ImageOps

        with _opened(file) as image:
            _require_one_frame(file, image)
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
        with _opened(files[0]) as image:
            height, width = self.size or (image.height, image.width)
        require_memory(
            8 * len(files) * height * width * (3 if self.colour else 1),
            f"{len(files):,} images of {height} by {width} pixels",
            "Make them smaller, as with dataset.size=[64,64].",
        )


@contextmanager
def _opened(file: Path) -> Iterator[Any]:
    from PIL import Image, UnidentifiedImageError

    refuse_formats(file, UNREAD, "JPEG or PNG")
    # Given a name, Pillow maps an uncompressed TIFF into memory, and scrambles one that is rotated.
    with reading(file, "an image"), file.open("rb") as stream:
        try:
            image = Image.open(stream, formats=FORMATS)
        except UnidentifiedImageError:
            raise ValueError("it is damaged, or of an unknown kind") from None
        with image:
            yield image


def _require_one_frame(file: Path, image: Any) -> None:
    """Pillow gives the first frame, and says nothing of the others. Previews do not count."""
    from PIL import ImageSequence

    if image.format == "MPO" or not getattr(image, "is_animated", False):  # MPO: a camera's JPEG.
        return
    count = image.n_frames
    if image.format == "TIFF":
        pages = ImageSequence.Iterator(image)
        count -= sum(page.getexif().get(SUBFILE_TYPE, 0) & 1 for page in pages)
        image.seek(0)
    if count > 1:
        raise InputError(
            f"{file} holds {count} pages or frames, but a file is one sample. "
            "Save each as a file of its own."
        )


def _planes(image: Any, colour: bool) -> tuple[list[Any], int]:
    """An image's one or three channels as float images, and the value of white."""
    from PIL import Image

    if image.mode.startswith(("I", "F")):  # Pillow's own conversions would clip these at 255.
        values, white = np.array(image, np.float32), 1 if image.mode == "F" else 65535
        # Pillow heeds "zero is white", and a transparent shade, only up to 8 bits.
        if image.format == "TIFF" and image.tag_v2.get(PHOTOMETRIC) == 0:
            values = white - values
        if "transparency" in image.info:
            values[values == image.info["transparency"]] = white
        return [Image.fromarray(values)] * (3 if colour else 1), white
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
