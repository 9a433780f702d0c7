"""A correlation filter that tells a target from its surroundings, at every shift at once."""

import math

import numpy as np
from scipy import fft

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.boxes import sides
from stylecontent_plugins.algorithms.windows import CELL, edge_cells, window, window_shape

CELLS = 32  # Along a side of the searched area, if that is square.
MARGIN = 2.5  # What the searched area adds to each of the target's sides, in their mean.
PENALTIES = (1.0, 10.0)  # One for each round of ADMM.
WIDTH = 1 / 14  # The wanted peak's deviation, in the target's mean side.


class CorrelationFilter:
    """Ridge regression of a peak on every shift of the searched area, by a filter that is only
    as large as the target (Kiani Galoogahi, Fagg & Lucey 2017)."""

    def __init__(self, frame: Array, pose: Array) -> None:
        size = sides(pose)
        area = size + MARGIN * math.sqrt(size.prod())
        self.reach = np.diag([*area / size, 1])
        rows, columns = (fft.next_fast_len(n, real=True) for n in window_shape(area, CELLS))
        self.shape = rows, columns
        self.taper = np.outer(np.hanning(rows), np.hanning(columns)).astype(np.float32)
        wide, high = size / area * (columns, rows)
        down, across = np.ogrid[:rows, :columns]
        self.support = (abs(down - (rows - 1) / 2) <= max(high, 1) / 2) & (
            abs(across - (columns - 1) / 2) <= max(wide, 1) / 2
        )
        self.shifts = fft.fftfreq(rows), fft.fftfreq(columns)
        squares = (rows * self.shifts[0][:, None]) ** 2 + (columns * self.shifts[1]) ** 2
        peak = np.exp(-squares / (2 * wide * high * WIDTH**2))
        self.wanted = fft.rfft2(peak).real.astype(np.float32)
        self.seen = self._spectrum(frame, pose)
        self._solve()

    def learn(self, frame: Array, pose: Array, rate: float) -> None:
        self.seen += rate * (self._spectrum(frame, pose) - self.seen)
        self._solve()

    def find(self, frame: Array, pose: Array) -> tuple[Array, float]:
        """`pose` moved to the best response near it, and that response: 1 for what was learned."""
        response = self._respond(self._spectrum(frame, pose))
        row, column = np.unravel_index(response.argmax(), self.shape)
        shift = np.eye(3)
        shift[0, 2] = self.reach[0, 0] * _summit(response[row], int(column), self.shifts[1])
        shift[1, 2] = self.reach[1, 1] * _summit(response[:, column], int(row), self.shifts[0])
        return pose @ shift, float(response[row, column]) / self.height

    def _spectrum(self, frame: Array, pose: Array) -> Array:
        rows, columns = self.shape
        cells = edge_cells(window(frame, pose @ self.reach, (CELL * rows, CELL * columns)))
        cells *= self.taper
        return np.asarray(fft.rfft2(cells))

    def _respond(self, spectrum: Array) -> Array:
        return np.asarray(fft.irfft2((self.conjugate * spectrum).sum(axis=0), self.shape))

    def _solve(self) -> None:
        """ADMM: fit each frequency by Sherman-Morrison, then cut the filter to its support."""
        seen, conjugate = self.seen, self.seen.conj()
        power = (seen * conjugate).real.sum(axis=0)
        first, second = (penalty * self.taper.size for penalty in PENALTIES)
        free = seen * (self.wanted / (power + first))
        cut = fft.rfft2(fft.irfft2(free, self.shape) * self.support)
        prior = cut - first / second * (free - cut)
        error = self.wanted - (conjugate * prior).sum(axis=0)
        self.conjugate = (prior + seen * (error / (power + second))).conj()
        self.height = max(float(self._respond(seen).max()), 1e-6)


def _summit(values: Array, index: int, shifts: Array) -> float:
    """The shift at the top of the parabola through the largest of some periodic `values`."""
    before, top, after = values.take([index - 1, index, index + 1], mode="wrap").tolist()
    return float(
        shifts[index] + (after - before) / (4 * top - 2 * (before + after) + 1e-12) / len(values)
    )
