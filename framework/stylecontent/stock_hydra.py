"""Handing a command to Hydra itself: for its flags, and for other launchers and sweepers."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import OmegaConf

from stylecontent import configs, finishing, labels, sweep, tracking
from stylecontent.blas import one_blas_thread
from stylecontent.cache import Cache
from stylecontent.errors import InputError
from stylecontent.grid import respell
from stylecontent.jobs import Worker
from stylecontent.planning import Plan


class JobFailed(Exception):
    """Tells a stock launcher of a failure that the user has already been shown."""


@dataclass(frozen=True)
class TaskFunction:
    """One job, as Hydra's launchers call it. It returns the primary metric for a sweeper."""

    worker: Worker

    def __call__(self, composed: Any) -> float | None:
        own = HydraConfig.get()
        raw: Any = OmegaConf.to_container(composed)
        finishing.refuse_unknown(raw, own)
        config = finishing.resolved(composed)
        finishing.name_experiment(config, own)
        config["references"] = []  # The command has left them in the labels.
        typed = {line.lstrip("+~").partition("=")[0] for line in own.overrides.task}
        finishing.finish(config, typed)
        plan = Plan(self.worker.options, self.worker.cache, notes=None)
        job = plan.add(config, " ".join(own.overrides.task))
        with one_blas_thread():
            report = sweep.announce(job, self.worker(job), self.worker)
        if report.status == "failed":
            raise JobFailed
        record = self.worker.outputs.find(job.id) or {}
        return record["metrics"].get(record.get("primary"))  # type: ignore[no-any-return]


def is_needed(plan: Plan) -> bool:
    """Whether the command asks for something that only Hydra's own launchers do."""
    other_launcher = plan.launcher not in ("BasicLauncher", "SlurmLauncher")
    other_sweeper = not plan.jobs
    return other_launcher or other_sweeper or bool(plan.hydra.callbacks or plan.hydra.job.env_set)


def refuse(plan: Plan) -> None:
    if is_needed(plan):
        raise InputError(
            "Hydra's callbacks, hydra.job.env_set, and other launchers and sweepers work only "
            "with `stylecontent run`. Use that, or workers=N, or hydra/launcher=submitit_slurm."
        )


def answer(words: Sequence[str]) -> int:
    """Let Hydra answer --cfg, --info and the like."""
    return _main(lambda config: None, words)


def launch(plan: Plan, worker: Worker, words: Sequence[str]) -> int:
    labels.remember(worker.outputs, plan.labels)
    task = TaskFunction(replace(worker, cache=Cache(plan.options.cache_gb)))
    with tracking.beside(worker.outputs, True) if plan.options.tracking else nullcontext():
        return _main(lambda config: task(config), words)


def _main(function: Callable[[Any], Any], words: Sequence[str]) -> int:
    sys.argv[1:] = map(respell, words)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Errors reach us, and not Hydra's traceback printer.
    try:
        hydra.main(str(configs.CONF), "config", version_base="1.3")(function)()
    except JobFailed:
        return 1
    except HydraException as error:
        raise InputError(" ".join(str(error).splitlines()[:2])) from None
    return 0
