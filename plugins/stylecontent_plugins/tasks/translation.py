import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Decoder, Episode, Incompatible, Outcome, Samples, Task
from stylecontent_plugins.figures.translation import draw_faces, draw_patches
from stylecontent_plugins.tables import places
from stylecontent_plugins.tasks.applying import by_style, new_rows, trained_levels
from stylecontent_plugins.tasks.translation_scores import METRICS, Translated, Truth

NOISELESS = "noiseless"
"""An annotation with which generated data give the truth. No model sees it."""


@runtime_checkable
class Translator(Protocol):
    def translate(self, observed: Samples) -> Translated:
        """Both directions, from unlabelled rows: new contents that share one new style."""


@dataclass(frozen=True)
class Request:
    observed: Samples
    styles: Array
    """The known styles in which the new contents are wanted."""
    contents: Array
    """The known contents that are wanted in the new style."""


class Translation(Task):
    """From new contents in a new style, render them in known styles and known contents in it.

    Freeman & Tenenbaum 1997, Section 7. Each content is left out in turn and is the unit; or,
    with `draws`, each random split is. The truth is the mean of a cell's samples.
    """

    name = "translation"
    requires = Translator
    decodes = True
    metrics = METRICS
    default_model = "bayesian"
    default_lineup: ClassVar = {
        "best": [],
        "paper": ["model=symmetric_paper"],
        "ratio": ["model=ratio"],
        "uncorrected": ["model=uncorrected"],
        "mean": ["model=mean"],
    }

    new_styles: Count | None = 5
    """How many styles each content is left out with, one at a time and in rotation. Null is all."""
    draws: Count | None = None
    """Make this many random splits, in place of leaving out each content."""
    new_contents: Count = 1
    """With `draws`, the observations in a query. At most half of the contents are taken."""
    known_styles: Count | None = None
    """Train on at most this many styles, chosen at random."""
    known_contents: Count | None = None
    """Train on at most this many contents, chosen at random."""
    scored_contents: Count | None = 10
    """Score at most this many known contents in the new style, chosen at random. Null is all."""

    def check(self, data: Samples) -> None:
        for factor, cap in ((data.style, self.known_styles), (data.content, self.known_contents)):
            if min(len(data.levels(factor)) - 1, cap or 2) < 2:
                raise Incompatible(
                    f"Translation needs two levels of {factor} to train on and one to hold out. "
                    "Add data, or raise task.known_styles or task.known_contents."
                )
        if self.new_contents > 1 and self.draws is None:
            raise Incompatible(
                f"task.new_contents={self.new_contents} needs random splits. Set task.draws too."
            )

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        table = replace(data, values=data.annotations.get(NOISELESS, data.values)).table()
        data = replace(
            data, annotations={k: v for k, v in data.annotations.items() if k != NOISELESS}
        )
        style_of, content_of = data.index(data.style)[1], data.index(data.content)[1]
        filled = table.counts > 0
        canonical = table.styles == data.meta.get("canonical")
        for unit, style, new in self._held_out(filled & ~canonical[:, None], table.contents, rng):
            styles = rng.permutation(np.delete(np.arange(len(filled)), style))
            styles = styles[np.argsort(~canonical[styles], kind="stable")][: self.known_styles]
            contents = rng.permutation(np.delete(np.arange(filled.shape[1]), new))
            contents = contents[: self.known_contents]
            train = data.take(np.isin(style_of, styles) & np.isin(content_of, contents))

            # Only what was trained on can be asked for, and only what was measured can be scored.
            trained = filled[np.ix_(styles, contents)]
            styles = np.sort(styles[trained.any(axis=1) & filled[np.ix_(styles, new)].any(axis=1)])
            contents = contents[trained.any(axis=0) & filled[style, contents]]
            contents = np.sort(contents[: self.scored_contents])
            if len(styles) and len(contents):
                rows = np.flatnonzero(style_of == style)
                shown = [rng.choice(rows[content_of[rows] == content]) for content in new]
                query = Request(data.query(shown), table.styles[styles], table.contents[contents])
                truth = Truth(table, style, new, styles, contents, canonical[styles])
                yield Episode(unit, train, query, truth)

    def validation(self, train: Samples, rng: Generator) -> Iterator[Episode]:
        self.check(train)
        return replace(self, draws=min(self.draws or 20, 20)).episodes(train, rng)

    def _held_out(
        self, cells: Array, contents: Array, rng: Generator
    ) -> Iterator[tuple[str, int, Array]]:
        """Each episode's unit, new style and new contents, among the `cells` that may be shown."""
        order = rng.permutation(np.flatnonzero(cells.any(axis=1)))
        if self.draws is not None:
            count = min(self.new_contents, len(contents) // 2)
            for draw, style in enumerate(np.resize(order, self.draws)):
                yield f"draw {draw + 1}", style, rng.permutation(cells[style].nonzero()[0])[:count]
            return
        for content, label in enumerate(contents):
            turn = np.roll(order, -content * (self.new_styles or 0))
            for style in turn[cells[turn, content]][: self.new_styles]:
                yield str(label), style, np.array([content])

    def ask(self, fitted: Translator, codec: Decoder, query: Request) -> Translated:
        observed = codec.encode(query.observed)
        codes = fitted.translate(observed)
        if codes.caveat:
            warnings.warn(codes.caveat, stacklevel=1)

        def decode(rows: Array) -> Array:
            decoded = codec.decode(rows.reshape(-1, *observed.shape))
            # Every answer is stored, and single precision is ample for pixels.
            return decoded.astype(np.float32 if query.observed.kind == "image" else float)

        new = decode(codes.new_contents[places(query.styles, codes.styles)])
        known = decode(codes.known_contents[places(query.contents, codes.contents)])
        new = new.reshape(len(query.styles), len(observed), *new.shape[1:])
        return Translated(query.styles, new, query.contents, known, codes.caveat)

    def apply(self, fitted: Translator, codec: Decoder, samples: Samples) -> Samples:
        styles, contents = (trained_levels(samples, f) for f in (samples.style, samples.content))
        parts: list[tuple[Array | str, Array | str, Array]] = []
        for style, rows in by_style(samples):
            answer = self.ask(fitted, codec, Request(samples.query(rows), styles, contents))
            names = samples.factors.get(samples.content, np.arange(1, len(samples) + 1))[rows]
            # Each answer needs labels of its own, even if the input's repeat or are known ones.
            if len(set(names)) < len(names) or len(rows) < len(samples):
                names = np.array(
                    [f"{name} ({row + 1})" for name, row in zip(names, rows, strict=True)]
                )
            parts += [(s, names, new) for s, new in zip(styles, answer.new_contents, strict=True)]
            parts.append(
                (f"{style} (new)" if style in styles else style, contents, answer.known_contents)
            )
        return new_rows(samples, parts)

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        if data.kind not in ("image", "colour"):
            return
        # The episode of median error: neither the best case nor the worst.
        measure = next(metric for metric in self.metrics if metric.applies(data)).function
        ranked = sorted(outcomes, key=lambda outcome: measure(outcome.answer, outcome.truth) or 0)
        typical = ranked[len(ranked) // 2]
        seen, answer, truth = typical.query.observed.values, typical.answer, typical.truth
        if data.kind == "image":
            draw_faces(folder / "translation.png", seen, answer, truth, bool(data.meta.get("ink")))
        else:
            draw_patches(folder / "patches.png", seen, answer, truth, data.meta.get("to_rgb"))
