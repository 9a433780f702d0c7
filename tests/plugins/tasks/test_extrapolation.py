from dataclasses import replace

import numpy as np
import pytest

from stylecontent import Incompatible, Samples
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.models.aligned import Aligned
from stylecontent_plugins.models.nearest import Nearest
from stylecontent_plugins.models.regularized import Regularized
from stylecontent_plugins.representations.coulomb import Coulomb
from stylecontent_plugins.representations.pixel import Pixel
from stylecontent_plugins.tasks.extrapolation import Extrapolation


@pytest.fixture
def data(rng):
    styles, contents = np.indices((6, 7)).reshape(2, -1)
    factors = {
        "style": styles,
        "content": np.array(list("ABCDEFG"))[contents],
        "family": np.array(list("xyxyzx"))[styles],
    }
    return Samples(rng.normal(size=(42, 3)), factors, meta={"groups": {"style": "family"}})


def episodes(data, **settings):
    return list(Extrapolation(**settings).episodes(data, np.random.default_rng(0)))


def test_a_family_leaves_together_shares_one_fit_and_is_the_unit(data):
    found = episodes(data)
    assert [episode.unit for episode in found] == list("xxxyyz")
    assert len({id(episode.train) for episode in found}) == 3
    for episode in found:
        assert set(episode.train.labels("family")) == set("xyz") - {episode.unit}


def test_naming_the_style_as_the_group_leaves_out_one_style(data):
    for episode in episodes(data, group="style"):
        assert set(episode.train.styles) == set("012345") - {episode.unit}


def test_the_datasets_group_does_not_apply_once_the_roles_are_swapped(data):
    assert [episode.unit for episode in episodes(data.with_roles("content"))] == list("ABCDEFG")


def test_every_thins_the_tests_but_not_the_training_data(data):
    found = episodes(data, every=2)
    assert [episode.query.observed.styles[0] for episode in found] == ["0", "2", "4"]
    assert set(found[0].train.styles) == set("134")


def test_the_query_holds_only_the_observed_contents(data):
    first = episodes(data, withhold=["A-B"], observe=["D-F"])[0]
    assert sorted(first.query.observed.contents) == list("DEF")
    np.testing.assert_array_equal(first.truth, data.values[:2])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group": "content"}, "splits style"),
        ({"withhold": ["Z"]}, 'no "Z"'),
        ({"withhold": ["A"], "observe": ["A-C"]}, "none that is both"),
    ],
)
def test_a_split_that_cannot_work_is_refused(data, settings, message):
    with pytest.raises(Incompatible, match=message):
        episodes(data, **settings)


def test_a_single_family_is_refused_with_the_remedy(data):
    with pytest.raises(Incompatible, match=r"one family.*task\.group=style"):
        episodes(data.take(data.labels("family") == "x"))


@pytest.mark.parametrize(
    ("representation", "model"),
    [(Pixel(), Aligned()), (Coulomb(), Regularized()), (Pixel(), Nearest())],
)
def test_changing_the_withheld_values_changes_no_prediction(representation, model, rng):
    def answer(data):
        first = episodes(data, withhold=["A-B"])[0]
        codec = representation.fit(first.train)
        fitted = model.fit(codec.encode(first.train), rng)
        return Extrapolation().ask(fitted, codec, first.query), first.truth

    data = Fonts(characters="ABEHOPR").load(None)
    hidden = (data.styles == data.levels("font")[0]) & np.isin(data.contents, ["A", "B"])
    noisy = np.where(hidden[:, None, None], rng.random(data.values.shape), data.values)
    (before, truth), (after, other) = answer(data), answer(replace(data, values=noisy))
    assert not np.allclose(truth, other)
    np.testing.assert_array_equal(before, after)
