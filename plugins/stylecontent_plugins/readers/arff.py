"""Weka's ARFF. SciPy's reader refuses string attributes, and labels outside ASCII."""

import re
from pathlib import Path

from stylecontent import InputError
from stylecontent_plugins.readers.files import read_text

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
VALUE = re.compile(rf"(?:^|,)\s*({QUOTED}|[^,]*)")


def arff_rows(file: Path, encoding: str) -> tuple[list[tuple[int, list[str]]], frozenset[str]]:
    """The header and each row, with its line's number; and the attributes that are labels."""
    header, nominal, rows = [], set(), []
    for number, line in enumerate(map(str.strip, read_text(file, encoding).splitlines()), 1):
        if declared := ATTRIBUTE.match(line):
            header.append(_unquoted(declared[1]))
            if not declared[2].lower().startswith(("real", "numeric", "integer")):
                nominal.add(header[-1])
        elif line.startswith("{"):
            raise InputError(f"{file}, row {number} is sparse ARFF. Save it with every value.")
        elif line and not line.startswith(("%", "@")):
            rows.append((number, [_unquoted(cell.strip()) for cell in VALUE.findall(line)]))
    if not header:
        raise InputError(f"{file} has no @attribute line. If it is CSV, end its name in .csv.")
    return [(0, header), *rows], frozenset(nominal)


def _unquoted(value: str) -> str:
    if re.fullmatch(QUOTED, value):
        return re.sub(r"\\(.)", r"\1", value[1:-1])
    return "" if value == "?" else value
