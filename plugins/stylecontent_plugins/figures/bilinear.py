"""What a bilinear model has learned: its bases and its singular values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent import Array, Samples
from stylecontent_plugins.figures.legends import plain_legend
from stylecontent_plugins.figures.sheets import save_sheet, stretched

MOST_ROWS, MOST_BASES = 15, 6


def draw_spectra(file: Path, spectra: Mapping[str, tuple[Array, int]]) -> None:
    """Singular values by factor, each with the number that the model kept."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(5, 3.2))
    axes = figure.add_axes((0.15, 0.16, 0.81, 0.79))
    for name, (values, kept) in spectra.items():
        shown = np.log10(np.maximum(values / (values[0] or 1), 1e-16))
        places = np.arange(1, len(values) + 1)
        (line,) = axes.plot(places, shown, linewidth=1, label=f"{name}: {kept} kept")
        axes.plot(places[:kept], shown[:kept], ".", color=line.get_color())
    axes.set(xlabel="Dimension", ylabel="log10 of singular value / largest")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    plain_legend(axes)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, dpi=110)


def draw_bases(file: Path, names: Array, bases: Array, codec: Any, train: Samples) -> None:
    """The first basis images of each level (the paper's Figs. 7 and 9). `bases` is (n, J, K)."""
    if train.kind != "image":
        return
    names, bases = names[:MOST_ROWS], bases[:MOST_ROWS, :MOST_BASES]
    if hasattr(codec, "show_directions"):
        images = [codec.show_directions(basis) for basis in bases]
    elif bases.shape[2] == np.prod(train.shape):
        images = [stretched(basis.reshape(-1, *train.shape)) for basis in bases]
    else:
        return
    columns = [str(j + 1) for j in range(bases.shape[1])]
    save_sheet(file, list(zip(names, images, strict=True)), columns)
