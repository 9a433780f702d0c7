"""Appearance manifolds in the first three principal components."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent import Array
from stylecontent_plugins.figures.legends import plain_legend

MOST_CURVES, MOST_SURFACES = 8, 3


def save_manifolds(
    file: Path, names: Array, manifolds: Sequence[Array], views: Sequence[Array]
) -> None:
    """Each manifold is a curve (n, J) or a surface (n, m, J), through its `views` (v, J)."""
    from matplotlib.figure import Figure

    def leading(points: Array) -> Array:
        padded = np.pad(np.moveaxis(points, -1, 0), [(0, 2)] + [(0, 0)] * (points.ndim - 1))
        return padded[:3]

    figure = Figure(figsize=(7, 5.5))
    axes: Any = figure.add_axes((0, 0.04, 0.85, 0.96), projection="3d")
    most = MOST_CURVES if manifolds[0].ndim == 2 else MOST_SURFACES
    dots = []
    for index, (manifold, known) in enumerate(zip(manifolds[:most], views[:most], strict=True)):
        draw = axes.plot if manifold.ndim == 2 else axes.plot_wireframe
        draw(*leading(manifold), color=f"C{index}", linewidth=1 if manifold.ndim == 2 else 0.3)
        dots += axes.plot(*leading(known), ".", color=f"C{index}")
    axes.set(xlabel="Component 1", ylabel="Component 2", zlabel="Component 3")
    plain_legend(figure, dots, names[:most].tolist(), loc="upper right")
    figure.savefig(file, dpi=110)
