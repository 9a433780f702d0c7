"""Hashes of content: of arrays, records and files, and never of where they lie."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent.errors import InputError

SCALARS = {str, int, float, bool, type(None)}


def digest(*values: Any) -> str:
    """Hash plain records. Key order does not count, and a path stands for its content."""
    state = hashlib.sha256()

    def feed(value: Any) -> None:
        if type(value) in SCALARS:
            state.update(f"{value!r},".encode())
        elif isinstance(value, np.generic):
            feed(value.item())
        elif isinstance(value, np.ndarray):
            if value.dtype.kind in "OU":  # The width of a text array is no part of its content.
                feed(value.tolist())
            else:
                state.update(f"{value.dtype.str}{value.shape}".encode())
                state.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        elif isinstance(value, (list, tuple)):
            if set(map(type, value)) <= SCALARS:
                state.update(repr(list(value)).encode())
                return
            state.update(b"[")
            for item in value:
                feed(item)
            state.update(b"]")
        elif isinstance(value, (dict, Mapping)):
            state.update(b"{")
            for key in sorted(value, key=str):
                feed(key)
                feed(value[key])
            state.update(b"}")
        elif isinstance(value, Path):
            feed(path_digest(value))
        elif hasattr(value, "digest"):
            feed(value.digest() if callable(value.digest) else value.digest)
        elif is_dataclass(value):
            feed({field.name: getattr(value, field.name) for field in fields(value)})
        else:
            raise TypeError(
                f"A {type(value).__name__} cannot be hashed. Give it a digest() method."
            )

    feed(values)
    return state.hexdigest()[:16]


def path_digest(path: Path) -> str:
    """Hash a file's bytes, or a folder's files with their names."""
    if path.is_dir():
        return digest({child.name: child for child in path.iterdir()})
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
