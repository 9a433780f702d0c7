"""Drawing the missing glyphs of a font from those of other fonts, once these are aligned to it.

Throughout, the first n of the letters are those that the new font shows, and the rest are wanted.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from stylecontent_plugins.algorithms import Array, F, distances, restyling, retouching
from stylecontent_plugins.algorithms.filters import blur
from stylecontent_plugins.algorithms.resampling import displace
from stylecontent_plugins.algorithms.restyling import soften
from stylecontent_plugins.algorithms.threads import thread_map

# How many observed glyphs at most serve to shortlist fonts, to align them, and to weigh them.
PROBES, GUIDES, EXAMPLES = 6, 10, 26
BATCH = 96  # The glyphs that are aligned at a time, which then stay in the processor's cache.
BLENDED = 12  # The heaviest candidates, which alone are given flows.
REACH = 0.8  # Outlines are blended as distances that level off within so many units.
LOADING = 0.1  # The ridge on the weights of candidates, as a share of each one's own error.
RIDGE = 0.1  # The ridge on what is carried from letter to letter.
ITALIC, DOUBT = 0.2, 0.6  # A font whose slant is this far off has so much more loading.
SECOND_OPINION = 0.7  # How far a glyph is moved toward the plain blend.
STIFFNESS = 2  # The predicted flow is smoothed over so many units, so that stems stay straight.


def extrapolate(
    fonts: Array, present: Array, shown: Array, examples: Array, wanted: Array, sources: int
) -> Array:
    """Images of the `wanted` letters, in the font whose letters `shown` look like `examples`.

    `fonts` (fonts, letters, h, w) and `examples` (n, h, w) are coverage in 0..1. `shown` and
    `wanted` index the letters. `present` (fonts, letters) marks the glyphs that exist; the others
    are blank. About `sources` fonts are drawn upon.
    """
    used = _sample(len(shown), EXAMPLES)
    shown, target = shown[used], distances.encode(examples[used])
    chosen = shortlist(fonts, present, shown, target, wanted, sources)
    letters = np.ix_(chosen, np.concatenate([shown, wanted]))
    originals = distances.encode(fonts[letters])
    guides = _sample(len(shown), GUIDES)

    def align(batch: Array) -> tuple[Array, Array]:
        parameters, _ = restyling.fit_styles(originals[np.ix_(batch, guides)], target[guides], 4)
        return restyling.restyle(originals[batch], parameters), parameters[:, restyling.SLANT]

    aligned, slants = zip(*thread_map(align, _batches(len(chosen), len(guides))), strict=True)
    # The originals stay in the running: resampling costs a close relative some of its detail.
    candidates = np.concatenate([*aligned, originals])
    # An italic that is set upright may match the capitals, but its a and its f are not roman.
    loadings = np.tile(LOADING + DOUBT * np.minimum((np.concatenate(slants) / ITALIC) ** 2, 1), 2)
    return merge(candidates, np.tile(present[letters], (2, 1)), loadings, target)


def shortlist(
    fonts: Array, present: Array, shown: Array, target: Array, wanted: Array, count: int
) -> Array:
    """The `count` fonts that align best, and the best few that have each wanted letter."""
    if len(fonts) <= count:
        return np.arange(len(fonts))
    probes = _sample(len(shown), PROBES)

    def misfit(batch: Array) -> Array:
        glyphs = distances.encode(fonts[np.ix_(batch, shown[probes])])
        return restyling.fit_styles(glyphs, target[probes], steps=3)[1]

    errors = np.concatenate(thread_map(misfit, _batches(len(fonts), len(probes))))
    has = present[:, shown[probes]]
    typical = np.sum(errors * has, axis=0) / np.maximum(has.sum(axis=0), 1)
    order = np.argsort(np.where(has, errors, typical).sum(axis=1), kind="stable")
    supplies = present[np.ix_(order, wanted)]
    needed = np.any(supplies & (supplies.cumsum(axis=0) <= min(count, 3)), axis=1)
    return np.asarray(order[needed | (np.arange(len(order)) < count)])


@dataclass(frozen=True)
class Regression:
    """Predicts something of every letter of the new font from the same thing in the candidates."""

    weights: Array
    """(letters, candidates). Each letter's sum to one."""
    carry: Array
    """(letters, n): how much of what the blend misses in each shown letter is added to each."""

    @classmethod
    def fit(
        cls, candidates: Array, present: Array, loadings: Array, target: Array, kernel: Array
    ) -> Self:
        """Each letter's weights minimise the error on the shown letters that resemble it.

        w is proportional to (G + diag(`loadings` G))^-1 1, where G is the Gram matrix of the
        candidates' errors, summed over the shown letters with the weights in `kernel`.
        """
        n, identity = len(target), np.eye(len(candidates))
        errors = (candidates[:, :n] - target).reshape(len(candidates), n, -1).swapaxes(0, 1)
        grams = (errors @ errors.mT).astype(float)
        # A glyph that is absent holds the mean of the rest, whose small error it has not earned.
        worst = grams.diagonal(axis1=1, axis2=2).max(axis=1)
        grams += identity * (worst * ~present[:, :n]).T[:, None]
        grams = np.tensordot(kernel, grams, 1)
        grams += identity * (loadings * grams + 1e-9)
        usable = present.T
        grams = np.where(usable[:, None] & usable[..., None], grams, identity)
        weights = np.linalg.solve(grams, usable[..., None].astype(float))[..., 0]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        # Letters go together if they look alike, and if they vary alike from font to font.
        variation = (candidates - candidates.mean(axis=0)).swapaxes(0, 1).reshape(len(kernel), -1)
        variation /= np.linalg.norm(variation, axis=1, keepdims=True) + F(1e-6)
        covariance = (kernel + variation @ variation[:n].T) / 2
        carry = np.linalg.solve(covariance[:n] + RIDGE * np.eye(n), covariance.T).T
        return cls(weights.astype(F), carry.astype(F))

    def heeding(self, dissent: Array) -> Self:
        """With no negative weight, and little for a candidate of another design than the template.

        `dissent` (letters, candidates) is each one's squared difference from the template.
        """
        typical = np.median(dissent[: self.carry.shape[1]]) + 1e-9
        weights = np.maximum(self.weights, 0) * np.exp(-np.minimum(dissent / typical, 30))
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
        return replace(self, weights=weights.astype(F))

    def predict(self, candidates: Array, target: Array) -> Array:
        """From `candidates` (candidates, letters, ...) and `target` (n, ...), (letters, ...)."""
        blend = np.einsum("lc,cl...->l...", self.weights, candidates)
        return np.asarray(blend + np.tensordot(self.carry, target - blend[: len(target)], 1))


