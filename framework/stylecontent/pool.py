"""Worker processes. Unlike the standard pools, this one knows which job a dead worker held."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

from stylecontent.blas import one_blas_thread
from stylecontent.jobs import Job, Report, Worker

# A forked worker starts at once, with the plugins and the data already loaded.
CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_jobs(worker: Worker, jobs: Iterable[Job], processes: int) -> Iterator[Report]:
    """Yield reports as jobs end. Closing the iterator stops every worker at once."""
    waiting = iter(jobs)
    busy: dict[Any, tuple[Any, Job]] = {}

    def hand_out(pipe: Any = None, process: Any = None) -> None:
        job = next(waiting, None)
        if job is None:
            if process:
                _stop(process)
            return
        if process is None:
            pipe, far_end = CONTEXT.Pipe()
            process = CONTEXT.Process(target=_serve, args=(worker, far_end, cores() // processes))
            process.start()
            far_end.close()
        busy[pipe] = process, job
        with suppress(BrokenPipeError):  # Its death is noticed below.
            pipe.send(job)

    try:
        for _ in range(processes):
            hand_out()
        while busy:
            ready: list[Any] = wait(list(busy))
            for pipe in ready:
                process, job = busy[pipe]
                try:
                    report = pipe.recv()
                except (EOFError, ConnectionResetError):
                    process.join()
                    del busy[pipe]
                    yield worker(job, death=_obituary(process.exitcode))
                    hand_out()
                    continue
                if isinstance(report, OSError):
                    raise report
                yield report
                del busy[pipe]
                hand_out(pipe, process)
    finally:
        for process, _job in busy.values():
            _stop(process)


def _stop(process: Any) -> None:
    process.kill()
    process.join()


def _obituary(code: int) -> str:
    cause = (
        f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
    )
    return f"The worker process {cause}. If memory ran out, use fewer workers."


def _serve(worker: Worker, pipe: Any, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and stops us.
    threading.Thread(target=_follow_parent, daemon=True).start()
    os.environ["STYLECONTENT_THREADS"] = str(max(1, threads))
    with one_blas_thread(), suppress(EOFError):
        while True:
            job = pipe.recv()
            try:
                report: Report | OSError = worker(job)
            except OSError as error:  # No record can be written: the disk is full, say.
                report = error
            sys.stdout.flush()
            pipe.send(report)


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
