"""For each plugin, a generated input and partners with which it works."""

import tempfile
from functools import cache
from pathlib import Path

from inputs import INPUTS
from stylecontent import InputError
from stylecontent.cache import Cache
from stylecontent.checks import Trial
from stylecontent.planning import single_config
from stylecontent.registry import installed
from stylecontent.setup import Setup, capable_models, fits

CHEAP = ("stay", "still", "additive", "mean", "nearest")
GENERAL = ("synthetic", "images", "objects", "landmarks", "cropped", "audio", "videos", "moving")
SCRATCH = tempfile.TemporaryDirectory()


@cache
def written(name, **size):
    return INPUTS[name][0](Path(tempfile.mkdtemp(dir=SCRATCH.name)), **size)


def trial(words):
    setup = Setup.from_config(single_config(words))
    return Trial(setup, Cache(0).data(setup.dataset, 0))


def context(kind, name):
    """The first input, and overrides, with which the plugin works."""
    tasks = installed().every("task")
    order = sorted(tasks, key=lambda task: (task != "extrapolation", task != "classification"))
    for task in [name] if kind == "task" else order:
        if kind == "model" and not fits(installed().get(kind, name), tasks[task].requires):
            continue
        able = list(capable_models(tasks[task]))
        model = next((model for model in CHEAP if model in able), able[0])
        for source in [name] if kind == "dataset" else GENERAL:
            words = [
                f"task={task}",
                f"model={model}",
                *["representation=mfcc"] * (source in ("audio", "speech")),
            ]
            words += [f"{kind}={name}"] * (kind in ("representation", "model"))
            try:
                found = trial([*written(source, **INPUTS[source][1]), *words])
                found.setup.check_parts()
                found.setup.check(found.runner.data)
                return source, words
            except InputError:
                continue
    raise InputError(f"No input suits {kind}={name}.")
