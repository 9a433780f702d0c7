import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Incompatible, InputError, Model, Samples
from stylecontent_plugins.representations.grey import is_coverage
from stylecontent_plugins.tables import observed_cells, places

FEWEST_PEERS = 4  # With fewer observed glyphs of its own kind, a glyph is guided by all.
SMALLEST = 8  # The side of a frame, in pixels.


def kinds(labels: Array) -> Array:
    """Capitals, lower case, digits and so on. Labels that are not characters are of one kind."""
    return np.array([unicodedata.category(label) if len(label) == 1 else "" for label in labels])


@dataclass(frozen=True)
class FittedAligned:
    contents: Array
    glyphs: Array
    """Shaped (styles, contents, height, width); blank where a style lacks a content."""
    present: Array
    sources: int

    def extrapolate(self, observed: Samples, contents: Array) -> Array:
        from stylecontent_plugins.algorithms import lettering

        shape = self.glyphs.shape[2:]
        if observed.shape != shape:
            raise InputError(
                f"The examples have shape {observed.shape}, but the model was trained on glyphs "
                f"of shape {shape}. Draw them at that size."
            )
        shown, means = observed_cells(observed, self.contents)
        wanted, examples = places(contents, self.contents), means.reshape(-1, *shape)
        # A font's capitals say more about its other capitals than its lower case does.
        shown_kinds, wanted_kinds = kinds(self.contents[shown]), kinds(contents)
        peers = wanted_kinds[:, None] == shown_kinds
        peers[peers.sum(axis=1) < FEWEST_PEERS] = True
        images = np.empty((len(wanted), *shape))
        for used in np.unique(peers, axis=0):
            rows = (peers == used).all(axis=1)
            images[rows] = lettering.extrapolate(
                self.glyphs, self.present, shown[used], examples[used], wanted[rows], self.sources
            )
        return images.reshape(len(wanted), -1)


class Aligned(Model):
    """For glyphs: bend the training fonts toward the new one, then merge their outlines.

    Each is first given the new font's width, slant and stroke weights. Ink is 1 and paper is 0.
    """

    name = "aligned"
    needs_geometry = True

    sources: Count = 30
    """How many training fonts to draw upon. Those that align best are taken."""

    def check(self, data: Samples) -> None:
        if not is_coverage(data) or min(data.shape) < SMALLEST:
            raise Incompatible(
                f'Model "aligned" needs grey images in 0..1, at least {SMALLEST} pixels a side, '
                f"and these are {data.kind} data of shape {data.shape}. Use model=regularized."
            )

    def fit(self, train: Samples, rng: Generator) -> FittedAligned:
        table = train.table()
        glyphs = table.means.astype(np.float32).reshape(*table.counts.shape, *train.shape)
        return FittedAligned(table.contents, glyphs, table.counts > 0, self.sources)
