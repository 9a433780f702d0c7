"""Sound files as one channel of floats, at one rate."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stylecontent import Array, InputError, progress
from stylecontent_plugins.readers.files import reading, refuse_formats, require_memory

UNREAD = (".m4a", ".aac", ".wma")  # Among the suffixes, so that they are refused, not passed over.
SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".au", ".sph", *UNREAD)
CUT_SHORT = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")
UNKNOWN_LENGTH = 0x7F000000  # Programs that write to a pipe state this many bytes, or more.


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
        refuse_formats(file, UNREAD, "WAV or FLAC")
        with reading(file, "sound"), soundfile.SoundFile(file) as sound:
            _require_whole(sound.extra_info)
            rates.append(int(sound.samplerate))
            seconds += sound.frames / sound.samplerate
    rate = rate or min(rates)
    what = f"{seconds / 3600:,.1f} hours of sound at {rate} Hz"
    require_memory(8 * seconds * rate, what, "Use fewer files, or a lower dataset.rate.")
    return rate


def _require_whole(log: str) -> None:
    """libsndfile reads what there is of a truncated WAV or AIFF, and tells only its log."""
    if found := CUT_SHORT.search(log):
        stated, present = map(int, found.groups())
        # Some recorders count the header in by mistake.
        if present + 100 < stated < UNKNOWN_LENGTH:
            raise ValueError(f"it is cut short, at {present:,} of {stated:,} bytes")
