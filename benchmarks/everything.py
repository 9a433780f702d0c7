"""Time every plugin and command: small, usual, and ten times the usual in each dimension.

    python benchmarks/everything.py                     all of it, and then the races against peers
    python benchmarks/everything.py aligned sync        only these
    python benchmarks/everything.py --python            without the command line

| Kind           | Through Python                   | Through the command line |
| dataset        | load, with no cache              | run dry_run=true         |
| representation | fit and encode                   | fit                      |
| model          | one episode's fit and answer     | fit                      |
| task           | all episodes, with a cheap model | run                      |

A growth exponent is log10 of the time at ten times the size over the usual time. Python's times
leave out imports and compilation, and its memory is what the call allocates. A command's times
and memory are those of the whole process. All figures go to outputs/benchmarks.csv.
"""

import argparse
import csv
import math
import multiprocessing
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import stylecontent
from inputs import INPUTS
from setups import SCRATCH, context, trial, written
from stylecontent.blas import one_blas_thread
from stylecontent.grid import quoted
from stylecontent.registry import KINDS, installed
from timing import BIN, command, header, peak_bytes, row

HERE = Path(__file__).absolute().parent
PEERS = "fits missing coulomb typography classification translation recognition tracking sweeps"
COMMANDS = (
    "run",
    "resume",
    "sync",
    "leaderboard",
    "compare",
    "apply",
    "reproduce",
    "list",
    "data",
    "plugin",
)
PATIENCE = 30


def sizes(usual):
    """The small size, the usual, and each dimension ten times over."""
    yield "small", {name: max(size // 2, min(size, 4)) for name, size in usual.items()}
    yield "usual", usual
    yield from ((name, usual | {name: 10 * size}) for name, size in usual.items())


def operation(kind, words):
    found = trial(words)
    (episode,) = found.episodes()
    return {
        "dataset": lambda: found.setup.dataset.load(found.setup.rng(0)),
        "representation": lambda: found.setup.representation.fit(found.runner.data),
        "model": lambda: found.answer(episode),
        "task": found.runner.evaluate,
    }[kind]


def in_python(function):
    """Seconds and megabytes, measured in a forked process that can be given up on."""

    def measure():
        times = []
        with one_blas_thread():
            while sum(times) < 0.1:
                start = time.perf_counter()
                function()
                times.append(time.perf_counter() - start)
            sender.send(min(times))
            sender.send(peak_bytes(function) / 1e6)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=measure)
    process.start()
    sender.close()
    seconds = receiver.recv() if receiver.poll(PATIENCE) else math.inf
    megabytes = receiver.recv() if seconds < PATIENCE / 4 and receiver.poll(PATIENCE) else math.nan
    process.kill()
    process.join()
    return seconds, megabytes


def on_command_line(*words, cwd=None):
    return command(BIN / "stylecontent", *words, cwd=cwd or tempfile.mkdtemp(dir=SCRATCH.name))


def time_plugin(kind, name, interfaces):
    source, words = context(kind, name)
    verb = {"dataset": ["run", "dry_run=true"], "task": ["run"]}.get(kind, ["fit", "--to=model"])
    for label, size in sizes(INPUTS[source][1]):
        every = [*written(source, **size), *words, "cache_gb=0", "tracking=false", "figures=false"]
        function = operation(kind, every)
        if label == "small":
            with one_blas_thread():
                function()  # Imports and compiles.
        yield "python", label, *in_python(function)
        if "command" in interfaces:
            yield "command", label, *on_command_line(*verb, *every)


def time_commands(interfaces, wanted):
    """The commands that no plugin's row covers. Most grow with the number of runs."""
    for label, size in sizes({"runs": 40}) if any(map(wanted, COMMANDS)) else ():
        folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
        sweep = ["experiment=synthetic", f"seed=range({size['runs']})", "tracking=false"]
        table = written("table", **INPUTS["table"][1] | {"styles": size["runs"]})
        stylecontent.fit(*table, "task=classification", "model=nearest").save(folder / "model")
        source = Path(table[1].split('"')[1])
        first = stylecontent.run(*sweep, quoted("outputs", folder / "outputs"))[0]["id"]
        fresh = [*sweep, "force=true", quoted("outputs", folder / "outputs")]
        apply = partial(
            stylecontent.load(folder / "model").apply_to_files, source, folder / "a.csv"
        )
        cases = {
            "run": (["run", "-m", *fresh], partial(stylecontent.run, *fresh)),
            "resume": (["run", "-m", *sweep], partial(stylecontent.run, *sweep, fresh[-1])),
            "sync": (["sync"], None),
            "leaderboard": (["leaderboard"], partial(stylecontent.leaderboard, folder / "outputs")),
            "compare": (
                ["compare", *fresh, "--only=best"],
                partial(stylecontent.compare, *fresh, only=["best"]),
            ),
            "apply": (["apply", "model", source, "--to=b.csv"], partial(apply, True, {})),
            "reproduce": (["reproduce", first], None),
            "list": (["list"], None),
            "data": (["data"], None),
            "plugin": (["plugin", "check", "mean"], None),
        }
        stylecontent.leaderboard(folder / "outputs")  # Imports.
        for name, (words, function) in cases.items():
            if wanted(name) and function:
                yield name, ("python", label, *in_python(function))
            if wanted(name) and "command" in interfaces:
                yield name, ("command", label, *on_command_line(*words, cwd=folder))


def report(what, measures, log):
    log.writerows([what, *measure] for measure in measures)
    for interface in dict.fromkeys(measure[0] for measure in measures):
        own = {label: figures for through, label, *figures in measures if through == interface}
        (small, _), (usual, memory) = own.pop("small"), own.pop("usual")
        growth = (
            f"{d} {math.log10(s / usual):.1f} ({s:.2g} s, {mb:.0f} MB)"
            for d, (s, mb) in own.items()
        )
        row(what, interface, small, usual, float(memory), "; ".join(growth))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--python", action="store_true")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    interfaces = ["python"] if arguments.python else ["python", "command"]

    def wanted(name):
        return not arguments.names or name in arguments.names

    header("what", "through", "small, s", "usual, s", "MB", "growth at ten times each dimension")
    Path("outputs").mkdir(exist_ok=True)
    with Path("outputs/benchmarks.csv").open("w", newline="", buffering=1) as file:
        log = csv.writer(file)
        log.writerow(["what", "through", "size", "seconds", "megabytes"])
        for kind in KINDS:
            for name in filter(wanted, sorted(installed().every(kind).keys() - {"saved"})):
                report(f"{kind}={name}", list(time_plugin(kind, name, interfaces)), log)
        measured = list(time_commands(interfaces, wanted))
        for name in dict.fromkeys(name for name, _ in measured):
            report(name, [measure for which, measure in measured if which == name], log)
    for race in [] if arguments.names or arguments.no_peers else PEERS.split():
        subprocess.run([sys.executable, HERE / f"{race}.py"], check=True)


if __name__ == "__main__":
    main()
