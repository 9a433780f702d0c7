"""Named arrays from npy, npz and MATLAB files. Nothing is unpickled."""

import math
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
            return {name: shape for name, shape, _ in matlab.whosmat(str(file))}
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

            found = loadmat(str(file), variable_names=names)
            return {name: np.asarray(found[name]) for name in names}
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


def as_labels(array: Array) -> Array:
    """A vector as text. MATLAB has only matrices, pads its text, and writes 1 as a float."""

    def label(value: object) -> str:
        if isinstance(value, np.ndarray):  # An entry of a cell array.
            return "".join(map(label, value.flat))
        if isinstance(value, float):
            return "" if math.isnan(value) else str(value).removesuffix(".0")
        return (
            value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
        ).strip()

    return np.array([label(value) for value in array.ravel().tolist()], str)
