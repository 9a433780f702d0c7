"""Labelled grids of small images."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stylecontent import Array
from stylecontent_plugins.readers.typefaces import matplotlib_fonts

GAP = 4
TINT = (0.99, 0.94, 0.82)  # Behind the rows that a model made.


def save_sheet(
    file: Path,
    rows: Sequence[tuple[str, Sequence[Array | None] | Array]],
    columns: Sequence[str] = (),
    *,
    ink: bool = False,
    marked: Sequence[int] = (),
) -> None:
    """Draw each row's label and images, which are in 0..1, grey or RGB, and of one size.

    With `ink`, 1 is black. The rows numbered in `marked` are tinted. A None leaves a gap.
    """
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.truetype(matplotlib_fonts() / "DejaVuSans.ttf", 14)
    height, width = next(i for _, images in rows for i in images if i is not None).shape[:2]
    zoom = max(1, round(76 / max(height, width)))
    height, width = height * zoom + GAP, width * zoom + GAP
    left = int(max(font.getlength(label) for label, _ in rows)) + 4 * GAP
    top = 26 if len(columns) else GAP
    size = (left + width * max(len(images) for _, images in rows), top + height * len(rows))
    sheet = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(sheet)
    for column, label in enumerate(map(str, columns)):
        while font.getlength(label) > width - GAP:
            label = f"{label[:-2]}…" if len(label) > 1 else ""
        pen.text((left + (column + 0.5) * width, top / 2), label, "black", font, "mm")
    for row, (label, images) in enumerate(rows):
        pen.text((left - 2 * GAP, top + (row + 0.5) * height), label, "black", font, "rm")
        for column, image in enumerate(images):
            if image is not None:
                shades = np.clip(np.nan_to_num(np.atleast_3d(1 - image if ink else image)), 0, 1)
                colours = shades * (TINT if row in marked else (1, 1, 1))
                tile = Image.fromarray((255 * colours).round().astype(np.uint8))
                tile = tile.resize((width - GAP, height - GAP), Image.Resampling.BICUBIC)
                sheet.paste(tile, (left + column * width, top + row * height))
    sheet.save(file, compress_level=3)


def stretched(images: Array) -> Array:
    """Signed images, such as a basis, each scaled into 0..1 with zero as mid grey."""
    peaks = np.abs(images).max(axis=tuple(range(1, images.ndim)), keepdims=True)
    return 0.5 + 0.5 * images / np.where(peaks > 0, peaks, 1)
