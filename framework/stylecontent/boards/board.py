"""What a leaderboard holds."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from stylecontent.boards.eligibility import Unranked
from stylecontent.boards.entrants import SWEEP_TOP, Entrant
from stylecontent.records import experiment_of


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
    unranked: list[Unranked]
    references: list[dict[str, Any]]
    notes: list[str] = field(default_factory=list)

    @property
    def experiment(self) -> str:
        return experiment_of(self.config)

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
        if len(contests) < 2:
            return []
        ranks: dict[str, dict[str, int]] = defaultdict(dict)
        flattered: set[str] = set()
        for board in contests:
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
                f"{name} ({SWEEP_TOP})" if name in flattered else name,
                len(at),
                sum(at.values()) / len(at),
                list(at.values()).count(1),
            )
            for name, at in ranks.items()
        ]
        return sorted(standings, key=lambda standing: (-standing.boards, standing.mean_rank))
