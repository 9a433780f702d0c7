"""Jobs on a SLURM cluster, packed into array tasks. Records on the shared disk are the results."""

import math
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import submitit
from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf  # type: ignore[import-untyped]
from omegaconf import OmegaConf
from submitit.core.utils import FailedJobError, FailedSubmissionError

from stylecontent import pool
from stylecontent.cache import Cache
from stylecontent.errors import InputError, in_one_line
from stylecontent.finishing import resolved
from stylecontent.jobs import Job, Report, Worker
from stylecontent.progress import say
from stylecontent.records import Record

PACK_SECONDS = 60  # The work that makes a task worth the scheduler's trouble.
MOST_TASKS = 1000  # SLURM's default MaxArraySize is 1001.


class Pack:
    """What an array task does."""

    def __call__(self, worker: Worker, jobs: Sequence[Job]) -> None:
        # Submitit ignores SIGTERM, so a cancelled task would go on until SLURM killed it.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.register_at_fork(after_in_child=_leave_signals_to_parent)
        processes = worker.options.workers or int(os.environ.get("SLURM_CPUS_PER_TASK", 1))
        for report in pool.run_jobs(worker, jobs, min(processes, len(jobs))):
            print(report, flush=True)

    def checkpoint(self, *arguments: Any) -> Any:
        """Submitit requeues a task that has this method. The jobs that finished are reused."""
        return submitit.helpers.DelayedSubmission(self, *arguments)


def _leave_signals_to_parent() -> None:
    """SLURM signals every process of a task. A worker that answered would fail its job."""
    for name in ("TERM", submitit.JobEnvironment.USR_SIG):
        signal.signal(signal.Signals[f"SIG{name}"], signal.SIG_IGN)


def run_jobs(worker: Worker, jobs: list[Job], launcher: Any) -> Iterator[Report]:
    """Submit `jobs` with the settings of Hydra's `submitit_slurm` launcher, and follow them."""
    yield from (worker(job) for job in jobs if job.skip)
    jobs = [job for job in jobs if not job.skip]
    cluster = Cluster(worker, launcher)
    try:
        pack = worker.options.pack
        if pack is None and len(jobs) > 1:
            # The first job goes alone, and its time tells how many make a pack.
            probe, *jobs = jobs
            cluster.submit([probe], 1)
            yield from cluster.follow(patience=PACK_SECONDS)
            pack = _pack_size(worker.outputs.find(probe.id), launcher.timeout_min * 60)
        cluster.submit(jobs, max(pack or 1, math.ceil(len(jobs) / MOST_TASKS)))
        yield from cluster.follow()
    finally:
        cluster.cancel()


def _pack_size(probe: Record | None, time_limit: float) -> int:
    if probe is None or probe["status"] != "finished":
        return 1
    return int(min(PACK_SECONDS, time_limit / 4) / max(probe["duration"], 0.01))


def log_folder(worker: Worker, launcher: Any) -> Path:
    written: Any = OmegaConf.to_container(launcher)
    if written["submitit_folder"] != BaseQueueConf.submitit_folder:
        return Path(launcher.submitit_folder)
    # To SLURM and submitit, these characters begin patterns such as %j, and no escape suits both.
    return Path(re.sub(r"[%\\]", "_", str(worker.outputs.root / "slurm" / worker.sweep)))


def executor_for(launcher: Any, folder: Path) -> Any:
    """Submitit's executor, set up as Hydra's launcher would."""
    given = resolved(launcher)
    if given["nodes"] > 1 or given["tasks_per_node"] > 1:
        raise InputError(
            "A job runs in one process. Leave hydra.launcher.nodes and tasks_per_node at 1, "
            "and raise hydra.launcher.cpus_per_task instead."
        )
    del given["_target_"], given["submitit_folder"]
    requeues = given.pop("max_num_timeout")
    if not requeues:  # The early warning would only cut the task short.
        given["signal_delay_s"] = 0
    try:
        executor = submitit.AutoExecutor(folder, cluster="slurm", slurm_max_num_timeout=requeues)
    except RuntimeError:
        raise InputError("SLURM's commands are not on the PATH. Run on a login node.") from None
    general = {field.name for field in fields(BaseQueueConf)}
    named = {key if key in general else f"slurm_{key}": value for key, value in given.items()}
    try:
        executor.update_parameters(**{k: value for k, value in named.items() if value is not None})
    except (NameError, ValueError) as error:
        raise InputError(f"Submitit refuses hydra.launcher: {in_one_line(error)}") from None
    return executor


class Cluster:
    def __init__(self, worker: Worker, launcher: Any) -> None:
        self.worker = worker
        self.tasks: dict[str, list[Job]] = {}
        self.folder = log_folder(worker, launcher)
        self.executor = executor_for(launcher, self.folder)

    def submit(self, jobs: list[Job], pack: int) -> None:
        if not jobs:
            return
        packs = [jobs[start : start + pack] for start in range(0, len(jobs), pack)]
        light = replace(self.worker, cache=Cache(self.worker.options.cache_gb))
        try:
            tasks = self.executor.map_array(Pack(), [light] * len(packs), packs)
        except (FailedJobError, FailedSubmissionError) as error:
            raise InputError(f"SLURM refused the jobs: {in_one_line(error)}") from None
        self.tasks |= {task.job_id: held for task, held in zip(tasks, packs, strict=True)}
        say(f"Submitted {len(jobs)} jobs in {len(packs)} tasks as {tasks[0].job_id.split('_')[0]}.")

    def follow(self, patience: float = math.inf) -> Iterator[Report]:
        """Report jobs as their records appear, until all have or one has run for `patience`."""
        started, running_since = time.time(), math.inf
        while self.tasks and time.time() - running_since < patience:
            time.sleep(min(15, 0.5 + (time.time() - started) / 20))
            # Ask first: a task that was gone before we looked has written all it ever will.
            states = self._states()
            self.worker.outputs.ids()  # Listing the folder makes NFS notice what other nodes wrote.
            if "RUNNING" in states.values():
                running_since = min(running_since, time.time())
            for task, jobs in list(self.tasks.items()):
                self.tasks[task] = []
                for job in jobs:
                    if report := self._report(job):
                        yield report
                    elif task in states:
                        self.tasks[task].append(job)
                    else:
                        yield self.worker(
                            job,
                            death=f"SLURM task {task} ended first: it was cancelled, or ran out of "
                            f"time or memory. Its logs are in {self.folder}.",
                        )
                if not self.tasks[task]:
                    del self.tasks[task]

    def cancel(self) -> None:
        if self.tasks:
            subprocess.run(["scancel", *self.tasks], check=False)

    def _report(self, job: Job) -> Report | None:
        record = self.worker.outputs.find(job.id)
        if record and record["sweep"] == self.worker.sweep:
            return Report(job.id, record["status"], record.get("reason"))
        return self.worker.settled(job) if record else None

    def _states(self) -> dict[str, str]:
        """Our tasks that SLURM still holds. `squeue` works without the accounting `sacct` needs."""
        command = ["squeue", f"--user={os.getuid()}", "--all", "--array", "-h", "--format=%i %T"]
        # A user's SQUEUE_PARTITION or SQUEUE_STATES would hide live tasks.
        unfiltered = {k: v for k, v in os.environ.items() if not k.startswith("SQUEUE_")}
        listing = subprocess.run(command, capture_output=True, text=True, env=unfiltered)
        if listing.returncode:  # A controller that does not answer has not ended our tasks.
            return dict.fromkeys(self.tasks, "UNKNOWN")
        rows = (line.split() for line in listing.stdout.splitlines())
        return {task: state for task, state in rows if task in self.tasks}
