"""EigenTracking from a first box alone: the eigenspace is learned from the track.

A correlation filter finds the target's place, and a robust fit to the eigen-pyramid refines its
whole pose. The filter copes with what is not rigid; the fit is exact on what is.
"""

import cmath
import copy
import math
from collections.abc import Iterator, Sequence
from itertools import cycle, product

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.boxes import (
    Sighting,
    box_of,
    confined,
    overlap,
    pose_of,
    sides,
)
from stylecontent_plugins.algorithms.correlation import CorrelationFilter
from stylecontent_plugins.algorithms.eigentracking import (
    Level,
    Match,
    align,
    fit_pyramid,
    likeness,
    squared_residuals,
)
from stylecontent_plugins.algorithms.windows import edges, window, window_shape

SIDES = (16, 32)
STIFFNESS = np.array([5.0, 5, 1, 2, 80, 80])  # Of each motion, about the filter's answer.
RIDGE = 0.003
MEND = 2  # In sigmas: a larger residual is an occluder's.
FIRST_WEIGHT = 4  # The first view is the only one known to be right.
FILTER_EVERY, VIEW_EVERY, ANCHOR_EVERY = 3, 8, 12  # Frames.
MOMENTUM, UNSKEW, UPRIGHT = 0.5, 0.05, 0.02  # Shares, from one frame to the next.
ZOOM, ANCHOR_ZOOMS = 1.03, (1, 0.8, 1.25, 0.65)
# Likenesses to the eigenspace, between which the fit counts from not at all to in full.
DOUBTED, TRUSTED = 0.3, 0.7
HALF_TRUSTED = (DOUBTED + TRUSTED) / 2
FAMILIAR = 0.6  # A window that is less like the eigenspace is a new view.
EXACT = 0.9  # A fit that is so good but for an occluder is judged without it.
RECOGNISED = 0.4  # The likeness to the first view that overrules what was learned since.
# What the confidence must exceed the threshold by, to end a loss nearby and far away.
REGAINED, REGAINED_AFAR = 0.1, 0.3


