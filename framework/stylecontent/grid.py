"""Hydra's override grammar, parsed once and expanded lazily."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString, RangeSweep, ValueType
from hydra.errors import HydraException

from stylecontent.errors import InputError


@dataclass(frozen=True, slots=True)
class Assignment:
    """One override with a single value."""

    key: str
    value: Any
    text: str
    """As it would be typed."""

    @classmethod
    def of(cls, override: Override) -> "Assignment":
        text = override.get_key_element()
        if override.value_type is not None:
            text += f"={override.get_value_element_as_str()}"
        return cls(override.key_or_group, override.value(), text)


def respell(line: str) -> str:
    """Take the spellings that Hydra users try, where Hydra itself would refuse them."""
    line = re.sub(r"^\++(?=experiment=)", "", line)
    # `select` and `lineup` start empty, so that every key in them is a new one.
    return re.sub(r"^\+?(?=((model|representation)(\.\w+)?\.select|lineup)[.=])", "++", line)


class Grid:
    """Every combination of some overrides' values. A later override replaces one of its key."""

    def __init__(self, lines: Iterable[str], loader: ConfigLoader | None = None) -> None:
        parser = OverridesParser.create(loader)
        axes: dict[tuple[str, int], Override] = {}
        for line in lines:
            try:
                (override,) = parser.parse_overrides([respell(line)])
            except HydraException as error:
                key, _, value = line.partition("=")
                advice = f"""Quote a value with odd characters: '{key}="{value}"'."""
                if value.startswith("["):
                    advice = f"""Quote each item that has odd characters: '{key}=["a=b","c"]'."""
                raise InputError(
                    f"Cannot read {line}: {str(error).splitlines()[0]}\n"
                    + (advice if value else "Write each setting as key=value.")
                ) from None
            # A dict is merged into what is there, so it replaces nothing.
            merges = not override.is_sweep_override() and isinstance(override.value(), dict)
            axes[override.get_key_element(), merges and len(axes) + 1] = override
        self.axes = list(axes.values())

    @property
    def fixed(self) -> list[Assignment]:
        return [Assignment.of(axis) for axis in self.axes if not axis.is_sweep_override()]

    @property
    def swept(self) -> list[Override]:
        return [axis for axis in self.axes if axis.is_sweep_override()]

    def first(self, keys: Collection[str]) -> list[Assignment]:
        """The fixed overrides, and the first value of each swept one among `keys`."""
        axes = [axis for axis in self.swept if axis.key_or_group in keys]
        return self.fixed + [value for axis in axes for value in _values(axis)[:1]]

    def size(self) -> int:
        """The number of combinations, found without listing them."""
        return math.prod(map(_length, self.swept))

    def __iter__(self) -> Iterator[tuple[Assignment, ...]]:
        return product(*map(_values, self.axes))


def quoted(key: str, value: object) -> str:
    """An override whose value is taken as text, whatever characters it has."""
    text = re.sub(r"(\\*)\$\{", r"\1\1\\${", str(value))
    return f"{key}={QuotedString(text, Quote.double).with_quotes()}"


def by_section(lines: Iterable[str], sections: Collection[str]) -> dict[str, dict[str, Any]]:
    """Overrides such as task.metric=iou, for a config that is already composed."""
    grid, found = Grid(lines), dict[str, dict[str, Any]]()
    for axis in grid.axes:
        section, _, name = axis.key_or_group.partition(".")
        if section not in sections or not name or axis.is_sweep_override():
            allowed = " and ".join(f"{section}.*" for section in sections)
            raise InputError(f"{axis.input_line} cannot be set here. Give one value to {allowed}.")
        *parents, last = name.split(".")
        node: Any = reduce(lambda node, key: node.setdefault(key, {}), [section, *parents], found)
        node[last] = axis.value()
    return found


def _length(axis: Override) -> int:
    sweep = axis._value
    if isinstance(sweep, RangeSweep):
        assert sweep.start is not None and sweep.stop is not None
        if not sweep.step:
            raise InputError(f"{axis.input_line} has a step of zero. Use another step.")
        return max(0, math.ceil(round((sweep.stop - sweep.start) / sweep.step, 9)))
    if not axis.is_discrete_sweep():
        raise InputError(f"{axis.input_line} needs a sweeper that samples. Use range() or a list.")
    return len(list(axis.sweep_iterator()))


def _values(axis: Override) -> list[Assignment]:
    if not axis.is_sweep_override():
        return [Assignment.of(axis)]
    single = (replace(axis, value_type=ValueType.ELEMENT, _value=v) for v in axis.sweep_iterator())
    return list(map(Assignment.of, single))
