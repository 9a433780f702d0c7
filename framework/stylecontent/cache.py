"""Loaded and encoded data, kept across jobs and commands by their content."""

import json
import os
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from platformdirs import user_cache_path

from stylecontent import archive, provenance
from stylecontent.contracts import Codec, Dataset, Representation
from stylecontent.digests import digest
from stylecontent.drafts import draft_of
from stylecontent.errors import InputError
from stylecontent.samples import Array, Samples, check_samples

T = TypeVar("T")
IN_MEMORY = 4  # Entries; enough for the data and the codes of consecutive jobs.


def cache_folder() -> Path:
    return user_cache_path("stylecontent")


@dataclass(frozen=True)
class Loaded:
    samples: Samples
    digest: str
    generated: bool
    """Whether the dataset drew on its random generator, so that the seed matters."""


@dataclass(frozen=True)
class Remembered:
    """A row-wise codec that looks up the rows it has met before."""

    codec: Any
    places: dict[str, int]
    codes: Samples

    def encode(self, samples: Samples) -> Samples:
        places = [self.places.get(digest(row)) for row in samples.values]
        if None in places:
            return self.codec.encode(samples)  # type: ignore[no-any-return]
        values = self.codes.values[np.array(places, dtype=int)]
        return replace(samples, values=values, kind=self.codes.kind, meta=self.codes.meta)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.codec, name)


class Cache:
    """A few entries in memory, and up to `gigabytes` on disk; the least recently used go first."""

    def __init__(self, gigabytes: float) -> None:
        self.folder = cache_folder() / "arrays"
        self.limit = gigabytes * 1e9
        self.recent: OrderedDict[str, Any] = OrderedDict()
        self.fixed: set[str] = set()

    def data(self, dataset: Dataset, seed: int) -> Loaded:
        """The dataset's samples, checked. Data that ignore the seed are loaded once."""
        name = json.dumps(dataset.config(), sort_keys=True)
        if name in self.fixed:
            return self._remember(name, lambda: self._load(dataset, seed))
        loaded = self._remember(f"{name} {seed}", lambda: self._load(dataset, seed))
        if not loaded.generated:
            self.fixed.add(name)
            self.recent[name] = self.recent.pop(f"{name} {seed}")
        return loaded

    def codec(self, step: Representation, data: Samples, data_digest: str) -> Codec | None:
        """For a representation that learns nothing, a codec that has encoded `data` already."""
        if not step.rowwise:
            return None
        key = digest(data_digest, step.name, step.parameters(), _code(type(step)))

        def remember() -> Remembered:
            codec = step.fit(data)
            codes = self._read(key)
            if codes is None:
                codes = codec.encode(data.query(np.arange(len(data))))
                self._write(key, codes)
            return Remembered(codec, {digest(row): i for i, row in enumerate(data.values)}, codes)

        return self._remember(key, remember)

    def _load(self, dataset: Dataset, seed: int) -> Loaded:
        key = _key_of_files(dataset)
        stored: Loaded | None = self._read(key) if key else None
        if stored:
            return stored
        rng = np.random.default_rng([seed, 0])
        untouched = _usage(rng)
        try:
            samples = dataset.load(rng)
        except OSError as error:
            raise InputError(f'Dataset "{dataset.name}" cannot be read: {error}') from None
        check_samples(samples, f'Dataset "{dataset.name}"')
        loaded = Loaded(samples, digest(replace(samples, notes=())), _usage(rng) != untouched)
        if key and not loaded.generated:
            self._write(key, loaded)
        return loaded

    def _remember(self, key: str, make: Callable[[], T]) -> T:
        if key not in self.recent:
            self.recent[key] = make()
        self.recent.move_to_end(key)
        value: T = self.recent[key]
        while len(self.recent) > IN_MEMORY:
            self.recent.popitem(last=False)
        return value

    def _read(self, key: str) -> Any:
        file = self.folder / f"{key}.npz"
        classes = {archive.class_name(cls): cls for cls in (Loaded, Samples)}
        with suppress(*archive.UNREADABLE):
            if self.limit:
                value = archive.load(file, classes.__getitem__)
                os.utime(file)
                return value
        return None

    def _write(self, key: str, value: Loaded | Samples) -> None:
        values: Array = (value.samples if isinstance(value, Loaded) else value).values
        lazy = values.dtype == object and not isinstance(values[0], np.ndarray)
        if lazy or values.nbytes > self.limit:
            return
        # A cache that cannot be written costs time, but no result.
        with suppress(OSError):
            with draft_of(self.folder / f"{key}.npz") as draft:
                archive.save(draft, value)
            total = 0
            files = self.folder.rglob("*.npz")  # With the drafts that killed processes have left.
            for file in sorted(files, key=lambda file: -file.stat().st_mtime_ns):
                total += file.stat().st_size
                if total > self.limit:
                    file.unlink()


def _key_of_files(dataset: Dataset) -> str | None:
    """None for a dataset that does not name its files, and so cannot be kept on disk."""
    files = dataset.sources()
    if files is None:
        return None
    # File names hold labels, so the paths are part of this key, though not of the data's digest.
    return digest(dataset.config(), {str(file): file for file in files}, _code(type(dataset)))


def _usage(rng: Any) -> tuple[Any, int]:
    return rng.bit_generator.state, rng.bit_generator.seed_seq.n_children_spawned


def _code(plugin: type) -> list[Any]:
    return [provenance.core_digest(), provenance.code_digest(plugin), provenance.versions(plugin)]
