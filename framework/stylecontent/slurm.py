"""Jobs on a SLURM cluster, packed into array tasks. Records on the shared disk are the results."""

import math
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from stylecontent import pool
from stylecontent.cache import Cache
from stylecontent.errors import InputError
from stylecontent.jobs import Job, Report, Worker
from stylecontent.progress import say

PACK_SECONDS = 60  # The work that makes a task worth the scheduler's trouble.
MOST_TASKS = 1000  # SLURM's default MaxArraySize is 1001.
GENERAL = (
    "name timeout_min cpus_per_task gpus_per_node tasks_per_node mem_gb nodes stderr_to_stdout"
)


def run_pack(worker: Worker, jobs: Sequence[Job]) -> None:
    """What an array task does."""
    processes = worker.options.workers or int(os.environ.get("SLURM_CPUS_PER_TASK", 1))
    for report in pool.run_jobs(worker, jobs, min(processes, len(jobs))):
        print(report, flush=True)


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
            record = worker.outputs.find(probe.id)
            finished = record is not None and record["status"] == "finished"
            budget = min(PACK_SECONDS, launcher.timeout_min * 60 / 4)
            pack = int(budget / max(record["duration"], 0.01)) if record and finished else 1
        cluster.submit(jobs, max(pack or 1, math.ceil(len(jobs) / MOST_TASKS)))
        yield from cluster.follow()
    finally:
        cluster.cancel()


class Cluster:
    def __init__(self, worker: Worker, launcher: Any) -> None:
        import submitit

        if launcher.nodes > 1 or launcher.tasks_per_node > 1:
            raise InputError(
                "A job runs in one process. Leave hydra.launcher.nodes and tasks_per_node at 1, "
                "and raise hydra.launcher.cpus_per_task instead."
            )
        self.worker = worker
        self.tasks: dict[str, list[Job]] = {}
        self.folder = worker.outputs.root / "slurm" / worker.sweep
        try:
            self.executor = submitit.AutoExecutor(self.folder, cluster="slurm")
        except RuntimeError:
            raise InputError("SLURM's commands are not on the PATH. Run on a login node.") from None
        ours = ("_target_", "submitit_folder", "max_num_timeout", "name")
        given = {key: launcher[key] for key in launcher if key not in ours}
        self.executor.update_parameters(
            name="stylecontent",
            **{
                key if key in GENERAL.split() else f"slurm_{key}": _plain(value)
                for key, value in given.items()
                if value is not None
            },
        )

    def submit(self, jobs: list[Job], pack: int) -> None:
        from submitit.core.utils import FailedJobError, FailedSubmissionError

        if not jobs:
            return
        packs = [jobs[start : start + pack] for start in range(0, len(jobs), pack)]
        light = replace(self.worker, cache=Cache(self.worker.options.cache_gb))
        try:
            tasks = self.executor.map_array(run_pack, [light] * len(packs), packs)
        except (FailedJobError, FailedSubmissionError) as error:
            raise InputError(f"SLURM refused the jobs: {' '.join(str(error).split())}") from None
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


def _plain(value: Any) -> Any:
    from omegaconf import OmegaConf

    return OmegaConf.to_object(value) if OmegaConf.is_config(value) else value
