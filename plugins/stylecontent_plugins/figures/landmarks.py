"""Shape and appearance modes, fitted landmarks, and cumulative errors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from stylecontent import Array
from stylecontent_plugins.algorithms.active_appearance import Appearance
from stylecontent_plugins.algorithms.shapes import ShapeModel
from stylecontent_plugins.figures.sheets import save_sheet

MODES = 3
DEVIATIONS = {"-3 sd": -3, "mean": 0, "+3 sd": 3}


def extremes(deviations: Array) -> list[Array]:
    """For each leading mode, the parameters at each of the `DEVIATIONS`."""
    return [np.outer(list(DEVIATIONS.values()), axis) for axis in np.diag(deviations)[:MODES]]


def save_shape_modes(file: Path, model: ShapeModel, links: Array) -> None:
    from matplotlib.figure import Figure

    modes = extremes(model.deviations)
    figure = Figure(figsize=(6, 2 * len(modes)), layout="constrained")
    grid = figure.subplots(len(modes), len(DEVIATIONS), sharex=True, sharey=True, squeeze=False)
    variances = model.modes.variances
    for mode, (row, parameters) in enumerate(zip(grid, modes, strict=True)):
        for axes, shape, title in zip(row, model.shape(parameters), DEVIATIONS, strict=True):
            segments = np.array([shape, shape[links[:, 1]]])
            axes.plot(segments.real, -segments.imag, ".-", color="C0", linewidth=1, markersize=3)
            axes.set(aspect=1, xticks=[], yticks=[], frame_on=False, title="" if mode else title)
        row[0].set_ylabel(f"Mode {mode + 1}: {variances[mode] / (variances.sum() or 1):.0%}")
    figure.savefig(file, dpi=110)


def save_appearance_modes(file: Path, model: Appearance) -> None:
    """The modes of shape alone, of texture alone, and of both together."""
    texture, spreads = model.texture, model.texture.deviations
    kinds = {
        "shape": [(model.shapes.shape(b), texture.mean) for b in extremes(model.shapes.deviations)],
        "texture": [(model.shapes.mean, texture.reconstruct(b)) for b in extremes(spreads)],
        "combined": [model.synthesise(c) for c in extremes(model.deviations)],
    }
    contrast, count = 0.18 * np.sqrt(len(texture.mean)), len(DEVIATIONS)
    rows = []
    for kind, modes in kinds.items():
        for mode, parts in enumerate(modes, 1):
            shapes, textures = (np.broadcast_to(x, (count, x.shape[-1])) for x in parts)
            pictures = np.array(list(map(model.picture, shapes, textures)))
            rows.append((f"{kind} {mode}", np.nan_to_num(0.5 + contrast * pictures, nan=1)))
    save_sheet(file, rows, list(DEVIATIONS))


def save_fits(file: Path, panels: Sequence[tuple[str, Array, Array, Array, Array]]) -> None:
    """Each panel is a title, an image, and its starting, true and fitted points."""
    from matplotlib.figure import Figure

    columns = min(4, len(panels))
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(2.6 * max(columns, 2), 2.8 * rows + 0.3), layout="constrained")
    marks = {"start": ("#4aa3ff", "+"), "true": ("#19d36b", "."), "fitted": ("#ff3b30", ".")}
    for place, (title, image, *shapes) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(image, cmap="gray")
        for (label, (colour, marker)), points in zip(marks.items(), shapes, strict=True):
            axes.plot(*points.T, marker, color=colour, markersize=3, label=label)
        low, high = np.min(shapes, axis=(0, 1)), np.max(shapes, axis=(0, 1))
        (x, y), half = (low + high) / 2, 0.6 * (high - low).max()
        axes.set(xlim=(x - half, x + half), ylim=(y + half, y - half), xticks=[], yticks=[])
        axes.set_title(title[-30:], fontsize=9, parse_math=False)
    figure.legend(handles=axes.lines, loc="outside lower center", ncols=3, markerscale=3)
    figure.savefig(file, dpi=110)


def save_error_curves(file: Path, errors: Mapping[str, Array], unit: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.add_subplot()
    for name, values in errors.items():
        axes.ecdf(values, label=f"{name}: mean {values.mean():.3f}, median {np.median(values):.3f}")
    axes.set(xlim=(0, 0.4), xlabel=f"Point error / {unit}", ylabel="Share of images within it")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", frameon=False)
    figure.savefig(file, dpi=110)
