"""The geometry of the page's charts. The template turns it into SVG."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from stylecontent.boards.board import Board
from stylecontent.boards.entrants import Entrant, show
from stylecontent.records import flattened


@dataclass(frozen=True)
class Axis:
    """Maps values to percentages of a chart's side."""

    low: float
    high: float
    log: bool = False
    names: tuple[str, ...] = ()
    """For values that are not numbers: what stands at 0, 1, 2..."""

    @classmethod
    def around(cls, values: Iterable[float], log: bool = False) -> "Axis":
        points = [math.log10(value) if log else value for value in values]
        low, high = min(points), max(points)
        margin = (high - low) * 0.07 or abs(high) * 0.1 or 1
        return cls(low - margin, high + margin, log)

    def at(self, value: float) -> float:
        point = math.log10(value) if self.log else value
        return round(100 * (point - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        if self.names:
            return [(self.at(place), name) for place, name in enumerate(self.names)]
        if self.log:
            steps = (1,) if self.high - self.low > 2 else (1, 2, 5)
            decades = range(math.floor(self.low), math.ceil(self.high) + 1)
            values = [step * 10.0**decade for decade in decades for step in steps]
            values = values[:: math.ceil(len(values) / 9)]
        else:
            unit = 10 ** math.floor(math.log10((self.high - self.low) / 5))
            step = next(
                m * unit for m in (1, 2, 5, 10, 20) if (self.high - self.low) / (m * unit) <= 6
            )
            values = [
                i * step for i in range(math.ceil(self.low / step), int(self.high // step) + 1)
            ]
        return [(self.at(value), f"{value:.6g}") for value in values if 0 <= self.at(value) <= 100]


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    x: Axis
    y: Axis
    series: list[list[tuple[float, Entrant]]]
    """Points, as an x value and the entrant whose mean is y. Those of one series are joined."""


def score_axis(entrants: list[Entrant]) -> Axis:
    """Wide enough for every interval and every unit's score."""
    return Axis.around(v for e in entrants for v in (*e.units.values(), *(e.interval or ())))


def charts(board: Board, entrants: list[Entrant]) -> list[Chart]:
    """The score against time, and against each parameter that was swept."""
    if len(entrants) < 2:
        return []
    seconds = [max(sum(t or 0 for t in e.average("timings").values()), 1e-4) for e in entrants]
    found = [
        Chart(
            f"{board.metric} against time",
            "seconds to fit and answer",
            Axis.around(seconds, log=True),
            Axis.around(e.mean for e in entrants),
            [[point] for point in zip(seconds, entrants, strict=True)],
        )
    ]
    families = defaultdict(list)
    for entrant in board.entrants:
        if not entrant.selects:
            families[entrant.family].append((_parameters(entrant), entrant))
    for (_, model), members in families.items():
        for name in members[0][0]:
            if chart := _against(name, members, f"{model}: {board.metric} against {name}"):
                found.append(chart)
    return found


def _parameters(entrant: Entrant) -> dict[str, Any]:
    config = entrant.record["config"]
    return dict(flattened({part: config[part] for part in ("representation", "model")}))


def _against(name: str, members: list[tuple[dict[str, Any], Entrant]], title: str) -> Chart | None:
    """A line for each set of entrants that differ in the parameter `name` alone."""
    lines: dict[str, list[tuple[Any, Entrant]]] = defaultdict(list)
    for parameters, entrant in members:
        rest = show({key: value for key, value in parameters.items() if key != name})
        lines[rest].append((parameters.get(name), entrant))
    series = [line for line in lines.values() if len(line) > 1][:8]
    values = [value for line in series for value, _ in line]
    if not series:
        return None
    if all(type(value) in (int, float) for value in values):
        x = Axis.around(values, log=min(values) > 0 and max(values) > 50 * min(values))
    else:
        values.sort(key=lambda v: (0, v) if type(v) in (int, float) else (1, show(v)))
        names = tuple(dict.fromkeys(map(show, values)))
        x = Axis(-0.5, len(names) - 0.5, names=names)
        series = [[(names.index(show(value)), e) for value, e in line] for line in series]
    y = Axis.around(entrant.mean for line in series for _, entrant in line)
    return Chart(title, name, x, y, [sorted(line, key=lambda point: point[0]) for line in series])
