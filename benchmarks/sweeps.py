"""Whole commands, beside a plain Hydra and MLflow app, benchopt, and MLflow's `search_runs`.

Name parts to run only those: python benchmarks/sweeps.py hundred workers
"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import BIN, command, header, row

PEERS = Path(__file__).absolute().parent / "peers"
OURS = BIN / "stylecontent"
SEARCH = """
import time, mlflow
mlflow.set_tracking_uri("sqlite:///outputs/mlflow.db")
mlflow.search_experiments()
start = time.perf_counter()
assert len(mlflow.search_runs(search_all_experiments=True)) == 10_000
open("seconds", "w").write(str(time.perf_counter() - start))
"""


def ours(folder, jobs, *words, **environment):
    sweep = ["run", "-m", "experiment=synthetic", f"seed=range({jobs})"]
    return command(OURS, *sweep, *words, cwd=folder, **environment)


def plain(folder, jobs):
    app = PEERS / "plain_app" / "app.py"
    return command(sys.executable, app, "-m", f"seed=range({jobs})", cwd=folder)[0]


def fastest(measure):
    """The least of three timings, for the comparisons that noise could decide."""
    return min(measure() for _ in range(3))


def compare(what, mine, theirs):
    row(what, mine, theirs, theirs / mine)


def hundred(folder):
    theirs, cache = plain(folder / "plain", 100), {"XDG_CACHE_HOME": str(folder / "cache")}
    compare("100 jobs, first use ever / plain app", ours(folder / "first", 100, **cache)[0], theirs)
    compare("100 jobs / plain app", ours(folder, 100, **cache)[0], theirs)
    compare("100 jobs, repeated / plain app", ours(folder, 100, **cache)[0], theirs)
    cold = {"XDG_CACHE_HOME": str(folder / "cold"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    for when in ("cold caches", "repeated"):
        demo = command(OURS, "compare", "experiment=fonts", cwd=folder / "demo", **cold)[0]
        compare(f"demo, {when} / plain app's 100 jobs", demo, theirs)


def thousand(folder):
    compare("1,000 jobs / plain app", ours(folder, 1000)[0], plain(folder / "plain", 1000))


def untracked(folder):
    """The cost of one more run: the slope between 100 and 600 runs."""

    def benchopt(jobs, *words):
        case = shutil.copytree(PEERS / "benchopt_case", Path(tempfile.mkdtemp(dir=folder), "case"))
        return command(BIN / "benchopt", "run", ".", "--no-plot", *words, cwd=case, JOBS=str(jobs))[
            0
        ]

    def slope(measure):
        return (fastest(lambda: measure(600)) - fastest(lambda: measure(100))) / 500

    def mine(*words):
        return slope(lambda n: ours(tempfile.mkdtemp(dir=folder), n, "tracking=false", *words)[0])

    theirs = min(slope(benchopt), slope(lambda jobs: benchopt(jobs, "-j", 2)))
    compare("a run, untracked / benchopt's empty run", mine(), theirs)
    compare("the same with model=mean", mine("model=mean"), theirs)


def workers(folder):
    plugins = {"STYLECONTENT_PLUGINS": str(PEERS / "plugins")}

    def seconds(count):
        words = ("model=busy", f"workers={count}")
        return fastest(lambda: ours(tempfile.mkdtemp(dir=folder), 20, *words, **plugins)[0])

    compare("20 one-second jobs, two workers / one", seconds(2), seconds(1))


def help_page(folder):
    def best(*words):
        return fastest(lambda: command(*words, "--help", cwd=folder)[0])

    compare("--help / bare Hydra app", best(OURS), best(sys.executable, PEERS / "bare_app.py"))


def ten_thousand(folder):
    grid = ("model.prior_weight=range(0,1,0.1)", "model.rank=4,5,6,7,8")
    small = ours(folder / "small", 20, "tracking=false", *grid)[1]
    compare(
        "peak MB at 10,000 jobs / at 1,000", ours(folder, 200, "tracking=false", *grid)[1], small
    )
    command(OURS, "sync", cwd=folder)
    command(sys.executable, "-c", SEARCH, cwd=folder)
    theirs = float((folder / "seconds").read_text())
    compare(
        "leaderboard of 10,000 runs / search_runs",
        command(OURS, "leaderboard", cwd=folder)[0],
        theirs,
    )


PARTS = (help_page, hundred, untracked, workers, thousand, ten_thousand)

if __name__ == "__main__":
    header("ours / peer", "ours, s", "peer, s", "ratio")
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
