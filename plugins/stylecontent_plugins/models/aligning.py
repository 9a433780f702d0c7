"""What the models that search an image for its landmarks have in common."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from stylecontent import Array, Bounds, Incompatible, InputError, Model, Samples
from stylecontent_plugins.algorithms.cutouts import Cutouts, cut, put_back
from stylecontent_plugins.algorithms.shapes import (
    as_complex,
    as_pairs,
    fit_shapes,
    neighbours,
    procrustes_mean,
)
from stylecontent_plugins.figures.landmarks import MODES, save_shape_modes
from stylecontent_plugins.tasks.alignment import landmarks_of

Steps = tuple[Annotated[int, Bounds(least=1, most=16)], ...]


class Searcher(ABC):
    """A fitted model that works in cutouts."""

    @abstractmethod
    def search(self, cutouts: Cutouts, starts: Array) -> Array:
        """The shapes that are found from `starts`, in the cutouts' coordinates."""

    def align(self, images: Array, starts: Array) -> Array:
        shapes = as_complex(starts)
        return as_pairs(put_back(self.search(*cut(images, shapes)), shapes))


def links_of(train: Samples) -> Array:
    """Each point's two neighbours on its outline: as the files say, or else by their order."""
    if outline := train.meta.get("outline"):
        return np.array(outline)[:, 2:]
    return neighbours(procrustes_mean(landmarks_of(train)))


class Aligning(Model):
    needs_geometry = True

    steps: Steps = (6, 6, 4, 2, 1, 1)
    """The levels to search, coarse to fine. At step s, the shape's radius is 40 / s pixels."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.steps:
            raise InputError("model.steps is empty. List some levels, as in [4,2,1].")

    def check(self, data: Samples) -> None:
        if len(landmarks_of(data)) < 2:
            raise Incompatible(f'Model "{self.name}" needs at least two images to train on.')

    def draw(self, fitted: Any, codec: Any, train: Samples, folder: Path) -> None:
        model = fit_shapes(landmarks_of(train), MODES)
        save_shape_modes(folder / "shape_modes.png", model, links_of(train))
