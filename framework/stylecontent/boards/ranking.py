"""From records to boards."""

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
        for board in contests if len(contests) > 1 else []:
            for entrant in reversed(board.entrants):
                for name in entrant.names or [entrant.method]:
                    ranks[name][board.key] = entrant.rank
        standings = [
            Standing(name, len(at), sum(at.values()) / len(at), list(at.values()).count(1))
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
    newest = (finished or records)[-1]
    key, directions = newest["board"], newest.get("higher_is_better", {})
    metric = metric if metric and metric in directions else str(newest.get("primary", "score"))
    ranked, unranked = eligibility.sift(records, metric)
    runs: dict[str, dict[int, Record]] = defaultdict(dict)
    for record in ranked:
        runs[record["entrant"]][record["config"]["seed"]] = record
    names = defaultdict(list)
    for label, named in labels.items():
        for entrant in named if label[:2] == ("name", key) else ():
            names[entrant].append(label[2])
    entrants = [Entrant(r, names[e], by_unit(r.values(), metric)) for e, r in runs.items()]
    references = labels.get(("references", key), newest["config"].get("references") or [])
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
        [{**r, "metric": r.get("metric") or newest.get("primary")} for r in references],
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
    common = set.intersection(*(set(entrant.runs) for entrant in entrants))

    def loss(entrant: Entrant) -> tuple[float, str]:
        values = entrant.on(common or entrant.runs, board.metric).values()
        return sign * sum(values) / len(values), entrant.record["entrant"]

    leader, tested = min(entrants, key=loss), {}
    for entrant in entrants:
        shared = entrant.runs.keys() & leader.runs.keys()
        if entrant is leader or not shared:
            entrant.verdict = "leader" if entrant is leader else UNPAIRED
            continue
        ours, theirs = entrant.on(shared, board.metric), leader.on(shared, board.metric)
        differences = [ours[unit] - theirs[unit] for unit in ours]
        entrant.difference = sum(differences) / len(differences)
        entrant.difference_interval = statistics.interval(differences)
        entrant.verdict = TOO_FEW
        if len(differences) >= statistics.FEWEST_UNITS:
            tested[entrant] = statistics.paired_p(differences)
    pairs = len(entrants) * (len(entrants) - 1) // 2
    for entrant, p in zip(tested, statistics.holm(list(tested.values()), pairs), strict=True):
        behind = sign * (entrant.difference or 0) > 0
        entrant.p_value = p
        entrant.verdict = (
            SAME if p >= statistics.LEVEL else WORSE if behind else "better on shared seeds"
        )

    def gap(entrant: Entrant) -> float:
        paired = entrant.difference
        return sign * (entrant.mean - leader.mean if paired is None else paired)

    entrants.sort(key=lambda entrant: (entrant is not leader, gap(entrant)))
    for place, entrant in enumerate(entrants):
        tied = place and gap(entrant) == gap(entrants[place - 1])
        entrant.rank = entrants[place - 1].rank if tied else place + 1


def _mark(board: Board) -> None:
    """Say what a reader must know to judge whether the comparison was fair."""
    entrants, families = board.entrants, defaultdict(list)
    uses = Counter(name for entrant in entrants for name in entrant.names)
    for entrant in entrants:
        families[entrant.family].append(entrant)
        if entrant.record["adapts"]:
            entrant.marks.append(ADAPTS)
    for (_, model), family in families.items():
        fixed, fair = [e for e in family if not e.selects], [e for e in family if e.selects]
        # Settings that each have a name of their own are stated methods, and no sweep.
        if len(fixed) > 1 and any(all(uses[name] > 1 for name in e.names) for e in fixed):
            fixed[0].marks.append(SWEEP_TOP)
            for entrant in fair:
                entrant.marks.append(FAIR)
            remedy = f'Quote "{fair[0].name}", which used' if fair else "For a fair figure, use"
            board.notes.append(
                f'The best of {len(fixed)} settings of "{model}" was chosen on test data, so its '
                f"score flatters it. {remedy} `select` on the training data."
            )
    if len(entrants) > 1 and len(board.units) < statistics.FEWEST_UNITS:
        board.notes.append(
            f"There are too few units ({len(board.units)}) to tell methods apart. "
            f"A test needs {statistics.FEWEST_UNITS}."
        )
    if len({frozenset(entrant.runs) for entrant in entrants}) > 1:
        board.notes.append(
            "Entrants ran different seeds. A score pools all of an entrant's seeds; the order and "
            "the tests use only those that it shares with the leader."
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