def merge(candidates: Array, present: Array, loadings: Array, target: Array) -> Array:
    """One clean image of each wanted letter, from `candidates` (candidates, letters, h, w).

    Glyphs that do not coincide blend into ghosts. So each is split into a flow onto its letter's
    template and the outline that it has there, and the two are predicted apart.
    """
    n, has = len(target), present[..., None, None]
    means = np.sum(candidates * has, axis=0) / np.maximum(has.sum(axis=0), 1).astype(F)
    candidates = np.where(has, candidates, means)
    outlines, goal = soften(candidates, REACH), soften(target, REACH)
    kernel = _likeness(outlines.mean(axis=0), n)
    rough = Regression.fit(outlines, present, loadings, goal, kernel)
    weights, sketch = rough.weights[n:], rough.predict(outlines, goal)[n:]
    kept = np.union1d(np.argsort(-np.abs(weights).sum(axis=0))[:BLENDED], weights.argmax(axis=1))
    candidates, outlines, present = candidates[kept], outlines[kept], present[kept]
    loadings = loadings[kept]
    placing = Regression.fit(outlines, present, loadings, goal, kernel)

    # The template is a real glyph, the medoid: a blend of two designs of Q has two tails, or none.
    spread = np.einsum("lab,lb->la", _gaps(outlines.swapaxes(0, 1)), np.maximum(placing.weights, 0))
    medoids = np.where(present.T, spread, np.inf).argmin(axis=1)
    templates = candidates[medoids, np.arange(len(medoids))]
    register = partial(restyling.flow, templates=templates)
    flows = np.stack(thread_map(register, list(candidates)), axis=1)
    own_flow = restyling.flow(target, templates[:n])
    outlines = soften(displace(candidates, *flows), REACH)
    goal = soften(displace(target, *own_flow), REACH)
    dissent = np.sum((outlines - soften(templates, REACH)) ** 2, axis=(2, 3)).T
    outline = (
        Regression.fit(outlines, present, loadings, goal, kernel)
        .heeding(dissent)
        .predict(outlines, goal)
    )
    back = -np.stack(list(map(placing.predict, flows, own_flow)))
    glyphs = displace(outline, *_stiffen(back, outline))[n:]
    # The plain blend of all candidates is ragged, but it is a second opinion on where strokes lie.
    glyphs = displace(glyphs, *SECOND_OPINION * _stiffen(restyling.flow(glyphs, sketch), sketch))

    ink = np.expm1(placing.predict(_log_ink(candidates), _log_ink(target)))[n:]
    glyphs = retouching.borrow_details(retouching.match_ink(glyphs, ink), target)
    return retouching.wipe_specks(distances.decode(glyphs), distances.decode(templates[n:]))


def _stiffen(flow: Array, outline: Array) -> Array:
    """`flow` (2, letters, h, w), smoothed along the outline, the only place where it is known."""
    scale = restyling.unit(outline)
    near = np.exp(-6 * np.abs(outline) / scale) + F(1e-4)
    return np.asarray(blur(flow * near, STIFFNESS * scale) / blur(near, STIFFNESS * scale))


def _log_ink(glyphs: Array) -> Array:
    return np.asarray(np.log1p(distances.decode(glyphs).sum(axis=(-2, -1))))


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


def _sample(count: int, most: int) -> Array:
    return np.linspace(0, count, min(most, count), endpoint=False).astype(int)


def _batches(fonts: int, glyphs: int) -> list[Array]:
    return np.array_split(np.arange(fonts), min(fonts, -(-fonts * glyphs // BATCH)))
