"""Eigenfaces, and what is reconstructed from them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from stylecontent import Array, Samples
from stylecontent_plugins.algorithms.pca import Components
from stylecontent_plugins.figures.bilinear import draw_spectra
from stylecontent_plugins.figures.sheets import save_sheet, stretched

COLUMNS, ROWS = 8, 3


def draw_eigenspace(folder: Path, space: Components, train: Samples) -> None:
    """The spectrum; and, where the axes are images, the mean and the first eigenfaces."""
    draw_spectra(folder / "spectrum.png", {"axes": (np.sqrt(space.variances), len(space.basis))})
    if train.kind != "image" or space.mean.size != np.prod(train.shape):
        return
    faces = stretched(space.basis[: COLUMNS * ROWS].reshape(-1, *train.shape))
    rows = [("mean", space.mean.reshape(1, *train.shape))]
    for start in range(0, len(faces), COLUMNS):
        row = faces[start : start + COLUMNS]
        rows.append((f"eigenfaces {start + 1}-{start + len(row)}", row))
    save_sheet(folder / "eigenfaces.png", rows)


def save_reconstructions(
    file: Path, true: Array, named: Array, stages: Mapping[str, Array | None]
) -> None:
    """The first queries at each stage that there is, headed by the true and the given name."""
    rows = [(name, x[:COLUMNS].astype(float)) for name, x in stages.items() if x is not None]
    headings = [f"{a} → {b}" for a, b in zip(true[:COLUMNS], named[:COLUMNS], strict=True)]
    save_sheet(file, rows, headings)
