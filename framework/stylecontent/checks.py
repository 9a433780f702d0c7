"""The rules that every plugin must keep, as a suite for `plugin check` and for pytest.

def test_it_keeps_the_rules():
    stylecontent.checks.check("my_model", "experiment=synthetic")
"""

import copy
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from stylecontent import archive, configs, pipeline
from stylecontent.blas import one_blas_thread
from stylecontent.cache import Cache, Loaded
from stylecontent.contracts import Episode, Outcome
from stylecontent.digests import digest
from stylecontent.errors import InputError, did_you_mean
from stylecontent.planning import single_config
from stylecontent.registry import KINDS, installed
from stylecontent.runner import Fit, Runner
from stylecontent.samples import Array
from stylecontent.setup import SPLIT, Setup


@dataclass
class Trial:
    """A setup that includes the plugin, with its first episode fitted and answered."""

    setup: Setup
    loaded: Loaded

    @cached_property
    def runner(self) -> Runner:
        return Runner(self.setup, self.loaded, cache=None)

    def episodes(self, count: int = 1) -> list[Episode]:
        return list(
            islice(self.setup.task.episodes(self.runner.data, self.setup.rng(SPLIT)), count)
        )

    def answer(self, episode: Episode) -> tuple[Fit, Any]:
        fit = self.runner.fit(episode.train)
        return fit, self.setup.task.ask(fit.fitted, fit.codec, episode.query)

    @cached_property
    def first(self) -> tuple[Episode, Fit, Any]:
        (episode,) = self.episodes()
        return episode, *self.answer(copy.deepcopy(episode))


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _arrays(record: Any) -> Iterator[Array]:
    if isinstance(record, np.ndarray):
        yield record
    elif isinstance(record, Mapping | list | tuple):
        for item in record.values() if isinstance(record, Mapping) else record:
            yield from _arrays(item)
    elif is_dataclass(record):
        yield from _arrays([getattr(record, field.name) for field in fields(record)])


def contracts(trial: Trial) -> None:
    episode, fit, answer = trial.first
    parts: list[tuple[Any, Any]] = [
        (fit.setup.model, fit.fitted),
        *zip(fit.setup.representation.steps, fit.codecs.steps, strict=True),
    ]
    for plugin, result in parts:
        declared = get_type_hints(plugin.fit)["return"]
        _require(
            isinstance(result, declared), f"{plugin.name}.fit did not return a {declared.__name__}"
        )
    _require(
        len(fit.codecs.encode(episode.train)) == len(episode.train),
        "encode changed the number of rows",
    )
    outcome = Outcome(episode.unit, episode.query, episode.truth, answer)
    scores = list(trial.setup.task.score(outcome, trial.runner.metrics))
    _require(scores and all(isinstance(s.unit, str) for s in scores), "scores need a unit, as text")
    values = [value for score in scores for value in score.metrics.values()]
    _require(values and np.isfinite(values).all(), "a score is missing or not finite")


def determinism(trial: Trial) -> None:
    again = Cache(0).data(trial.setup.dataset, trial.setup.seed)
    _require(again.digest == trial.loaded.digest, "the same seed loaded other data")
    episode, _, answer = trial.first
    (repeated,) = trial.episodes()
    _require(digest(repeated) == digest(episode), "the same seed gave another split")
    _require(
        digest(trial.answer(repeated)[1]) == digest(answer), "the same seed gave another answer"
    )


def inputs_unchanged(trial: Trial) -> None:
    before = digest(trial.runner.data)
    (episode,) = trial.episodes()
    _require(digest(trial.runner.data) == before, "splitting changed the data")
    train, query = digest(episode.train), digest(episode.query)
    trial.answer(episode)
    _require(digest(episode.train) == train, "fitting changed the training samples")
    _require(digest(episode.query) == query, "answering changed the query")


