"""Sweeps as real processes, under failures, signals and each other."""

import os
import resource
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from helpers import COMMAND, cli, records

SWEEP = ["run", "-m", "experiment=synthetic", "model=trial", "model.value=range(12)"]


def start(*words, **options):
    command = [*COMMAND, *words]
    return subprocess.Popen(
        command, start_new_session=True, stderr=subprocess.PIPE, text=True, **options
    )


def wait_for(condition, seconds=90):
    deadline = time.time() + seconds
    while not condition():
        assert time.time() < deadline, "It never happened."
        time.sleep(0.005)


def survivors(group):
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, their_group = file.read_text().rpartition(") ")[2].split()[:3]
            if int(their_group) == group and state != "Z":
                found.append(file.parent.name)
    return found


def scores(outputs):
    return {record["id"]: record["scores"] for record in records(outputs)}


def test_results_do_not_depend_on_workers_or_launcher(sweep):
    sweep("model.value=range(6)", "workers=1", "outputs=one")
    sweep("model.value=range(6)", "workers=3", "outputs=three")
    sweep(
        "model.value=range(6)", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "outputs=joblib"
    )
    assert len(scores("one")) == 6 and scores("one") == scores("three") == scores("joblib")
    assert {path.name for path in Path().iterdir()} == {"one", "three", "joblib", "log"}


def test_a_failure_is_recorded_and_only_it_is_retried(sweep, work_done, in_mlflow):
    done = sweep("model.value=1,2,3", "tracking=true", code=1, env={"TRIALS_RAISE": 2})
    assert "Failed model.value=2: RuntimeError('it went wrong')" in done.stderr
    assert "Traceback" not in done.stderr
    (failed,) = [record for record in records("outputs") if record["status"] == "failed"]
    assert "trials.py" in failed["traceback"]
    work_done()
    sweep("model.value=1,2,3", "tracking=true")
    assert set(work_done()) == {"fit 2"}
    assert {run.info.status for run in in_mlflow("outputs")[1]} == {"FINISHED"}


def test_a_forced_rerun_that_fails_keeps_the_result(sweep):
    sweep("model.value=2")
    sweep("model.value=2", "force=true", code=1, env={"TRIALS_RAISE": 2})
    assert [record["status"] for record in records("outputs")] == ["finished"]


def test_fail_fast_starts_no_more_jobs(sweep):
    done = sweep(
        "model.value=1,2,3", "workers=1", "fail_fast=true", code=1, env={"TRIALS_RAISE": 2}
    )
    assert "1 finished, 1 failed, 1 not started" in done.stderr


def test_a_combination_that_cannot_work_is_skipped_with_its_reason(sweep):
    assert 'Skipped model=idle: Model "idle" cannot' in sweep("model=idle,mean").stderr
    assert sorted(record["status"] for record in records("outputs")) == ["finished", "skipped"]


def test_a_worker_that_dies_fails_only_its_own_job(sweep):
    done = sweep("model.value=range(6)", code=1, env={"TRIALS_DIE": 2})
    assert "Failed model.value=2: The worker process was killed by SIGKILL" in done.stderr
    assert sorted(r["status"] for r in records("outputs")) == ["failed"] + ["finished"] * 5


def test_a_disk_that_takes_no_more_loses_no_result(sweep):
    sweep("model.value=range(4)")
    before = scores("outputs")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # noqa: E731
    process = start(*SWEEP, "tracking=false", preexec_fn=limit)
    message = process.communicate(timeout=60)[1]
    assert process.returncode and "Finished runs are kept" in message and "Traceback" not in message
    assert scores("outputs") == before
    assert "4 reused, 8 finished" in sweep("model.value=range(12)").stderr


@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9 of the parent alone"])
def test_a_stopped_sweep_leaves_no_process(how, tmp_path):
    process = start(*SWEEP, "model.seconds=600")
    wait_for((tmp_path / "log").exists)
    if how == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    message = process.communicate(timeout=20)[1]
    assert "Traceback" not in message and (how != "Ctrl-C" or process.returncode == 130)
    wait_for(lambda: not survivors(process.pid), 10)


@pytest.fixture(scope="module")
def undisturbed():
    return {}


@pytest.mark.parametrize("seed", range(7))
def test_killed_three_times_and_resumed(seed, tmp_path, sweep, undisturbed, in_mlflow):
    """Each kill comes a seeded moment after a milestone, so that it lands alike on any machine."""
    words, rng, out = (
        [*SWEEP, "model.seconds=0.05"],
        np.random.default_rng(seed),
        tmp_path / "outputs",
    )
    if not undisturbed:
        sweep(*words[4:], "outputs=calm")
        undisturbed.update(scores("calm"))

    def sent():
        return sum(file.read_text().count("begun") for file in out.glob(".tracking/*.sent"))

    computed, logged = rng.integers(1, 11, size=2)
    milestones = [
        lambda: len(list(out.glob("runs/*"))) >= computed,
        lambda: any(out.glob("mlflow.*")),
        lambda: sent() >= logged,
    ]
    # Without the cached template, the store is made by MLflow's slow migrations.
    cold = {"XDG_CACHE_HOME": str(tmp_path / "cache")} if seed < 2 else {}
    for milestone in milestones:
        process = start(*words, env=os.environ | cold)
        wait_for(lambda: milestone() or process.poll() is not None)  # noqa: B023
        time.sleep(rng.uniform(0, 0.03))
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        assert "Error" not in process.communicate()[1]
    assert cli(*words).returncode == 0
    assert scores(out) == undisturbed
    in_mlflow(out)


def test_eight_commands_at_once_lose_and_repeat_nothing(work_done, in_mlflow):
    processes = [start(*SWEEP[:-1], f"model.value=range({k},{k + 6})") for k in range(8)]
    for process in processes:
        message = process.communicate(timeout=240)[1]
        assert process.returncode == 0 and message.startswith("Jobs:"), message
    assert len(records("outputs")) == 13 and len(work_done()) == 13 * 5
    in_mlflow("outputs")
