"""Plain records as `.npz` files, with no pickle.

A plain record is an array, a number, text, None, or a list, tuple, dict or dataclass of those.
Its arrays are stored under their path in the record, and the rest as JSON under `TREE`.
"""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from stylecontent.samples import Array

TREE = "__record__"
UNREADABLE = (
    OSError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    MemoryError,
    RecursionError,
    zipfile.BadZipFile,
    zlib.error,
)
"""What `load` raises on a file that is damaged, or is something else."""


def class_name(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def save(file: Path | IO[bytes], record: Any) -> None:
    arrays: dict[str, Any] = {}

    def flatten(value: Any, path: str) -> Any:
        def each(items: Any) -> list[list[Any]]:
            return [[key, flatten(item, f"{path}/{key}")] for key, item in items]

        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"objects": each(enumerate(value))}
        if isinstance(value, np.ndarray):
            key = path[1:] if path[1:] not in (*arrays, "", "file") else f"{path}#{len(arrays)}"
            arrays[key] = value
            return {"array": key}
        if isinstance(value, list | tuple):
            return {"list" if isinstance(value, list) else "tuple": each(enumerate(value))}
        if isinstance(value, Mapping):
            return {"dict": each(value.items())}
        if is_dataclass(value):
            items = ((field.name, getattr(value, field.name)) for field in fields(value))
            return {"class": class_name(type(value)), "fields": each(items)}
        raise TypeError(
            f"{path or 'The record'} is a {type(value).__name__}, which cannot be stored. "
            "Use arrays, numbers, text, and lists, dicts or dataclasses of them."
        )

    tree = json.dumps(flatten(record, ""))
    arrays[TREE] = np.frombuffer(tree.encode(), np.uint8)
    np.savez(file, **arrays)


def load(file: Path | IO[bytes], find_class: Callable[[str], type], key: str | None = None) -> Any:
    """Read a record, or one `key` of it. `find_class` decides which dataclasses it may name."""

    def restore(node: Any) -> Any:
        match node:
            case {"array": key}:
                return arrays[key]
            case {"objects": items}:
                rows: Array = np.empty(len(items), object)
                for index, item in items:
                    rows[index] = restore(item)
                return rows
            case {"list": items}:
                return [restore(item) for _, item in items]
            case {"tuple": items}:
                return tuple(restore(item) for _, item in items)
            case {"dict": items}:
                return {key: restore(item) for key, item in items}
            case {"class": name, "fields": items}:
                return find_class(name)(**restore({"dict": items}))
        return node

    with np.load(file, allow_pickle=False) as arrays:
        tree = json.loads(arrays[TREE].tobytes())
        return restore(tree if key is None else dict(tree["dict"])[key])
