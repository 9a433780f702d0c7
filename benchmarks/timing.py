"""What the benchmarks share: fair timing, and tables."""

import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

BIN = Path(sys.executable).parent
# A process inherits its parent's peak memory, so a command is started from this small one.
WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


def race(contenders, seconds=0.6, rounds=3):
    """Each function's result and its best time.

    They take turns, so that drift hits all alike. A turn repeats its call for `seconds`, by which
    time the threads that the previous contender left spinning have gone to sleep.
    """
    results, best = {}, dict.fromkeys(contenders, float("inf"))
    for turn in range(rounds):
        for name, function in contenders.items():
            if turn > 1 and best[name] > 10 * seconds:
                continue
            end = time.perf_counter() + seconds
            while (start := time.perf_counter()) < end:
                results[name] = function()
                best[name] = min(best[name], time.perf_counter() - start)
    return results, best


def peak_bytes(function):
    """The most memory that NumPy and Python held at once during the call."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def row(*cells):
    """Print a row of a Markdown table."""
    text = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(text)} |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def command(*words, cwd, **environment):
    """The seconds and the peak resident megabytes of a whole command."""
    variables = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"} | environment
    Path(cwd).mkdir(parents=True, exist_ok=True)
    watched = [sys.executable, "-S", "-c", WATCH, *map(str, words)]
    done = subprocess.run(watched, cwd=cwd, env=variables, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{words} failed:\n{done.stderr[-2000:]}")
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1024
