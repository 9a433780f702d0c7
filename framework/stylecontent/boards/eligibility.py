"""Which of a board's records count, and why the others do not."""

import math
from collections import defaultdict
from dataclasses import dataclass

from stylecontent.boards.entrants import describe
from stylecontent.labels import Labels
from stylecontent.records import Record


@dataclass(frozen=True)
class Unranked:
    id: str
    method: str
    seed: int
    status: str
    reason: str


def current(records: list[Record], labels: Labels) -> list[Record]:
    """One record for each entrant and seed, from that entrant's latest code. Oldest first."""
    records = sorted(records, key=lambda record: record["created"])
    known = {(record["entrant"], record["lineage"]) for record in records}
    latest = {record["entrant"]: record["lineage"] for record in records}
    for entrant in latest:
        # The code that was last asked for, which after a revert is not the last that ran.
        asked = labels.get(("code", records[0]["board"], entrant))
        if (entrant, asked) in known:
            latest[entrant] = asked
    kept: dict[tuple[str, int], Record] = {}
    for record in records:
        key = record["entrant"], record["config"]["seed"]
        has_result = key in kept and kept[key]["status"] == "finished"
        if has_result and record["status"] != "finished":
            continue
        if record["lineage"] == latest[record["entrant"]]:
            kept[key] = record
    return sorted(kept.values(), key=lambda record: record["created"])


def sift(records: list[Record], metric: str, task: str) -> tuple[list[Record], list[Unranked]]:
    """The records that can be ranked on `metric`, and the rest with their reasons.

    `task` is the digest of the code that splits and scores, which all must share.
    """
    finished = [r for r in records if r["status"] == "finished" and r["code"].get("task") == task]
    episodes = {record["config"]["seed"]: record["episodes"] for record in finished}
    units: dict[str, set[str]] = defaultdict(set)
    for record in finished:
        units[record["episodes"]].update(
            row["unit"] for row in record["scores"] if metric in row["metrics"]
        )

    def fault(record: Record) -> tuple[str, str] | None:
        if record["status"] != "finished":
            return record["status"], str(record.get("reason"))
        if record["code"].get("task") != task:
            return "outdated", "It was scored by another version of the task. Run it again."
        if record["episodes"] != episodes[record["config"]["seed"]]:
            return (
                "outdated",
                "It met other episodes than the newer runs of its seed. Run it again.",
            )
        rows = [row for row in record["scores"] if metric in row["metrics"]]
        for row in rows:
            value = row["metrics"][metric]
            if value is None or not math.isfinite(value):
                return "not finite", f'Its {metric} for "{row["unit"]}" is not a finite number.'
        missing = units[record["episodes"]] - {row["unit"] for row in rows}
        if missing or not rows:
            return (
                "incomplete",
                f"It has no {metric} for {', '.join(sorted(missing)[:5]) or 'any unit'}.",
            )
        return None

    ranked, unranked = [], []
    for record in records:
        if found := fault(record):
            unranked.append(
                Unranked(record["id"], describe(record), record["config"]["seed"], *found)
            )
        else:
            ranked.append(record)
    return ranked, unranked
