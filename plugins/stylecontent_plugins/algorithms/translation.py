"""Fitting one style and many contents at once, with W fixed (Freeman & Tenenbaum 1997, Section 7).

Throughout, `interaction` is W, shaped (I, J, K), and `observed` is Y, shaped (n, K): n contents
in one style. The problem is to minimise |Y - B (a W)|^2 over a, shaped (I,), and B, (n, J).
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from stylecontent_plugins.algorithms import Array
from stylecontent_plugins.algorithms.subspace import leading

Quadratic = tuple[float, Array, Array]
"""A cost, with half its gradient and half its Gauss-Newton Hessian."""

ROUNDING = 1e-9  # Under this share of the largest, a singular value is rounding error.


def blend(weights: Array, stack: Array) -> Array:
    """The weighted sum over the first axis of `stack`, at a tenth of `tensordot`'s overhead."""
    return np.reshape(weights @ stack.reshape(len(stack), -1), weights.shape[:-1] + stack.shape[1:])


def trimmed(core: Array) -> Array:
    """W, without the last dimensions of each factor if they hold only rounding error."""
    energy = np.einsum("ijk,ijk->ij", core, core)
    styles, contents = (
        np.flatnonzero(energy.sum(axis) >= ROUNDING**2 * energy.sum()).max() + 1 for axis in (1, 0)
    )
    return np.ascontiguousarray(core[:styles, :contents])


def fit_contents(interaction: Array, style: Array, observed: Array) -> Array:
    """B for a given style, by least squares."""
    return np.linalg.lstsq(blend(style, interaction).T, observed.T)[0].T


def likely_styles(interaction: Array, known: Array, observed: Array, count: int = 3) -> Array:
    """Starting points: the `known` styles that explain `observed` best, the very best first."""

    def error(style: Array) -> float:
        basis = blend(style, interaction)
        matches = basis @ observed.T
        return -float(np.sum(matches * np.linalg.lstsq(basis @ basis.T, matches)[0]))

    return np.array(sorted(known, key=error)[:count])


def alternate(
    interaction: Array, observed: Array, start: Array, steps: int, tolerance: float = 0.0
) -> Array:
    """The paper's fit: least squares for B and for a in turn. Returns a, of unit length.

    It ends after `steps`, or once a step moves a by less than `tolerance`.
    """
    from scipy.linalg.lapack import dgesv

    def solve(normal: Array, right: Array) -> Array:
        # On matrices this small, the checks in np.linalg.solve take longer than the solution.
        _, _, solution, singular = dgesv(normal, right)
        if singular:
            raise np.linalg.LinAlgError("Singular matrix")
        return np.asarray(solution)

    styles, contents, _ = interaction.shape
    flat = interaction.reshape(styles * contents, -1)
    # Both sets of normal equations need only these inner products, and never the features.
    products = (flat @ flat.T).reshape(styles, contents, styles, contents)
    gram = products.transpose(0, 2, 1, 3).reshape(styles**2, contents**2)
    matches = (flat @ observed.T).reshape(styles, -1)
    style: Array = start / np.linalg.norm(start)
    for _ in range(steps):
        normal = ((style[:, None] * style).ravel() @ gram).reshape(contents, contents)
        vectors = solve(normal, (style @ matches).reshape(contents, -1))
        normal = (gram @ (vectors @ vectors.T).ravel()).reshape(styles, styles)
        previous, style = style, solve(normal, matches @ vectors.ravel())
        style /= math.sqrt(style @ style)
        if math.dist(style.tolist(), previous.tolist()) < tolerance:
            break
    return style


def projected_cost(interaction: Array, observed: Array, style: Array) -> Quadratic:
    """The cost as a function of a alone, with B at its best (Golub & Pereyra 1973).

    The Hessian is that of Kaufman's Jacobian: the part of B W_i that no content can imitate.
    """
    left, sizes, right = np.linalg.svd(blend(style, interaction), full_matrices=False)
    real = sizes > ROUNDING * sizes[0]
    left, sizes, right = left[:, real], sizes[real], right[real]
    inside = observed @ right.T
    residual = (observed - inside @ right).ravel()
    slopes = (inside / sizes) @ left.T @ interaction
    slopes = (slopes - slopes @ right.T @ right).reshape(len(style), -1)
    return residual @ residual, -slopes @ residual, slopes @ slopes.T


