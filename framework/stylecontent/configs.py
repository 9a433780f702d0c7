"""Where configs come from: folders laid out like `conf/`, and the plugins' own fields."""

import os
from pathlib import Path
from typing import Any

from stylecontent import settings
from stylecontent.errors import InputError
from stylecontent.options import Options
from stylecontent.registry import KINDS, installed

_PACKAGE = Path(__file__).parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
GROUPS = ("experiment", *KINDS)
DEFAULT_FOR = "default_for_"  # model=default_for_extrapolation is that task's default model.


def extra_folders() -> list[Path]:
    """The user's folder of configs, then those that plugins ship."""
    own = os.environ.get("STYLECONTENT_CONF")
    if own and not Path(own).expanduser().is_dir():
        raise InputError(f"STYLECONTENT_CONF={own} is not a folder. Mend or unset it.")
    return ([Path(own).expanduser().absolute()] if own else []) + installed().config_folders


def files(group: str) -> dict[str, Path]:
    """The YAML files of a config group, by name."""
    folders = reversed([CONF, *extra_folders()])
    return dict(sorted({f.stem: f for d in folders for f in (d / group).glob("*.yaml")}.items()))


def generated(path: str) -> dict[str, Any] | None:
    """The config at `path`, such as "model/symmetric", that no file holds."""
    if path == "options":
        return settings.defaults(Options)
    kind, _, name = path.partition("/")
    if kind not in KINDS:
        return None
    if name.startswith(DEFAULT_FOR):
        task = _task_named(name.removeprefix(DEFAULT_FOR))
        return {"defaults": [getattr(task, f"default_{kind}")]} if task else {}
    steps = name.split("+") if kind == "representation" else [name]
    if not all(step in installed().plugins[kind] for step in steps):
        return None
    if len(set(steps)) < len(steps):
        raise InputError(f"representation={name} has a step twice. Name each once.")
    nodes = {s: {"name": s, **settings.defaults(installed().get(kind, s))} for s in steps}
    return nodes[name] if len(steps) == 1 else {"name": name, **nodes}


def _task_named(name: str) -> Any:
    """The task class behind a plugin's or a preset's name."""
    from omegaconf import OmegaConf

    if name in installed().plugins["task"]:
        return installed().get("task", name)
    if preset := files("task").get(name):
        bases = OmegaConf.load(preset).get("defaults", [])  # type: ignore[arg-type]
        return next(filter(None, (_task_named(b) for b in bases if isinstance(b, str))), None)
    return None
