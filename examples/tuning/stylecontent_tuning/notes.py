import numpy as np
from numpy.random import Generator

from stylecontent import Count, Dataset, NonNegative, Samples

RATE, HARMONICS = 8000, np.arange(1, 9)


class Notes(Dataset):
    """Synthesised notes: an instrument is a set of harmonic strengths, slightly off key."""

    name = "notes"

    instruments: Count = 8
    """The number of styles."""
    noise: NonNegative = 0.3
    """The standard deviation of the hiss."""

    def load(self, rng: Generator) -> Samples:
        instrument, key = np.indices((self.instruments, 24)).reshape(2, -1)
        pitch = 110 * 2 ** ((key + rng.normal(0, 0.2, len(key))) / 12)
        timbre = rng.uniform(0.1, 1, (self.instruments, len(HARMONICS))) / np.sqrt(HARMONICS)
        phase = 2 * np.pi * pitch[:, None, None] * HARMONICS[:, None] * np.arange(1024) / RATE
        sound = np.einsum("nh,nht->nt", timbre[instrument], np.sin(phase))
        return Samples(
            sound + self.noise * rng.normal(size=sound.shape),
            {"instrument": instrument, "key": key},
            {"pitch": pitch},
            style="instrument",
            content="key",
            meta={"rate": RATE},
        )
