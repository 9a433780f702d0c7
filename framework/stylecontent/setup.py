"""The four components of a run and its seed: built from a config, and checked together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any, Self, get_type_hints

import numpy as np
from numpy.random import Generator

from stylecontent import provenance, settings
from stylecontent.chain import Chain
from stylecontent.contracts import Dataset, Decoder, Metric, Model, Task
from stylecontent.errors import Incompatible, InputError, did_you_mean
from stylecontent.registry import installed
from stylecontent.samples import Samples

SPLIT, FIT, VALIDATION = 1, 2, 3  # Separate random streams: no model can disturb a split.


def build(kind: str, config: Any) -> Any:
    """The plugin that a config's section describes."""
    if not isinstance(config, dict) or "name" not in config:
        names = ", ".join(installed().every(kind))
        raise InputError(f"No {kind} is chosen. Add experiment=NAME, or {kind}= one of: {names}.")
    values = {key: value for key, value in config.items() if key != "name"}
    return installed().get(kind, str(config["name"])).build(values)


def build_chain(config: Any) -> Chain:
    if not isinstance(config, dict) or "+" not in str(config.get("name")):
        return Chain((build("representation", config),))
    names = config["name"].split("+")
    for key in config.keys() - {"name", *names}:
        raise InputError(
            f"representation.{key} belongs to no step of the chain. "
            f"Name the step, as in representation.{names[0]}.{key}."
        )
    return Chain(tuple(build("representation", config[name]) for name in names))


@cache
def fits(plugin: Any, protocol: type) -> bool:
    """Whether what `plugin.fit` is declared to return follows `protocol`."""
    returned = get_type_hints(plugin.fit).get("return")
    if not isinstance(returned, type):
        raise InputError(
            f"{plugin.__name__}.fit does not say what it returns. "
            "Annotate it with the class, as in `def fit(...) -> Fitted`."
        )
    return issubclass(returned, protocol)


def capable_models(task: type[Task]) -> Iterator[str]:
    for name, model in installed().every("model").items():
        try:
            if fits(model, task.requires):
                yield name
        except InputError:
            continue


@dataclass(frozen=True)
class Setup:
    dataset: Dataset
    representation: Chain
    model: Model
    task: Task
    seed: int

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        seed = config.get("seed")
        if type(seed) is not int or seed < 0:
            raise InputError(f"seed={seed} is not valid. Use a whole number (at least 0).")
        return cls(
            build("dataset", config.get("dataset")),
            build_chain(config.get("representation")),
            build("model", config.get("model")),
            build("task", config.get("task")),
            seed,
        )

    def config(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset.config(),
            "representation": self.representation.config(),
            "model": self.model.config(),
            "task": self.task.config(),
            "seed": self.seed,
        }

    def departures(self) -> dict[str, Any]:
        """The representation's and the model's settings that are not the defaults."""
        found: dict[str, Any] = {}
        for part in (*self.representation.steps, self.model):
            prefix = "" if part is self.model else f"{part.name}."
            changed = settings.plain(part.departures())
            candidates = changed.pop("select", {})
            found |= {prefix + name: v for name, v in changed.items() if name not in candidates}
            found |= {f"select.{prefix}{name}": values for name, values in candidates.items()}
        return found

    def rng(self, stream: int) -> Generator:
        return np.random.default_rng([self.seed, stream])

    def cast(self, data: Samples) -> Samples:
        """The data with the roles that the task gives to its factors."""
        return data.with_roles(self.task.style, self.task.content)

    def code(self) -> dict[str, tuple[Any, ...]]:
        """The classes and functions behind each component."""
        added = installed().metrics[self.task.name]
        return {
            "dataset": (type(self.dataset),),
            "representation": tuple(map(type, self.representation.steps)),
            "model": (type(self.model),),
            "task": (type(self.task), *(provenance.defining(metric.function) for metric in added)),
        }

    def metrics(self, data: Samples) -> list[Metric]:
        """The metrics that suit the data, the primary one first."""
        every = {m.name: m for m in (*self.task.metrics, *installed().metrics[self.task.name])}
        usable = [metric for metric in every.values() if metric.applies(data)]
        primary, names = self.task.metric, [metric.name for metric in usable]
        if primary is not None and primary not in names:
            raise (Incompatible if primary in every else InputError)(
                f'task.metric={primary} is not a metric of "{self.task.name}" on these data. '
                f"{did_you_mean(primary, names)}"
            )
        return sorted(usable, key=lambda metric: metric.name != primary)

    def candidates(self) -> list[tuple[dict[str, Any], Self]]:
        """Each combination that `select` lists, with the setup that has it."""
        return [
            (
                {f"representation.{name}": value for name, value in coding.items()}
                | {f"model.{name}": value for name, value in modelling.items()},
                replace(self, representation=chain, model=model),
            )
            for (coding, chain), (modelling, model) in product(
                self.representation.candidates(), self.model.candidates()
            )
        ]

    def viable(self, train: Samples) -> list[tuple[dict[str, Any], Self]]:
        """The candidates that can be fitted to `train`. If none can, the first one's reason."""
        viable, reasons = [], []
        for choice, setup in self.candidates():
            try:
                setup.representation.steps[0].check(train)
                setup.model.check(train)
                viable.append((choice, setup))
            except Incompatible as reason:
                reasons.append(reason)
        if not viable:
            raise reasons[0]
        return viable

    def check_parts(self) -> None:
        """Raise `Incompatible` unless the components suit each other, whatever the data."""
        model, task = self.model, self.task
        if not fits(type(model), task.requires):
            able = ", ".join(capable_models(type(task))) or "none that is installed"
            raise Incompatible(f'Model "{model.name}" cannot do {task.name}. These can: {able}.')
        for step in self.representation.steps:
            if task.decodes and not fits(type(step), Decoder):
                raise Incompatible(
                    f'Representation "{step.name}" cannot turn codes back into data, which '
                    f"{task.name} needs. Use representation={task.default_representation}."
                )
            if model.needs_geometry and not step.keeps_geometry:
                raise Incompatible(
                    f'Model "{model.name}" needs images, and representation "{step.name}" does not '
                    "keep them so. Use representation=pixel, or another model."
                )

    def check(self, data: Samples) -> None:
        """Raise `Incompatible` unless the components suit the data. Nothing is fitted."""
        self.metrics(data)
        if self.task.decodes:
            data.require_one_shape()
        self.task.check(data)
        first = next(iter(self.task.episodes(data, self.rng(SPLIT))), None)
        if first is None:
            raise Incompatible(f"The data give {self.task.name} nothing to test. Check task.*.")
        if len(self.viable(first.train)) > 1:
            try:
                next(iter(self.task.validation(first.train, self.rng(VALIDATION))))
            except (Incompatible, StopIteration) as reason:
                raise Incompatible(
                    "The training data are too few to split again for `select`. "
                    f"Give the selected parameters a value. {reason}"
                ) from None
