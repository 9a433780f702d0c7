"""Legends that hold users' labels."""

from typing import Any


def plain_legend(owner: Any, *entries: Any, **options: Any) -> None:
    """Give axes or a figure a legend with no frame, in which a $ starts no formula."""
    for text in owner.legend(*entries, frameon=False, **options).get_texts():
        text.set_parse_math(False)
