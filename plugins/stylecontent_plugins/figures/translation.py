"""One translation beside its truth."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stylecontent import Array
from stylecontent_plugins.figures.sheets import save_sheet
from stylecontent_plugins.tasks.translation_scores import Translated, Truth

MOST_COLUMNS = 15
PATCH = 12  # Pixels for each sample of a colour patch.


def draw_faces(file: Path, seen: Array, answer: Translated, truth: Truth, ink: bool) -> None:
    """The paper's Fig. 10: the one image shown, then both directions."""
    shape, table = seen.shape[1:], truth.table
    content, style = table.contents[truth.new_contents[0]], table.styles[truth.new_style]
    true_new = [
        image.reshape(shape) if measured else None
        for image, measured in zip(truth.new[:, 0], truth.measured[:, 0], strict=True)
    ]
    rows: list[tuple[str, Sequence[Array | None] | Array]] = [
        (f"Shown: {content}, {style}", seen[:1]),
        (f"{content} in known styles", answer.new_contents[:MOST_COLUMNS, 0]),
        ("true", true_new[:MOST_COLUMNS]),
        (f"Known contents in {style}", answer.known_contents[:MOST_COLUMNS]),
        ("true", truth.known[:MOST_COLUMNS].reshape(-1, *shape)),
    ]
    save_sheet(file, rows, ink=ink, marked=(1, 3))


def draw_patches(
    file: Path, seen: Array, answer: Translated, truth: Truth, to_rgb: Array | None
) -> None:
    """Surfaces as seen, as corrected and as they are. A patch has a stripe for each sample."""
    place = int(truth.canonical.argmax())
    shown = np.flatnonzero(truth.measured[place])[:MOST_COLUMNS]

    def patches(colours: Array) -> Array:
        linear = colours.reshape(len(seen), 1, -1, 3)[shown]
        linear = linear if to_rgb is None else linear @ np.asarray(to_rgb)
        stripes: Array = np.clip(linear, 0, 1) ** (1 / 2.2)
        return stripes.repeat(PATCH * stripes.shape[2], axis=1).repeat(PATCH, axis=2)

    rows = [
        (f"Seen under {truth.table.styles[truth.new_style]}", patches(seen)),
        (f"Corrected to {answer.styles[place]}", patches(answer.new_contents[place])),
        (f"True under {answer.styles[place]}", patches(truth.new[place])),
    ]
    save_sheet(file, rows)
