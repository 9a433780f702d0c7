"""From records to boards."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from stylecontent.boards import eligibility, statistics
from stylecontent.boards.entrants import Entrant, by_unit, show
from stylecontent.boards.sources import collect
from stylecontent.errors import InputError, did_you_mean
from stylecontent.labels import Labels
from stylecontent.records import Record

SAME, WORSE, TOO_FEW, UNPAIRED = "not distinguishable", "worse", "too few units", "no shared seed"
ADAPTS, SWEEP_TOP, FAIR = "adapts to the batch", "chosen on test data", "fair: uses select"


@dataclass
class Board:
    """Runs on the same data with the same task settings."""

    key: str
    config: dict[str, Any]
    """That of its newest run."""
    data: str
    metric: str
    higher_is_better: bool
    entrants: list[Entrant]
    unranked: list[eligibility.Unranked]
    references: list[dict[str, Any]]
    notes: list[str] = field(default_factory=list)

    @property
    def experiment(self) -> str:
        return str(self.config.get("experiment") or self.config["dataset"]["name"])

    @property
    def title(self) -> str:
        return f"{self.experiment}: {self.config['task']['name']} [{self.key[:6]}]"

    @property
    def units(self) -> list[str]:
        return list(dict.fromkeys(unit for entrant in self.entrants for unit in entrant.units))


@dataclass(frozen=True)
class Standing:
    name: str
    boards: int
    mean_rank: float
    wins: int


@dataclass
class Leaderboard:
    boards: list[Board]
    problems: list[str]

    @property
    def summary(self) -> list[Standing]:
        """Mean rank and wins over the boards that hold a contest, if there are several."""
        contests = [board for board in self.boards if len(board.entrants) > 1]
        ranks: dict[str, dict[str, int]] = defaultdict(dict)
        flattered: set[str] = set()
        for board in contests if len(contests) > 1 else []:
            places: list[int] = []  # A grid is one contender: its best member stands for it.
            for entrant in board.entrants:
                names = entrant.names or [entrant.method]
                if new := [name for name in names if board.key not in ranks[name]]:
                    places.append(entrant.rank)
                    for name in new:
                        ranks[name][board.key] = bisect_left(places, entrant.rank) + 1
                    flattered.update(new if SWEEP_TOP in entrant.marks else ())
        standings = [
            Standing(
                name + f" ({SWEEP_TOP})" * (name in flattered),
                len(at),
                sum(at.values()) / len(at),
                list(at.values()).count(1),
            )
            for name, at in ranks.items()
        ]
        return sorted(standings, key=lambda standing: (-standing.boards, standing.mean_rank))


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
    _explain_splits(boards)
    names = sorted({board.experiment for board in boards})
    if experiment and experiment not in names:
        raise InputError(f'No run is of "{experiment}". {did_you_mean(experiment, names)}')
    return Leaderboard([b for b in boards if experiment in (None, b.experiment)], found.problems)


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
    names = defaultdict(list)
    for label, named in labels.items():
        for entrant in named if label[:2] == ("name", key) else ():
            names[entrant].append(label[2])
    entrants = [Entrant(r, names[e], by_unit(r.values(), metric)) for e, r in runs.items()]
    references = labels.get(("references", key), newest["config"].get("references") or [])
    plain = (r["primary"] for r in finished if r["config"]["task"].get("metric") is None)
    own_metric = next(plain, metric)
    board = Board(
        key,
        next(
            (r["config"] for r in reversed(records) if r["config"].get("experiment")),
            newest["config"],
        ),
        newest["data"],
        metric,
        directions.get(metric, True),
        entrants,
        unranked,
        [{**r, "metric": r.get("metric") or own_metric} for r in references],
    )
    if entrants:
        rank(board)
        _mark(board)
    if superseded := len({r["id"] for r in every}) - len(records):
        board.notes.append(f"{superseded} older runs have given way to newer ones.")
    return board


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


def _mark(board: Board) -> None:
    """Say what a reader must know to judge whether the comparison was fair."""
    entrants, families = board.entrants, defaultdict(list)
    seeds = {seed for entrant in entrants for seed in entrant.runs}
    for entrant in entrants:
        families[entrant.family].append(entrant)
        if entrant.record["adapts"]:
            entrant.marks.append(ADAPTS)
        if len(entrant.runs) < len(seeds):
            entrant.marks.append(f"{len(entrant.runs)} of {len(seeds)} seeds")
    uses = Counter(name for entrant in entrants for name in entrant.names)
    for family in families.values():
        # A setting with a name of its own is a stated method, and no part of a sweep.
        _mark_sweep(board, family, [e for e in family if all(uses[name] > 1 for name in e.names)])
    if len(entrants) > 1 and len(board.units) < statistics.FEWEST_UNITS:
        board.notes.append(
            f"There are too few units ({len(board.units)}) to tell methods apart. "
            f"A test needs {statistics.FEWEST_UNITS}."
        )
    if any(len(entrant.runs) < len(seeds) for entrant in entrants):
        board.notes.append(
            "Entrants ran different seeds. A score pools all of an entrant's seeds; the order and "
            "the tests compare entrants only on the seeds that they share."
        )


def _mark_sweep(board: Board, family: list[Entrant], unnamed: list[Entrant]) -> None:
    """Among the settings of one model, mark the one that won on test data, and the fair one."""
    selecting = [entrant for entrant in unnamed if entrant.selects]
    swept = unnamed if len(selecting) > 1 else [e for e in unnamed if not e.selects]
    if len(swept) > 1 or (len(family) > 1 and family[0] in swept):
        swept[0].marks.append(SWEEP_TOP)
        fair = [entrant for entrant in family if entrant.selects and entrant not in swept]
        for entrant in fair:
            entrant.marks.append(FAIR)
        remedy = f'Quote "{fair[0].name}", which used' if fair else "For a fair figure, use"
        board.notes.append(
            f'The best setting of "{family[0].family[1]}" was chosen on test data, so its score '
            f"flatters it. {remedy} `select` on the training data."
        )


def _explain_splits(boards: list[Board]) -> None:
    """Where an experiment has several boards, say what sets each apart."""
    siblings = defaultdict(list)
    for board in boards:
        siblings[board.experiment].append(board)
    for family in (family for family in siblings.values() if len(family) > 1):
        settings = [
            {
                f"{part}.{k}": show(v)
                for part in ("dataset", "task")
                for k, v in b.config[part].items()
            }
            for b in family
        ]
        keys = sorted({key for own in settings for key in own} - {"task.metric"})
        differing = [key for key in keys if len({own.get(key) for own in settings}) > 1]
        apart = [", ".join(f"{k}={own[k]}" for k in differing if k in own) for own in settings]
        counts = Counter(apart)
        for board, text in zip(family, apart, strict=True):
            if counts[text] > 1:
                text = f"{text}, " * bool(text) + f"the data's content ({board.data[:8]})"
            board.notes.insert(0, f"Apart from the other boards of {board.experiment} by: {text}.")
