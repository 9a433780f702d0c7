from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import InputError, Samples
from stylecontent_plugins.readers.arrays import SUFFIXES, as_labels, check_size, read_arrays, shapes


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
        key = settings.get("values") if settings.get("values") in fitting else None
        if not key and len(fitting) != 1:
            raise InputError(
                f"{source} must hold one array of shape (rows, {', '.join(map(str, like.shape))}), "
                f"or one that dataset.values names. It has {found}."
            )
        key = key or fitting[0]
        check_size(source, found[key])
        arrays = read_arrays(source, [key, *names])
        values = arrays[key]
        white = (
            np.iinfo(values.dtype).max if like.kind == "image" and values.dtype.kind == "u" else 1
        )
        factors = {name: as_labels(arrays[name]) for name in names}
        return replace(like, values=values / white, factors=factors, annotations={})

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        arrays: dict[str, Any] = {"values": result.values, **result.factors, **result.annotations}
        if to.suffix.lower() == ".mat":
            from scipy.io import savemat

            savemat(to, arrays)
        elif to.suffix.lower() == ".npz":
            np.savez(to, **arrays)
        else:
            raise InputError(
                f"{to.name} cannot hold arrays with their labels. End it in .npz or .mat."
            )
