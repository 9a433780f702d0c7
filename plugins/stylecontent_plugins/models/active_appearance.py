from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Incompatible, Positive, Rank, Samples
from stylecontent_plugins.algorithms.active_appearance import (
    Appearance,
    fit_appearance,
    fit_update,
    refine,
)
from stylecontent_plugins.algorithms.cutouts import Cutouts, cut
from stylecontent_plugins.algorithms.ridge import Linear
from stylecontent_plugins.algorithms.shapes import as_pairs, fit_shapes, procrustes_mean
from stylecontent_plugins.figures.landmarks import save_appearance_modes
from stylecontent_plugins.models.aligning import Aligning, Searcher, Steps
from stylecontent_plugins.tasks.alignment import landmarks_of


@dataclass(frozen=True)
class FittedActiveAppearance(Searcher):
    levels: tuple[Appearance, ...]
    updates: tuple[Linear, ...]
    iterations: int
    limit: float

    @property
    def diagnostics(self) -> dict[str, int]:
        finest = self.levels[-1]
        return {
            "shape_modes": len(finest.shapes.deviations),
            "texture_modes": len(finest.texture.basis),
            "combined_modes": len(finest.deviations),
        }

    def search(self, cutouts: Cutouts, starts: Array) -> Array:
        found = []
        for pixels, shape in zip(cutouts.pixels[:, None], starts[:, None], strict=True):
            for model, update in zip(self.levels, self.updates, strict=True):
                shape = refine(model, update, Cutouts(pixels), shape, self.iterations, self.limit)
            found.append(shape)
        return np.concatenate(found)


class ActiveAppearance(Aligning):
    """The active appearance model: joint modes of shape and grey texture (Cootes et al. 1998)."""

    name = "active_appearance"

    steps: Steps = (8, 4, 2)
    """The levels to search, coarse to fine. At step s, the shape's radius is 40 / s pixels."""
    rank: Rank = 0.95
    """The number of modes of each kind, or the share of variance to keep. Null keeps all."""
    limit: Positive = 3.0
    """How many standard deviations a combined mode may reach."""
    iterations: Count = 20
    """The most iterations at each level."""

    def check(self, data: Samples) -> None:
        super().check(data)
        mean = as_pairs(procrustes_mean(landmarks_of(data)))
        length, breadth = np.linalg.svd(mean, compute_uv=False)
        if breadth < 0.05 * length:
            raise Incompatible(
                "The landmarks lie nearly on one line, so they enclose no texture to warp. "
                "Use model=descent."
            )

    def fit(self, train: Samples, rng: Generator) -> FittedActiveAppearance:
        cutouts, shapes = cut(train.values, landmarks_of(train))
        model = fit_shapes(shapes, self.rank)
        try:
            levels = tuple(fit_appearance(cutouts, shapes, model, s, self.rank) for s in self.steps)
        except ValueError as error:
            raise Incompatible(f"{error}. Use smaller model.steps.") from None
        updates = tuple(fit_update(cutouts, shapes, level, rng) for level in levels)
        return FittedActiveAppearance(levels, updates, self.iterations, self.limit)

    def draw(self, fitted: Any, codec: Any, train: Samples, folder: Path) -> None:
        super().draw(fitted, codec, train, folder)
        save_appearance_modes(folder / "appearance_modes.png", fitted.levels[-1])
