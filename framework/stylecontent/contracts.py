"""What datasets, representations, models and tasks promise each other.

A plugin is a subclass of one of the four, with a `name`. Its annotated attributes are its
parameters: it becomes a dataclass by inheriting.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import (
    Any,
    ClassVar,
    Protocol,
    Self,
    dataclass_transform,
    runtime_checkable,
)

from numpy.random import Generator

from stylecontent import settings
from stylecontent.errors import InputError
from stylecontent.samples import Array, Samples


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
class Settings:
    """Typed parameters, checked when they are set."""

    prefix: ClassVar[str] = ""
    """What stands before a parameter's name on the command line."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, kw_only=True, eq=False)

    def __post_init__(self) -> None:
        for name in settings.hints(type(self)):
            setattr(self, name, settings.checked(type(self), name, vars(self)[name], self.prefix))

    @classmethod
    def build(cls, values: dict[str, Any]) -> Self:
        """An instance with these `values`. An unknown name is refused, with the nearest."""
        for name in values.keys() - settings.hints(cls).keys():
            settings.checked(cls, name, values[name], cls.prefix)
        return cls(**dict.fromkeys(settings.required(cls), settings.REQUIRED) | values)

    def departures(self) -> dict[str, Any]:
        """The parameters that are not at their defaults."""
        defaults = settings.defaults_as_text(type(self))
        return {
            k: v for k, v in self.parameters().items() if repr(settings.plain(v)) != defaults[k]
        }

    def portable(self) -> dict[str, Any]:
        """The parameters but for paths, which differ from one machine to the next."""
        paths = settings.paths(type(self))
        return {name: value for name, value in self.parameters().items() if name not in paths}

    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in settings.hints(type(self))}


class Plugin(Settings, ABC):
    name: ClassVar[str]
    """The name that users type. A class without one of its own is only a base for others."""

    def config(self) -> dict[str, Any]:
        """The plugin as it stands in a config."""
        return {"name": self.name, **settings.plain(self.parameters())}

    def check(self, data: Samples) -> None:
        """Raise `Incompatible` if the settings cannot work on `data`. Called before any fitting.

        A task is shown all the data. A representation and a model are shown the first
        episode's training samples, not yet encoded. A later step of a chain is shown the codes
        of the steps before it, which are fitted for that.
        """


class Dataset(Plugin):
    prefix = "dataset."

    @abstractmethod
    def load(self, rng: Generator) -> Samples:
        """Read or make the data. Only generated data may draw from `rng`."""

    def sources(self) -> Sequence[Path] | None:
        """Every file that `load` reads. Naming them lets the result be cached by their content."""
        return None

    def for_new_input(self) -> dict[str, Any]:
        """The settings that a saved pipeline keeps, for reading new files. Never a path."""
        return {"name": self.name, **settings.plain(self.portable())}


class Tunable(Plugin):
    select: dict[str, list[Any]] = field(default_factory=dict)
    """Candidates for other parameters, to be chosen on validation splits of the training data."""

    adapts: ClassVar[bool] = False
    """Whether one row's answer depends on the rest of an unlabelled batch. Boards mark it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, values in self.select.items():
            if not values:
                raise InputError(f"{self.prefix}select.{name} is empty. List some candidates.")
        self.select = {
            name: [settings.checked(type(self), name, v, f"{self.prefix}select.") for v in values]
            for name, values in sorted(self.select.items())
        }

    def candidates(self) -> Iterator[tuple[dict[str, Any], Self]]:
        """Each combination of the values in `select`, and this plugin set to it."""
        for values in product(*self.select.values()):
            choice = dict(zip(self.select, values, strict=True))
            yield choice, replace(self, select={}, **choice) if choice else self


class Codec(Protocol):
    """A fitted representation: a frozen dataclass of arrays and plain values."""

    def encode(self, samples: Samples) -> Samples: ...


@runtime_checkable
class Decoder(Codec, Protocol):
    """A codec whose codes can be turned back into data."""

    def decode(self, codes: Array) -> Array: ...


class Representation(Tunable):
    prefix = "representation."

    keeps_geometry: ClassVar[bool] = False
    """Whether an image stays an image, with each pixel in its place."""
    rowwise: ClassVar[bool] = False
    """Whether a row's code depends on its values alone, with nothing learned. Then it is cached."""

    @abstractmethod
    def fit(self, train: Samples) -> Codec:
        """Learn the codec. The return annotation tells whether it can decode."""

    def draw(self, codec: Any, train: Samples, folder: Path) -> None:
        """Write figures of the first episode's codec into `folder`."""


