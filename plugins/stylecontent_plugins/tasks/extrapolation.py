import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import (
    Array,
    Count,
    Decoder,
    Episode,
    Incompatible,
    Outcome,
    Samples,
    Task,
    did_you_mean,
)
from stylecontent_plugins.figures.sheets import save_sheet
from stylecontent_plugins.tables import places
from stylecontent_plugins.tasks.applying import by_style, new_rows, require_labels, trained_levels
from stylecontent_plugins.tasks.likeness import LIKENESS

MOST_ROWS, MOST_COLUMNS = 6, 13


@runtime_checkable
class Extrapolator(Protocol):
    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        """A row for each of the `contents` labels, in the new style that `observed` shows."""


@dataclass(frozen=True)
class Request:
    observed: Samples
    """Examples of the new style, labelled by content."""
    contents: Array
    """The labels to synthesise."""


def expand(labels: Sequence[str], known: Array, setting: str) -> Array:
    """The `labels` in their own order, with each range such as A-I written out."""
    found: list[str] = []
    for label in labels:
        if label not in known and len(label) == 3 and label[1] == "-":
            found += [chr(code) for code in range(ord(label[0]), ord(label[2]) + 1)] or [label]
        else:
            found.append(label)
    for label in found:
        if label not in known:
            raise Incompatible(
                f'{setting}: the data have no "{label}". {did_you_mean(label, known)}'
            )
    return np.array(list(dict.fromkeys(found)), dtype=str)


def without(labels: Array, others: Array) -> Array:
    excluded = set(others.tolist())
    return np.array([label for label in labels.tolist() if label not in excluded], dtype=str)


class Extrapolation(Task):
    """Synthesise the withheld contents of a new style from its others, leaving each style out.

    Freeman & Tenenbaum 1997, Section 5. The truth is the mean of a cell's samples. A style's
    relatives leave the training data with it, and their group is then the independent unit.
    """

    name = "extrapolation"
    requires = Extrapolator
    decodes = True
    metrics = LIKENESS
    default_model = "regularized"
    default_lineup: ClassVar = {
        "best": [],
        "paper": ["model=regularized_paper", "model.rank=null"],
        "symmetric": ["model=symmetric"],
        "nearest": ["model=nearest"],
        "mean": ["model=mean"],
    }

    withhold: tuple[str, ...] = ()
    """The contents to synthesise: labels, or ranges such as A-I. By default, the first seventh."""
    observe: tuple[str, ...] = ()
    """The contents that the new style shows. By default, all the others."""
    group: str | None = None
    """The factor whose levels are held out whole, such as family. By default, the dataset's
    choice. Name the style factor to leave out one style at a time."""
    every: Count = 1
    """Test only every n-th style. The others still serve for training."""

    def split(self, data: Samples) -> tuple[Array, Array]:
        """The withheld and the observed labels."""
        known = np.array(list(dict.fromkeys(data.contents.tolist())))
        observed = expand(self.observe, known, "task.observe")
        withheld = expand(self.withhold, known, "task.withhold")
        if not self.withhold:
            withheld = without(known, observed)[: math.ceil(len(known) / 7)]
        if not self.observe:
            observed = without(known, withheld)
        if not len(observed) or not len(withheld) or set(observed) & set(withheld):
            raise Incompatible(
                "Extrapolation needs some contents withheld and others observed, and none that "
                "is both. Change task.withhold or task.observe."
            )
        return withheld, observed

    def groups(self, data: Samples) -> Array:
        """Each row's group. A dataset proposes one in `meta["groups"]`, keyed by style factor."""
        factor = self.group or data.meta.get("groups", {}).get(data.style, data.style)
        groups = data.labels(factor)
        group_of = dict(zip(data.styles.tolist(), groups.tolist(), strict=True))
        for style, group in zip(data.styles.tolist(), groups.tolist(), strict=True):
            if group != group_of[style]:
                raise Incompatible(
                    f'task.group={factor} splits {data.style} "{style}" between "{group}" and '
                    f'"{group_of[style]}". Name a factor that keeps each {data.style} whole.'
                )
        if len(set(group_of.values())) < 2:
            remedy = f" Set task.group={data.style}." if len(group_of) > 1 else ""
            raise Incompatible(
                f"The data have one {factor}. Extrapolation needs at least two.{remedy}"
            )
        return groups

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        withheld, observed = self.split(data)
        groups = self.groups(data)
        (styles, style_of), (contents, content_of) = map(data.index, (data.style, data.content))
        asked, shows = places(withheld, contents), np.zeros(len(contents), bool)
        shows[places(observed, contents)] = True
        members: dict[str, list[Array]] = {}
        for style in range(0, len(styles), self.every):
            rows = np.flatnonzero(style_of == style)
            members.setdefault(str(groups[rows[0]]), []).append(rows)
        for group, tested in members.items():
            outside = groups != group
            train = data.take(outside)
            trained = np.bincount(content_of[outside], minlength=len(contents)) > 0
            for rows in tested:
                shown = rows[(shows & trained)[content_of[rows]]]
                cells = {c: rows[content_of[rows] == c] for c in asked if trained[c]}
                wanted = [content for content, cell in cells.items() if len(cell)]
                if len(shown) and wanted:
                    truth = np.array([data.values[cells[c]].mean(axis=0) for c in wanted])
                    examples = data.query(rng.permutation(shown), *data.factors, *data.annotations)
                    yield Episode(group, train, Request(examples, contents[wanted]), truth)

    def ask(self, fitted: Extrapolator, codec: Decoder, query: Request) -> Array:
        observed = codec.encode(query.observed)
        codes = fitted.extrapolate(observed, query.contents)
        return codec.decode(codes.reshape(len(query.contents), *observed.shape))

    def apply(self, fitted: Extrapolator, codec: Decoder, samples: Samples) -> Samples:
        require_labels(samples, samples.content)
        known, parts = trained_levels(samples, samples.content), []
        for style, rows in by_style(samples):
            observed = samples.take(rows)
            if len(wanted := without(known, observed.contents)):
                parts.append((style, wanted, self.ask(fitted, codec, Request(observed, wanted))))
        return new_rows(samples, parts)

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        if data.kind != "image":
            return
        ink, last = bool(data.meta.get("ink")), outcomes[-1]
        contents = last.query.contents[:MOST_COLUMNS]

        def cells(style: str) -> list[Array | None]:
            rows = (np.flatnonzero((data.styles == style) & (data.contents == c)) for c in contents)
            return [data.values[row[0]] if len(row) else None for row in rows]

        def pair(outcome: Outcome) -> list[tuple[str, Array]]:
            style = outcome.query.observed.styles[0]
            return [
                (f"{style}, synthesised", outcome.answer[:MOST_COLUMNS]),
                (f"{style}, true", outcome.truth[:MOST_COLUMNS]),
            ]

        # As in the paper's Fig. 6: training styles, then the new one as synthesised and as it is.
        others = list(dict.fromkeys(data.styles[self.groups(data) != last.unit]))
        training = [(s, cells(s)) for s in others[:: math.ceil(len(others) / MOST_ROWS)]]
        rows: list[tuple[str, Any]] = [*training, *pair(last)]
        save_sheet(folder / "sheet.png", rows, contents, ink=ink, marked=[len(training)])
        shown = outcomes[:: math.ceil(len(outcomes) / MOST_ROWS)]
        pairs = [row for outcome in shown for row in pair(outcome)]
        save_sheet(folder / "styles.png", pairs, ink=ink, marked=range(0, len(pairs), 2))
