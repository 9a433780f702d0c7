"""`list`."""

import inspect
import json
import textwrap
from argparse import Namespace
from pathlib import Path

from stylecontent import configs, settings
from stylecontent.configs import GROUPS
from stylecontent.errors import InputError, did_you_mean
from stylecontent.options import Options
from stylecontent.progress import say
from stylecontent.registry import installed
from stylecontent.setup import capable_models


def show(arguments: Namespace) -> int:
    say(*installed().problems)
    print(_details(arguments.name) if arguments.name else _overview())
    return 0


def summary(source: type | Path) -> str:
    """A plugin's first line of documentation, or a config file's first comment."""
    if isinstance(source, Path):
        comments = [line for line in source.read_text("utf-8").splitlines() if line[:2] == "# "]
        return next((line[2:] for line in comments if "@package" not in line), "")
    return (source.__doc__ or "").strip().partition("\n")[0]


def _overview() -> str:
    lines = []
    for group in GROUPS:
        lines.append(f"\n{group}=")
        for name in sorted(installed().plugins.get(group, [])):
            try:
                lines.append(f"  {name:22}{summary(installed().get(group, name))}")
            except InputError as clash:
                lines.append(f"  {name:22}{clash}")
        mark = "" if group == "experiment" else "Preset: "
        lines += [f"  {name:22}{mark}{summary(f)}" for name, f in configs.files(group).items()]
    lines.append("\n`stylecontent list NAME` shows parameters; `list options`, those of a command.")
    return "\n".join(lines).lstrip()


def _details(name: str) -> str:
    found = [_parameters(Options)] if name == "options" else []
    for group in GROUPS:
        if name in installed().plugins.get(group, []):
            plugin = installed().get(group, name)
            found.append(f"{group}={name}\n\n{inspect.getdoc(plugin)}\n\n{_parameters(plugin)}")
            if group == "task":
                metrics = [m.name for m in (*plugin.metrics, *installed().metrics[name])]
                found[-1] += f"\n\nMetrics: {', '.join(metrics)}"
                found[-1] += f"\nModels: {', '.join(capable_models(plugin))}"
        if file := configs.files(group).get(name):
            found.append(f"{group}={name}\n\n{file.read_text('utf-8').rstrip()}")
    if not found:
        known = [n for g in GROUPS for n in (*installed().plugins.get(g, []), *configs.files(g))]
        raise InputError(f'Nothing is called "{name}". {did_you_mean(name, ["options", *known])}')
    return "\n\n".join(found)


def _parameters(cls: type) -> str:
    docs, hints, lines = settings.docs(cls), settings.hints(cls), []
    for name, default in settings.defaults(cls).items():
        shown = json.dumps(default, ensure_ascii=False)
        lines.append(f"  {cls.prefix}{name}={shown}")  # type: ignore[attr-defined]
        text = f"{docs.get(name, '')} Takes {settings.describe(hints[name])}.".strip()
        lines += textwrap.wrap(text, 96, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n".join(lines)
