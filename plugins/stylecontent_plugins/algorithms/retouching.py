"""The last touches to synthesised glyphs, which are signed distances shaped (n, h, w)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from stylecontent_plugins.algorithms import Array, distances
from stylecontent_plugins.algorithms.compiling import compiled
from stylecontent_plugins.algorithms.restyling import soften, unit

RADIUS = 3  # Of a patch, in units.
ROWS = 1  # A patch may come from this many units above or below.
BANDWIDTH = 0.05  # Patches whose squared errors are this close to the best one's are averaged.
DOUBT = 0.25  # A match that is this many units off anywhere is not trusted.
OWN_SAY = 3  # The votes that a glyph has itself, of the 25 or so that a pixel can get.
SPECK = 0.08  # The largest share of a glyph's ink that may be wiped away as one speck.


def match_ink(glyphs: Array, ink: Array) -> Array:
    """Move each outline in or out until it holds so much `ink`. Blending thins fine strokes."""
    for _ in range(4):
        lacking = ink - distances.decode(glyphs).sum(axis=(1, 2))
        outline = np.sum(np.abs(glyphs) < 0.5, axis=(1, 2)) + 1
        glyphs = glyphs + np.clip(lacking / outline, -0.25, 0.25)[:, None, None].astype(np.float32)
    return glyphs


def borrow_details(glyphs: Array, examples: Array) -> Array:
    """Redraw `glyphs` in patches of the `examples`, which lend their serifs, corners and curves.

    Non-local means, with the dictionary taken from the examples at about the same height. A
    match is judged by its worst pixel, so what no example has, such as the bar of an A, is kept.
    """
    scale, (count, height, width) = unit(glyphs), glyphs.shape
    stride = max(1, round(scale))
    radius = RADIUS * stride
    side = 2 * radius + 1
    taper = np.exp(-0.5 * (np.arange(-radius, radius + 1) / (0.8 * radius)) ** 2)
    taper = np.outer(taper, taper).astype(np.float32)

    def patches(images: Array) -> Array:
        padded = np.pad(images, ((0, 0), (radius, radius), (radius, radius)), mode="edge")
        return sliding_window_view(padded, (side, side), (1, 2))[:, ::stride, ::stride]

    def features(chosen: Array) -> Array:
        return np.asarray((chosen * taper)[:, ::stride, ::stride].reshape(len(chosen), -1) / scale)

    asks, lends = (images[:, ::stride, ::stride] > -2 * scale for images in (glyphs, examples))
    glyphs, examples = soften(glyphs, 0.5), soften(examples, 0.5)
    queries, offers = patches(glyphs), patches(examples)
    sums, votes = np.zeros((2, count, height + side, width + side), np.float32)
    for row in range(asks.shape[1]):
        band = slice(max(row - ROWS, 0), row + ROWS + 1)
        if not asks[:, row].any() or not lends[:, band].any():
            continue
        offered = offers[:, band][lends[:, band]]
        query, key = features(queries[:, row][asks[:, row]]), features(offered)
        means = _weighted_means(query, key, offered.reshape(len(key), -1)).reshape(-1, side, side)
        worst = np.abs(features(means) - query).max(axis=1)
        trust = np.exp(-np.minimum((worst / DOUBT) ** 4, 30))[:, None, None] * taper
        owners, columns = np.nonzero(asks[:, row])
        _add_votes(sums, owners, row * stride, columns * stride, trust * means)
        _add_votes(votes, owners, row * stride, columns * stride, trust)
    frame = np.s_[:, radius : radius + height, radius : radius + width]
    return np.asarray((sums[frame] + OWN_SAY * glyphs) / (votes[frame] + OWN_SAY))


def _weighted_means(query: Array, key: Array, values: Array) -> Array:
    """For each `query`, the mean of `values` under a Gaussian of its distance to their `key`."""
    merits = 2 * query @ key.T  # The one large array, which is reused from here on.
    merits -= np.vecdot(key, key)
    best = merits.max(axis=1, keepdims=True)
    least_error = np.abs(np.vecdot(query, query)[:, None] - best)
    merits -= best
    merits /= BANDWIDTH + 0.3 * least_error
    # The floor keeps the weights clear of subnormal floats, which are slow.
    weights = np.exp(np.maximum(merits, -30, out=merits), out=merits)
    return np.asarray(weights @ values / weights.sum(axis=1, keepdims=True))


@compiled
def _add_votes(images: Array, owners: Array, top: int, lefts: Array, patches: Array) -> None:
    """Add each patch to its owner's image, at `top` and its own left edge."""
    for n in range(len(patches)):
        for i in range(patches.shape[1]):
            for j in range(patches.shape[2]):
                images[owners[n], top + i, lefts[n] + j] += patches[n, i, j]


def wipe_specks(images: Array, models: Array) -> Array:
    """Coverage `images` without the small pieces of ink that they have beyond their `models`."""
    touching, wiped = np.ones((3, 3)), images.copy()
    for image, model in zip(wiped, models, strict=True):
        pieces, _ = ndimage.label(image > 0, touching)
        ink = np.bincount(pieces.ravel(), image.ravel())
        spare = np.argsort(-ink)[ndimage.label(model > 0, touching)[1] :]
        image[np.isin(pieces, spare[ink[spare] < SPECK * ink.sum()])] = 0
    return wiped