class Model(Tunable):
    prefix = "model."

    needs_geometry: ClassVar[bool] = False
    """Whether the model works only on images whose pixels are in place."""

    @abstractmethod
    def fit(self, train: Samples, rng: Generator) -> Any:
        """Learn from encoded samples, and return a frozen dataclass of arrays and plain values.

        The methods of the class named in the return annotation are the model's capabilities.
        Its `diagnostics`, if any, are recorded: a dict of numbers, such as chosen settings.
        """

    def draw(self, fitted: Any, codec: Any, train: Samples, folder: Path) -> None:
        """Write figures of the first episode's fit into `folder`. `train` is not encoded."""


@dataclass(frozen=True)
class Episode:
    """One trial. Consecutive episodes that hold the same `train` object share one fit."""

    unit: str
    """The independent unit that is tested: the speaker, the person, the font."""
    train: Samples
    query: Any
    truth: Any


@dataclass(frozen=True)
class Outcome:
    """An episode once it is answered. It holds neither the model nor the training data."""

    unit: str
    query: Any
    truth: Any
    answer: Any


@dataclass(frozen=True)
class Metric:
    """A named function of an answer and the truth. It may return None where it is undefined."""

    name: str
    function: Callable[[Any, Any], float | None]
    higher_is_better: bool
    applies: Callable[[Samples], bool] = lambda data: True


@dataclass(frozen=True)
class Score:
    unit: str
    metrics: dict[str, float]

    @classmethod
    def of(cls, unit: str, metrics: Iterable[Metric], answer: Any, truth: Any) -> Self:
        values = {metric.name: metric.function(answer, truth) for metric in metrics}
        return cls(unit, {name: float(v) for name, v in values.items() if v is not None})


class Task(Plugin):
    prefix = "task."

    style: str | None = None
    """The factor that plays style, if not the dataset's choice."""
    content: str | None = None
    """The factor that plays content, if not the dataset's choice."""
    metric: str | None = None
    """The primary metric. By default, the task's first that suits the data."""

    requires: ClassVar[type]
    """The capability that a fitted model needs: a runtime-checkable protocol."""
    decodes: ClassVar[bool] = False
    """Whether answers are codes that the representation must turn back into data."""
    metrics: ClassVar[Sequence[Metric]]
    default_model: ClassVar[str]
    default_representation: ClassVar[str] = "pixel"
    default_lineup: ClassVar[dict[str, list[str]]] = {"best": []}

    @abstractmethod
    def episodes(self, data: Samples, rng: Generator) -> Iterator[Episode]:
        """Split the data. Queries are shuffled copies that hold nothing of the truth."""

    def validation(self, train: Samples, rng: Generator) -> Iterator[Episode]:
        """Split training data alone, for `select`."""
        return self.episodes(train, rng)

    @abstractmethod
    def ask(self, fitted: Any, codec: Any, query: Any) -> Any:
        """Encode the query, put it to the model, and return the decoded answer: a plain record."""

    def score(self, outcome: Outcome, metrics: Sequence[Metric]) -> Iterable[Score]:
        """Rows of scores. An episode that tests several units yields a row for each."""
        yield Score.of(outcome.unit, metrics, outcome.answer, outcome.truth)

    def training(self, data: Samples) -> Samples:
        """What `stylecontent fit` learns from."""
        return data

    def apply(self, fitted: Any, codec: Any, samples: Samples) -> Samples:
        """The answers for a user's new samples: those rows with more columns, or else new rows.

        They are not encoded, and have style labels. `meta["levels"]` has the labels that style
        and content had in training.
        """
        raise InputError(f'Task "{self.name}" only scores models: it has no `apply` method.')

    def draw(self, data: Samples, outcomes: Sequence[Outcome], folder: Path) -> None:
        """Write figures of the results into `folder`."""


class Form(Protocol):
    """A kind of file or folder that `stylecontent apply` reads, and writes its answers in.

    `like` has no rows, but the shape, kind, roles and `meta` of the training data. `settings` are
    those of the dataset that the pipeline was fitted to.
    """

    description: str

    @property
    def settings(self) -> Mapping[str, Any]:
        """The type of each `dataset.*` key that it reads, which the user may set for `apply`."""

    def suits(self, source: Path, like: Samples) -> bool: ...

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples: ...

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        """Create the file or the folder `to`."""
