"""Where the bundled fonts are, and what a font's own tables say of its kind and its kin."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import Any

# Designs that are sold under many names. Matched against a family's name, without its spaces.
CLONES = {
    "Times": "times|nimbusrom|liberationserif|freeserif|tinos|texgyretermes|stix|xits",
    "Helvetica": "helvetica|arial|nimbussan|liberationsans|freesans|arimo|texgyreheros",
    "Courier": "courier|nimbusmon|liberationmono|freemono|cousine|texgyrecursor",
    "Computer Modern": r"computermodern|newcomputermodern|cmu|cm[a-z]+\d+$|latinmodern|lmroman"
    "|lmsans|lmmono",
    "DejaVu": "dejavu|bitstreamvera",
}
FOUNDRY = re.compile(r"^(URW|ITC|Adobe|Bitstream|Linotype|Monotype|Microsoft|MS|TeX Gyre) +(?=\S)")
PICTORIAL, SYMBOLIC = 5, 12  # A PANOSE family and an IBM class, in the OS/2 table.
MISNAMED = 0.2  # TeX's text fonts put other signs at up to a tenth of the ASCII codes.


def matplotlib_fonts() -> Path:
    """The folder of the fonts that come with matplotlib, found without importing it."""
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"


def families(names: Sequence[str]) -> list[str]:
    """A label for each stated family name, which relatives share.

    Names with the same first word are relatives, as "Noto Sans" and "Noto Serif" are: to merge
    too much costs some training data, while to merge too little is a leak.
    """
    keys, members = [], defaultdict(list)
    for name in names:
        joined = re.sub(r"[\s_-]", "", name).casefold()
        clone = next((design for design, rule in CLONES.items() if re.match(rule, joined)), None)
        words = re.split(r"[\s_-]+", clone or FOUNDRY.sub("", name))
        keys.append(clone or words[0].casefold())
        members[keys[-1]].append(words)
    labels = {}
    for key, kin in members.items():
        shared = takewhile(lambda words: len(set(words)) == 1, zip(*kin, strict=False))
        labels[key] = " ".join(words[0] for words in shared) or kin[0][0]
    return [labels[key] for key in keys]


def holds_symbols(font: Any) -> bool:
    """Whether a fontTools font has no alphabet, or has other signs at the codes of ASCII."""
    glyphs = {chr(code): name for code, name in (font.getBestCmap() or {}).items()}
    table = font.get("OS/2")
    if table and (table.panose.bFamilyType == PICTORIAL or table.sFamilyClass >> 8 == SYMBOLIC):
        return True
    plain = {character: name for character, name in glyphs.items() if "!" <= character <= "~"}
    misnamed = sum(_names_another(name, character) for character, name in plain.items())
    return misnamed > MISNAMED * len(plain) or not any(map(_is_text, glyphs))


def _is_text(character: str) -> bool:
    letter = unicodedata.category(character) in ("Lu", "Ll", "Lo", "Nd")
    return letter and not unicodedata.decomposition(character).startswith("<font>")


def _names_another(name: str, character: str) -> bool:
    """Whether a glyph's name is a word for something else. A serial number says nothing."""
    from fontTools.agl import toUnicode

    word = name.split(".")[0].removesuffix("small")
    meaning = toUnicode(word, isZapfDingbats=True)
    return bool(meaning or word.isalpha()) and meaning.casefold() != character.casefold()
