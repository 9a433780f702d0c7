"""Drawing the missing glyphs of a font from those of other fonts, once these are aligned to it.

Throughout, the first n of the letters are those that the new font shows, and the rest are wanted.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from stylecontent_plugins.algorithms import Array, distances, restyling, retouching
from stylecontent_plugins.algorithms.resampling import F, displace
from stylecontent_plugins.algorithms.threads import thread_map

PROBES = 6  # The observed glyphs by which fonts are shortlisted.
BATCH = 96  # The glyphs that are aligned at a time, which then stay in the processor's cache.
REACH, LOADING, RIDGE, ROUNDS = 0.8, 0.1, 0.2, 2
LOCAL, BLENDED, CONSENSUS = 1.0, 12, 0.5


def extrapolate(
    fonts: Array, present: Array, shown: Array, examples: Array, wanted: Array, sources: int
) -> Array:
    """Images of the `wanted` letters, in the font whose letters `shown` look like `examples`.

    `fonts` (fonts, letters, h, w) and `examples` (n, h, w) are coverage in 0..1. `shown` and
    `wanted` index the letters. `present` (fonts, letters) marks the glyphs that exist; the others
    are blank. About `sources` fonts are drawn upon.
    """
    target = distances.encode(examples)
    chosen = shortlist(fonts, present, shown, target, wanted, sources)
    letters = np.ix_(chosen, np.concatenate([shown, wanted]))
    originals = distances.encode(fonts[letters])

    def align(batch: Array) -> Array:
        parameters, _ = restyling.fit_styles(originals[batch, : len(shown)], target, steps=4)
        return restyling.restyle(originals[batch], parameters)

    aligned = thread_map(align, _batches(len(chosen), len(shown)))
    # The originals stay in the running: resampling costs a close relative some of its detail.
    candidates = np.concatenate([*aligned, originals])
    return merge(candidates, np.tile(present[letters], (2, 1)), target)


def shortlist(
    fonts: Array, present: Array, shown: Array, target: Array, wanted: Array, count: int
) -> Array:
    """The `count` fonts that align best, and the best few that have each wanted letter."""
    if len(fonts) <= count:
        return np.arange(len(fonts))
    probes = np.linspace(0, len(shown), min(PROBES, len(shown)), endpoint=False).astype(int)

    def misfit(batch: Array) -> Array:
        glyphs = distances.encode(fonts[np.ix_(batch, shown[probes])])
        return restyling.fit_styles(glyphs, target[probes], steps=3)[1]

    errors = np.concatenate(thread_map(misfit, _batches(len(fonts), len(probes))))
    has = present[:, shown[probes]]
    typical = np.sum(errors * has, axis=0) / np.maximum(has.sum(axis=0), 1)
    order = np.argsort(np.where(has, errors, typical).sum(axis=1), kind="stable")
    supplies = present[np.ix_(order, wanted)]
    needed = np.any(supplies & (supplies.cumsum(axis=0) <= min(count, 3)), axis=1)
    return order[needed | (np.arange(len(order)) < count)]


@dataclass(frozen=True)
class Regression:
    """Predicts something of every letter of the new font from the same thing in the candidates."""

    weights: Array
    """(letters, candidates). Each letter's sum to one."""
    carry: Array
    """(letters, n): how much of what the blend misses in each shown letter is added to each."""

    @classmethod
    def fit(cls, candidates: Array, present: Array, target: Array, kernel: Array) -> Self:
        """Each letter's weights minimise the error on the shown letters that resemble it."""
        n, identity = len(target), np.eye(len(candidates))
        errors = (candidates[:, :n] - target).reshape(len(candidates), n, -1).swapaxes(0, 1)
        grams = (errors @ errors.mT).astype(float)
        # A glyph that is absent holds the mean of the rest, whose small error it has not earned.
        worst = grams.diagonal(axis1=1, axis2=2).max(axis=1)
        grams += identity * (worst * ~present[:, :n]).T[:, None]
        grams = np.tensordot(kernel**LOCAL, grams, 1)
        grams += identity * (LOADING * grams + 1e-9)
        usable = present.T
        grams = np.where(usable[:, None] & usable[..., None], grams, identity)
        weights = np.linalg.solve(grams, usable[..., None].astype(float))[..., 0]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        carry = np.linalg.solve(kernel[:n] + RIDGE * np.eye(n), kernel.T).T
        return cls(weights.astype(F), carry.astype(F))

    def predict(self, candidates: Array, target: Array) -> Array:
        """From `candidates` (candidates, letters, ...) and `target` (n, ...), (letters, ...)."""
        blend = np.einsum("lc,cl...->l...", self.weights, candidates)
        return np.asarray(blend + np.tensordot(self.carry, target - blend[: len(target)], 1))


