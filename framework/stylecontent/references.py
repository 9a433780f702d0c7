"""Published figures, which an experiment file lists and a board shows beside our own."""

from typing import Any

from stylecontent.contracts import Settings
from stylecontent.errors import InputError


class Reference(Settings):
    prefix = "references: "

    name: str
    value: float
    source: str
    metric: str | None = None
    """The measure, if it is not the experiment's primary metric."""
    differs: str | None = None
    """How its data or protocol differ from ours, if they do."""


def check_references(listed: Any) -> None:
    if not isinstance(listed or [], list) or not all(isinstance(r, dict) for r in listed or []):
        raise InputError("references must be a list of {name: ..., value: ..., source: ...}.")
    for reference in listed or []:
        Reference.build(reference)
