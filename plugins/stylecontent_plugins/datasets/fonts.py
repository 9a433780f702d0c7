import string
from collections import Counter
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Bounds, Dataset, InputError, Samples, did_you_mean, progress
from stylecontent_plugins.figures.sheets import matplotlib_fonts
from stylecontent_plugins.readers.glyphs import faces, font_files

SIX = (
    "DejaVuSans-Bold",
    "DejaVuSansMono",
    "STIXGeneral",
    "STIXGeneralItalic",
    "STIXGeneralBol",
    "cmss10",
)


class Fonts(Dataset):
    """Glyphs rendered from font files: font x character. By default, six of matplotlib's fonts.

    Capitals are 0.55 of the frame high and stand on a baseline at 0.72. Ink is 1.
    """

    name = "fonts"

    path: tuple[Path, ...] = ()
    """TTF, OTF or TTC files, or folders of them. By default, matplotlib's folder."""
    names: tuple[str, ...] = ()
    """Only the files of these names, without the suffix. By default, all under `path`."""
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
        return list(dict.fromkeys(file for file in files if not names or file.stem in names))

    def load(self, rng: Generator) -> Samples:
        characters = "".join(dict.fromkeys(self.characters))
        if not characters:
            raise InputError("dataset.characters is empty. Give the characters to draw.")
        fonts = [face for file in self.sources() for face in faces(file)]
        name, count = Counter(face.name for face in fonts).most_common(1)[0]
        if count > 1:
            files = " and ".join(str(face.file) for face in fonts if face.name == name)
            raise InputError(f'{files} are both the font "{name}". Rename or remove one.')
        glyphs = [face.render(characters, self.size) for face in progress(fonts, "Fonts")]
        factors = {
            "font": np.repeat([face.name for face in fonts], len(characters)),
            "character": np.tile(list(characters), len(fonts)),
        }
        return Samples(
            np.concatenate(glyphs),
            factors,
            style="font",
            content="character",
            kind="image",
            meta={"ink": True},
        )
