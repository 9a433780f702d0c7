"""Public data sets: what they are, and where they lie once fetched."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from stylecontent.errors import InputError


@dataclass(frozen=True)
class Download:
    name: str
    """Also the name of its folder."""
    credit: str
    terms: str
    url: str
    """What stands before each file's path."""
    checksums: Path
    """A text file with a line for each file: its path and its SHA-256."""


def data_root() -> Path:
    given = os.environ.get("STYLECONTENT_DATA")
    return (
        Path(given).expanduser().absolute() if given else user_cache_path("stylecontent") / "data"
    )


def data_folder(name: str) -> Path:
    """The folder of a fetched data set."""
    folder = data_root() / name
    if not folder.is_dir():
        raise InputError(
            f"{folder} does not exist. Download it with: stylecontent data fetch {name}"
        )
    return folder
