"""Both bilinear fits beside TensorLy, pyttb and scikit-learn.

Each peer gets the data in the layout that it likes, prepared outside the timing. A peer counts
only if its error is within 1% of ours; ours must be no worse than any that counts.
"""

import numpy as np
import pyttb
import tensorly
from sklearn.decomposition import TruncatedSVD
from sklearn.utils.extmath import randomized_svd
from tensorly.decomposition import partial_tucker

from stylecontent_plugins.algorithms.bilinear import fit_asymmetric, fit_symmetric
from timing import header, peak_bytes, race, row

SHAPES = [
    ((6, 62, 2888), (5, 40)),
    ((38, 64, 1024), (20, 9)),
    ((200, 62, 2888), (30, 40)),
    ((100, 100, 10000), (20, 20)),
]


def table(shape, ranks, noise=0.1):
    """A bilinear table of unit variance, plus noise."""
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=pair) for pair in zip(shape, ranks, strict=False))
    y = b @ np.tensordot(a, rng.normal(size=(*ranks, shape[2])), 1) / np.sqrt(np.prod(ranks))
    return y + noise * rng.normal(size=shape)


def symmetric(y, ranks):
    """Contenders that each return the fit's core, whose norm gives its error."""
    tensor = pyttb.tensor(y)

    def nvecs():
        factors = [tensor.nvecs(mode, rank) for mode, rank in enumerate(ranks)]
        return tensor.ttm(factors, dims=[0, 1], transpose=True).data

    def hooi():
        return partial_tucker(y, list(ranks), [0, 1], svd="randomized_svd", random_state=0)[0][0]

    return {"ours": lambda: fit_symmetric(y, *ranks).core, "pyttb": nvecs, "TensorLy": hooi}


def asymmetric(y, ranks):
    """Contenders that each return something whose norm is that of the fit."""
    tensor, rank = pyttb.tensor(y), ranks[1]
    stacked = np.ascontiguousarray(y.swapaxes(0, 1)).reshape(y.shape[1], -1).T
    return {
        "ours": lambda: fit_asymmetric(y, rank).contents,
        "pyttb": lambda: tensor.ttm(tensor.nvecs(1, rank), 1, transpose=True).data,
        "scikit-learn": lambda: randomized_svd(stacked, rank, n_iter=1, random_state=0)[1],
        "scikit-learn arpack": lambda: TruncatedSVD(rank, algorithm="arpack").fit_transform(
            stacked
        ),
        "TensorLy": lambda: tensorly.tenalg.svd_interface(stacked, n_eigenvecs=rank)[1],
    }


def main():
    for model in (symmetric, asymmetric):
        header(
            model.__name__,
            "ours, s",
            "fastest peer",
            "s",
            "ratio",
            "error / peer's",
            "extra / input",
        )
        ratios = []
        for shape, ranks in SHAPES:
            y = table(shape, ranks)
            contenders = model(y, ranks)
            results, times = race(contenders)
            errors = {name: np.sqrt(np.vdot(y, y) - np.sum(r**2)) for name, r in results.items()}
            peers = [
                name for name in times if name != "ours" and errors[name] < 1.01 * errors["ours"]
            ]
            peer = min(peers, key=times.get)
            ratios.append(times[peer] / times["ours"])
            result = 8 * shape[2] * ranks[1] * (ranks[0] if model is symmetric else shape[0])
            extra = max(0.0, peak_bytes(contenders["ours"]) - result) / y.nbytes
            accuracy = f"{errors['ours'] / errors[peer]:.5f}"
            row(f"{shape} {ranks}", times["ours"], peer, times[peer], ratios[-1], accuracy, extra)
        print(f"\nGeometric mean: {np.exp(np.mean(np.log(ratios))):.1f}x")


if __name__ == "__main__":
    main()
