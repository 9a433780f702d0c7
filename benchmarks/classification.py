"""The hierarchical model beside a searched SVM, PCA beside scikit-learn's, and a large table."""

import time

import numpy as np
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.svm import SVC

from stylecontent import Samples
from stylecontent_plugins.algorithms.pca import fit_pca
from stylecontent_plugins.datasets.table import TableFile
from stylecontent_plugins.models.hierarchical import Hierarchical
from stylecontent_plugins.tasks.classification import Classification
from timing import header, peak_bytes, race, row

GRID = {"C": np.logspace(-1, 3, 5), "gamma": np.logspace(-3, 1, 5)}


def hierarchical(episodes):
    fitted = Hierarchical().fit(episodes[0].train, np.random.default_rng(0))
    return np.mean([fitted.classify(e.query.samples).labels == e.truth for e in episodes])


def searched_svm(episodes):
    """A 5 x 5 grid, leaving out each training speaker in turn."""
    train, search = episodes[0].train, GridSearchCV(SVC(), GRID, cv=LeaveOneGroupOut())
    search.fit(train.vectors, train.contents, groups=train.styles)
    return np.mean([search.predict(e.query.samples.vectors) == e.truth for e in episodes])


def vowels(rng):
    names = {"Train or Test": "split"}
    table = TableFile(
        public="deterding-vowel", style="Speaker Number", content="Class", rename=names
    )
    episodes = list(Classification().episodes(table.load(rng), rng))
    results, times = race(
        {"hierarchical": lambda: hierarchical(episodes), "SVM": lambda: searched_svm(episodes)}
    )
    header("Deterding, fit and answer", "accuracy", "seconds", "share of the SVM's time")
    for name, seconds in times.items():
        row(name, results[name], seconds, seconds / times["SVM"])


def large_table(rng):
    styles, classes, _ = np.indices((11, 50, 5)).reshape(3, -1)
    means = 0.3 * rng.normal(size=(50, 1000)) + rng.normal(size=(11, 1, 1000))
    rows = means[styles, classes] + rng.normal(size=(len(styles), 1000))
    data = Samples(rows, {"style": styles, "content": classes})
    episodes = list(Classification(test=("10",)).episodes(data, rng))
    start = time.perf_counter()
    accuracy, seconds = hierarchical(episodes), time.perf_counter() - start
    header("styles x classes x repeats x features", "accuracy", "seconds", "peak MB")
    row(
        "11 x 50 x 5 x 1000",
        accuracy,
        seconds,
        round(peak_bytes(lambda: hierarchical(episodes)) / 1e6),
    )


def components(rng):
    header("PCA to 40, rows x features", "ours, s", "scikit-learn's fastest solver, s", "ratio")
    for shape in ((200, 10304), (5000, 700)):
        x = rng.normal(size=shape)
        solvers = ["full", "randomized"] + ["covariance_eigh"] * (shape[0] > shape[1])
        peers = {name: lambda x=x, name=name: PCA(40, svd_solver=name).fit(x) for name in solvers}
        _, times = race({"ours": lambda x=x: fit_pca(x, 40)} | peers, seconds=0.3)
        ours, theirs = times.pop("ours"), min(times.values())
        row(" x ".join(map(str, shape)), ours, theirs, theirs / ours)


if __name__ == "__main__":
    for part in (vowels, large_table, components):
        part(np.random.default_rng(0))
