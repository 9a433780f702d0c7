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
    summary: str = ""

    def files(self) -> dict[str, str]:
        """Each file's SHA-256, by its path within the data set."""
        lines = self.checksums.read_text("utf-8").splitlines()
        pairs = (line.rsplit(maxsplit=1) for line in lines if line.strip())
        return {name: checksum.lower() for name, checksum in pairs}


def data_root() -> Path:
    given = os.environ.get("STYLECONTENT_DATA")
    return (
        Path(given).expanduser().absolute() if given else user_cache_path("stylecontent") / "data"
    )


def is_fetched(name: str) -> bool:
    """Whether the data set's folder holds anything. A fetch puts it there whole or not at all."""
    return any((data_root() / name).glob("[!.]*"))


def data_folder(name: str) -> Path:
    """The folder of a fetched data set."""
    if not is_fetched(name):
        raise InputError(
            f'The data set "{name}" is not in {data_root()}. '
            f"Download it with: stylecontent data fetch {name}"
        )
    return data_root() / name
