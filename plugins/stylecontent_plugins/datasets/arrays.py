import math
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.datasets.stored import Labelled
from stylecontent_plugins.readers.arrays import (
    SUFFIXES,
    as_labels,
    as_values,
    check_size,
    read_arrays,
    require_numbers,
    shapes,
)
from stylecontent_plugins.readers.columns import listed
from stylecontent_plugins.readers.files import one_file


class Arrays(Labelled):
    """Arrays in an npz, npy or MATLAB file: labelled rows, or a grid of styles by contents.

    Rows are shaped (rows, ...). Their labels are the file's vectors that `style`, `content` and
    `factors` name, or the columns of the table `labels`. An array alone in its file is a grid,
    shaped (styles, contents, ...), in which a cell that is all NaN is absent.
    """

    name = "arrays"

    path: Path | None = None
    """The file, or a folder that holds just one."""
    values: str | None = None
    """The name of the array of samples. By default, the largest."""
    factors: tuple[str, ...] = ()
    """Further vectors of labels in the file, such as a split."""
    labels: Path | None = None
    """A table with a row of labels for each row of the array."""
    kind: Literal["vector", "image"] = "vector"
    """What a sample is. Images hold floats in 0..1, or unsigned integers of 8 or 16 bits."""

    def sources(self) -> list[Path]:
        file = self._find()[0]
        return [file, self.labels] if self.labels else [file]

    def load(self, rng: Generator) -> Samples:
        file, key, vectors = self._find()
        arrays = read_arrays(file, [key, *vectors])
        values, where = arrays[key], f'"{key}" in {file}'
        require_numbers(values, where)
        if self.labels:
            factors = self.table_factors(self.read_table(self.labels, (self.style, self.content)))
        elif vectors:
            factors = {name: as_labels(arrays[name], f'"{name}" in {file}') for name in vectors}
        else:
            values, factors = self._cells(values, where)
        for name, labels in factors.items():
            if len(labels) != len(values):
                raise InputError(
                    f'{where} has the shape {values.shape}, but "{name}" has {len(labels)} labels. '
                    "Put the samples along the first axis, with a label for each."
                )
            if name in vectors and (labels == "").any():
                row = np.argmax(labels == "")
                raise InputError(f'"{name}" in {file} has no label at index {row}. Give it one.')
        styles, contents = (len(set(factors[name])) for name in (self.style, self.content))
        note = (
            f"{where}: {len(values)} samples of shape {values.shape[1:]}, "
            f"in {styles} styles and {contents} contents."
        )
        values = as_values(values, self.kind, where)
        return Samples(values, factors, {}, self.style, self.content, self.kind, notes=(note,))

    def _find(self) -> tuple[Path, str, list[str]]:
        """The file, the name of its samples, and those of its vectors of labels."""
        file = one_file(self.location(), SUFFIXES)
        found = shapes(file)
        labelled = len(found) > 1 and not self.labels
        vectors = [self.style, self.content, *self.factors] if labelled else []
        sizes = {name: math.prod(shape) for name, shape in found.items() if name not in vectors}
        key = self.values or max(sizes, key=sizes.__getitem__, default="values")
        for name in (key, *vectors):
            if name not in found:
                raise InputError(
                    f'{file} has no array "{name}". It has: {listed(list(found))}. '
                    "Name them in dataset.values, dataset.style and dataset.content."
                )
        check_size(file, found[key])
        return file, key, vectors

    def _cells(self, grid: Array, where: str) -> tuple[Array, dict[str, Array]]:
        if grid.ndim < 3:
            raise InputError(
                f"{where} has no labels, and its shape {grid.shape} is not (styles, contents, "
                "features). Give a table of labels as dataset.labels."
            )
        present = ~np.isnan(grid).all(axis=tuple(range(2, grid.ndim)))
        styles, contents = np.nonzero(present)
        return grid[present], {self.style: styles, self.content: contents}
