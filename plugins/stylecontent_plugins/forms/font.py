from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import InputError, Samples
from stylecontent_plugins.forms.files import write_files
from stylecontent_plugins.readers import glyphs


class FontForm:
    """A glyph that the font lacks, or has left blank, comes back as an image."""

    description = "a font file"
    settings: ClassVar[dict[str, Any]] = {}

    def suits(self, source: Path, like: Samples) -> bool:
        return source.suffix.lower() in glyphs.SUFFIXES and like.content == "character"

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        rows = [
            (face.name, character, image)
            for face in glyphs.faces(source)
            for character, image in face.drawn(
                like.meta["levels"]["character"], like.shape[0]
            ).items()
        ]
        if not rows:
            raise InputError(
                f"{source} has none of the characters that the model knows. Draw a few."
            )
        fonts, characters, images = zip(*rows, strict=True)
        return replace(
            like, values=np.array(images), factors={like.style: fonts, "character": characters}
        )

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        write_files(result, to)
