"""Parameters are dataclass fields. This module checks values against the fields' types."""

import ast
import inspect
import math
import textwrap
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from stylecontent.errors import InputError, did_you_mean

REQUIRED = "???"  # OmegaConf's mark for a value that the user must give.
T = TypeVar("T")


def by_class(function: Callable[[type], T]) -> Callable[[type], T]:
    """`functools.cache`, whose own type does not admit classes."""
    return cache(function)


@dataclass(frozen=True)
class Bounds:
    """The range of a number, given as `Annotated[float, Bounds(...)]`."""

    least: float | None = None
    above: float | None = None
    most: float | None = None
    below: float | None = None

    def __contains__(self, value: float) -> bool:
        return (
            (self.least is None or value >= self.least)
            and (self.above is None or value > self.above)
            and (self.most is None or value <= self.most)
            and (self.below is None or value < self.below)
        )

    def __str__(self) -> str:
        words = {"least": "at least", "above": "above", "most": "at most", "below": "below"}
        limits = vars(self).items()
        return " and ".join(f"{words[key]} {limit:g}" for key, limit in limits if limit is not None)


Count = Annotated[int, Bounds(least=1)]
Positive = Annotated[float, Bounds(above=0)]
NonNegative = Annotated[float, Bounds(least=0)]
Share = Annotated[float, Bounds(least=0, most=1)]
Rank = Count | Annotated[float, Bounds(above=0, most=1)] | None
"""A number of dimensions; or, with a decimal point, the share of variance to keep; or all."""


def convert(value: Any, hint: Any) -> Any:
    """`value` as the type `hint`, or a `TypeError`."""
    if type(value) is hint and hint is not float:
        return value
    origin, arguments = get_origin(hint), get_args(hint)
    if value is None and NoneType in arguments and origin in (Union, UnionType):
        return None
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if origin is Annotated:
        converted = convert(value, arguments[0])
        if converted in arguments[1]:
            return converted
    elif origin in (Union, UnionType):
        for option in arguments:
            with suppress(TypeError):
                return convert(value, option)
    elif origin is Literal:
        if value in arguments:
            return value
    elif origin in (list, tuple) and value is not None:
        items = value if isinstance(value, list | tuple) else [value]
        repeated = origin is list or arguments[-1] is Ellipsis
        hints = arguments[:1] * len(items) if repeated else arguments
        if len(hints) == len(items):
            return origin(map(convert, items, hints))
    elif origin is dict and isinstance(value, Mapping):
        return {convert(k, arguments[0]): convert(v, arguments[1]) for k, v in value.items()}
    elif hint is Any:
        return value
    elif hint is float:
        if type(value) in (int, float) and math.isfinite(value):
            return float(value)
    elif hint is str and type(value) in (str, int):  # Hydra reads the label 7 as a number.
        return str(value)
    elif hint is Path and (isinstance(value, Path) or type(value) in (str, int)):
        return Path(str(value)).expanduser().absolute()
    elif type(value) is hint:
        return value
    raise TypeError(value)


def describe(hint: Any) -> str:
    """The type `hint` in words."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return f"{describe(arguments[0])} ({arguments[1]})"
    if origin in (Union, UnionType):
        return " or ".join(map(describe, arguments))
    if origin is Literal:
        return " or ".join(map(str, arguments))
    if origin is tuple and arguments[-1] is not Ellipsis:
        return f"[{', '.join(map(describe, arguments))}]"
    if origin in (list, tuple):
        return f"[{describe(arguments[0])}, ...]"
    if origin is dict:
        return f"{{name: {describe(arguments[1])}}}"
    words = {
        int: "a whole number",
        float: "a number",
        bool: "true or false",
        str: "text",
        Path: "a path",
        NoneType: "null",
    }
    return "any value" if hint is Any else words.get(hint, f"{hint}, which a config cannot hold")


@by_class
def hints(cls: type) -> dict[str, Any]:
    """The type of each of a dataclass's parameters."""
    try:
        every = get_type_hints(cls, include_extras=True)
    except NameError as error:
        raise InputError(
            f"A parameter of {cls.__name__} has an unknown type: {error}. Import it."
        ) from None
    return {parameter.name: every[parameter.name] for parameter in fields(cls)}


def checked(cls: type, name: str, value: Any, prefix: str) -> Any:
    """`value` as the parameter `name` of `cls`. `prefix` is where the user sets it: "model."."""
    if name not in hints(cls):
        raise InputError(f"{prefix}{name} is not a parameter. {did_you_mean(name, hints(cls))}")
    return as_type(value, hints(cls)[name], f"{prefix}{name}")


def as_type(value: Any, hint: Any, key: str) -> Any:
    """`value` as the type `hint`, or an error that names the `key`."""
    if isinstance(value, str) and value == REQUIRED:
        raise InputError(f"{key} has no default. Set it to {describe(hint)}.")
    try:
        return convert(value, hint)
    except TypeError:
        raise InputError(f"{key}={value} is not valid. Use {describe(hint)}.") from None


def plain(value: Any) -> Any:
    """`value` in the types of JSON and YAML."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def defaults(cls: type) -> dict[str, Any]:
    """Each parameter's default, as Hydra holds it."""
    found = {}
    for parameter in fields(cls):
        factory = parameter.default_factory
        default = parameter.default if factory is MISSING else factory()
        found[parameter.name] = REQUIRED if default is MISSING else plain(default)
    return found


@by_class
def defaults_as_text(cls: type) -> dict[str, str]:
    """Each default as its parameter would hold it. As text, rank 1 is not the share 1.0."""
    given = {name: value for name, value in defaults(cls).items() if value != REQUIRED}
    texts = {name: repr(plain(checked(cls, name, value, ""))) for name, value in given.items()}
    return dict.fromkeys(required(cls), "") | texts


@by_class
def paths(cls: type) -> set[str]:
    """The parameters that may name a file."""

    def has_path(hint: Any) -> bool:
        return hint is Path or any(map(has_path, get_args(hint)))

    return {name for name, hint in hints(cls).items() if has_path(hint)}


@by_class
def required(cls: type) -> list[str]:
    """The parameters that have no default."""
    return [name for name, default in defaults(cls).items() if default == REQUIRED]


def docs(cls: type) -> dict[str, str]:
    """The string that follows each field in the source of `cls` and its bases."""
    found = {}
    for base in reversed(cls.__mro__):
        with suppress(OSError, TypeError):  # A class typed into a console has no source.
            body = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0].body  # type: ignore[attr-defined]
            for pair in pairwise(body):
                match pair:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = " ".join(text.split())
    return found
