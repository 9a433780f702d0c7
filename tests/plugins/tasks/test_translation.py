from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from stylecontent import Incompatible, Outcome
from stylecontent_plugins.datasets.spectra import Spectra
from stylecontent_plugins.datasets.synthetic import Synthetic
from stylecontent_plugins.models.bayesian import Bayesian
from stylecontent_plugins.representations.pixel import Identity
from stylecontent_plugins.tasks.translation import Translation
from stylecontent_plugins.tasks.translation_scores import METRICS, Translated, identified


def episodes(data, **settings):
    return list(Translation(**settings).episodes(data, np.random.default_rng(1)))


def answer(episode):
    fitted = Bayesian().fit(episode.train, np.random.default_rng(0))
    return Translation().ask(fitted, Identity(image=False), episode.query)


def test_both_factors_are_new_and_the_query_has_no_labels(rng):
    every = episodes(Synthetic(styles=4, contents=6).load(rng), new_styles=2)
    for episode in every:
        style = episode.truth.table.styles[episode.truth.new_style]
        assert style not in episode.train.styles and episode.unit not in episode.train.contents
        assert len(episode.train) == 3 * 5
        assert not episode.query.observed.factors and episode.query.observed.values.base is None
    assert Counter(episode.truth.new_style for episode in every) == dict.fromkeys(range(4), 3)


def test_hidden_cells_change_no_prediction(rng):
    data = Synthetic().load(rng)
    first = episodes(data)[0]
    style = first.truth.table.styles[first.truth.new_style]
    hidden = (data.styles == style) ^ (data.contents == first.unit)
    second = episodes(replace(data, values=data.values + 9 * hidden[:, None]))[0]
    assert not np.allclose(first.truth.new, second.truth.new)
    assert np.array_equal(answer(first).new_contents, answer(second).new_contents)
    assert np.array_equal(answer(first).known_contents, answer(second).known_contents)


def test_draws_always_train_on_the_canonical_light_and_never_on_the_noiseless_truth(rng):
    data = Spectra(lights=12, surfaces=20, noise=0.01).load(rng)
    for episode in episodes(data, draws=13, new_contents=30, known_styles=4, known_contents=6):
        assert "D65" in episode.train.styles and len(episode.train) == 4 * 6
        assert len(episode.query.observed) == 10
        assert not episode.train.annotations and not episode.query.observed.annotations
    assert np.isin(episode.truth.known, data.annotations["noiseless"]).all()


def test_only_measured_cells_are_scored(rng):
    data = Synthetic(styles=6, contents=9, repeats=2).load(rng)
    data = data.take(rng.random(len(data)) < 0.5)
    every = episodes(data) + episodes(data, draws=5, new_contents=3)
    assert not all(episode.truth.measured.all() for episode in every)
    for episode in every:
        truth = episode.truth
        new = np.where(truth.measured[..., None], truth.new, np.nan)
        perfect = Translated(episode.query.styles, new, episode.query.contents, truth.known)
        (score,) = Translation().score(Outcome("", episode.query, truth, perfect), METRICS[1:5])
        assert list(score.metrics.values()) == pytest.approx([0, 0, 0, 0])
        assert truth.known.all()


def test_a_rendering_is_identified_by_correlation(rng):
    truth = episodes(Synthetic(noise=1.0).load(rng))[0].truth
    others = truth.table.means[np.ix_(truth.styles, truth.contents[:1])]
    assert identified(Translated(None, 3 * truth.new + 5, None, None), truth) == 1
    assert identified(Translated(None, others, None, None), truth) == 0


@pytest.mark.parametrize(
    ("styles", "settings", "message"),
    [(2, {}, "two levels of style"), (5, {"new_contents": 2}, "task.draws")],
)
def test_impossible_splits_are_explained(rng, styles, settings, message):
    with pytest.raises(Incompatible, match=message):
        Translation(**settings).check(Synthetic(styles=styles).load(rng))
