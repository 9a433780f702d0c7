"""Bringing glyphs onto one another: a whole font by seven parameters, or a glyph by a dense flow.

Glyphs are signed distances. Both searches run on a coarse copy, so that their cost and their
constants do not depend on the resolution. Lengths are in that copy's pixels, called units.
"""

import numpy as np

from stylecontent_plugins.algorithms import Array, F, distances
from stylecontent_plugins.algorithms.filters import blur, resize
from stylecontent_plugins.algorithms.resampling import displace, gradient, grid

COARSE = 38
REACH = 2.0  # Only distances within about this many units of an outline are compared.
WIDTH, SLANT, ACROSS, HEIGHT, DOWN, STEMS, BARS = range(7)
# The spread of each parameter between fonts, and between the glyphs of one font.
FONT_SPREAD = np.array([0.2, 0.2, 2.0, 0.1, 1.0, 1.0, 1.0])
GLYPH_SPREAD = np.array([0.1, 0.015, 1.4, 0.007, 0.07, 0.07, 0.07])
FLOW_STEPS = 3
WINDOW = 1.6  # The flow is taken to be uniform over a Gaussian this wide.
DAMPING = 0.05  # Holds the flow still along a straight edge, and where there is none.


def unit(glyphs: Array) -> float:
    """The length of a unit, in the pixels of `glyphs`."""
    return float(np.sqrt(glyphs.shape[-2] * glyphs.shape[-1]) / COARSE)


def soften(glyphs: Array, reach: float) -> Array:
    """Distances that are true on and next to the outline, and level off `reach` units beyond."""
    scale = unit(glyphs)
    near = np.clip(glyphs, -max(scale, 1) / 2, max(scale, 1) / 2)
    return np.asarray(near + reach * scale * np.tanh((glyphs - near) / (reach * scale)))


def fit_styles(fonts: Array, target: Array, steps: int) -> tuple[Array, Array]:
    """The parameters (f, 7) that make `fonts` (f, n, h, w) most like `target` (n, h, w), and the
    squared error (f, n) that is left. A blank glyph has no say.

    Gauss-Newton on a two-level model. Each glyph has parameters of its own, scattered about its
    font's, so that a letter of unusual width does not pass for one with thinner strokes.
    """
    fonts, target = _coarse(fonts), _coarse(target)
    stems, goal = _stem_share(fonts), np.tanh(target / REACH)
    y, x = grid(target.shape[-2:])
    tie = np.diag(GLYPH_SPREAD**-2)
    shared = _from_moments(fonts, target)
    own = np.repeat(shared[:, None], len(target), axis=1)
    rows = np.empty((*fonts.shape[:2], 8, *y.shape), F)
    for _ in range(steps):
        moved = _transform(fonts, stems, own)
        soft = np.tanh(moved / REACH)
        slope = (1 - soft**2) / REACH
        down, across = gradient(moved)
        upright = slope * across**2 / (across**2 + down**2 + F(1e-3))
        down, across = down * slope, across * slope
        jacobian = (across * x, across * y, across, down * y, down, upright, slope - upright)
        flat = np.stack([*jacobian, goal - soft], axis=2, out=rows).reshape(*rows.shape[:3], -1)
        products = (flat @ flat.mT).astype(float)
        hessian = products[..., :7, :7]
        pull = products[..., :7, 7:] + hessian @ own[..., None]
        # Eliminate the glyphs' parameters, solve for the font's, and substitute back.
        inverse = np.linalg.inv(hessian + tie)
        stiffness = (tie - tie @ inverse @ tie).sum(axis=1) + np.diag(FONT_SPREAD**-2)
        shared = np.linalg.solve(stiffness, (tie @ inverse @ pull).sum(axis=1))[..., 0]
        own = (inverse @ (pull + (shared @ tie)[:, None, :, None]))[..., 0]
    return shared, products[..., 7, 7]


def restyle(fonts: Array, parameters: Array) -> Array:
    """`fonts` (f, n, h, w) under their `parameters` (f, 7), each glyph keeping its place."""
    stems, own = _stem_share(fonts), np.repeat(parameters[:, None], fonts.shape[1], axis=1)
    # A slant moves the box of an L one way and that of a T the other.
    drift = _middle(_transform(fonts, stems, own)) - _middle(fonts)
    own[..., ACROSS] += drift / unit(fonts) * (1 + own[..., WIDTH])
    return _transform(fonts, stems, own)


