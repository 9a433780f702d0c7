"""From overrides to configs: exactly what Hydra composes, at a hundredth of its cost a job."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from hydra import initialize_config_dir
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime
from hydra.errors import MissingConfigException
from hydra.types import RunMode
from hydra.version import VersionBase
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from stylecontent import configs, settings
from stylecontent.errors import InputError, did_you_mean, in_one_line
from stylecontent.grid import Assignment
from stylecontent.options import Options
from stylecontent.references import check_references
from stylecontent.registry import KINDS, installed

Config = dict[str, Any]
GROUPS = ("experiment", *KINDS)
ALTERED = "altered"  # Marks a config whose data or task are not those of its references.
_HYDRA = threading.RLock()  # Its state is global.
KEYS = (*GROUPS, "seed", "lineup", "references", *settings.hints(Options))


@contextmanager
def composer() -> Iterator["Composer"]:
    """A composer of our configs. The caller's own Hydra state is set aside, and then put back."""
    with _HYDRA:
        instances = Singleton._instances
        theirs = {cls: instances.pop(cls, None) for cls in (GlobalHydra, JobRuntime, VersionBase)}
        try:
            configs.extra_folders()  # Hydra would wrap this one's error in a traceback.
            initialize_config_dir(str(configs.CONF), "stylecontent", version_base="1.3")
            yield Composer(GlobalHydra.instance().config_loader())
        finally:
            for cls, instance in theirs.items():
                instances.pop(cls, None)
                if instance is not None:
                    instances[cls] = instance


class Composer:
    """Has Hydra compose each choice of config groups once, and sets plain values on copies."""

    def __init__(self, loader: ConfigLoader) -> None:
        self.loader = loader
        self._compose = lru_cache(maxsize=256)(self._ask_hydra)

    def config(self, assignments: Sequence[Assignment]) -> Config:
        """A job's config."""
        config = finish(self.unresolved(assignments), {a.key for a in assignments})
        if config.get("references"):
            own = self.unresolved([a for a in assignments if a.key == "experiment"])
            if _protocol(own) != _protocol(config):
                config[ALTERED] = True
                for reference in config["references"]:
                    reference.setdefault("differs", "this run's data or task settings were changed")
        return config

    def hydra_settings(self, assignments: Sequence[Assignment]) -> Any:
        """The `hydra` section: its launcher, its sweeper and so on."""
        return self._compose(tuple(a.text for a in assignments if not _is_plain(a, assignments)))[1]

    def unresolved(self, assignments: Sequence[Assignment]) -> Config:
        """What Hydra composes for `assignments`, with interpolations left as they are."""
        plain = [a for a in assignments if _is_plain(a, assignments)]
        composed, _ = self._compose(tuple(a.text for a in assignments if a not in plain))
        config: Config = json.loads(composed)
        if all(_assign(config, assignment) for assignment in plain):
            return config
        return json.loads(self._compose(tuple(a.text for a in assignments))[0])  # type: ignore[no-any-return]

    def _ask_hydra(self, overrides: tuple[str, ...]) -> tuple[str, Any]:
        try:
            composed = self.loader.load_configuration("config", list(overrides), RunMode.RUN)
        except MissingConfigException as error:
            raise InputError(self._explain_missing(error)) from None
        except InputError:
            raise
        except Exception as error:  # Hydra, OmegaConf and YAML each raise kinds of their own.
            cause = in_one_line(error)
            raise InputError(f"Hydra cannot compose {' '.join(overrides)}: {cause}") from None
        ours: Any = OmegaConf.masked_copy(
            composed, [str(key) for key in composed if key != "hydra"]
        )
        ours = OmegaConf.to_container(ours)
        ours["experiment"] = composed.hydra.runtime.choices.get("experiment")
        return json.dumps(ours), composed.hydra

    def _explain_missing(self, error: MissingConfigException) -> str:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        options = self.loader.get_group_options(group)
        if group == "representation":
            name = next((step for step in name.split("+") if step not in options), name)
        return f'There is no {group or "config"} "{name}". {did_you_mean(name, options)}'


def finish(raw: Config, typed: set[str]) -> Config:
    """Resolve a composed config, and refuse unknown keys. The user has set the `typed` keys."""
    text = json.dumps(raw)
    for key in raw:
        if key not in KEYS and "${" + key not in text:
            raise InputError(f"{key} is not a setting. {did_you_mean(key, KEYS)}")
    try:
        config: Any = OmegaConf.to_object(OmegaConf.create(raw)) if "${" in text else raw
    except OmegaConfBaseException as error:
        raise InputError(f"{str(error).splitlines()[0]} (in {error.full_key}).") from None
    for kind in ("model", "representation"):
        _prefer_explicit(config.get(kind), kind, kind, typed)
    check_references(config.get("references"))
    return config  # type: ignore[no-any-return]


def _protocol(config: Config) -> list[Any]:
    task = config.get("task")
    return [config.get("dataset"), task | {"metric": None} if isinstance(task, dict) else task]


def _is_plain(assignment: Assignment, every: Sequence[Assignment]) -> bool:
    """Whether it sets one value, which no other override touches, so that order is immaterial."""
    key = assignment.key
    return (
        re.fullmatch(r"(\+\+)?[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", assignment.text.partition("=")[0])
        is not None
        and key not in GROUPS
        and not key.startswith("hydra.")
        and not isinstance(assignment.value, dict)
        and assignment.value != settings.REQUIRED
        and not any(
            f"{key}.".startswith(f"{other.key}.") or other.key.startswith(f"{key}.")
            for other in every
            if other is not assignment
            and (other.key not in GROUPS or isinstance(other.value, dict))
        )
    )


def _assign(config: Config, assignment: Assignment) -> bool:
    """Set a plain value in place. False if the case is one for Hydra after all."""
    forced, node = assignment.text.startswith("++"), config
    parts = assignment.key.split(".")
    for depth, part in enumerate(parts):
        if not isinstance(node, dict):
            return False
        if part not in node and not forced:
            owner = f'a parameter of "{node["name"]}"' if "name" in node else "a setting"
            hint = did_you_mean(part, [key for key in node if key != "name"])
            raise InputError(f"{'.'.join(parts[: depth + 1])} is not {owner}. {hint}")
        parent, node = node, node.get(part)  # type: ignore[assignment]
    if isinstance(node, dict) or (isinstance(node, str) and "${" in node):
        return False
    parent[part] = assignment.value
    return True


def _prefer_explicit(node: Any, kind: str, path: str, typed: set[str]) -> None:
    """Drop the candidates of parameters that were given a value."""
    if not isinstance(node, dict) or "name" not in node:
        return
    if "+" in str(node["name"]):
        for step in node["name"].split("+"):
            _prefer_explicit(node.get(step), kind, f"{path}.{step}", typed)
    elif node.get("select") and isinstance(node["select"], dict):
        defaults = settings.defaults(installed().get(kind, node["name"]))
        for name in list(node["select"]):
            listed = {f"{path}.select", f"{path}.select.{name}"} & typed
            if f"{path}.{name}" in typed or (node.get(name) != defaults.get(name) and not listed):
                del node["select"][name]
