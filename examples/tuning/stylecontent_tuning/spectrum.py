from dataclasses import dataclass

import numpy as np

from stylecontent import Array, Representation, Samples

PER_OCTAVE = 240
FREQUENCIES = 60 * 2 ** (np.arange(6 * PER_OCTAVE) / PER_OCTAVE)


@dataclass(frozen=True)
class Analyser:
    frequencies: Array

    def encode(self, samples: Samples) -> Samples:
        windowed = samples.values * np.hanning(samples.shape[0])
        magnitudes = np.abs(np.fft.rfft(windowed, 8192))
        bins = np.fft.rfftfreq(8192, 1 / samples.meta["rate"])
        spectra = [np.interp(self.frequencies, bins, row) for row in magnitudes]
        return samples.with_values(np.array(spectra))


class LogSpectrum(Representation):
    """Magnitudes at frequencies five cents apart, where a change of pitch is a shift."""

    name = "log_spectrum"
    rowwise = True

    def fit(self, train: Samples) -> Analyser:
        return Analyser(FREQUENCIES)
