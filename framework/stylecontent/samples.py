"""Rows of observations, labelled by their factors."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylecontent.errors import Incompatible, InputError, did_you_mean

Array = NDArray[Any]


@lru_cache(maxsize=2**14)
def natural_key(label: str) -> tuple[tuple[str | int, ...], str]:
    """A sort key under which "s2" comes before "s10"."""
    parts = re.split(r"([0-9]+)", label)
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), label


@lru_cache(maxsize=16)
def _ordered(labels: frozenset[str]) -> tuple[Array, dict[str, int]]:
    """The labels in natural order, and the place of each. A run asks this dozens of times."""
    places = {label: i for i, label in enumerate(sorted(labels, key=natural_key))}
    return np.array(list(places), dtype=str), places


def _as_labels(name: str, given: ArrayLike) -> Array:
    labels = np.asarray(given)
    if labels.ndim != 1:
        raise InputError(f'"{name}" has shape {labels.shape}. Give a flat list of labels.')
    if labels.dtype.kind in "fO":
        for row, label in enumerate(labels):
            if not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT"):
                raise InputError(
                    f'Row {row} has no label for "{name}". Fill it in, or drop the row.'
                )
    return labels.astype(str, copy=False)


@dataclass(frozen=True)
class Table:
    """Samples averaged within each style-content cell."""

    styles: Array
    contents: Array
    means: Array
    """Shaped (styles, contents, features); zero where a cell is empty."""
    counts: Array
    """The number of samples in each cell, shaped (styles, contents)."""


@dataclass(frozen=True)
class Samples:
    """Observations, one a row, with a label for each of their factors."""

    values: Array
    """Shaped (rows, ...). Rows of different sizes, or that are read lazily, are held in a
    one-dimensional array of objects: arrays, or handles that have a `digest()` method."""
    factors: Mapping[str, Any] = field(default_factory=dict)
    """Each factor's label for every row, as text. A query lacks the factors that it asks for."""
    annotations: Mapping[str, Array] = field(default_factory=dict)
    """Numbers that belong to each row: angles, landmarks, boxes."""
    style: str = "style"
    """The factor that plays style: the one of which a task meets a new level."""
    content: str = "content"
    """The factor that plays content."""
    kind: str = "vector"
    """What a row is: "vector", "image" (height x width, perhaps x 3, in 0..1), "audio", ..."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """Plain facts about all rows alike, such as feature names or a sample rate."""
    notes: tuple[str, ...] = ()
    """What the reader wants the user to know. Shown once, before the work starts."""

    def __post_init__(self) -> None:
        values = np.asarray(self.values)
        factors = {name: _as_labels(name, labels) for name, labels in self.factors.items()}
        annotations = {name: np.asarray(rows) for name, rows in self.annotations.items()}
        for name, column in (factors | annotations).items():
            if column.shape[:1] != values.shape[:1]:
                raise InputError(
                    f'"{name}" has shape {column.shape}, but the values have {values.shape}. '
                    "Give it one entry for each row."
                )
        vars(self).update(values=values, factors=factors, annotations=annotations)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        style: str = "style",
        content: str = "content",
        features: Sequence[str] | None = None,
    ) -> Self:
        """From a pandas DataFrame. By default its columns of floats are the features.

        Every other column is a factor. `content` may be absent, for samples yet to be labelled.
        """
        frame = frame.rename(columns=str)
        if features is None:
            numeric = frame.drop(columns=[style, content], errors="ignore").select_dtypes("number")
            if unsure := list(numeric.select_dtypes("integer")):
                raise InputError(
                    f"Columns of whole numbers may be features or labels: {', '.join(unsure[:9])}. "
                    "List the features with features=[...]."
                )
            features = list(numeric)
        named = [] if style == "style" else [style]  # The default may be absent, as content may.
        for name in (*features, *named):
            if name not in frame:
                raise InputError(f'There is no column "{name}". {did_you_mean(name, frame)}')
        if not len(features):
            raise InputError("The frame has no column of numbers. List some with features=[...].")
        values = frame[list(features)].to_numpy(float, copy=True)
        others = frame[[name for name in frame if name not in features]].astype(object)
        notes = others.columns.difference([style, content])  # These alone may have gaps.
        others[notes] = others[notes].where(others[notes].notna(), "")
        factors = {name: others[name].to_numpy() for name in others}
        return cls(values, factors, style=style, content=content, meta={"features": list(features)})

    def to_frame(self) -> Any:
        """As a pandas DataFrame: factors, annotations that are single numbers, then features."""
        import pandas as pd

        numbers = {name: rows for name, rows in self.annotations.items() if rows.ndim == 1}
        features = pd.DataFrame(self.vectors, columns=self.meta.get("features"))
        return pd.concat([pd.DataFrame({**self.factors, **numbers}), features], axis="columns")

    def __repr__(self) -> str:
        factors = ", ".join(f"{len(self.levels(name))} x {name}" for name in self.factors)
        return f"Samples({len(self)} rows of {self.kind} {self.shape}; {factors})"

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one row."""
        return tuple(self.values.shape[1:])

    @property
    def vectors(self) -> Array:
        """The values, shaped (rows, features)."""
        self.require_one_shape()
        return self.values.reshape(len(self), math.prod(self.shape))

    @property
    def styles(self) -> Array:
        return self.labels(self.style)

    @property
    def contents(self) -> Array:
        return self.labels(self.content)

    def require_one_shape(self) -> None:
        if self.values.dtype == object:
            raise Incompatible(
                f"These {self.kind} samples differ in size, and this needs them all of one shape. "
                "Choose a representation or a dataset setting that makes them so."
            )

    def labels(self, factor: str) -> Array:
        """Every row's label for `factor`."""
        if factor not in self.factors:
            raise InputError(
                f'The data have no factor "{factor}". {did_you_mean(factor, self.factors)}'
            )
        labels: Array = self.factors[factor]
        return labels

    def index(self, factor: str) -> tuple[Array, Array]:
        """The distinct labels of `factor` in natural order, and each row's place among them."""
        labels = self.labels(factor).tolist()
        levels, places = _ordered(frozenset(labels))
        return levels.copy(), np.fromiter(map(places.__getitem__, labels), int, len(labels))

    def levels(self, factor: str) -> Array:
        """The distinct labels of `factor`, in natural order."""
        return _ordered(frozenset(self.labels(factor).tolist()))[0].copy()

    def take(self, rows: ArrayLike) -> Self:
        """A copy of the `rows` (indices or a mask). Never a view, whose base would leak."""
        chosen = np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(int).ravel()
        return self._with(
            values=self.values[chosen],
            factors={name: labels[chosen] for name, labels in self.factors.items()},
            annotations={name: column[chosen] for name, column in self.annotations.items()},
        )

    def query(self, rows: ArrayLike, *keep: str) -> Self:
        """A copy of the `rows` with only the factors and annotations named in `keep`."""
        taken = self.take(rows)
        return taken._with(
            factors={name: column for name, column in taken.factors.items() if name in keep},
            annotations={name: col for name, col in taken.annotations.items() if name in keep},
            notes=(),
        )

    def _with(self, **changes: Any) -> Self:
        """`replace`, for changes that cannot fail the checks, which cost more than a small copy."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **changes)
        return changed

    def with_values(self, values: Array, kind: str = "vector") -> Self:
        """The same rows in another representation."""
        return replace(self, values=values, kind=kind)

    def with_roles(self, style: str | None = None, content: str | None = None) -> Self:
        """Recast the factors. Giving one of them the other's role swaps the two."""
        new_style = style or (self.content if content == self.style else self.style)
        new_content = content or (self.style if style == self.content else self.content)
        for factor in (new_style, new_content):
            self.labels(factor)
        if new_style == new_content:
            raise InputError(f'"{new_style}" cannot be both style and content. Name two factors.')
        return replace(self, style=new_style, content=new_content)

    def table(self) -> Table:
        """The mean of each style-content cell (Freeman & Tenenbaum 1997, Eq. 4)."""
        styles, style_index = self.index(self.style)
        contents, content_index = self.index(self.content)
        shape = (len(styles), len(contents))
        cells = style_index * len(contents) + content_index
        counts = np.bincount(cells, minlength=shape[0] * shape[1])
        vectors = self.vectors
        means = np.zeros((len(counts), vectors.shape[1]))
        order, starts = np.argsort(cells, kind="stable"), np.cumsum(counts) - counts
        if counts.max() == 1:
            means[cells] = vectors
        elif counts.max() < len(counts):  # Loop over repeats or over cells, whichever are fewer.
            for repeat in range(counts.max()):
                deep = np.flatnonzero(counts > repeat)
                means[deep] += vectors[order[starts[deep] + repeat]]
            means /= np.maximum(counts, 1)[:, None]
        else:
            for cell in np.flatnonzero(counts):
                means[cell] = vectors[order[starts[cell] :][: counts[cell]]].mean(axis=0)
        return Table(styles, contents, means.reshape(*shape, -1), counts.reshape(shape))

    def describe_row(self, row: int) -> str:
        """A row as the user knows it, for messages."""
        return ", ".join(f'{name} "{labels[row]}"' for name, labels in self.factors.items())


def check_samples(samples: Samples, where: str) -> None:
    if not isinstance(samples, Samples):
        raise InputError(f"{where} gave a {type(samples).__name__}, where `Samples` are needed.")
    if not len(samples):
        raise InputError(f"{where} has no samples. Check its settings.")
    if samples.values.dtype.kind not in "biufO":
        raise InputError(f"{where} has values of type {samples.values.dtype}. Use real numbers.")
    if samples.values.dtype.kind == "f":
        bad = np.flatnonzero(~np.isfinite(samples.vectors).all(axis=1))
        if len(bad):
            raise InputError(
                f"{where} has NaN or infinity in {len(bad)} of its samples, first at "
                f"{samples.describe_row(bad[0])}. Mend or remove those samples."
            )
