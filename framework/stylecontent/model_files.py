"""The file of a saved pipeline: a header with its config, and a body of fitted records."""

import importlib
import zipfile
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from stylecontent import archive, provenance
from stylecontent.chain import Codecs
from stylecontent.errors import InputError
from stylecontent.registry import KINDS, installed
from stylecontent.samples import Samples, Table

PRODUCT, FORMAT = "stylecontent pipeline", 1
CORE_RECORDS = {archive.class_name(cls): cls for cls in (Codecs, Samples, Table)}
T = TypeVar("T")


def write(path: Path, config: dict[str, Any], body: dict[str, Any]) -> None:
    header = {
        "product": PRODUCT,
        "format": FORMAT,
        "config": config,
        "versions": provenance.versions(),
    }
    with path.open("wb") as file:  # Given a name, NumPy would add ".npz" to it.
        archive.save(file, {"header": header, "body": body})


def read(path: Path, make: Callable[..., T]) -> T:
    """`make(config, **body)`. Only the record classes of installed plugins are made."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give one that `stylecontent fit` wrote.")
    with path.open("rb") as file:
        begins_as_zip = file.read(2) in (b"PK", b"P", b"")
    cut = InputError(f"{path} is truncated or damaged. Copy it again, or fit the model anew.")
    foreign = InputError(f"{path} is not a stylecontent pipeline. Give a file that `fit` wrote.")
    if not zipfile.is_zipfile(path):
        raise cut if begins_as_zip else foreign
    try:
        header = archive.load(path, _record_class, "header")
        product, version = header["product"], int(header["format"])
    except zipfile.BadZipFile:
        raise cut from None
    except archive.UNREADABLE:
        raise foreign from None
    if product != PRODUCT:
        raise foreign
    if version > FORMAT:
        raise InputError(
            f"{path} has the newer format {version}, and this version reads up to {FORMAT}. "
            "Upgrade stylecontent."
        )
    try:
        for kind in ("representation", "model", "task"):
            for name in header["config"][kind]["name"].split("+"):
                if name not in installed().plugins[kind]:
                    raise InputError(
                        f'{path} needs the {kind} plugin "{name}", which is not installed.'
                    )
        return make(header["config"], **archive.load(path, _record_class, "body"))
    except InputError:
        raise
    except TypeError:  # The checksums hold, but a record has other fields than its class.
        raise InputError(
            f"{path} was written by another version of one of its plugins. Install that version, "
            "or fit the model anew."
        ) from None
    except archive.UNREADABLE:
        raise cut from None


def _record_class(name: str) -> type:
    """A dataclass of the core's or of a plugin's package. A file can name nothing else."""
    if name in CORE_RECORDS:
        return CORE_RECORDS[name]
    module, _, path = name.partition(":")
    plugins = (cls for kind in KINDS for cls in installed().every(kind).values())
    packages = {cls.__module__.partition(".")[0] for cls in plugins} - {"stylecontent"}
    if module.partition(".")[0] in packages and not module.endswith(".__main__"):
        try:
            found = reduce(getattr, path.split("."), importlib.import_module(module))
        except (ImportError, AttributeError):
            found = None
        if isinstance(found, type) and is_dataclass(found) and found.__module__ == module:
            return found
    raise InputError(
        f"The file holds a {name}, which no installed plugin defines. "
        "Install the plugin's version that wrote it, or fit the model anew."
    )
