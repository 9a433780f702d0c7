"""Keeping text from being run as a formula."""

import re
from typing import Any

NUMBER = r"\s*[+-]?[\d., ]+(?:[eE][+-]?\d+)?%?\s*\Z"
FORMULA = re.compile(rf"(?=\s*[=+\-@]\s*\S|[\t\r])(?!{NUMBER})")


def as_cell(value: Any) -> Any:
    """`value` for a CSV cell. Text that a spreadsheet would run gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
