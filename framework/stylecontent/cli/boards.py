"""`leaderboard`, and the board that `compare` ends with."""

import sys
from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from stylecontent.boards import formats, ranking
from stylecontent.boards.board import Leaderboard
from stylecontent.drafts import replacing
from stylecontent.progress import say
from stylecontent.records import Outputs

PAGE = "leaderboard.html"


def leaderboard(arguments: Namespace) -> int:
    sources = arguments.outputs or ["outputs"]
    result = ranking.build(sources, arguments.experiment, arguments.metric)
    say(*result.problems)
    if arguments.format == "html" and sys.stdout.isatty() and "://" not in sources[0]:
        _write_page(result, Outputs(Path(sources[0])))
    else:
        print(formats.FORMATS[arguments.format](result).rstrip("\n"))
    return 0


def show_after(outputs: Outputs, keys: Collection[str]) -> None:
    """Print the boards of `keys`, and write the page of all boards, with those first."""
    result = ranking.build([outputs.root])
    say(*result.problems)
    result.boards.sort(key=lambda board: board.key not in keys)
    print(formats.terminal(Leaderboard([b for b in result.boards if b.key in keys], [])))
    _write_page(result, outputs)


def _write_page(result: Leaderboard, outputs: Outputs) -> None:
    page = outputs.root / PAGE
    with replacing(page, overwrite=True) as draft:
        draft.write_text(formats.html(result), "utf-8")
    print(f"Leaderboard with pictures: {page}")
