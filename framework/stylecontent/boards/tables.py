"""A leaderboard as rows: plain values for programs, and cells of text for people."""

from dataclasses import asdict, dataclass, field
from typing import Any

from stylecontent.boards.board import Board, Leaderboard
from stylecontent.boards.entrants import Entrant


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)


def number(value: float | None, digits: int = 4, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}#.{digits}g}".rstrip(".")


def span(interval: tuple[float, float] | None) -> str:
    return f"{number(interval[0], 3)} to {number(interval[1], 3)}" if interval else ""


def p_text(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def caveat(board: Board, reference: dict[str, Any]) -> str:
    """Why a published figure does not compare directly with ours, if it does not."""
    other = reference["metric"] != board.metric and f"another measure: {reference['metric']}"
    differs = reference.get("differs") and f"other data or protocol: {reference['differs']}"
    return "; ".join(filter(None, (other, differs)))


def other_metrics(board: Board) -> list[str]:
    names = (name for entrant in board.entrants for name in entrant.record["metrics"])
    return [name for name in dict.fromkeys(names) if name != board.metric]


def shown(board: Board, most: int | None) -> list[Entrant]:
    """The first `most` entrants, and any later one that uses `select`."""
    entrants = enumerate(board.entrants)
    return [e for place, e in entrants if most is None or place < most or e.selects]


def headline(board: Board) -> str:
    direction = "higher" if board.higher_is_better else "lower"
    return f"{board.metric}, {direction} is better, over {len(board.units)} units"


def entrant_values(entrant: Entrant) -> dict[str, Any]:
    return {
        "rank": entrant.rank,
        "name": entrant.name,
        "method": entrant.method,
        "mean": entrant.mean,
        "interval": entrant.interval,
        "median": entrant.median,
        "difference": entrant.difference,
        "difference_interval": entrant.difference_interval,
        "p_value": entrant.p_value,
        "verdict": entrant.verdict,
        "marks": entrant.marks,
        "metrics": entrant.average("metrics"),
        "seconds": entrant.average("timings"),
        "seeds": sorted(entrant.runs),
        "units": entrant.units,
        "runs": [run["id"] for run in entrant.runs.values()],
    }


def as_data(leaderboard: Leaderboard) -> dict[str, Any]:
    boards = [
        {
            "board": board.key,
            "experiment": board.experiment,
            "dataset": board.config["dataset"],
            "task": board.config["task"],
            "metric": board.metric,
            "higher_is_better": board.higher_is_better,
            "entrants": [entrant_values(entrant) for entrant in board.entrants],
            "references": [r | {"caveat": caveat(board, r)} for r in board.references],
            "unranked": [asdict(run) for run in board.unranked],
            "notes": board.notes,
        }
        for board in leaderboard.boards
    ]
    summary = [asdict(standing) for standing in leaderboard.summary]
    return {"boards": boards, "summary": summary, "problems": leaderboard.problems}


def as_rows(leaderboard: Leaderboard) -> list[dict[str, Any]]:
    """One flat row for each entrant, reference and unranked run."""
    rows = []
    for board in leaderboard.boards:
        common = {"experiment": board.experiment, "board": board.key, "metric": board.metric}
        for entrant in board.entrants:
            values = entrant_values(entrant)
            low, high = values.pop("interval") or (None, None)
            nested = {part: values.pop(part) for part in ("metrics", "seconds")}
            for part in ("difference_interval", "runs"):
                del values[part]
            counts = {part: len(values[part]) for part in ("seeds", "units")}
            rows.append(
                common
                | {"status": "ranked", **values, "low": low, "high": high, **counts}
                | {"marks": "; ".join(entrant.marks)}
                | {f"{part}.{k}": v for part, inner in nested.items() for k, v in inner.items()}
            )
        for r in board.references:
            note = "; ".join(filter(None, (r["source"], caveat(board, r))))
            rows.append(
                common
                | {"status": "published", "name": r["name"], "mean": r["value"], "note": note}
            )
        for run in board.unranked:
            rows.append(common | {"status": run.status, "name": run.method, "note": run.reason})
    return rows


def as_text(leaderboard: Leaderboard, most: int | None = None) -> list[TextTable]:
    """Each board and the summary as a table, with up to `most` entrants."""
    tables = [_board_text(board, most) for board in leaderboard.boards]
    if summary := leaderboard.summary[:most]:
        rows = [[s.name, str(s.boards), f"{s.mean_rank:.2f}", str(s.wins)] for s in summary]
        tables.append(TextTable("Across boards", ["entrant", "boards", "mean rank", "wins"], rows))
    return tables


def _board_text(board: Board, most: int | None) -> TextTable:
    others, entrants = other_metrics(board), shown(board, most)
    header = ["#", "entrant", board.metric, "95% interval", "to leader", "p", "verdict"]
    header += ["median", *others, "fit s", "answer s", "seeds", "method"]
    rows, notes = [], []
    for e in entrants:
        metrics, seconds = e.average("metrics"), e.average("timings")
        rows.append(
            [str(e.rank), e.name + "".join(f" ({mark})" for mark in e.marks), number(e.mean)]
            + [span(e.interval), number(e.difference, 3, "+"), p_text(e.p_value), e.verdict]
            + [number(value, 3) for value in (e.median, *map(metrics.get, others))]
            + [f"{seconds.get(part) or 0:.2f}" for part in ("fit", "answer")]
            + [str(len(e.runs)), e.method if e.names else ""]
        )
    for index, r in enumerate(board.references, 1):
        aside = caveat(board, r)
        row = ["", f"{r['name']} [{index}]", number(r["value"]), "", "", ""]
        row.append("published, not comparable" if aside else "published")
        rows.append(row + [""] * (len(header) - len(row)))
        notes.append(f"[{index}] {r['source']}{f' ({aside})' if aside else ''}.")
    if hidden := len(board.entrants) - len(entrants):
        notes.append(f"{hidden} more entrants are not shown. --format csv has them all.")
    for run in board.unranked[:most]:
        notes.append(f"Not ranked ({run.status}): {run.method}, seed {run.seed}. {run.reason}")
    if most and len(board.unranked) > most:
        notes.append(f"{len(board.unranked) - most} more runs are not ranked.")
    return TextTable(f"{board.title}: {headline(board)}", header, rows, board.notes + notes)
