"""Hydra's override grammar, parsed once and expanded lazily."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, Override, Quote, QuotedString, RangeSweep
from hydra.errors import HydraException
from omegaconf import OmegaConf

from stylecontent import finishing
from stylecontent.errors import InputError

COUNTED = 10**6  # A range of floats that is longer than this is estimated.


@dataclass(frozen=True, slots=True)
class Assignment:
    """One override with a single value."""

    key: str
    value: Any
    text: str
    """As it would be typed."""

    @classmethod
    def of(cls, override: Override) -> "Assignment":
        return cls(override.key_or_group, override.value(), str(override.input_line))

    def overlaps(self, other: "Assignment") -> bool:
        """Whether the two have one key, or one key lies inside the other."""
        ours, theirs = f"{self.key}.", f"{other.key}."
        return ours.startswith(theirs) or theirs.startswith(ours)


def respell(line: str) -> str:
    """Take the spellings that Hydra users try, where Hydra itself would refuse them."""
    line = re.sub(r"^\++(?=experiment=)", "", line)
    # `select` and `lineup` start empty, so that every key in them is a new one.
    return re.sub(r"^\+?(?=((model|representation)(\.\w+)?\.select|lineup)[.=])", "++", line)


class Grid:
    """Every combination of some overrides' values. A later override replaces one of its key."""

    def __init__(self, lines: Iterable[str], loader: ConfigLoader | None = None) -> None:
        self._parser = OverridesParser.create(loader)
        self.axes: list[Override] = []
        for axis in map(self._parse, lines):
            self.axes = [earlier for earlier in self.axes if not _replaces(axis, earlier)]
            self.axes.append(axis)

    @property
    def swept(self) -> list[Override]:
        return [axis for axis in self.axes if axis.is_sweep_override()]

    def first(self) -> list[Assignment]:
        """The first combination, without the intervals that only other sweepers can sample."""
        listed = (a for a in self.axes if not a.is_interval_sweep())
        return [value for axis in listed for value in islice(self._values(axis, False), 1)]

    def size(self) -> int:
        """The number of combinations, found without listing them."""
        return math.prod(map(_length, self.swept))

    def __iter__(self) -> Iterator[tuple[Assignment, ...]]:
        return product(*map(self._values, self.axes))

    def _values(self, axis: Override, shuffled: bool = True) -> Iterator[Assignment]:
        key, sweep = axis.get_key_element(), axis.value()
        if not axis.is_sweep_override():
            yield Assignment.of(axis)
        elif isinstance(sweep, RangeSweep):  # Parsing each of many numbers would be slow.
            numbers = axis.sweep_iterator() if shuffled else sweep.range()
            yield from (Assignment(axis.key_or_group, n, f"{key}={n}") for n in numbers)
        else:  # Written out and read again, as by Hydra's sweeper.
            for text in axis.sweep_string_iterator():
                yield Assignment.of(self._parse(f"{key}={text}"))

    def _parse(self, line: str) -> Override:
        try:
            (override,) = self._parser.parse_overrides([respell(line)])
        except HydraException as error:
            key, _, value = line.partition("=")
            if not value:
                advice = "Write each setting as key=value."
            elif value.startswith("["):
                advice = f"""Quote each item that has odd characters: '{key}=["a=b","c"]'."""
            else:
                advice = f"""Quote a value with odd characters: '{key}="{value}"'."""
            cause = str(error).splitlines()[0]
            raise InputError(f"Cannot read {line}: {cause}\n{advice}") from None
        sweep = override.value()
        if isinstance(sweep, RangeSweep):
            ends: Any = (sweep.start, sweep.stop, sweep.step)
            if not sweep.step or not all(map(math.isfinite, ends)):
                raise InputError(f"{line} never ends. Use finite bounds, and a step that is not 0.")
        return override


def quoted(key: str, value: object) -> str:
    """An override whose value is taken as text, whatever characters it has."""
    text = re.sub(r"(\\*)\$\{", r"\1\1\\${", str(value))
    return f"{key}={QuotedString(text, Quote.double).with_quotes()}"


def by_section(lines: Iterable[str], sections: Collection[str]) -> dict[str, dict[str, Any]]:
    """Overrides such as task.metric=iou, for a config that is already composed."""
    found = OmegaConf.create()
    for axis in Grid(lines).axes:
        section, _, name = axis.key_or_group.partition(".")
        sets_a_value = not (axis.is_sweep_override() or axis.is_delete() or axis.package)
        if section not in sections or not name or not sets_a_value:
            allowed = " and ".join(f"{section}.*" for section in sections)
            raise InputError(f"{axis.input_line} cannot be set here. Give one value to {allowed}.")
        with finishing.explaining():
            OmegaConf.update(found, axis.key_or_group, axis.value())
    return finishing.resolved(found)


def _replaces(later: Override, earlier: Override) -> bool:
    same_key = later.get_key_element() == earlier.get_key_element()
    return same_key and not _merges(later) and not _merges(earlier)


def _merges(axis: Override) -> bool:
    """Whether it gives a dict, which is merged into what is there."""
    value = axis.value()
    values = value.list if isinstance(value, ChoiceSweep) else [value]
    return any(isinstance(item, dict) for item in values)


def _length(axis: Override) -> int:
    sweep: Any = axis.value()
    if not axis.is_discrete_sweep():
        raise InputError(f"{axis.input_line} needs a sweeper that samples. Use range() or a list.")
    if not isinstance(sweep, RangeSweep):
        return len(list(axis.sweep_iterator()))
    assert sweep.start is not None and sweep.stop is not None
    estimate = max(0, math.ceil(min((sweep.stop - sweep.start) / sweep.step, 1e300)))
    if isinstance(sweep.range(), range) or estimate > COUNTED:
        return estimate
    # Hydra adds up rounded decimals, so that range(0,0.2,0.1) ends with 0.2. No formula tells.
    return sum(1 for _ in sweep.range())
