"""Sound files as one channel of floats, at one rate."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stylecontent import Array, InputError, progress
from stylecontent_plugins.readers.files import reading, require_memory

SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aif", ".aiff", ".au", ".sph")


def read_sound(file: Path, rate: int) -> Array:
    """The mean of a file's channels, at `rate` samples a second."""
    import soundfile

    with reading(file, "sound"):
        channels, native = soundfile.read(file, always_2d=True)
    sound: Array = channels.mean(axis=1)
    if not len(sound) or not np.isfinite(sound).all():
        raise InputError(f"{file} is empty, or holds NaN or infinity. Replace or remove it.")
    if native != rate:
        from scipy.signal import resample_poly

        sound = resample_poly(sound, rate, native)
    return sound


def read_sounds(files: Sequence[Path], rate: int | None = None) -> tuple[Array, int]:
    """A one-dimensional array of sounds, and their rate."""
    rate = common_rate(files, rate)
    sounds = np.empty(len(files), object)
    for row, file in enumerate(progress(files, "Sounds")):
        sounds[row] = read_sound(file, rate)
    return sounds, rate


def common_rate(files: Sequence[Path], rate: int | None) -> int:
    """`rate`, or the files' lowest, once their headers show that they fit in memory at it.

    At any higher rate, a recording's bandwidth would tell which device it came from.
    """
    import soundfile

    rates, seconds = [], 0.0
    for file in files:
        with reading(file, "sound"), soundfile.SoundFile(file) as sound:
            rates.append(int(sound.samplerate))
            seconds += sound.frames / sound.samplerate
    rate = rate or min(rates)
    what = f"{seconds / 3600:,.1f} hours of sound at {rate} Hz"
    require_memory(8 * seconds * rate, what, "Use fewer files, or a lower dataset.rate.")
    return rate