def project(interaction: Array, observed: Array, starts: Array) -> Array:
    """The fast fit, by variable projection from each of `starts`. Returns the best unit a."""

    def cost(style: Array) -> Quadratic:
        value, gradient, hessian = projected_cost(interaction, observed, style)
        # The length of a is free. Stiffness along a keeps the steps from changing it.
        return value, gradient, hessian + hessian.trace() * np.outer(style, style) / (style @ style)

    ends = [descend(cost, start / np.linalg.norm(start)) for start in starts]
    style = min(ends, key=lambda end: end[0])[1]
    return np.asarray(style / np.linalg.norm(style))


def descend(
    cost: Callable[[Array], Quadratic],
    start: Array,
    relative: float = 1e-6,
    absolute: float = 0.0,
    most_steps: int = 100,
) -> tuple[float, Array]:
    """Gauss-Newton with step halving: the least cost found, and where.

    It ends when a step promises less than `absolute` plus the share `relative` of the cost.
    """
    point, (value, gradient, hessian) = start, cost(start)
    for _ in range(most_steps):
        step = -np.linalg.lstsq(hessian, gradient)[0]
        while -gradient @ step > absolute + relative * abs(value) and np.abs(step).max() > 1e-14:
            trial = cost(point + step)
            if trial[0] < value:
                point, (value, gradient, hessian) = point + step, trial
                break
            step = step / 2
        else:
            break
    return value, point


def fix_scale(interaction: Array, known: Array, style: Array) -> Array:
    """`style`, scaled to render as strongly as the `known` styles do on average.

    (g a, B / g) fits as well as (a, B). The convention here is that |a W| is the mean of the
    known styles' |a_s W|, with the sign that agrees with their mean.
    """
    flat = interaction.reshape(len(interaction), -1)
    gram = flat @ flat.T
    usual = np.sqrt(np.abs(np.sum(known @ gram * known, axis=1))).mean()
    sign = np.copysign(1, style @ gram @ known.mean(axis=0))
    return np.asarray(style * sign * usual / np.sqrt(style @ gram @ style))


def is_determined(interaction: Array, observed: Array, style: Array) -> bool:
    """Whether every small change to `style`, other than of its scale, worsens the fit."""
    basis = blend(style, interaction)
    if np.linalg.matrix_rank(basis, rtol=ROUNDING) < len(basis):
        return False
    slopes = fit_contents(interaction, style, observed) @ interaction
    curvatures = np.linalg.eigvalsh(projected_cost(interaction, observed, style)[2])
    return bool(slopes.any() and np.all(curvatures[1:] > 1e-14 * np.sum(slopes**2)))


def dimensions(cells: Array, sigma: float) -> int:
    """How many directions along the last axis vary by more than white noise of deviation `sigma`.

    The largest singular value of an m x K matrix of such noise is near sigma (sqrt(m) + sqrt(K)).
    """
    rows = cells.reshape(-1, cells.shape[-1])
    sizes = leading([min(rows, rows.T, key=len)], 0, None).singular_values
    return int(np.sum(sizes > max(1.1 * sigma * np.sqrt(rows.shape).sum(), ROUNDING * sizes[0])))


def independent_features(table: Array, sigma: float) -> int:
    """The `dimensions` of a table's features. If they are plentiful, all count unexamined."""
    styles, contents, features = table.shape
    plentiful = features > min(styles * contents, 100)
    return int(features) if plentiful else dimensions(table, sigma)


def signal_ranks(table: Array, sigma: float) -> tuple[int, int, int]:
    """The `dimensions` of a table's styles, of one style's contents, and of its features."""
    return (
        dimensions(table.reshape(len(table), -1).T, sigma),
        dimensions(table[0], sigma),
        independent_features(table, sigma),
    )


def lowered(interaction: Array, free: Sequence[int], rows: int, features: int) -> Array:
    """W without its weakest dimensions along the `free` axes, until there is no `shortage`."""
    while shortage(interaction.shape, rows, features):
        axes = [axis for axis in free if interaction.shape[axis] > 1]
        if not axes:
            break
        weakest = min(axes, key=lambda axis: np.sum(interaction.take(-1, axis) ** 2))
        interaction = np.delete(interaction, -1, weakest)
    return interaction


def shortage(shape: tuple[int, ...], rows: int, features: int) -> str:
    """Why `rows` observations cannot determine a and B for a W of this `shape`; or nothing."""
    styles, contents = shape[:2]
    given, unknown = rows * features, rows * contents + styles - 1
    if given >= unknown:
        return ""
    return (
        f"The translation is not identifiable: {rows} x {features} independent values cannot "
        f"determine the {unknown} unknowns of style rank {styles} and content rank {contents}."
    )
