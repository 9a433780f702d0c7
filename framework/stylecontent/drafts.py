"""Writing under a spare name, so that a file appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stylecontent.errors import InputError


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A place to write a file or a folder to, which becomes `path` if the block ends well.

    In a folder that exists, files of the same names are replaced, and all others stay.
    """
    path.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.absolute().parent) as scratch:
        draft = Path(scratch, path.resolve().name)
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.copytree(draft, path, copy_function=os.replace, dirs_exist_ok=True)
        else:
            draft.replace(path)


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """A draft of a `path` that the user has named."""
    refuse_to_overwrite(path, overwrite)
    try:
        with draft_of(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def refuse_to_overwrite(path: Path, overwrite: bool) -> None:
    if not overwrite and (path.is_file() or (path.is_dir() and any(path.iterdir()))):
        raise InputError(f"{path} exists. Choose another name, or allow it with --overwrite.")
