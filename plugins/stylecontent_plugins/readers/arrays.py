"""Named arrays from npy, npz and MATLAB files. Nothing is unpickled."""

import math
import unicodedata
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import IO

import numpy as np

from stylecontent import Array, InputError
from stylecontent_plugins.readers.files import reading, require_memory

SUFFIXES = (".npy", ".npz", ".mat")


def shapes(file: Path) -> dict[str, tuple[int, ...]]:
    """Each array's shape, from headers alone. An npy file's one array is called "values"."""
    with reading(file, "arrays"):
        if file.suffix.lower() == ".mat":
            from scipy.io import matlab

            if matlab.matfile_version(str(file))[0] > 1:
                raise InputError(f"{file} is in MATLAB's format 7.3. Save it again with '-v7'.")
            found = matlab.whosmat(str(file))
            if [kind for _, _, kind in found] == ["struct"]:
                raise InputError(
                    f"{file} holds a struct. Save its fields: "
                    f"save('{file.name}', '-struct', '{found[0][0]}')."
                )
            return {name: shape for name, shape, _ in found}
        if file.suffix.lower() == ".npy":
            with file.open("rb") as stream:
                return {"values": _shape(stream)}
        with zipfile.ZipFile(file) as archive:
            return {n.removesuffix(".npy"): _shape(archive.open(n)) for n in archive.namelist()}


def _shape(stream: IO[bytes]) -> tuple[int, ...]:
    npy = np.lib.format
    read = (
        npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
    )
    return tuple(read(stream)[0])


def check_size(file: Path, shape: tuple[int, ...]) -> None:
    what = f"{file}, whose values have the shape {shape},"
    require_memory(8 * math.prod(shape), what, "Save fewer rows or features.")


def read_arrays(file: Path, names: Collection[str]) -> dict[str, Array]:
    with reading(file, "arrays"):
        if file.suffix.lower() == ".mat":
            from scipy.io import loadmat
            from scipy.sparse import issparse

            found = loadmat(str(file), variable_names=names)
            return {n: found[n].toarray() if issparse(found[n]) else found[n] for n in names}
        try:
            if file.suffix.lower() == ".npy":
                return {"values": np.load(file, allow_pickle=False)}
            with np.load(file, allow_pickle=False) as archive:
                return {name: archive[name] for name in names}
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise InputError(
                f"{file} holds Python objects, and loading those could run code. "
                "Save numbers with .astype(float) and labels with .astype(str)."
            ) from None


def as_values(array: Array, kind: str, where: str) -> Array:
    """Rows of samples as floats. Images are brought to 0..1 by their type."""
    if kind != "image":
        return np.ascontiguousarray(array, float)
    if array.ndim < 3 or array.shape[3:] not in ((), (3,)):
        raise InputError(
            f"{where} has samples of shape {array.shape[1:]}. "
            "Images are (height, width) or (height, width, 3)."
        )
    white = np.iinfo(array.dtype).max if array.dtype.str[1:] in ("u1", "u2") else 1
    if array.min() < 0 or array.max() > white:
        raise InputError(
            f"{where} runs from {array.min():g} to {array.max():g}. Scale images to 0..1."
        )
    return np.divide(array, white, dtype=float, order="C")


def require_numbers(array: Array, where: str) -> None:
    if array.dtype.kind not in "biuf" or array.ndim < 2 or not array.size:
        raise InputError(
            f"{where} has the type {array.dtype} and the shape {array.shape}. "
            "Give real numbers, shaped (rows, features)."
        )


def as_labels(array: Array, where: str) -> Array:
    """A vector as text. MATLAB has only matrices, pads its text, and writes 1 as a float."""
    if array.squeeze().ndim > 1:
        raise InputError(f"{where} has the shape {array.shape}. Give one label for each row.")
    return np.array([unicodedata.normalize("NFC", _label(value)) for value in array.flat], str)


def _label(value: object) -> str:
    if isinstance(value, np.ndarray):  # An entry of a cell array.
        return "".join(map(_label, value.flat))
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    return str(value).strip()
