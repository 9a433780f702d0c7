"""A representation and a model fitted to all the data, to be saved and used on new input."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from stylecontent import model_files
from stylecontent.blas import one_blas_thread
from stylecontent.cache import Cache, Loaded
from stylecontent.chain import Codecs
from stylecontent.drafts import replacing
from stylecontent.errors import InputError, did_you_mean
from stylecontent.options import Options
from stylecontent.progress import say
from stylecontent.registry import KINDS, installed
from stylecontent.runner import Fit, Runner
from stylecontent.samples import Samples, check_samples
from stylecontent.settings import as_type, plain
from stylecontent.setup import Setup, build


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
    def fit(cls, config: dict[str, Any], data: Samples | None = None) -> "Pipeline":
        """Fit to all of `data`, or else of the config's dataset."""
        setup = Setup.from_config(config)
        setup.check_parts()
        if data is None:
            loaded = Cache(Options.of(config).cache_gb).data(setup.dataset, setup.seed)
            say(*loaded.samples.notes)
        else:
            check_samples(data, "The data")
            loaded = Loaded(data, "", generated=False)
        # No shared codes: their codec would hold the training data.
        runner = Runner(setup, loaded, cache=None)
        train = setup.task.training(runner.data)
        with one_blas_thread():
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
        with one_blas_thread():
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
            say(*samples.notes)
            forms[0].write(self.apply(samples, **overrides.get("task", {})), source, draft, reading)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write one file: a zip of NumPy arrays and JSON, with no pickle."""
        body = {name: value for name, value in vars(self).items() if name != "config"}
        with replacing(Path(path), overwrite) as draft:
            model_files.write(draft, self.config, body)

    def _conform(self, samples: Samples) -> Samples:
        """`samples` with the roles, feature order and kind of the training data."""
        if not isinstance(samples, Samples):
            raise InputError(
                f"The input is a {type(samples).__name__}. Give `Samples`, or `Samples.from_frame`."
            )
        like, values = self.like, samples.values
        wanted, given = like.meta.get("features"), samples.meta.get("features")
        if wanted and given:
            columns = {name: column for column, name in enumerate(given)}
            if missing := [name for name in wanted if name not in columns]:
                raise InputError(
                    f"The input lacks {', '.join(missing)}, which the model was fitted to."
                )
            values = values[:, [columns[name] for name in wanted]]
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
    return model_files.read(Path(path), Pipeline)
