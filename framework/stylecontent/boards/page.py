"""The leaderboard as one HTML file that needs nothing else."""

import base64
from contextlib import suppress
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stylecontent.boards import charts, tables
from stylecontent.boards.board import Leaderboard
from stylecontent.boards.entrants import Entrant

MOST_ROWS, MOST_ILLUSTRATED = 100, 12
PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".gif": "image/gif", ".svg": "image/svg+xml"}


def figures(entrant: Entrant) -> list[tuple[str, str]]:
    """The caption and data URL of each figure of the entrant's first run."""
    found = []
    if folder := entrant.record.get("folder"):
        with suppress(OSError):
            for file in sorted((folder / "figures").iterdir()):
                if kind := PICTURES.get(file.suffix):
                    data = base64.b64encode(file.read_bytes()).decode()
                    found.append((file.stem.replace("_", " "), f"data:{kind};base64,{data}"))
    return found


def render(leaderboard: Leaderboard) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        leaderboard=leaderboard,
        tables=tables,
        charts=charts,
        figures=figures,
        most_rows=MOST_ROWS,
        most_illustrated=MOST_ILLUSTRATED,
    )
