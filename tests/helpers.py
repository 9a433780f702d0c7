"""Ways to run the product from a test."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from stylecontent import sweep
from stylecontent.grid import quoted
from stylecontent.planning import plan_lineup, plan_run

COMMAND = [sys.executable, "-P", "-m", "stylecontent"]


def run(*overrides, entry=None, outputs=None):
    """Run one job in this process, and return its record. `entry` is a name in the lineup.

    Figures are drawn only if there is an `outputs` folder to keep them in.
    """
    with tempfile.TemporaryDirectory() as scratch:
        words = [
            quoted("outputs", outputs or scratch),
            "tracking=false",
            f"figures={bool(outputs)}",
        ]
        words += overrides
        plan = plan_lineup(words, [entry]) if entry else plan_run(words, multirun=False)
        worker = sweep.worker_for(plan, words)
        (report,) = sweep.execute(plan, worker)
        record = worker.outputs.find(report.id)
    assert record["status"] == "finished", record.get("traceback") or record["reason"]
    return record


def cli(*words, cwd=None, env=None, timeout=240):
    """Run the real command, and return the finished process."""
    return subprocess.run(
        [*COMMAND, *map(str, words)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def records(outputs):
    return [
        json.loads(file.read_text()) for file in sorted(Path(outputs).glob("runs/*/result.json"))
    ]
