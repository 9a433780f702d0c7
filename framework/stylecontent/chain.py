"""Representations applied one after another: `representation=mfcc+standardize`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

from stylecontent.contracts import Codec, Representation
from stylecontent.samples import Array, Samples


@dataclass(frozen=True)
class Codecs:
    steps: tuple[Any, ...]

    @property
    def whole(self) -> Any:
        """What a task is handed. A single codec is itself, with any methods of its own."""
        return self.steps[0] if len(self.steps) == 1 else self

    def encode(self, samples: Samples) -> Samples:
        for codec in self.steps:
            samples = codec.encode(samples)
        return samples

    def decode(self, codes: Array) -> Array:
        for codec in reversed(self.steps):
            codes = codec.decode(codes)
        return codes


@dataclass(frozen=True)
class Chain:
    """One or more representations. With several, each has its parameters under its own name."""

    steps: tuple[Representation, ...]

    @property
    def name(self) -> str:
        return "+".join(step.name for step in self.steps)

    def config(self) -> dict[str, Any]:
        if len(self.steps) == 1:
            return self.steps[0].config()
        return {"name": self.name} | {step.name: step.config() for step in self.steps}

    def candidates(self) -> Iterator[tuple[dict[str, Any], Self]]:
        for options in product(*(step.candidates() for step in self.steps)):
            choice = {
                f"{step.name}.{name}" if len(self.steps) > 1 else name: value
                for values, step in options
                for name, value in values.items()
            }
            yield choice, type(self)(tuple(step for _, step in options))

    def fit(self, train: Samples, first: Codec | None = None) -> tuple[Codecs, Samples]:
        """The codecs, and `train` encoded. `first` is the first step's codec, if already known."""
        codecs: list[Codec] = []
        for step in self.steps:
            if codecs:  # What a later step is given is known only now.
                step.check(train)
            codecs.append(step.fit(train) if codecs or first is None else first)
            train = codecs[-1].encode(train)
        return Codecs(tuple(codecs)), train

    def check(self, train: Samples, first: Codec | None = None) -> None:
        """Raise `Incompatible` unless each step suits the codes of those before, which it fits."""
        *earlier, last = self.steps
        last.check(Chain(tuple(earlier)).fit(train, first)[1])
