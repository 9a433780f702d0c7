from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Codec, Episode, Incompatible, Metric, Samples, Task


@runtime_checkable
class PitchEstimator(Protocol):
    def estimate_pitch(self, notes: Samples) -> Array: ...


def cents(answer: Array, truth: Array) -> Array:
    return np.abs(1200 * np.log2(answer / truth))


class Tuning(Task):
    """Name the pitch of each note of a new instrument, leaving each instrument out."""

    name = "tuning"
    requires = PitchEstimator
    metrics = (
        Metric("in_tune", lambda *pair: np.mean(cents(*pair) < 20), higher_is_better=True),
        Metric("cents", lambda *pair: np.median(cents(*pair)), higher_is_better=False),
    )
    default_model = "comb"
    default_representation = "log_spectrum"

    def check(self, data: Samples) -> None:
        if "pitch" not in data.annotations:
            raise Incompatible("Tuning needs notes with a pitch. Use dataset=notes.")

    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        for instrument in data.levels(data.style):
            own = data.styles == instrument
            rows = rng.permutation(np.flatnonzero(own))
            truth = data.annotations["pitch"][rows]
            yield Episode(str(instrument), data.take(~own), data.query(rows), truth)

    def ask(self, fitted: PitchEstimator, codec: Codec, query: Samples) -> Array:
        return fitted.estimate_pitch(codec.encode(query))

    def apply(self, fitted: PitchEstimator, codec: Codec, samples: Samples) -> Samples:
        return replace(samples, annotations={"pitch": self.ask(fitted, codec, samples)})
