"""What commands have said of their runs, kept outside the records because it can change.

Two lineup names may mean one run, an experiment's references may be edited, and code may be
reverted so that an older record is the current one. The file is a log in which the last line wins.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from stylecontent.records import Outputs

FILE = "labels.jsonl"
Labels = dict[tuple[str, ...], Any]
"""Keyed by ("name", board, name), ("code", board, entrant), ("scoring", board) and
("references", board)."""


def recall(outputs: Outputs) -> Labels:
    found: Labels = {}
    with suppress(FileNotFoundError):
        for line in (outputs.root / FILE).read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A line cut short by a crash.
                key, value = json.loads(line)
                found[tuple(key)] = value
    return found


def remember(outputs: Outputs, labels: Mapping[tuple[str, ...], Any]) -> None:
    known = recall(outputs)
    if lines := [json.dumps(item) for item in labels.items() if known.get(item[0]) != item[1]]:
        outputs.root.mkdir(parents=True, exist_ok=True)
        with (outputs.root / FILE).open("ab", buffering=0) as file:
            file.write(("\n" + "\n".join(lines)).encode())
