"""A representation and a model fitted to all the data, to be saved and used on new input."""

import importlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent import archive, pool, provenance
from stylecontent.cache import Loaded, check_samples
from stylecontent.chain import Codecs
from stylecontent.errors import InputError, did_you_mean
from stylecontent.progress import say
from stylecontent.registry import KINDS, installed
from stylecontent.runner import Fit, Runner
from stylecontent.samples import Samples, Table
from stylecontent.settings import as_type, plain
from stylecontent.setup import Setup, build

PRODUCT, FORMAT = "stylecontent pipeline", 1
CORE_RECORDS = {archive.class_name(cls): cls for cls in (Codecs, Samples, Table)}


@dataclass(frozen=True, repr=False)
class Pipeline:
    config: dict[str, Any]
    """The four components, with selected values in place, and the seed."""
    selected: dict[str, Any]
    """What `select` chose."""
    like: Samples
    """No rows, but the shape, kind, roles and `meta` of the training data."""
    codecs: Codecs
    fitted: Any

    def __repr__(self) -> str:
        names = (f"{kind}={self.config[kind]['name']}" for kind in KINDS)
        return f"Pipeline({', '.join(names)})"

    @classmethod
    def fit(cls, setup: Setup, loaded: Loaded) -> "Pipeline":
        setup.check_parts()
        # No shared codes: their codec would hold the training data.
        runner = Runner(setup, loaded, cache=None)
        train = setup.task.training(runner.data)
        with pool.one_blas_thread():
            fit = runner.fit(train)
        return cls.of(fit, train)

    @classmethod
    def of(cls, fit: Fit, train: Samples) -> "Pipeline":
        levels = {factor: train.levels(factor).tolist() for factor in (train.style, train.content)}
        like = replace(train.take([]), meta={**train.meta, "levels": levels}, notes=())
        config = fit.setup.config() | {"dataset": fit.setup.dataset.for_new_input()}
        return cls(config, fit.selected, like, fit.codecs, fit.fitted)

    def apply(self, samples: Samples, **settings: Any) -> Samples:
        """The task's answers for new samples. `settings` are the task's, for this call alone."""
        task = build("task", self.config["task"] | settings)
        samples = self._conform(samples)
        with pool.one_blas_thread():
            return task.apply(self.fitted, self.codecs.whole, samples)  # type: ignore[no-any-return]

    def apply_to_files(
        self, source: Path, to: Path, overwrite: bool, overrides: dict[str, Any]
    ) -> None:
        """Read `source`, and write the answers to `to` in the same form."""
        if not source.exists():
            raise InputError(f"{source} does not exist. Check the path.")
        if source.resolve().is_relative_to(to.resolve()):
            raise InputError(f"Writing {to} would replace the input. Choose another place.")
        forms = [form for form in reversed(installed().forms) if form.suits(source, self.like)]
        if not forms:
            raise InputError(
                f"{source} is not in a form that holds {self.like.kind} data. These are read: "
                f"{'; '.join(form.description for form in installed().forms)}."
            )
        reading, known = dict(self.config["dataset"]), forms[0].settings
        for name, value in overrides.get("dataset", {}).items():
            if name not in known:
                raise InputError(
                    f"dataset.{name} is not a setting here. {did_you_mean(name, known)}"
                )
            reading[name] = plain(as_type(value, known[name], f"dataset.{name}"))
        with replacing(to, overwrite) as draft:
            samples = forms[0].read(source, self.like, reading)
            for note in samples.notes:
                say(note)
            forms[0].write(self.apply(samples, **overrides.get("task", {})), source, draft, reading)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write one file: a zip of NumPy arrays and JSON, with no pickle."""
        header = {"product": PRODUCT, "format": FORMAT, "config": self.config}
        header["versions"] = provenance.versions()
        body = {name: value for name, value in vars(self).items() if name != "config"}
        with replacing(Path(path), overwrite) as draft, draft.open("wb") as file:
            archive.save(file, {"header": header, "body": body})

    def _conform(self, samples: Samples) -> Samples:
        """`samples` with the roles, feature order and kind of the training data."""
        if not isinstance(samples, Samples):
            raise InputError(
                f"The input is a {type(samples).__name__}. Give `Samples`, or `Samples.from_frame`."
            )
        like, values = self.like, samples.values
        wanted, given = like.meta.get("features"), samples.meta.get("features")
        if wanted and given:
            if missing := [name for name in wanted if name not in given]:
                raise InputError(
                    f"The input lacks {', '.join(missing)}, which the model was fitted to."
                )
            values = values[:, [list(given).index(name) for name in wanted]]
        if like.values.dtype != object and values.shape[1:] != like.shape:
            raise InputError(
                f"The input's samples have shape {values.shape[1:]}, but the model was fitted to "
                f"{like.shape}. Bring them to that shape."
            )
        for key, fact in like.meta.items():
            if isinstance(fact, int | float | str) and samples.meta.get(key, fact) != fact:
                raise InputError(
                    f"The input's {key} is {samples.meta[key]}. Make it {fact}, as in training."
                )
        roles = {samples.style: like.style, samples.content: like.content}
        factors = {
            roles.get(k, k) if k not in like.factors else k: v for k, v in samples.factors.items()
        }
        factors.setdefault(like.style, np.full(len(samples), "new"))
        conformed = replace(
            like,
            values=values,
            factors=factors,
            annotations=samples.annotations,
            meta={**samples.meta, **like.meta},
        )
        check_samples(conformed, "The input")
        return conformed


def load(path: str | Path) -> Pipeline:
    """Read a saved pipeline. Only the record classes of installed plugins are made."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give one that `stylecontent fit` wrote.")
    with path.open("rb") as file:
        begins_as_zip = file.read(2) in (b"PK", b"P", b"")
    cut = InputError(f"{path} is truncated or damaged. Copy it again, or fit the model anew.")
    foreign = InputError(f"{path} is not a stylecontent pipeline. Give a file that `fit` wrote.")
    if not zipfile.is_zipfile(path):
        raise cut if begins_as_zip else foreign
    try:
        header = archive.load(path, _record_class, "header")
        product, version = header["product"], int(header["format"])
    except zipfile.BadZipFile:
        raise cut from None
    except archive.UNREADABLE:
        raise foreign from None
    if product != PRODUCT:
        raise foreign
    if version > FORMAT:
        raise InputError(
            f"{path} has the newer format {version}, and this version reads up to {FORMAT}. "
            "Upgrade stylecontent."
        )
    try:
        for kind in ("representation", "model", "task"):
            for name in header["config"][kind]["name"].split("+"):
                if name not in installed().plugins[kind]:
                    raise InputError(
                        f'{path} needs the {kind} plugin "{name}", which is not installed.'
                    )
        return Pipeline(header["config"], **archive.load(path, _record_class, "body"))
    except InputError:
        raise
    except archive.UNREADABLE:
        raise cut from None


