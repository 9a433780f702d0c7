"""Errors that the user can mend. They are shown as a line or two, with no traceback."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A setting or a file is wrong. The message names the cause and the remedy."""


class Incompatible(InputError):
    """Each part is valid, but they cannot work together. A sweep skips the job."""


def in_one_line(error: BaseException) -> str:
    """What a library's error says, to be quoted in one of ours."""
    return " ".join(str(error).split())[:400] or type(error).__name__


def without_password(text: str) -> str:
    """`text` with the credentials taken out of its URLs."""
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


def did_you_mean(name: str, known: Iterable[str], most: int = 20) -> str:
    """A sentence that offers the nearest of the `known` names, or else lists them."""
    names = [str(option) for option in known]
    if nearest := get_close_matches(name, names, n=1):
        return f'Did you mean "{nearest[0]}"?'
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:most])}{', ...' if len(names) > most else '.'}"
