"""From overrides to configs: exactly what Hydra composes, at a hundredth of its cost a job."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hydra import initialize_config_dir
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.object_type import ObjectType
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime
from hydra.errors import MissingConfigException
from hydra.types import RunMode
from hydra.version import VersionBase
from omegaconf import OmegaConf

from stylecontent import configs, finishing, settings
from stylecontent.errors import InputError, did_you_mean, in_one_line
from stylecontent.finishing import Config
from stylecontent.grid import Assignment

_HYDRA = threading.RLock()  # Its state is global.
_STATE = (GlobalHydra, HydraConfig, JobRuntime, VersionBase)
_SET_AT_LAUNCH = re.compile(r"\$\{hydra:(job\.num|job\.id|runtime\.output_dir)\}")
_PLAIN_KEY = re.compile(r"(\+\+)?[A-Za-z_]\w*(\.[A-Za-z_]\w*)*=")


@contextmanager
def composer() -> Iterator["Composer"]:
    """A composer of our configs. The caller's own Hydra state is set aside, and then put back."""
    with _HYDRA:
        instances = Singleton._instances
        theirs = {cls: instances.pop(cls, None) for cls in _STATE}
        try:
            configs.extra_folders()  # Hydra would wrap this one's error in a traceback.
            initialize_config_dir(str(configs.CONF), "stylecontent", version_base="1.3")
            yield Composer(GlobalHydra.instance().config_loader())
        finally:
            for cls, instance in theirs.items():
                instances.pop(cls, None)
                if instance is not None:
                    instances[cls] = instance


@dataclass(frozen=True)
class Composed:
    """What Hydra made of some overrides."""

    whole: Any
    hydra: Any
    """Its own section of the whole."""
    text: str
    """The rest, as JSON: the fastest way to a deep copy."""


class Composer:
    """Has Hydra compose each choice of config groups once, and sets plain values on copies."""

    def __init__(self, loader: ConfigLoader) -> None:
        self.loader = loader
        self.groups = {
            group for source in loader.get_sources() for group in source.list("", ObjectType.GROUP)
        }
        self._cached = lru_cache(maxsize=256)(self._ask_hydra)
        # As in Hydra's sweeps, all jobs share the resolvers' cache, and so one value of ${now:}.
        self._resolvers = OmegaConf.create()

    def config(self, assignments: Sequence[Assignment]) -> Config:
        """A job's config."""
        config = self.resolved(assignments)
        finishing.finish(config, {a.key for a in assignments})
        if config.get("references"):
            own = self.resolved([a for a in assignments if a.key == "experiment"])
            finishing.qualify_references(config, own)
        return config

    def hydra_settings(self, assignments: Sequence[Assignment]) -> Any:
        """The `hydra` section: its launcher, its sweeper and so on."""
        section = self._unresolved(assignments)[1].hydra
        if "${" in f"{section.launcher} {section.sweeper}":  # They may refer to plain values.
            section = self._expose(assignments).hydra
            for part in (section.launcher, section.sweeper):
                finishing.resolved(part)  # A fault shows now, and not once jobs have started.
        return section

    def resolved(self, assignments: Sequence[Assignment]) -> Config:
        """What a plain Hydra application would be given, and the experiment's name."""
        raw, composed = self._unresolved(assignments)
        finishing.refuse_unknown(raw, composed.hydra)
        text = json.dumps(raw)
        if "${" not in text:
            return raw
        if "${hydra:" in text:
            if launched := _SET_AT_LAUNCH.search(text):
                raise InputError(
                    f"{launched[0]} has no value: jobs are checked before any is launched, and "
                    "are known by their settings. Sweep over that setting instead."
                )
            self._expose(assignments)
        with finishing.explaining():
            config = OmegaConf.create(raw)
        OmegaConf.copy_cache(self._resolvers, config)
        self._resolvers = config
        return finishing.resolved(config)

    def _unresolved(self, assignments: Sequence[Assignment]) -> tuple[Config, Composed]:
        """The config with its interpolations, and the composition that it was copied from."""
        plain = [a for a in assignments if self._is_plain(a, assignments)]
        composed = self._compose([a for a in assignments if a not in plain])
        config: Config = json.loads(composed.text)
        if not all(_assign(config, assignment) for assignment in plain):
            composed = self._compose(assignments)
            config = json.loads(composed.text)
        return config, composed

    def _is_plain(self, assignment: Assignment, every: Sequence[Assignment]) -> bool:
        """Whether it sets one value that no other override touches, so that order is immaterial."""
        if (
            not _PLAIN_KEY.match(assignment.text)
            or self._chooses(assignment)
            or assignment.key.startswith("hydra.")
            or isinstance(assignment.value, dict)
            or assignment.value == settings.REQUIRED
        ):
            return False
        others = (a for a in every if a is not assignment and not self._chooses(a))
        return not any(assignment.overlaps(other) for other in others)

    def _chooses(self, assignment: Assignment) -> bool:
        """Whether it picks a config of a group, which Hydra does before it sets any value."""
        return assignment.key in self.groups and not isinstance(assignment.value, dict)

    def _expose(self, assignments: Sequence[Assignment]) -> Composed:
        """Compose with no shortcut, and let ${hydra:...} see the result."""
        composed = self._compose(assignments)
        HydraConfig.instance().set_config(composed.whole)
        return composed

    def _compose(self, assignments: Sequence[Assignment]) -> Composed:
        return self._cached(tuple(a.text for a in assignments))

    def _ask_hydra(self, overrides: tuple[str, ...]) -> Composed:
        try:
            whole = self.loader.load_configuration("config", list(overrides), RunMode.RUN)
            ours: Any = OmegaConf.masked_copy(whole, [str(key) for key in whole if key != "hydra"])
            ours = OmegaConf.to_container(ours)
            finishing.name_experiment(ours, whole.hydra)
            return Composed(whole, whole.hydra, json.dumps(ours))
        except MissingConfigException as error:
            raise InputError(self._explain_missing(error)) from None
        except InputError:
            raise
        except Exception as error:  # Hydra, OmegaConf and YAML each raise kinds of their own.
            cause = in_one_line(error if str(error) else error.__cause__ or error)
            raise InputError(f"Hydra cannot compose {' '.join(overrides)}: {cause}") from None

    def _explain_missing(self, error: MissingConfigException) -> str:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        options = self.loader.get_group_options(group)
        if group == "representation":
            name = next((step for step in name.split("+") if step not in options), name)
        return f'There is no {group or "config"} "{name}". {did_you_mean(name, options)}'


def _assign(config: Config, assignment: Assignment) -> bool:
    """Set a plain value in place. False if the case is one for Hydra after all."""
    forced = assignment.text.startswith("++")
    node: Any = config
    parts = assignment.key.split(".")
    for depth, part in enumerate(parts):
        if not isinstance(node, dict):
            return False
        if part not in node and not forced:
            owner = f'a parameter of "{node["name"]}"' if "name" in node else "a setting"
            hint = did_you_mean(part, [key for key in node if key != "name"])
            raise InputError(f"{'.'.join(parts[: depth + 1])} is not {owner}. {hint}")
        parent, node = node, node.get(part)
    if isinstance(node, dict) or (isinstance(node, str) and "${" in node):
        return False
    parent[parts[-1]] = assignment.value
    return True