def _record_class(name: str) -> type:
    """A dataclass of the core's or of a plugin's package. A file can name nothing else."""
    if name in CORE_RECORDS:
        return CORE_RECORDS[name]
    module, _, path = name.partition(":")
    plugins = (cls for kind in KINDS for cls in installed().every(kind).values())
    packages = {cls.__module__.partition(".")[0] for cls in plugins} - {"stylecontent"}
    if module.partition(".")[0] in packages and not module.endswith(".__main__"):
        try:
            found = reduce(getattr, path.split("."), importlib.import_module(module))
        except (ImportError, AttributeError):
            found = None
        if isinstance(found, type) and is_dataclass(found) and found.__module__ == module:
            return found
    raise InputError(
        f"The file holds a {name}, which no installed plugin defines. "
        "Install the plugin's version that wrote it, or fit the model anew."
    )


def refuse_to_overwrite(path: Path, overwrite: bool) -> None:
    if not overwrite and (path.is_file() or (path.is_dir() and any(path.iterdir()))):
        raise InputError(f"{path} exists. Choose another name, or allow it with --overwrite.")


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """A draft to write a file or a folder to. It takes the place of `path` only once it is whole.

    In a folder that exists, files of the same names are replaced, and all others stay.
    """
    refuse_to_overwrite(path, overwrite)
    try:
        path.absolute().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.absolute().parent) as scratch:
            draft = Path(scratch, path.resolve().name)
            yield draft
            if draft.is_dir() and path.is_dir():
                shutil.copytree(draft, path, copy_function=os.replace, dirs_exist_ok=True)
            else:
                draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
