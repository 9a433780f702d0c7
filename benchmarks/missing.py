"""Fits with 30% of the cells missing, and fits of three factors, beside TensorLy's Tucker.

TensorLy needs minutes for the two large masked shapes, so they run only with `--large`, and with
its iterations capped. It starts from its randomised SVD.
"""

import sys
import time

import numpy as np
from tensorly.decomposition import partial_tucker
from tensorly.tenalg import multi_mode_dot

from fits import SHAPES, table
from stylecontent_plugins.algorithms.bilinear import fit_symmetric
from stylecontent_plugins.algorithms.multilinear import fit_multilinear
from timing import header, race, row

CAP = 5
THREE_FACTORS = [((15, 5, 9, 704), (10, 3, 5)), ((40, 12, 20, 2000), (15, 6, 8))]


def peer(y, ranks, **options):
    modes = list(range(len(ranks)))
    return partial_tucker(y, list(ranks), modes, random_state=0, **options)[0]


def rendered(core, factors):
    return multi_mode_dot(core, factors, list(range(len(factors))))


def errors(fitted, y, *masks):
    """The relative error within each mask of cells."""
    misfit, size = (np.einsum("...k,...k->...", x, x) for x in (fitted - y, y))
    return [np.sqrt(misfit[mask].sum() / size[mask].sum()) for mask in masks]


def masked(shape, ranks, iterations):
    y = table(shape, ranks)
    observed = np.random.default_rng(1).random(shape[:2]) > 0.3
    given, mask = y * observed[..., None], np.broadcast_to(observed[..., None] * 1.0, shape)
    results, times = race({"ours": lambda: fit_symmetric(given, *ranks, observed)}, rounds=2)
    start = time.perf_counter()
    theirs = peer(given, ranks, mask=mask, n_iter_max=iterations, svd="randomized_svd")
    seconds = time.perf_counter() - start
    pairs = zip(
        errors(results["ours"].reconstruct(), y, observed, ~observed),
        errors(rendered(*theirs), y, observed, ~observed),
        strict=True,
    )
    cells = [f"{ours:.5f} / {other:.5f}" for ours, other in pairs]
    row(f"{shape} {ranks}", times["ours"], seconds, seconds / times["ours"], *cells)


def three_factors(shape, ranks):
    rng = np.random.default_rng(0)
    factors = [rng.normal(size=pair) for pair in zip(shape, ranks, strict=False)]
    y = rendered(rng.normal(size=(*ranks, shape[-1])) / np.sqrt(np.prod(ranks)), factors)
    y = np.ascontiguousarray(y + 0.1 * rng.normal(size=shape))
    results, times = race(
        {
            "ours": lambda: fit_multilinear(y, ranks),
            "TensorLy": lambda: peer(y, ranks, svd="randomized_svd"),
        },
        rounds=2,
    )
    (ours,) = errors(results["ours"].reconstruct(), y, ...)
    (theirs,) = errors(rendered(*results["TensorLy"]), y, ...)
    ratio = times["TensorLy"] / times["ours"]
    row(f"{shape} {ranks}", times["ours"], times["TensorLy"], ratio, f"{ours:.5f} / {theirs:.5f}")


def main():
    columns = ("ours, s", "TensorLy, s", "ratio")
    header("30% missing", *columns, "observed error, ours / theirs", "hidden error, ours / theirs")
    for shape, ranks in SHAPES[:2]:
        masked(shape, ranks, iterations=100)
    for shape, ranks in SHAPES[2:] if "--large" in sys.argv else []:
        masked(shape, ranks, CAP)
    header("three factors", *columns, "error, ours / theirs")
    for shape, ranks in THREE_FACTORS:
        three_factors(shape, ranks)


if __name__ == "__main__":
    main()
