import re
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar
from zipfile import ZipFile

import numpy as np

from stylecontent import InputError, Samples
from stylecontent_plugins.readers.arrays import (
    SUFFIXES,
    as_labels,
    as_values,
    check_size,
    read_arrays,
    require_numbers,
    shapes,
)


class ArraysForm:
    """Rows of samples, with any vectors of labels under their factors' names."""

    description = "an npz, npy or mat file"
    settings: ClassVar[dict[str, Any]] = {"values": str}

    def suits(self, source: Path, like: Samples) -> bool:
        return source.suffix.lower() in SUFFIXES

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        found = shapes(source)
        names = [name for name in like.factors if name in found]
        fitting = [
            name for name, shape in found.items() if shape[1:] == like.shape and name not in names
        ]
        if settings.get("values") in fitting:
            fitting = [settings["values"]]
        if len(fitting) != 1:
            raise InputError(
                f"{source} must hold one array of shape (rows, {', '.join(map(str, like.shape))}), "
                f"or one that dataset.values names. It has {found}."
            )
        (key,) = fitting
        check_size(source, found[key])
        arrays = read_arrays(source, [key, *names])
        where = f'"{key}" in {source}'
        require_numbers(arrays[key], where)
        values = as_values(arrays[key], like.kind, where)
        factors = {name: as_labels(arrays[name], f'"{name}" in {source}') for name in names}
        return replace(like, values=values, factors=factors, annotations={})

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        arrays: dict[str, Any] = {"values": result.values, **result.factors, **result.annotations}
        if to.suffix.lower() == ".mat":
            from scipy.io import savemat

            # As cells, labels are not padded; as columns, vectors stand beside the rows.
            cells = {name: labels.astype(object) for name, labels in result.factors.items()}
            named = {_variable(name): array for name, array in (arrays | cells).items()}
            savemat(to, named, oned_as="column")
        elif to.suffix.lower() == ".npz":
            # `savez` would take an array called "file" for its own argument.
            with ZipFile(to, "w") as archive:
                for name, array in arrays.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
        else:
            raise InputError(
                f"{to.name} cannot hold arrays with their labels. End it in .npz or .mat."
            )


def _variable(name: str) -> str:
    """A name that MATLAB takes. Other signs than its own are written as their codes."""
    valid = re.sub(r"[^A-Za-z0-9_]", lambda sign: f"0x{ord(sign[0]):02X}", name)
    return valid if valid[:1].isalpha() else f"x{valid}"
