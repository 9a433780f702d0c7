"""Eigenfaces beside scikit-learn's PCA and 1-NN; robust reconstruction beside plain IRLS."""

from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from stylecontent_plugins.algorithms.eigenspace import rebuild
from stylecontent_plugins.algorithms.occlusion import fit_occluded
from stylecontent_plugins.algorithms.robust import fit_annealed
from stylecontent_plugins.algorithms.similarity import rmse
from stylecontent_plugins.datasets.faces import Faces
from stylecontent_plugins.datasets.objects import Objects
from stylecontent_plugins.models.eigenfaces import Eigenfaces
from stylecontent_plugins.models.masked import Masked
from stylecontent_plugins.models.robust import Robust
from stylecontent_plugins.tasks.pose_estimation import PoseEstimation
from stylecontent_plugins.tasks.recognition import Recognition
from timing import header, race, row

RNG = np.random.default_rng(0)
# The other solvers are far slower on so many pixels: "covariance_eigh" takes minutes.
SOLVERS = ("arpack", "randomized")


def ours(episode, rank):
    """This also learns the threshold of rejection, and reconstructs every query."""
    return Eigenfaces(rank=rank).fit(episode.train, RNG).recognize(episode.query).labels


def scikit(episode, rank, solver):
    pca = PCA(rank, svd_solver=solver, random_state=0)
    codes = pca.fit_transform(episode.train.vectors)
    neighbour = KNeighborsClassifier(1).fit(codes, episode.train.contents)
    return neighbour.predict(pca.transform(episode.query.vectors))


def irls(space, x, scales):
    """The normal equations of each image, once at each scale."""
    basis, codes = space.basis, space.project(x)
    for code, centred in zip(codes, x - space.mean, strict=True):
        for scale in scales:
            weighted = basis / (scale**2 + (centred - code @ basis) ** 2) ** 2
            code[:] = np.linalg.solve(weighted @ basis.T, weighted @ centred)
    return space.reconstruct(codes)


def recognition(faces):
    header("data", "contender", "seconds to fit and answer", "times ours", "accuracy")
    cases = {
        "ORL": (Recognition(), faces, 40),
        "COIL, every 2nd view": (PoseEstimation(every=2), Objects().load(RNG), 20),
    }
    for name, (task, data, rank) in cases.items():
        (episode,) = task.episodes(data, RNG)
        peers = {f"PCA, {solver}": partial(scikit, episode, rank, solver) for solver in SOLVERS}
        results, times = race({"ours": partial(ours, episode, rank), **peers})
        for who, labels in results.items():
            accuracy = np.mean(labels == episode.truth.labels)
            row(name, who, times[who], times[who] / times["ours"], accuracy)


def reconstruction(faces):
    header("reconstruction", "ms a face", "share of plain IRLS", "error against the clean face")
    (episode,) = Recognition(occluders=("photograph",)).episodes(faces, RNG)
    query, clean = episode.query.take(range(50)), episode.truth.values[:50]
    paper, best = Robust().fit(episode.train, RNG), Masked().fit(episode.train, RNG)
    space, x, images = paper.space, query.vectors, query.values[..., None]
    results, times = race(
        {
            "plain IRLS": lambda: irls(space, x, paper.scales),
            "robust": lambda: rebuild(
                space, fit_annealed(space.basis, x - space.mean, paper.scales)
            ),
            "masked": lambda: fit_occluded(best.space, best.noise, images, best.scale)[0],
        }
    )
    for who, rebuilt in results.items():
        error = rmse(rebuilt.reshape(clean.shape), clean)
        row(who, 1000 * times[who] / len(x), times[who] / times["plain IRLS"], error)


def main():
    faces = Faces(public="orl-faces").load(RNG)
    recognition(faces)
    reconstruction(faces)


if __name__ == "__main__":
    main()
