from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from stylecontent import Array, Count, Incompatible, Positive, Representation, Samples
from stylecontent_plugins.algorithms.mfcc import describe


@dataclass(frozen=True)
class Cepstra:
    rate: int
    bands: int
    coefficients: int
    segments: int
    silence: float

    def encode(self, samples: Samples) -> Samples:
        rate = int(samples.meta["rate"])
        return samples.with_values(np.array([self.code(row, rate) for row in samples.values]))

    def code(self, signal: Array, rate: int) -> Array:
        signal = np.asarray(signal, dtype=float)
        if rate != self.rate:
            from scipy.signal import resample_poly

            signal = resample_poly(signal, *Fraction(self.rate, rate).as_integer_ratio())
        settings = self.bands, self.coefficients, self.segments, self.silence
        return describe(signal, self.rate, *settings).ravel()


class Mfcc(Representation):
    """A short recording as mel-frequency cepstra, averaged over equal spans of its sound."""

    name = "mfcc"
    rowwise = True

    bands: Count = 26
    """The mel filters, from zero to half the sample rate."""
    coefficients: Count = 13
    """The cepstral coefficients to keep."""
    segments: Count = 5
    """The spans of time."""
    silence: Positive = 30.0
    """Frames this many decibels under the loudest are left out."""

    def check(self, data: Samples) -> None:
        if data.kind != "audio":
            raise Incompatible(
                f'Representation "mfcc" needs audio, and these are {data.kind} data. '
                "Choose another representation."
            )
        if self.coefficients > self.bands:
            raise Incompatible(
                f'Representation "mfcc" cannot make {self.coefficients} coefficients from '
                f"{self.bands} bands. Use fewer coefficients, or more bands."
            )

    def fit(self, train: Samples) -> Cepstra:
        self.check(train)
        rate = int(train.meta["rate"])
        return Cepstra(rate, self.bands, self.coefficients, self.segments, self.silence)
