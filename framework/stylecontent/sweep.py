"""Carrying out a plan: reuse what is done, compute the rest, and keep MLflow up to date."""

import shlex
import time
from collections.abc import Generator, Sequence
from contextlib import closing, nullcontext
from uuid import uuid4

from stylecontent import labels, pool, tracking
from stylecontent.blas import one_blas_thread
from stylecontent.errors import InputError
from stylecontent.jobs import Job, Report, Worker
from stylecontent.planning import Plan
from stylecontent.progress import progress, say


def worker_for(plan: Plan, arguments: Sequence[str]) -> Worker:
    sweep = f"{time.strftime('%Y-%m-%dT%H-%M-%S')}-{uuid4().hex[:6]}"
    return Worker(plan.options, plan.cache, sweep, shlex.join(["stylecontent", *arguments]))


def forecast(plan: Plan, worker: Worker) -> list[str]:
    """What a dry run prints: a line for each job."""
    lines = []
    for job in plan.jobs.values():
        fate = "skip" if job.skip else "reuse" if worker.settled(job) else "run"
        lines.append(f"{fate:6}{job.id}  {job.title}{f'  ({job.skip})' if job.skip else ''}")
    return lines


def execute(plan: Plan, worker: Worker) -> list[Report]:
    """A report for each job, unless `fail_fast` cut the sweep short."""
    reports, todo = [], []
    for job in plan.jobs.values():
        if report := worker.settled(job):
            reports.append(announce(job, report, worker))
        else:
            todo.append(job)
    try:
        labels.remember(worker.outputs, plan.labels)
        writer = tracking.beside(worker.outputs, bool(todo)) if plan.options.tracking else None
        with writer or nullcontext(), closing(_launch(plan, worker, todo)) as results:
            for report in progress(results, "Jobs", len(todo)):
                reports.append(announce(plan.jobs[report.id], report, worker))
                if report.status == "failed" and plan.options.fail_fast:
                    break
    except OSError as error:
        raise InputError(
            f"Cannot write to {worker.outputs.root}: {error.strerror or error}. Finished runs are "
            "kept. Free some space or mend the folder, and run the same command again."
        ) from None
    return reports


def announce(job: Job, report: Report, worker: Worker) -> Report:
    """Tell the user at once of a job that was skipped or failed."""
    title = job.title or "the run"
    if report.status == "skipped":
        say(f"Skipped {title}: {report.reason}")
    elif report.status == "failed":
        say(
            f"Failed {title}: {report.reason}\n  See {worker.outputs.runs / job.id / 'result.json'}"
        )
    return report


def _launch(plan: Plan, worker: Worker, jobs: list[Job]) -> Generator[Report, None, None]:
    if not jobs:
        return
    if plan.launcher == "SlurmLauncher":
        from stylecontent import slurm

        yield from slurm.run_jobs(worker, jobs, plan.hydra.launcher)
    elif len(plan.jobs) == 1:  # In this process, where a debugger and a progress bar can reach it.
        with one_blas_thread():
            yield worker(jobs[0])
    else:
        yield from pool.run_jobs(worker, jobs, min(plan.options.workers or pool.cores(), len(jobs)))