def flow(glyphs: Array, templates: Array) -> Array:
    """The displacements (2, ..., h, w), in pixels, that carry `glyphs` onto their `templates`.

    Lucas & Kanade's method with a Gaussian window, which is wider in the first step.
    """
    coarse, goal = _coarse(glyphs), np.tanh(_coarse(templates) / REACH)
    shifts = np.zeros((2, *coarse.shape), F)
    for step in range(FLOW_STEPS):
        soft = np.tanh((displace(coarse, *shifts) if step else coarse) / REACH)
        (y, x), error = gradient((soft + goal) / 2), goal - soft
        yy, xy, xx, ye, xe = (
            blur(a * b, WINDOW if step else 2 * WINDOW)
            for a, b in ((y, y), (x, y), (x, x), (y, error), (x, error))
        )
        yy, xx = yy + DAMPING, xx + DAMPING
        shifts += np.stack([xx * ye - xy * xe, yy * xe - xy * ye]) / (yy * xx - xy**2)
        shifts = blur(shifts, 1)
    return resize(shifts * unit(glyphs), glyphs.shape[-2:])


def _coarse(glyphs: Array) -> Array:
    scale = unit(glyphs)
    return resize(glyphs, tuple(max(2, round(side / scale)) for side in glyphs.shape[-2:])) / scale


def _transform(glyphs: Array, stems: Array, parameters: Array) -> Array:
    """Thicken stems and bars, then scale, slant and shift. Each glyph has its own parameters."""
    p, scale = np.moveaxis(parameters, -1, 0).astype(F)[..., None, None], unit(glyphs)
    y, x = grid(glyphs.shape[-2:])
    thickened = glyphs + scale * p[BARS] + scale * (p[STEMS] - p[BARS]) * stems
    down = p[HEIGHT] * y + scale * p[DOWN]
    return displace(thickened, down, p[WIDTH] * x + p[SLANT] * y + scale * p[ACROSS])


def _stem_share(glyphs: Array) -> Array:
    """At each pixel, 1 if the nearest outline is upright and 0 if it is level."""
    down, across = (blur(slope**2, unit(glyphs)) + F(1e-3) for slope in gradient(glyphs))
    return np.asarray(across / (down + across))


def _middle(glyphs: Array) -> Array:
    """How far right of the frame's middle each glyph's box lies, to a fraction of a pixel."""
    cover = distances.decode(glyphs.max(axis=-2))
    cover /= np.maximum(cover.max(axis=-1, keepdims=True), 1e-6)
    rightward, leftward = (np.maximum.accumulate(c, axis=-1) for c in (cover, cover[..., ::-1]))
    return np.asarray((leftward - rightward).sum(axis=-1) / 2)


def _from_moments(fonts: Array, target: Array) -> Array:
    """A start for the search: the width and slant that match the second moments of the ink."""
    y, x = grid(target.shape[-2:]).reshape(2, -1).astype(float)
    powers = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)

    def measure(glyphs: Array) -> tuple[Array, Array, Array]:
        sums = np.moveaxis(distances.decode(glyphs).reshape(*glyphs.shape[:-2], -1) @ powers, -1, 0)
        mx, my, xx, xy, yy = sums[1:] / np.maximum(sums[0], 1e-6)
        slant = (xy - mx * my) / (yy - my**2 + 1)
        return sums[0] > 0, slant, np.sqrt(np.abs(xx - mx**2 - slant * (xy - mx * my)) + 0.1)

    (inked, slant, width), (goal_inked, goal_slant, goal_width) = measure(fonts), measure(target)
    both = inked & goal_inked
    share = both / np.maximum(both.sum(axis=1, keepdims=True), 1)
    stretch = np.exp(np.sum(share * np.log(width / goal_width), axis=1))
    start = np.zeros((len(fonts), 7))
    start[:, WIDTH] = stretch - 1
    start[:, SLANT] = np.sum(share * (slant - stretch[:, None] * goal_slant), axis=1)
    return start
