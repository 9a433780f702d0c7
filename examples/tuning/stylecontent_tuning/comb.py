from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Incompatible, Model, Samples
from stylecontent_tuning.spectrum import FREQUENCIES, PER_OCTAVE


def teeth(harmonics: int) -> Array:
    """How many bins above the fundamental each harmonic lies."""
    return np.round(PER_OCTAVE * np.log2(np.arange(1, harmonics + 1))).astype(int)


@dataclass(frozen=True)
class FittedComb:
    weights: Array

    def estimate_pitch(self, notes: Samples) -> Array:
        offsets = teeth(len(self.weights))
        spectra = np.pad(notes.values, [(0, 0), (0, offsets[-1])])
        bins = np.arange(len(FREQUENCIES))[:, None] + offsets
        return FREQUENCIES[(spectra[:, bins] @ self.weights).argmax(axis=1)]


class Comb(Model):
    """Slides the training instruments' mean pattern of harmonics along the spectrum."""

    name = "comb"

    harmonics: Count = 6
    """The comb's teeth. With one, it picks the loudest frequency."""

    def check(self, data: Samples) -> None:
        if "pitch" not in data.annotations:
            raise Incompatible('Model "comb" needs notes with a pitch. Use dataset=notes.')

    def fit(self, train: Samples, rng: Generator) -> FittedComb:
        fundamentals = np.searchsorted(FREQUENCIES, train.annotations["pitch"])
        bins = np.minimum(fundamentals[:, None] + teeth(self.harmonics), len(FREQUENCIES) - 1)
        return FittedComb(np.take_along_axis(train.values, bins, axis=1).mean(axis=0))
