"""Numbers as people write them. `cells` is a pandas Series of text."""

import re
from typing import Any, Literal

import numpy as np

from stylecontent import Array

Decimal = Literal["point", "comma"]

MARKS = {"point": ".", "comma": ","}
OTHER_MARK = {".": ",", ",": "."}
GAPS = ("", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "?", "-", ".")
MINUS = "\N{MINUS SIGN}"
SEPARATORS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
NUMBER_LIKE = (
    rf"[-+{MINUS}('$€£<> ]*[.,]?\d[\d.,{SEPARATORS}]*([eE][-+]?\d+)?"
    rf"([-)%$€£°]|[{SEPARATORS}][^\d ]{{1,3}})?"
)


def is_gap(cells: Any) -> Array:
    return np.asarray(cells.str.lower().isin(GAPS), bool)


def is_number_like(cells: Any) -> Array:
    """True also of 12%, $5, (3.5) or 160 Hz, which must be refused and not pass for labels."""
    return np.asarray(cells.str.fullmatch(NUMBER_LIKE), bool)


def parsed(cells: Any, decimal: str) -> Array:
    """Text as numbers, or NaN. Thousands may be set apart, but only in groups of three."""
    if decimal == "," or not cells.str.fullmatch(PLAIN).all():
        separator, mark = f"[{SEPARATORS}{OTHER_MARK[decimal]}]", re.escape(decimal)
        cells = cells.str.replace(MINUS, "-")
        grouped = cells.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+({mark}\d*)?")
        cells = cells.mask(grouped, cells.str.replace(separator, "", regex=True))
        plain = cells.str.fullmatch(PLAIN.replace(r"\.", mark))
        cells = cells.str.replace(decimal, ".").where(plain, "nan")
    return np.asarray(cells.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan))


def decimal_mark(cells: Any, delimiter: str) -> tuple[str, Array]:
    """The mark under which more cells are numbers; and, in a tie, the cells left in doubt."""
    none = np.zeros(len(cells), bool)
    commas = np.asarray(cells.str.contains(",", regex=False), bool)
    if delimiter == "," and not commas.any():
        return ".", none
    point, comma = parsed(cells, "."), parsed(cells, ",")
    lead = np.isfinite(point).sum() - np.isfinite(comma).sum()
    if lead:
        return "." if lead > 0 else ",", none
    differs = np.abs(point - comma) > 0
    # Is 1.234 a thousand and more? It may be beside semicolons, or beside tabs and 987.
    if delimiter == "," or (delimiter != ";" and differs.all()):
        differs &= commas
    return ".", differs
