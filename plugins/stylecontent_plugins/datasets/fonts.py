import string
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Bounds, Dataset, InputError, Samples, did_you_mean, progress
from stylecontent_plugins.readers.glyphs import Face, faces, font_files
from stylecontent_plugins.readers.typefaces import families, matplotlib_fonts

SIX = (
    "DejaVuSans-Bold",
    "DejaVuSansMono",
    "STIXGeneral",
    "STIXGeneralItalic",
    "STIXGeneralBol",
    "cmss10",
)
SAME = 0.1  # The share of their ink by which two copies of a font may differ.


class Fonts(Dataset):
    """Glyphs rendered from font files: font x character. By default, six of matplotlib's fonts.

    Capitals are 0.55 of the frame high and stand on a baseline at 0.72. Ink is 1. Symbol fonts
    and second copies are left out. Fonts under `path` are held out by their `family` factor.
    """

    name = "fonts"

    path: tuple[Path, ...] = ()
    """TTF, OTF or TTC files, or folders of them. By default, matplotlib's folder."""
    names: tuple[str, ...] = ()
    """Only the files of these names, without the suffix. By default, all under `path`."""
    exclude: tuple[str, ...] = ()
    """Leave out the fonts whose name or file matches one of these patterns, such as *Hairline*."""
    characters: str = string.ascii_uppercase + string.ascii_lowercase + string.digits
    """The characters to draw."""
    size: Annotated[int, Bounds(least=8, most=1024)] = 38
    """The side of a glyph's frame, in pixels."""

    def sources(self) -> list[Path]:
        files = [file for path in self.path or [matplotlib_fonts()] for file in font_files(path)]
        names = self.names or (() if self.path else SIX)
        stems = [file.stem for file in files]
        for name in names:
            if name not in stems:
                raise InputError(f'There is no font file "{name}". {did_you_mean(name, stems)}')
        chosen = [file for file in files if not names or file.stem in names]
        return [file for file in dict.fromkeys(chosen) if not self.excludes(file.stem, file)]

    def excludes(self, *names: str | Path) -> bool:
        return any(
            fnmatchcase(str(name).casefold(), pattern.casefold())
            for name in names
            for pattern in self.exclude
        )

    def load(self, rng: Generator) -> Samples:
        characters = "".join(dict.fromkeys(self.characters))
        if not characters:
            raise InputError("dataset.characters is empty. Give the characters to draw.")
        found = [face for file in self.sources() for face in faces(file)]
        found = [face for face in found if not self.excludes(face.name, face.postscript_name)]
        # Whoever asks only for signs may well want them from a symbol font.
        wants_text = any(character.isalnum() for character in characters)
        symbols = [face for face in found if face.symbols and wants_text]
        text = [face for face in found if not (face.symbols and wants_text)]
        notes = [f"Left out as symbol fonts: {names_of(symbols)}."] if symbols else []
        if not text:
            raise InputError(
                " ".join([*notes, "No text font is left. Check dataset.path and dataset.exclude."])
            )
        glyphs, copies = draw_once(text, characters, self.size)
        if copies:
            notes.append(f"Left out as second copies: {names_of(copies)}.")

        kin = families([face.family for face in glyphs])
        meta: dict[str, object] = {"ink": True}
        if self.path and len(set(kin)) < len(kin):
            if len(set(kin)) == 1:
                notes.append(
                    f"All fonts are of the family {kin[0]}, so each has relatives to copy."
                )
            else:
                meta["groups"] = {"font": "family"}
                sizes = ", ".join(f"{name} ({count})" for name, count in Counter(kin).items())
                notes.append(f"Families are held out whole, unless task.group=font: {sizes}.")
        factors = {
            "font": np.repeat([face.name for face in glyphs], len(characters)),
            "character": np.tile(list(characters), len(glyphs)),
            "family": np.repeat(kin, len(characters)),
        }
        return Samples(
            np.concatenate(list(glyphs.values())),
            factors,
            style="font",
            content="character",
            kind="image",
            meta=meta,
            notes=tuple(notes),
        )


def draw_once(
    fonts: list[Face], characters: str, size: int
) -> tuple[dict[Face, Array], list[Face]]:
    """The glyphs of each distinct font, under a name of its own; and the fonts that are copies."""
    glyphs: dict[Face, Array] = {}
    copies, namesakes = [], Counter[str]()
    for face in progress(fonts, "Fonts"):
        images = face.render(characters, size)
        # Two releases or formats of one font differ slightly, but share its PostScript name.
        if any(
            np.abs(images - known).sum() <= SAME * images.sum()
            for other, known in glyphs.items()
            if other.postscript_name == face.postscript_name
        ):
            copies.append(face)
            continue
        namesakes[face.name] += 1
        count = namesakes[face.name]
        glyphs[replace(face, name=f"{face.name} ({count})") if count > 1 else face] = images
    return glyphs, copies


def names_of(fonts: list[Face]) -> str:
    return ", ".join(face.name for face in fonts)
