"""Mel-frequency cepstral coefficients of a short recording, as one vector of fixed length."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stylecontent_plugins.algorithms import Array

WINDOW, HOP = 0.025, 0.010  # Seconds.
EMPHASIS = 0.97
FLOOR = 1e-8  # Of the loudest band, so that the level of a recording does not matter.


@cache
def mel_filters(bands: int, size: int, rate: float) -> Array:
    """Triangles (bands, size / 2 + 1), evenly spaced in mels up to half the `rate`."""
    mels = np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700)
    places = mels / mels[-1] * (bands + 1)
    return np.asarray(np.maximum(1 - np.abs(places - np.arange(1, bands + 1)[:, None]), 0))


def cepstra(signal: Array, rate: float, bands: int, count: int) -> tuple[Array, Array]:
    """The first `count` coefficients of each frame (frames, count), and each frame's energy."""
    width, hop = max(2, round(WINDOW * rate)), max(1, round(HOP * rate))
    size = 1 << (width - 1).bit_length()
    padded = np.pad(signal - signal.mean(), (1, max(0, width - len(signal))))
    frames = sliding_window_view(padded, width + 1)[::hop]
    emphasised = (frames[:, 1:] - EMPHASIS * frames[:, :-1]) * np.hamming(width)
    powers = np.abs(np.fft.rfft(emphasised, size)) ** 2 @ mel_filters(bands, size, rate).T
    logs = np.log(powers / (powers.max() or 1) + FLOOR)
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(count)))
    return logs @ cosines * np.sqrt(2 / bands), np.sum(frames**2, axis=1)


def segment_means(frames: Array, weights: Array, segments: int) -> Array:
    """The mean frame in each of `segments` spans of equal total weight: (segments, features)."""
    ends = np.cumsum(weights) / weights.sum() * segments
    edges = np.concatenate([[0], ends]) - np.arange(segments)[:, None]
    return np.asarray(np.diff(np.clip(edges, 0, 1), axis=1) @ frames)


def describe(
    signal: Array, rate: float, bands: int, count: int, segments: int, silence: float
) -> Array:
    """Cepstra averaged over `segments`, leaving out frames `silence` dB under the loudest."""
    frames, energies = cepstra(signal, rate, bands, count)
    sounding = energies >= energies.max() * 10 ** (-silence / 10)
    return segment_means(frames, sounding.astype(float), segments)
