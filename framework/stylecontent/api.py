"""The commands, as functions. They take the command line's overrides, as strings.

None of them changes the working directory, logging, or the caller's Hydra or MLflow state.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stylecontent import saved
from stylecontent.errors import InputError
from stylecontent.progress import say
from stylecontent.samples import Samples, check_samples

if TYPE_CHECKING:
    from stylecontent.pipeline import Pipeline
    from stylecontent.planning import Plan


def fit(*overrides: str, data: Samples | None = None) -> "Pipeline":
    """Fit a pipeline to all of `data`, or of the dataset that the overrides name."""
    from stylecontent.pipeline import Pipeline
    from stylecontent.planning import single_config

    in_memory = [] if data is None else ["dataset=saved", "dataset.path=/"]
    return Pipeline.fit(single_config([*overrides, *in_memory]), data)


def load(path: str | Path) -> "Pipeline":
    """Read a pipeline that `Pipeline.save` or `stylecontent fit` wrote."""
    from stylecontent import pipeline

    return pipeline.load(path)


def run(*overrides: str, data: Samples | None = None) -> list[dict[str, Any]]:
    """Run an experiment, or a sweep, and return each job's record. Failures are records too."""
    from stylecontent.planning import plan_run
    from stylecontent.records import Outputs

    words = _with_data(overrides, data)
    plan = plan_run(words, multirun=True)
    _execute(plan, ["run", "-m", *words])
    found = map(Outputs(plan.options.outputs).find, plan.jobs)
    return [record for record in found if record]


def compare(*overrides: str, data: Samples | None = None, only: Sequence[str] = ()) -> Any:
    """Run a lineup, and return its leaderboard as a pandas DataFrame."""
    from stylecontent.planning import plan_lineup

    words = _with_data(overrides, data)
    plan = plan_lineup(words, [only] if isinstance(only, str) else only)
    _execute(plan, ["compare", *words])
    frame = leaderboard(plan.options.outputs)
    ours = frame["board"].isin({job.board for job in plan.jobs.values()})
    return frame[ours].dropna(axis="columns", how="all").reset_index(drop=True)


def leaderboard(
    *outputs: str | Path, experiment: str | None = None, metric: str | None = None
) -> Any:
    """The boards of folders or MLflow servers as a pandas DataFrame, with the CSV format's rows."""
    import pandas as pd

    from stylecontent.boards import ranking, tables

    result = ranking.build(outputs or ["outputs"], experiment, metric)
    say(*result.problems)
    return pd.DataFrame(tables.as_rows(result))


def _with_data(overrides: Sequence[str], data: Samples | None) -> list[str]:
    if data is None:
        return list(overrides)
    from stylecontent.grid import quoted
    from stylecontent.options import Options
    from stylecontent.planning import single_config

    check_samples(data, "The data")
    where = [line for line in overrides if line.lstrip("+").startswith(("outputs=", "experiment="))]
    file = saved.keep(data, Options.of(single_config(where)).outputs / "data")
    return [*overrides, "dataset=saved", quoted("dataset.path", file)]


def _execute(plan: "Plan", words: list[str]) -> None:
    from stylecontent import stock_hydra, sweep

    stock_hydra.refuse(plan)
    if plan.options.dry_run:
        raise InputError("dry_run prints a listing, so it needs the command line.")
    sweep.execute(plan, sweep.worker_for(plan, words))
