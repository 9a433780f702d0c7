from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Model, Samples
from stylecontent_plugins.models.translating import observations, quotient
from stylecontent_plugins.representations.grey import is_grey
from stylecontent_plugins.tasks.translation_scores import Translated


def white_of(rows: Array, channels: int, statistic: str) -> Array:
    """The mean or the maximum of each channel, repeated to the length of a row."""
    colours = rows.reshape(-1, channels)
    white = colours.mean(axis=0) if statistic == "mean" else colours.max(axis=0)
    return np.tile(white, rows.shape[1] // channels)


@dataclass(frozen=True)
class FittedGains:
    styles: Array
    whites: Array
    contents: Array
    balanced: Array
    """Each content divided by its style's white, and averaged over the styles."""
    channels: int
    statistic: str

    def translate(self, observed: Samples) -> Translated:
        rows = observations(observed, self.whites.shape[1])
        white = white_of(rows, self.channels, self.statistic)
        new = rows * quotient(self.whites, white)[:, None]
        return Translated(self.styles, new, self.contents, self.balanced * white)


class Gains(Model):
    """Baseline for translation: a style is a gain for each channel (grey world, max-RGB).

    The channels are the last axis of a row. A grey image has one.
    """

    name = "gains"
    adapts = True

    statistic: Literal["mean", "max"] = "mean"
    """What is taken to be the same in every scene: mean is grey world, and max is max-RGB."""

    def fit(self, train: Samples, rng: Generator) -> FittedGains:
        table = train.table()
        channels, filled = 1 if is_grey(train) else train.shape[-1], table.counts > 0
        scenes = (cells[own] for cells, own in zip(table.means, filled, strict=True))
        whites = np.array([white_of(scene, channels, self.statistic) for scene in scenes])
        balanced = np.sum(quotient(table.means, whites[:, None]), axis=0, where=filled[..., None])
        balanced /= filled.sum(axis=0)[:, None]
        return FittedGains(table.styles, whites, table.contents, balanced, channels, self.statistic)
