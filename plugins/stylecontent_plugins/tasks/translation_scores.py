"""A translation, its truth, and the measures that compare them."""

from dataclasses import dataclass, replace

import numpy as np

from stylecontent import Array, Metric, Table
from stylecontent_plugins.algorithms import colorimetry, similarity


@dataclass(frozen=True)
class Translated:
    """A model's rows may be flat. In the task's answer they have the data's shape."""

    styles: Array
    new_contents: Array
    """Each observed row in each of the known `styles`, shaped (styles, rows, ...)."""
    contents: Array
    known_contents: Array
    """Each of the known `contents` in the new style, shaped (contents, ...)."""
    caveat: str = ""
    """Why the answer should not be trusted, if there is a reason."""


@dataclass(frozen=True)
class Truth:
    """Places in the whole table, which all episodes share so that none holds a copy."""

    table: Table
    new_style: int
    new_contents: Array
    styles: Array
    contents: Array
    canonical: Array
    """Which of `styles` is the canonical one, if any is."""

    def digest(self) -> tuple[int | Array, ...]:
        return self.new_style, self.new_contents, self.styles, self.contents

    @property
    def new(self) -> Array:
        """The new contents in the known styles, shaped (styles, rows, features)."""
        return np.asarray(self.table.means[np.ix_(self.styles, self.new_contents)])

    @property
    def measured(self) -> Array:
        """Which of those the data have, shaped (styles, rows)."""
        return np.asarray(self.table.counts[np.ix_(self.styles, self.new_contents)] > 0)

    @property
    def known(self) -> Array:
        """The known contents in the new style, shaped (contents, features)."""
        return np.asarray(self.table.means[self.new_style, self.contents])


def new_content_error(answer: Translated, truth: Truth) -> float | None:
    true = truth.new[truth.measured]
    return similarity.relative_error(answer.new_contents[truth.measured].reshape(true.shape), true)


def known_content_error(answer: Translated, truth: Truth) -> float | None:
    true = truth.known
    return similarity.relative_error(answer.known_contents.reshape(true.shape), true)


def relative_error(answer: Translated, truth: Truth) -> float | None:
    """The mean of both directions."""
    new, known = new_content_error(answer, truth), known_content_error(answer, truth)
    return None if new is None or known is None else (new + known) / 2


def scale_free_error(answer: Translated, truth: Truth) -> float | None:
    """The relative error once each direction has its best scale, which no data determine."""

    def rescaled(ours: Array, true: Array) -> Array:
        return np.asarray(ours * np.vdot(ours, true) / (np.vdot(ours, ours) or 1))

    new = answer.new_contents.reshape(truth.new.shape)
    new = rescaled(np.where(truth.measured[..., None], new, 0), truth.new)
    known = rescaled(answer.known_contents, truth.known)
    return relative_error(replace(answer, new_contents=new, known_contents=known), truth)


def chromaticity_error(answer: Translated, truth: Truth) -> float:
    """Of the new surfaces under the canonical light; or under all known lights, if none is."""
    cells = truth.measured & (truth.canonical | ~truth.canonical.any())[:, None]
    ours = answer.new_contents[cells]
    return colorimetry.chromaticity_error(ours, truth.new[cells].reshape(ours.shape))


def identified(answer: Translated, truth: Truth) -> float:
    """The share of a new content's renderings that correlate best with the true one, among all
    contents in that style. Error alone rewards blur, which this does not."""
    hits = []
    for style, images, measured in zip(
        truth.styles, answer.new_contents, truth.measured, strict=True
    ):
        gallery = truth.table.means[style] - truth.table.means[style].mean(axis=1, keepdims=True)
        sizes = np.linalg.norm(gallery, axis=1)
        matches = images.reshape(len(images), -1) @ gallery.T / np.where(sizes > 0, sizes, np.inf)
        hits += list((matches.argmax(axis=1) == truth.new_contents)[measured])
    return float(np.mean(hits))


def caveats(answer: Translated, truth: Truth) -> float:
    """Averaged, the share of answers that the model itself doubts."""
    return float(bool(answer.caveat))


METRICS = (
    Metric("chromaticity_error", chromaticity_error, False, lambda data: data.kind == "colour"),
    Metric("relative_error", relative_error, higher_is_better=False),
    Metric("new_content_error", new_content_error, higher_is_better=False),
    Metric("known_content_error", known_content_error, higher_is_better=False),
    Metric("scale_free_error", scale_free_error, higher_is_better=False),
    Metric("identified", identified, True, lambda data: data.kind == "image"),
    Metric("caveats", caveats, higher_is_better=False),
)
