"""Write docs/reference.md from the plugins' own fields and docstrings."""

import inspect
import json
from pathlib import Path

from stylecontent import configs, settings
from stylecontent.cli.listing import summary
from stylecontent.options import Options
from stylecontent.registry import KINDS, installed
from stylecontent.setup import capable_models

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"


def table(*rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    cells = ([cell.replace("|", "\\|").replace("<", "&lt;") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) if rows[1:] else ""


def parameters(cls, inherited=()):
    docs, hints = settings.docs(cls), settings.hints(cls)
    rows = [
        [
            f"`{cls.prefix}{name}`",
            f"`{json.dumps(default)}`",
            settings.describe(hints[name]),
            docs[name],
        ]
        for name, default in settings.defaults(cls).items()
        if name not in inherited
    ]
    return table(["Parameter", "Default", "Takes", "Meaning"], *rows)


def files(group, heading):
    return table(
        [heading, "Summary"], *([f"`{n}`", summary(f)] for n, f in configs.files(group).items())
    )


def page():
    parts = [
        "# Reference",
        "Generated from the code by `make reference`. `stylecontent list NAME` shows the same.",
    ]
    parts += [
        "## Options",
        parameters(Options),
        "## Experiments",
        files("experiment", "Experiment"),
    ]
    for kind, base in KINDS.items():
        parts += [f"## {kind.title()}s", parameters(base), files(kind, "Preset")]
        for name, plugin in installed().every(kind).items():
            if plugin.__module__.partition(".")[0] in ("stylecontent", "stylecontent_plugins"):
                parts += [
                    f"### {kind}={name}",
                    inspect.getdoc(plugin),
                    parameters(plugin, settings.hints(base)),
                ]
                if kind == "task":
                    parts.append(f"Metrics: {', '.join(metric.name for metric in plugin.metrics)}.")
                    parts.append(f"Models: {', '.join(capable_models(plugin))}.")
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
