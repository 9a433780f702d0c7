"""The names that lineups give to entrants. They live outside the records: two may mean one run."""

import json
from collections.abc import Collection
from contextlib import suppress

from stylecontent.records import Outputs

FILE = "names.jsonl"


def recall(outputs: Outputs) -> dict[tuple[str, str], list[str]]:
    """The entrants that each name last stood for, by board and name."""
    found = {}
    with suppress(FileNotFoundError):
        for line in (outputs.root / FILE).read_text().splitlines():
            with suppress(ValueError, TypeError):  # A line cut short by a crash.
                board, name, entrants = json.loads(line)
                found[board, name] = entrants
    return found


def remember(outputs: Outputs, names: Collection[tuple[str, str, str]]) -> None:
    """Note triples of board, entrant and name."""
    if not names:
        return
    known, current = recall(outputs), dict[tuple[str, str], list[str]]()
    for board, entrant, name in sorted(names):
        current.setdefault((board, name), []).append(entrant)
    if lines := [json.dumps([*key, new]) for key, new in current.items() if known.get(key) != new]:
        outputs.root.mkdir(parents=True, exist_ok=True)
        with (outputs.root / FILE).open("a") as file:
            file.write("\n" + "\n".join(lines))