class Follower:
    """Follows the target under `pose` in `frame`. It holds `memory` views and no frame."""

    levels: tuple[Level, ...]
    codes: Array

    def __init__(
        self, frame: Array, pose: Array, rank: int, memory: int, rate: float, threshold: float
    ) -> None:
        self.rank, self.memory, self.rate, self.threshold = rank, memory, rate, threshold
        self.pose, self.size, self.velocity = pose, sides(pose), np.zeros(2)
        self.shapes = [window_shape(self.size, side) for side in SIDES]
        self.filter = CorrelationFilter(frame, pose)
        self.views = [np.empty((0, 2, *shape), np.float32) for shape in self.shapes]
        self._remember(frame)
        self.first_filter, self.first_levels = copy.deepcopy(self.filter), self.levels
        self.age, self.zooms = 0, cycle(ANCHOR_ZOOMS)
        self.search: Iterator[Array] | None = None

    def see(self, frame: Array) -> Sighting:
        self.age += 1
        start, match, confidence = self._look(frame, self._expected())
        needed = self.threshold + (REGAINED if self.search else 0)
        if self.search and confidence < needed:
            # Twice, since the filter is weak at the rim of what it searches.
            afar = self._look(frame, self.filter.find(frame, next(self.search))[0])
            if afar[2] >= self.threshold + REGAINED_AFAR:
                start, match, confidence = afar
        if confidence < needed:
            self.search, self.velocity = self.search or self._tiles(frame), np.zeros(2)
            return Sighting(self.pose, confidence, lost=True)

        mended = likeness(_mended(match.seen, match.rebuilt), match.rebuilt)
        like = match.likeness
        if mended > EXACT:  # The target is rigid, so the priors can be let go.
            like, fine = mended, self.levels[-1]
            match = align(
                frame, match.pose, match.codes, fine, edges, [_scale], STIFFNESS / 10, RIDGE
            )
        # A poor fit wanders in size and angle, so it counts only as far as it explains the window.
        trust = min(max((like - DOUBTED) / (TRUSTED - DOUBTED), 0), 1)
        if like < HALF_TRUSTED:
            tried = (start, _zoomed(start, ZOOM if self.age % 2 else 1 / ZOOM))
            start = max((self.filter.find(frame, p) for p in tried), key=lambda f: f[1])[0]
        pose = confined(start + trust * (match.pose - start), frame.shape)
        self.velocity = np.zeros(2) if self.search else pose[:2, 2] - self.pose[:2, 2]
        self.pose, self.codes, self.search = pose, match.codes, None

        if self.age % ANCHOR_EVERY == 0:
            self._undo_drift(frame, match.seen)
        if self.age % FILTER_EVERY == 0 or confidence < TRUSTED:
            self.filter.learn(frame, self.pose, self.rate)
        if self.age % VIEW_EVERY == 0 or like < FAMILIAR:
            self._remember(frame, mend=True)
        return Sighting(self.pose, confidence)

    def _expected(self) -> Array:
        """The last pose moved on, and eased toward an upright one of the first proportions."""
        linear = self.pose[:2, :2] / self.size
        turn = complex(linear[0, 0] + linear[1, 1], linear[1, 0] - linear[0, 1]) / 2
        eased = linear + UNSKEW * (_matrix(turn) - linear)
        pose = self.pose.copy()
        pose[:2, :2] = _matrix(cmath.rect(1, -UPRIGHT * cmath.phase(turn))) @ eased * self.size
        pose[:2, 2] += MOMENTUM * self.velocity
        return pose

    def _look(self, frame: Array, near: Array) -> tuple[Array, Match, float]:
        """The filter's pose, the fit from there, and the mean of their merits."""
        start, response = self.filter.find(frame, near)
        match = _fit(frame, start, self.codes, self.levels)
        if match.likeness < HALF_TRUSTED:  # The filter may have jumped to the wrong peak.
            unmoved = _fit(frame, near, self.codes, self.levels, steps=3)
            if unmoved.likeness > match.likeness + 0.1:
                start, match = near, unmoved
        return start, match, (min(max(response, 0), 1) + match.likeness) / 2

    def _undo_drift(self, frame: Array, seen: Array) -> None:
        """If the first view is clearly seen a little way off, what was learned since is askew."""
        upright = _zoomed(pose_of(box_of(self.pose)), next(self.zooms))
        start, _ = self.first_filter.find(frame, upright)
        match = _fit(frame, start, np.zeros(1), self.first_levels, steps=3)
        needed = max(RECOGNISED, likeness(seen, match.rebuilt) + 0.1)
        askew = 0.1 < overlap(box_of(match.pose), box_of(self.pose)) < 0.87
        if askew and match.likeness > needed:
            self.pose, self.views = match.pose, [stack[:1] for stack in self.views]
            self.filter.learn(frame, self.pose, 0.5)
            self._remember(frame)

    def _remember(self, frame: Array, mend: bool = False) -> None:
        """Add the present view, drop the most redundant if there are too many, and fit again."""
        new = [edges(window(frame, self.pose, shape)) for shape in self.shapes]
        if mend:
            new = [
                _mended(v, lev.rebuild(self.codes)) for v, lev in zip(new, self.levels, strict=True)
            ]
        self.views = [
            np.concatenate([stack, view[None]]) for stack, view in zip(self.views, new, strict=True)
        ]
        if len(self.views[0]) > self.memory:
            spare = _redundant(self.views[-1])
            self.views = [np.delete(stack, spare, axis=0) for stack in self.views]
        rows = [0] * FIRST_WEIGHT + list(range(1, len(self.views[0])))
        self.levels, codes = fit_pyramid([stack[rows] for stack in self.views], self.rank)
        self.codes = codes[-1]

    def _tiles(self, frame: Array) -> Iterator[Array]:
        """The last pose, moved to each part of the frame in turn, without end."""
        pitch = sides(self.pose @ self.filter.reach) / 2
        counts = np.ceil(frame.shape[::-1] / pitch).astype(int)
        while True:
            for place in product(*map(range, counts)):
                pose = self.pose.copy()
                pose[:2, 2] = (np.array(place) + 0.5) / counts * frame.shape[::-1]
                yield pose


def _fit(frame: Array, pose: Array, codes: Array, levels: Sequence[Level], steps: int = 2) -> Match:
    for level in levels:
        match = align(frame, pose, codes, level, edges, [_scale] * steps, STIFFNESS, RIDGE)
        pose, codes = match.pose, match.codes
    return match


def _scale(squares: Array) -> float:
    """Twice the median residual: the better the fit, the less it forgives."""
    middle = squares.size // 2
    return 2 * math.sqrt(np.partition(squares.ravel(), middle)[middle]) + 0.02


def _mended(seen: Array, rebuilt: Array) -> Array:
    """`seen` without its occluder: the outliers, so long as most of the target's edges remain."""
    squares, energy = squared_residuals(seen, rebuilt), (rebuilt**2).sum(axis=0)
    hidden = squares > (MEND * _scale(squares)) ** 2
    return np.where(hidden, rebuilt, seen) if energy[hidden].sum() < energy.sum() / 2 else seen


def _redundant(views: Array) -> int:
    """The view that is nearest to an older one. It is never the first, nor the last."""
    rows = views[:-1].reshape(len(views) - 1, -1)
    gram = rows @ rows.T
    distances = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    return int(np.where(np.tri(len(rows), k=-1), distances, np.inf).min(axis=1).argmin())


def _zoomed(pose: Array, factor: float) -> Array:
    return np.asarray(pose * (factor, factor, 1))


def _matrix(turn: complex) -> Array:
    return np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])
