"""From records to boards."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from stylecontent.boards import eligibility, fairness, statistics
from stylecontent.boards.board import Board, Leaderboard
from stylecontent.boards.entrants import Entrant, by_unit
from stylecontent.boards.sources import collect
from stylecontent.errors import InputError, did_you_mean
from stylecontent.labels import Labels
from stylecontent.records import Record

SAME, WORSE, TOO_FEW, UNPAIRED = "not distinguishable", "worse", "too few units", "no shared seed"


def build(
    sources: Iterable[str | Path], experiment: str | None = None, metric: str | None = None
) -> Leaderboard:
    """The boards of some `outputs` folders or MLflow servers."""
    found, grouped = collect(sources), defaultdict(list)
    for record in found.records:
        grouped[record["board"]].append(record)
    known = {name for record in found.records for name in record["metrics"]}
    if metric and metric not in known:
        raise InputError(f'No run has the metric "{metric}". {did_you_mean(metric, sorted(known))}')
    boards = [_board(records, found.labels, metric) for records in grouped.values()]
    boards.sort(key=lambda board: (board.experiment, board.key))
    fairness.explain_splits(boards)
    if experiment:
        names = sorted({board.experiment for board in boards})
        # "vowels" stands for "vowels on table" too.
        boards = [b for b in boards if experiment in (b.experiment, b.experiment.split(" on ")[0])]
        if not boards:
            raise InputError(f'No run is of "{experiment}". {did_you_mean(experiment, names)}')
    return Leaderboard(boards, found.problems)


def _board(every: list[Record], labels: Labels, metric: str | None) -> Board:
    records = eligibility.current(every, labels)
    finished = [record for record in records if record["status"] == "finished"]
    key = records[0]["board"]
    asked = labels.get(("scoring", key), {})  # By the last command, which may have run nothing new.
    scored = [record for record in finished if record["code"].get("task") == asked.get("task")]
    newest = (scored or finished or records)[-1]
    directions = newest.get("higher_is_better", {})
    wishes = (metric, asked.get("metric"), newest.get("primary"))
    metric = next((wish for wish in wishes if wish in directions), None) or "score"
    ranked, unranked = eligibility.sift(records, metric, newest["code"].get("task"))
    runs: dict[str, dict[int, Record]] = defaultdict(dict)
    for record in ranked:
        runs[record["entrant"]][record["config"]["seed"]] = record
    names = _lineup_names(labels, key)
    entrants = [Entrant(r, names[e], by_unit(r.values(), metric)) for e, r in runs.items()]
    references = labels.get(("references", key), newest["config"].get("references") or [])
    plain = (r["primary"] for r in finished if r["config"]["task"].get("metric") is None)
    own_metric = next(plain, metric)
    titled = (r["config"] for r in reversed(records) if r["config"].get("experiment"))
    board = Board(
        key,
        next(titled, newest["config"]),
        newest["data"],
        metric,
        directions.get(metric, True),
        entrants,
        unranked,
        [{**r, "metric": r.get("metric") or own_metric} for r in references],
    )
    if entrants:
        rank(board)
        fairness.mark(board)
    if superseded := len({r["id"] for r in every}) - len(records):
        board.notes.append(f"{superseded} older runs have given way to newer ones.")
    return board


def _lineup_names(labels: Labels, board: str) -> dict[str, list[str]]:
    """What lineups have called each of a board's entrants."""
    names = defaultdict(list)
    for label, entrants in labels.items():
        if label[:2] == ("name", board):
            for entrant in entrants:
                names[entrant].append(label[2])
    return names


def rank(board: Board) -> None:
    """Order the entrants, and compare each with the leader."""
    sign, entrants = -1 if board.higher_is_better else 1, board.entrants
    for entrant in entrants:
        values = list(entrant.units.values())
        entrant.mean, entrant.median = sum(values) / len(values), median(values)
        entrant.interval = statistics.interval(values)
    # Order by the paired gap to the best of those with the most seeds. Then one short run can take
    # its own place, but cannot reorder the others.
    most = max(len(entrant.runs) for entrant in entrants)
    fullest = (entrant for entrant in entrants if len(entrant.runs) == most)
    anchor = min(fullest, key=lambda entrant: (sign * entrant.mean, entrant.record["entrant"]))
    gaps = {}
    for entrant in entrants:
        paired = entrant.differences(anchor, board.metric) or [entrant.mean - anchor.mean]
        gaps[entrant] = sign * sum(paired) / len(paired)
    entrants.sort(key=lambda entrant: (gaps[entrant], entrant is not anchor))
    for place, entrant in enumerate(entrants):
        tied = place and gaps[entrant] == gaps[entrants[place - 1]]
        entrant.rank = entrants[place - 1].rank if tied else place + 1
    _test(entrants[0], entrants[1:], board.metric, sign)


def _test(leader: Entrant, others: list[Entrant], metric: str, sign: int) -> None:
    tested = {}
    for entrant in others:
        differences = entrant.differences(leader, metric)
        entrant.verdict = TOO_FEW if differences else UNPAIRED
        if differences:
            entrant.difference = sum(differences) / len(differences)
            entrant.difference_interval = statistics.interval(differences)
        if len(differences) >= statistics.FEWEST_UNITS:
            tested[entrant] = statistics.paired_p(differences)
    pairs = len(others) * (len(others) + 1) // 2
    for entrant, p in zip(tested, statistics.holm(list(tested.values()), pairs), strict=True):
        different = WORSE if sign * (entrant.difference or 0) > 0 else "better on shared seeds"
        entrant.p_value, entrant.verdict = p, SAME if p >= statistics.LEVEL else different