def truth_unused(trial: Trial) -> None:
    episode, fit, answer = trial.first
    truths, shown = list(_arrays(episode.truth)), list(_arrays(episode.query))
    secrets = [*truths, trial.runner.data.values]
    for array in shown:
        base = array.base if isinstance(array.base, np.ndarray) else array
        leaks = base.size > array.size and any(np.shares_memory(base, s) for s in secrets)
        _require(not leaks, "the query is a view of hidden data; use Samples.query")
    copies = set(map(digest, shown))
    _require(not truths or not copies >= set(map(digest, truths)), "the query holds the truth")
    if (
        isinstance(episode.truth, np.ndarray)
        and episode.truth.shape[1:] == episode.train.shape != ()
    ):
        trained = set(map(digest, episode.train.values))
        _require(
            not trained >= set(map(digest, episode.truth)), "the truth is among the training data"
        )

    # A later episode trains on this one's truth, so nothing may be kept from it.
    trial.answer(trial.episodes(2)[-1])
    fresh = replace(trial.setup.task).ask(fit.fitted, fit.codec, copy.deepcopy(episode.query))
    _require(
        digest(fresh) == digest(answer), "the answer depends on more than the fit and the query"
    )

    # A row-wise codec is shown the test rows too, so it must learn nothing from them.
    step, data = fit.setup.representation.steps[0], trial.runner.data
    if step.rowwise:
        few, row = data.take(np.linspace(0, len(data) - 1, 8).astype(int)), data.take([0])
        together, alone = step.fit(few).encode(few).values[:1], step.fit(row).encode(row).values
        _require(
            np.allclose(together, alone, atol=1e-5),
            "a row's code depends on other rows; unset rowwise",
        )


def save_and_load(trial: Trial) -> None:
    episode, fit, answer = trial.first
    with tempfile.TemporaryDirectory() as scratch:
        archive.save(Path(scratch, "answer.npz"), answer)
        pipeline.Pipeline.of(fit, episode.train).save(Path(scratch, "model"))
        loaded = pipeline.load(Path(scratch, "model"))
    again = trial.setup.task.ask(loaded.fitted, loaded.codecs.whole, copy.deepcopy(episode.query))
    _require(digest(again) == digest(answer), "the loaded pipeline gave another answer")


RULES: dict[str, Callable[[Trial], None]] = {
    "contracts": contracts,
    "determinism": determinism,
    "inputs left unchanged": inputs_unchanged,
    "hidden truth unused": truth_unused,
    "save and load": save_and_load,
}


def kinds_named(name: str) -> list[str]:
    kinds = [kind for kind in KINDS if name in installed().plugins[kind]]
    if not kinds:
        known = sorted(name for named in installed().plugins.values() for name in named)
        raise InputError(f'There is no plugin "{name}". {did_you_mean(name, known)}')
    return kinds


def find_trial(kind: str, name: str, overrides: Sequence[str] = ()) -> tuple[Trial, list[str]]:
    """The first setup in which the plugin can work, and its overrides. Small ones come first."""
    tasks = sorted(installed().every("task"), key=lambda task: task != "extrapolation")
    data = [] if kind == "dataset" else ["dataset=synthetic"]
    contexts = [[f"task={task}", *data] for task in tasks]
    # The plugin's own experiment, if it has one, shows how it is meant to be used.
    experiments = sorted(configs.files("experiment"), key=lambda e: (e != "fonts", e))
    contexts += [[f"experiment={experiment}"] for experiment in experiments]
    contexts.sort(key=lambda context: context != [f"experiment={name}"])
    if any(line.lstrip("+").startswith("experiment=") for line in overrides):
        contexts = [[]]
    cache, reasons = Cache(0), []
    for context in contexts:
        words = [*context, f"{kind}={name}", *overrides]
        try:
            setup = Setup.from_config(single_config(words))
            setup.check_parts()
            loaded = cache.data(setup.dataset, setup.seed)
            setup.check(setup.cast(loaded.samples))
            return Trial(setup, loaded), words
        except InputError as reason:
            reasons.append(str(reason))
    telling = next((reason for reason in reasons if "cannot do" not in reason), reasons[0])
    raise InputError(
        f'No setup was found in which {kind} "{name}" works: {telling}\n'
        "Add overrides that give one."
    )


def faults(trial: Trial) -> dict[str, str | None]:
    """Each rule, and how the trial breaks it, if it does."""
    found: dict[str, str | None] = {}
    with one_blas_thread():
        for name, rule in RULES.items():
            try:
                rule(trial)
                found[name] = None
            except Exception as error:
                found[name] = str(error) if isinstance(error, AssertionError) else repr(error)
    return found


def check(name: str, *overrides: str) -> None:
    """Raise `AssertionError` unless each plugin called `name` keeps every rule."""
    for kind in kinds_named(name):
        broken = [
            f"{r}: {why}" for r, why in faults(find_trial(kind, name, overrides)[0]).items() if why
        ]
        _require(not broken, f'The {kind} "{name}" breaks a rule. {"; ".join(broken)}')
