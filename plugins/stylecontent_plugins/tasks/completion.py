from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import (
    Array,
    Bounds,
    Count,
    Decoder,
    Episode,
    Incompatible,
    InputError,
    Outcome,
    Samples,
    Task,
)
from stylecontent_plugins.algorithms.cells import choose_holes
from stylecontent_plugins.figures.sheets import save_sheet
from stylecontent_plugins.tables import AXES, occupied, places, table_factors
from stylecontent_plugins.tasks.applying import by_style, new_rows, require_labels
from stylecontent_plugins.tasks.extrapolation import MOST_COLUMNS, MOST_ROWS, Extrapolator
from stylecontent_plugins.tasks.likeness import LIKENESS


@runtime_checkable
class Completer(Protocol):
    def levels(self) -> dict[str, Array]:
        """The factors that span the model's table, each with its labels."""

    def complete(self, cells: Mapping[str, Array]) -> Array:
        """A row for each cell. `cells` has, by factor, a label for each."""


@dataclass(frozen=True)
class Holes:
    cells: dict[str, Array]
    """By factor, the label of each cell to predict."""
    example: Samples
    """One observed sample, whose code gives the shape of the answers."""


class Completion(Task):
    """Hide a random share of the table's cells, and predict them from the others.

    All samples of a cell are hidden together, and their mean is the truth. Every level keeps a
    cell, and the table stays connected. The independent unit is the style, or its group.
    """

    name = "completion"
    requires = Completer
    decodes = True
    metrics = tuple(sorted(LIKENESS, key=lambda metric: metric.name != "relative_error"))
    default_model = "symmetric"
    default_lineup: ClassVar = {
        "best": [],
        "asymmetric": ["model=asymmetric", "model.rank=0.95"],
        "means": ["model=additive"],
    }

    hidden: Annotated[float, Bounds(above=0, below=1)] = 0.3
    """The share of the observed cells to hide."""
    draws: Count = 3
    """How many times to hide cells anew. Draws share their data, so they add no units."""
    factors: tuple[str, ...] = ()
    """The axes of the table. By default, style and content."""
    unit: str | None = None
    """The factor whose levels are independent. By default the style, or the dataset's groups."""

    def training(self, data: Samples) -> Samples:
        axes = table_factors(data, self.factors, "task.factors")
        return replace(data, meta={**data.meta, AXES: list(axes)})

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        data = self.training(data)
        observed = occupied(data, data.meta[AXES])
        cell_of = np.ravel_multi_index([data.index(f)[1] for f in data.meta[AXES]], observed.shape)
        cells, first, place = np.unique(cell_of, return_index=True, return_inverse=True)
        # A cell has only the labels that all its samples share.
        labels = {f: x[first] for f, x in data.factors.items() if (x == x[first][place]).all()}
        unit = self.unit or data.meta.get("groups", {}).get(data.style, data.style)
        units = data.levels(unit)
        if unit not in labels:
            raise Incompatible(
                f"{unit} varies within a cell, so it cannot be the unit. "
                f"Set task.unit to one of: {', '.join(labels)}."
            )
        for _ in range(self.draws):
            hidden = choose_holes(observed, self.hidden, rng).ravel()[cells]
            if not hidden.any():
                raise Incompatible(
                    "No cell can be hidden without splitting the table into unconnected parts. "
                    "Completion needs styles that share at least two contents."
                )
            train = data.take(~hidden[place])
            for level in units[np.isin(units, labels[unit][hidden])]:
                asked = rng.permutation(np.flatnonzero(hidden & (labels[unit] == level)))
                query = Holes({f: x[asked] for f, x in labels.items()}, train.query([0]))
                truth = [data.values[place == cell].mean(axis=0) for cell in asked]
                yield Episode(str(level), train, query, np.array(truth))

    def ask(self, fitted: Completer, codec: Decoder, query: Holes) -> Array:
        shape = codec.encode(query.example).shape
        return codec.decode(fitted.complete(query.cells).reshape(-1, *shape))

    def apply(self, fitted: Completer, codec: Decoder, samples: Samples) -> Samples:
        """The cells that each style of the input lacks.

        A style that was trained on is completed from the fit, and a new one from its own rows.
        """
        levels, style = fitted.levels(), samples.style
        others = {factor: labels for factor, labels in levels.items() if factor != style}
        require_labels(samples, *others)
        present = np.array([places(samples.labels(f), labels) for f, labels in others.items()])
        parts, named = [], []
        for label, rows in by_style(samples):
            lacking = np.ones([len(labels) for labels in others.values()], bool)
            lacking[tuple(present[:, rows])] = False
            if not lacking.any():
                continue
            cells = {f: others[f][at] for f, at in zip(others, lacking.nonzero(), strict=True)}
            # A file's name needs a content, even where the table has its parts instead.
            joined = np.array(["_".join(cell) for cell in zip(*cells.values(), strict=True)])
            cells = {style: np.full(len(joined), label), samples.content: joined, **cells}
            if label in levels.get(style, [label]):
                values = self.ask(fitted, codec, Holes(cells, samples.take(rows[:1])))
            else:
                values = _extrapolated(fitted, codec, samples.take(rows), joined)
            parts.append((label, cells[samples.content], values))
            named.append(cells)
        result = new_rows(samples, parts)
        return replace(result, factors={f: np.concatenate([c[f] for c in named]) for f in named[0]})

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        if data.kind != "image":
            return
        rows: list[tuple[str, Array]] = []
        for outcome in list({outcome.unit: outcome for outcome in outcomes}.values())[:MOST_ROWS]:
            rows.append((f"{outcome.unit}, predicted", outcome.answer[:MOST_COLUMNS]))
            rows.append((f"{outcome.unit}, true", outcome.truth[:MOST_COLUMNS]))
        ink = bool(data.meta.get("ink"))
        save_sheet(folder / "cells.png", rows, ink=ink, marked=range(0, len(rows), 2))


def _extrapolated(fitted: Completer, codec: Decoder, shown: Samples, contents: Array) -> Array:
    if not isinstance(fitted, Extrapolator):
        raise InputError(
            f'The model was not trained on {shown.style} "{shown.styles[0]}", and cannot learn a '
            "new one. Fit it to a table that includes those rows."
        )
    codes = codec.encode(shown)
    return codec.decode(fitted.extrapolate(codes, contents).reshape(-1, *codes.shape))
