"""One method on one board: its runs, pooled by unit."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from stylecontent.records import Record

ADAPTS, SWEEP_TOP, FAIR = "adapts to the batch", "chosen on test data", "fair: uses select"


def show(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def describe(record: Record) -> str:
    """Representation, model and the settings that are not their defaults."""
    config = record["config"]
    parts = [f"{config['representation']['name']} / {config['model']['name']}"]
    return " ".join(parts + [f"{key}={show(v)}" for key, v in record["settings"].items()])


def by_unit(runs: Iterable[Record], metric: str) -> dict[str, float]:
    """Each unit's mean over its episodes and over seeds."""
    values = defaultdict(list)
    for run in runs:
        for row in run["scores"]:
            if (value := row["metrics"].get(metric)) is not None:
                values[row["unit"]].append(value)
    return {unit: sum(scores) / len(scores) for unit, scores in values.items()}


@dataclass(eq=False)
class Entrant:
    runs: dict[int, Record]
    """By seed."""
    names: list[str]
    """What lineups call it."""
    units: dict[str, float]
    """The primary metric by unit."""
    rank: int = 0
    mean: float = 0.0
    median: float = 0.0
    interval: tuple[float, float] | None = None
    difference: float | None = None
    """From the leader, paired on the units and seeds that they share."""
    difference_interval: tuple[float, float] | None = None
    p_value: float | None = None
    verdict: str = "leader"
    marks: list[str] = field(default_factory=list)

    @property
    def record(self) -> Record:
        return next(iter(self.runs.values()))

    @property
    def method(self) -> str:
        return describe(self.record)

    @property
    def name(self) -> str:
        return ", ".join(self.names) or self.method

    @property
    def family(self) -> tuple[str, str]:
        config = self.record["config"]
        return config["representation"]["name"], config["model"]["name"]

    @property
    def selects(self) -> bool:
        return any(k.startswith("select.") and v[1:] for k, v in self.record["settings"].items())

    def differences(self, other: "Entrant", metric: str) -> list[float]:
        """Our score less theirs for each unit, on the seeds that we share."""
        seeds = self.runs.keys() & other.runs.keys()
        ours, theirs = (
            e.units if len(seeds) == len(e.runs) else by_unit((e.runs[s] for s in seeds), metric)
            for e in (self, other)
        )
        return [ours[unit] - theirs[unit] for unit in ours]

    def average(self, section: str) -> dict[str, float | None]:
        """Its "metrics" or its "timings", averaged over seeds."""
        values = defaultdict(list)
        for run in self.runs.values():
            for name, value in run[section].items():
                values[name].append(value)
        return {name: None if None in v else sum(v) / len(v) for name, v in values.items()}
