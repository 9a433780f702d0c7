"""What is done to a config once Hydra has composed it, whoever launches the job.

Where a function takes `hydra`, that is Hydra's own section of the config.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from stylecontent import settings
from stylecontent.configs import GROUPS
from stylecontent.errors import InputError, did_you_mean
from stylecontent.options import Options
from stylecontent.references import check_references
from stylecontent.registry import installed

Config = dict[str, Any]
ALTERED = "altered"  # Marks a config whose data or task are not those of its references.
KEYS = (*GROUPS, "seed", "lineup", "references", *settings.hints(Options))


@contextmanager
def explaining() -> Iterator[None]:
    """Turn what OmegaConf raises into one line."""
    try:
        yield
    except OmegaConfBaseException as error:
        raise InputError(f"{str(error).splitlines()[0]} (in {error.full_key}).") from None


def resolved(config: Any) -> Config:
    """An OmegaConf config as plain values, with its interpolations resolved."""
    with explaining():
        values: Any = OmegaConf.to_container(config, resolve=True)
    return dict(values)


def name_experiment(raw: Config, hydra: Any) -> None:
    """Put the chosen experiment's name in the config, with any dataset that the user chose."""
    if "experiment" in raw:
        raise InputError(
            'Settings under "experiment" would have no effect. '
            "Begin the experiment's file with the line: # @package _global_"
        )
    name, dataset = map(hydra.runtime.choices.get, ("experiment", "dataset"))
    overrides: Any = OmegaConf.to_container(hydra.overrides.task)
    if name and name != dataset and f"dataset={dataset}" in overrides:
        name = f"{name} on {dataset}"
    raw["experiment"] = name


def refuse_unknown(raw: Config, hydra: Any) -> None:
    """A key of the user's own is a typo, unless an interpolation refers to it."""
    for key in raw:
        if key not in KEYS:
            use = re.compile(rf"\$\{{[^}}]*\b{re.escape(key)}\b")
            if not use.search(json.dumps(raw)) and not use.search(str(hydra)):
                raise InputError(f"{key} is not a setting. {did_you_mean(key, KEYS)}")


def finish(config: Config, typed: set[str]) -> None:
    """Settle what follows from the `typed` keys, which are those that the user has set."""
    for kind in ("model", "representation"):
        _prefer_explicit(config.get(kind), kind, kind, typed)
    check_references(config.get("references"))


def qualify_references(config: Config, own: Config) -> None:
    """Published figures do not compare once the data or the task are not the experiment's `own`."""
    if _protocol(own) != _protocol(config):
        config[ALTERED] = True
        changed = {"differs": "this run's data or task settings were changed"}
        config["references"] = [changed | reference for reference in config["references"]]


def _protocol(config: Config) -> list[Any]:
    task = config.get("task")
    return [config.get("dataset"), task | {"metric": None} if isinstance(task, dict) else task]


def _prefer_explicit(node: Any, kind: str, path: str, typed: set[str]) -> None:
    """Drop the candidates of parameters that were given a value."""
    if not isinstance(node, dict) or "name" not in node:
        return
    if "+" in str(node["name"]):
        for step in node["name"].split("+"):
            _prefer_explicit(node.get(step), kind, f"{path}.{step}", typed)
    elif node.get("select") and isinstance(node["select"], dict):
        defaults = settings.defaults(installed().get(kind, str(node["name"])))
        for name in list(node["select"]):
            listed = {f"{path}.select", f"{path}.select.{name}"} & typed
            if f"{path}.{name}" in typed or (node.get(name) != defaults.get(name) and not listed):
                del node["select"][name]
