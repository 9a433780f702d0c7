"""The one flow of every experiment: episodes, encode, select, fit, ask, score."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

from stylecontent.cache import Cache, Loaded
from stylecontent.chain import Codecs
from stylecontent.contracts import Codec, Episode, Outcome, Score
from stylecontent.digests import digest
from stylecontent.errors import Incompatible
from stylecontent.progress import progress
from stylecontent.samples import Samples
from stylecontent.setup import FIT, SPLIT, VALIDATION, Setup


@dataclass(frozen=True)
class Fit:
    """A representation and a model, fitted to one training set."""

    setup: Setup
    """With the selected values in place."""
    codecs: Codecs
    fitted: Any
    selected: dict[str, Any]

    @property
    def codec(self) -> Any:
        return self.codecs.whole


@dataclass
class Evaluation:
    outcomes: list[Outcome] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    fits: list[dict[str, Any]] = field(default_factory=list)
    """For each fit: the first unit it answered, what was selected, and the model's diagnostics."""
    seconds: dict[str, float] = field(default_factory=lambda: {"fit": 0.0, "answer": 0.0})
    episodes: str = ""
    """A digest of the questions asked, by which a board knows that entrants met the same ones."""


def unit_means(scores: Iterable[Score]) -> dict[str, float]:
    """Each metric averaged within each unit, then over units."""
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for score in scores:
        for name, value in score.metrics.items():
            values[name][score.unit].append(value)
    return {
        name: sum(sum(rows) / len(rows) for rows in units.values()) / len(units)
        for name, units in values.items()
    }


class Runner:
    def __init__(self, setup: Setup, loaded: Loaded, cache: Cache | None) -> None:
        self.setup, self.cache, self.data_digest = setup, cache, loaded.digest
        self.data = setup.cast(loaded.samples)
        self.metrics = setup.metrics(self.data)

    def evaluate(self, figures: Path | None = None) -> Evaluation:
        """Meet every episode. Figures are drawn into the folder `figures`, if one is given."""
        task, result = self.setup.task, Evaluation()
        if not self.setup.representation.steps[0].select:
            self._known_codec(self.setup)  # Codes that may be cached are no part of a fit's time.
        episodes = progress(task.episodes(self.data, self.setup.rng(SPLIT)), "Episodes")
        train = None
        for episode in episodes:
            asked = (episode.unit, episode.train.factors, episode.query, episode.truth)
            result.episodes = digest(result.episodes, *asked)
            if episode.train is not train:
                train, start = episode.train, perf_counter()
                fit = self.fit(train)
                result.seconds["fit"] += perf_counter() - start
                if figures and not result.fits:
                    fit.setup.representation.steps[0].draw(fit.codecs.steps[0], train, figures)
                    fit.setup.model.draw(fit.fitted, fit.codec, train, figures)
                diagnostics = getattr(fit.fitted, "diagnostics", {})
                result.fits.append({"unit": episode.unit, "selected": fit.selected, **diagnostics})
            start = perf_counter()
            outcome = self._answer(fit, episode)
            result.seconds["answer"] += perf_counter() - start
            result.outcomes.append(outcome)
            result.scores += task.score(outcome, self.metrics)
        if not any(self.metrics[0].name in score.metrics for score in result.scores):
            raise Incompatible(
                f'The answers of model "{self.setup.model.name}" give no {self.metrics[0].name}. '
                "Choose another task.metric, or another model."
            )
        if figures:
            task.draw(self.data, result.outcomes, figures)
        return result

    def check_chain(self) -> None:
        """Raise `Incompatible` unless some candidate's steps follow on, in the first episode."""
        train = next(iter(self.setup.task.episodes(self.data, self.setup.rng(SPLIT)))).train
        reasons = []
        for _, setup in self.setup.viable(train):
            try:
                return setup.representation.check(train, self._known_codec(setup))
            except Incompatible as reason:
                reasons.append(reason)
        raise reasons[0]

    def fit(self, train: Samples) -> Fit:
        """Fit to `train`, after choosing among the candidates on splits of `train` alone."""
        candidates = self.setup.viable(train)
        choice, setup = candidates[0] if len(candidates) == 1 else self._select(candidates, train)
        return self._fit(setup, train, choice)

    def _fit(self, setup: Setup, train: Samples, choice: dict[str, Any]) -> Fit:
        codecs, codes = setup.representation.fit(train, self._known_codec(setup))
        return Fit(setup, codecs, setup.model.fit(codes, setup.rng(FIT)), choice)

    def _known_codec(self, setup: Setup) -> Codec | None:
        """The first step's codec, if it learns nothing, and so serves every episode."""
        first = setup.representation.steps[0]
        return self.cache.codec(first, self.data, self.data_digest) if self.cache else None

    def _answer(self, fit: Fit, episode: Episode) -> Outcome:
        answer = self.setup.task.ask(fit.fitted, fit.codec, episode.query)
        return Outcome(episode.unit, episode.query, episode.truth, answer)

    def _select(
        self, candidates: Sequence[tuple[dict[str, Any], Setup]], train: Samples
    ) -> tuple[dict[str, Any], Setup]:
        primary = self.metrics[0]
        merits, reason = [], f"none gave a finite {primary.name}"
        for _, setup in progress(candidates, "Candidates"):
            try:
                mean = unit_means(self._validate(setup, train)).get(primary.name, math.nan)
            except Incompatible as error:
                mean, reason = math.nan, str(error)
            merit = mean if primary.higher_is_better else -mean
            merits.append(merit if math.isfinite(merit) else -math.inf)
        if max(merits) == -math.inf:
            raise Incompatible(f"No candidate of `select` works on the validation splits: {reason}")
        return candidates[merits.index(max(merits))]

    def _validate(self, setup: Setup, data: Samples) -> Iterator[Score]:
        train = None
        for episode in setup.task.validation(data, setup.rng(VALIDATION)):
            if episode.train is not train:
                train = episode.train
                setup.viable(train)
                fit = self._fit(setup, train, {})
            yield from setup.task.score(self._answer(fit, episode), self.metrics[:1])
