"""Font files as glyph images."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylecontent import Array, InputError
from stylecontent_plugins.readers.files import files_under, reading
from stylecontent_plugins.readers.typefaces import holds_symbols

SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
CAP_HEIGHT, BASELINE, SUPERSAMPLING = 0.55, 0.72, 4


class MissingGlyph(InputError):
    """A font lacks a character, or has left it blank."""


@dataclass(frozen=True)
class Face:
    """One font. A collection file holds several."""

    file: Path
    index: int
    name: str
    """What the user calls it: the file's name, or in a collection its PostScript name."""
    postscript_name: str
    family: str
    """As the font states it, such as "DejaVu Sans Mono"."""
    characters: frozenset[str]
    symbols: bool
    """Whether it has signs or pictures in place of letters."""

    def render(self, characters: str, size: int) -> Array:
        """Coverage in 0..1, shaped (characters, size, size), each glyph centred on its box."""
        from PIL import Image, ImageDraw, ImageFont

        if missing := [c for c in characters if c not in self.characters]:
            raise self._lacks("".join(missing))
        fine, images = size * SUPERSAMPLING, []
        with _reading(self.file):
            # Where the file is damaged, `truetype` would take an installed font of the same name.
            font = ImageFont.FreeTypeFont(
                self.file, 1000, self.index, layout_engine=ImageFont.Layout.BASIC
            )
            # A script without an H is given the usual capital's share of the em.
            cap = -font.getbbox("H", anchor="ls")[1] if "H" in self.characters else 0
            font = font.font_variant(size=1000 * CAP_HEIGHT * fine / (cap or 700))
            for character in characters:
                canvas = Image.new("L", (3 * fine, fine))
                origin = (fine, round(BASELINE * fine))
                ImageDraw.Draw(canvas).text(origin, character, 255, font, "ls")
                box = canvas.getbbox()
                if box is None and not character.isspace():
                    raise self._lacks(character)
                left = (box[0] + box[2] - fine) // 2 if box else 0
                images.append(canvas.crop((left, 0, left + fine, fine)).reduce(SUPERSAMPLING))
        return np.asarray(np.array(images) / 255)

    def drawn(self, characters: Iterable[str], size: int) -> dict[str, Array]:
        """The images of those `characters` that the font has, and has not left blank."""
        images = {}
        for character in characters:
            with suppress(MissingGlyph):
                (images[character],) = self.render(character, size)
        return images

    def _lacks(self, characters: str) -> MissingGlyph:
        return MissingGlyph(
            f'{self.file} has no glyph for "{characters[:20]}". '
            f"Add '{self.name}' to dataset.exclude, or take those out of dataset.characters."
        )


def font_files(path: Path) -> list[Path]:
    """The file itself, or the fonts anywhere under a folder."""
    # Systems' font folders keep links to fonts that have since been removed.
    return sorted(filter(Path.is_file, files_under(path, SUFFIXES)))


def faces(file: Path) -> list[Face]:
    """The fonts in a file. One alone is named after the file."""
    from fontTools.ttLib import TTCollection, TTFont

    with _reading(file), file.open("rb") as stream:
        collection = stream.read(4) == b"ttcf"
        stream.seek(0)
        fonts = TTCollection(stream, lazy=True).fonts if collection else [TTFont(stream, lazy=True)]
        found = []
        for index, font in enumerate(fonts):
            glyphs = font.getBestCmap() or {}
            absent = font.getGlyphName(0)  # The empty box, whatever the font calls it.
            characters = frozenset(chr(code) for code, glyph in glyphs.items() if glyph != absent)
            names = font["name"]
            own = names.getDebugName(6) or f"{file.stem}-{index}"
            name = own if collection else file.stem
            family = (names.getBestFamilyName() or "").strip() or name
            found.append(Face(file, index, name, own, family, characters, holds_symbols(font)))
        return found


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    """Name the file in whatever a font parser raises, and silence its remarks on old fonts."""
    log = logging.getLogger("fontTools")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        with reading(file, "a font"):
            yield
    finally:
        log.setLevel(level)
