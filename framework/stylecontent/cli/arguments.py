"""The command line's grammar."""

import argparse
from pathlib import Path
from typing import Any

HYDRA_FLAGS = "--cfg, --resolve, --package, --info and --hydra-help are passed on to Hydra."
OVERRIDES = "such as experiment=fonts model.rank=20; `stylecontent list options` shows the rest"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="stylecontent",
        description="Experiments on data shaped by two factors.",
        epilog="Start with: stylecontent compare experiment=fonts",
    )
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        name: str, handler: str, summary: str, among: Any = commands
    ) -> argparse.ArgumentParser:
        sub: argparse.ArgumentParser = among.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        sub.set_defaults(handler=f"stylecontent.cli.{handler}")
        return sub

    def composing(sub: argparse.ArgumentParser) -> argparse.ArgumentParser:
        sub.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help=OVERRIDES)
        sub.add_argument("--config-dir", "-cd", metavar="DIR", help="your experiments and presets")
        return sub

    def reading(sub: argparse.ArgumentParser) -> argparse.ArgumentParser:
        sub.add_argument("--outputs", type=Path, default=Path("outputs"), metavar="DIR")
        return sub

    run = composing(command("run", "running:run", "Run one experiment, or with -m a sweep"))
    run.add_argument("-m", "--multirun", action="store_true", help="sweep over lists and ranges")
    run.epilog = HYDRA_FLAGS
    for flag in ("--cfg", "-c", "--package", "-p", "--info", "-i"):
        run.add_argument(flag, nargs="?", const="all", dest="ask_hydra", help=argparse.SUPPRESS)
    for flag in ("--resolve", "--hydra-help"):
        run.add_argument(flag, action="store_true", dest="ask_hydra", help=argparse.SUPPRESS)

    compare = command("compare", "running:compare", "Run a lineup and show its leaderboard")
    composing(compare).add_argument("--only", metavar="A,B", help="run only these entries")

    board = command("leaderboard", "boards:leaderboard", "Rank the finished runs")
    board.add_argument(
        "--outputs",
        action="extend",
        nargs="+",
        metavar="DIR",
        help="folders of records, or MLflow servers' URLs (default: outputs)",
    )
    formats = ("table", "json", "csv", "markdown", "latex", "html")
    board.add_argument("--format", choices=formats, default="table")
    board.add_argument("--experiment", metavar="NAME", help="show only this experiment's boards")
    board.add_argument("--metric", metavar="NAME", help="rank by this metric where runs have it")

    reproduce = command("reproduce", "reproduce:reproduce", "Run a record again; say what drifted")
    reading(reproduce).add_argument("run", metavar="RUN", help="a folder, an id or its prefix")
    reproduce.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="dataset.path=, if it moved"
    )

    def writing(sub: argparse.ArgumentParser, what: str) -> argparse.ArgumentParser:
        sub.add_argument("--to", type=Path, required=True, metavar=what)
        sub.add_argument("--overwrite", action="store_true", help="replace what is there")
        return sub

    writing(
        composing(command("fit", "pipelines:fit", "Fit to all the data, and save the pipeline")),
        "FILE",
    )
    apply = writing(
        command("apply", "pipelines:apply", "Use a saved pipeline on new input"), "PATH"
    )
    apply.add_argument("file", type=Path, metavar="FILE", help="what `fit` wrote")
    apply.add_argument("input", type=Path, metavar="INPUT", help="a file or a folder")
    apply.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="dataset.* and task.*")

    plugin = command("plugin", "", "Start a plugin package, or test a plugin")
    actions = plugin.add_subparsers(required=True, metavar="ACTION")
    new = command("new", "plugin:new", "Write an installable package", actions)
    new.add_argument("name", metavar="NAME")
    check = command("check", "plugin:check", "Test a plugin", actions)
    check.add_argument("name", metavar="NAME")
    check.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a setup that suits it")

    listing = command("list", "listing:show", "Show plugins and experiments, or one's parameters")
    listing.add_argument("name", nargs="?", metavar="NAME")

    data = command("data", "data:data", "Show the data sets and their terms, or fetch one")
    data.add_argument("action", nargs="?", choices=["fetch"])
    data.add_argument("name", nargs="?", metavar="NAME")

    sync = reading(command("sync", "mlflow:sync", "Send pending records to MLflow"))
    sync.add_argument("--recheck", action="store_true", help="ask the store about every record")
    ui = reading(command("ui", "mlflow:ui", "Serve MLflow's UI on loopback"))
    ui.add_argument("--port", type=int, default=5000)
    return top


def parse(words: list[str]) -> argparse.Namespace:
    """Like Hydra, take flags before, between and after the overrides."""
    top = parser()
    arguments, rest = top.parse_known_args(words)
    if rest and (not hasattr(arguments, "overrides") or any(w.startswith("-") for w in rest)):
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.overrides += rest
    arguments.words = words
    return arguments
