"""Keeping text from being run as a formula."""

import re
from typing import Any


def as_cell(value: Any) -> Any:
    """`value` for a CSV cell. Text that a spreadsheet would run gets a leading apostrophe."""
    formula = isinstance(value, str) and re.match(r"\s*[=+\-@]\s*\S|[\t\r]", value)
    number = formula and re.fullmatch(r"\s*[+-]?[\d., ]+([eE][+-]?\d+)?%?\s*", value)
    return f"'{value}" if formula and not number else value