def merge(candidates: Array, present: Array, target: Array) -> Array:
    """One clean image of each wanted letter, from `candidates` (candidates, letters, h, w).

    Glyphs that do not coincide blend into ghosts. So each is split into a flow onto its letter's
    template and the outline that it has there, and the two are predicted apart.
    """
    n, scale = len(target), restyling.unit(target)

    def soft(glyphs: Array) -> Array:
        return scale * distances.soften(glyphs / scale, REACH)

    def log_ink(glyphs: Array) -> Array:
        return np.asarray(np.log1p(distances.decode(glyphs).sum(axis=(-2, -1))))

    has = present[..., None, None]
    means = np.sum(candidates * has, axis=0) / np.maximum(has.sum(axis=0), 1).astype(F)
    candidates = np.where(has, candidates, means)
    outlines = soft(candidates)
    kernel = _likeness(outlines.mean(axis=0), n)
    weights = Regression.fit(outlines, present, soft(target), kernel).weights[n:]
    kept = np.union1d(np.argsort(-np.abs(weights).sum(axis=0))[:BLENDED], weights.argmax(axis=1))
    candidates, outlines, present = candidates[kept], outlines[kept], present[kept]
    placing = Regression.fit(outlines, present, soft(target), kernel)

    # A real glyph is the first template: a blend of two designs of Q has two tails, or none.
    gaps = _gaps(outlines.swapaxes(0, 1))
    spread = np.einsum("lab,lb->la", gaps, np.maximum(placing.weights, 0))
    medoids = np.where(present.T, spread, np.inf).argmin(axis=1)
    glyphs = models = candidates[medoids, np.arange(len(medoids))]
    for _ in range(ROUNDS):
        flows = np.stack(thread_map(partial(restyling.flow, templates=glyphs), candidates), axis=1)
        own_flows = restyling.flow(target, glyphs[:n])
        settled, own = soft(displace(candidates, *flows)), soft(displace(target, *own_flows))
        outline = Regression.fit(settled, present, own, kernel).predict(settled, own)
        glyphs = displace(outline, *map(placing.predict, -flows, -own_flows))

    ink = np.expm1(placing.predict(log_ink(candidates), log_ink(target)))
    glyphs = retouching.borrow_details(retouching.match_ink(glyphs[n:], ink[n:]), target)
    return retouching.wipe_specks(distances.decode(glyphs), distances.decode(models[n:]))


def _gaps(images: Array) -> Array:
    """The Euclidean distances (..., k, k) between `images` (..., k, h, w)."""
    flat = images.reshape(*images.shape[:-2], -1).astype(float)
    squares = np.sum(flat**2, axis=-1, keepdims=True)
    return np.asarray(np.sqrt(np.maximum(squares + squares.mT - 2 * flat @ flat.mT, 0)))


def _likeness(letters: Array, n: int) -> Array:
    """A Gaussian kernel (letters, n) between all letters and the shown ones."""
    gaps = _gaps(letters)
    width = np.median(gaps[:, :n]) or 1
    return np.asarray(np.exp(-np.minimum((gaps[:, :n] / width) ** 2, 20)))


def _batches(fonts: int, glyphs: int) -> list[Array]:
    return np.array_split(np.arange(fonts), min(fonts, -(-fonts * glyphs // BATCH)))
