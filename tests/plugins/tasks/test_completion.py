from dataclasses import replace

import numpy as np
import pytest

import stylecontent
from stylecontent import Incompatible, InputError, Samples
from stylecontent_plugins.datasets.synthetic import Synthetic
from stylecontent_plugins.models.additive import Additive
from stylecontent_plugins.models.asymmetric import Asymmetric
from stylecontent_plugins.models.multilinear import Multilinear
from stylecontent_plugins.models.regularized import Regularized
from stylecontent_plugins.models.symmetric import Symmetric
from stylecontent_plugins.representations.pixel import Pixel
from stylecontent_plugins.tasks.completion import Completion

MODELS = [
    Symmetric(),
    Symmetric(style_rank=2, content_rank=3),
    Asymmetric(rank=3),
    Asymmetric(rank=2, matrices="content"),
    Regularized(),
    Multilinear(ranks={"content": 3}),
]


def synthetic(**settings):
    dataset = Synthetic(styles=10, contents=12, noise=0.01, **settings)
    return dataset.load(np.random.default_rng(0))


def cells(samples, factors=("style", "content")):
    return list(zip(*(samples.factors[factor].tolist() for factor in factors), strict=True))


def error(answer, truth):
    return np.linalg.norm(answer - truth) / np.linalg.norm(truth)


def applied(model, train, given, task=None):
    task = task or Completion()
    fitted = model.fit(task.training(train), np.random.default_rng(0))
    return task.apply(fitted, Pixel().fit(train), given)


def truth_of(result, whole, factors=("style", "content")):
    rows = dict(zip(cells(whole, factors), whole.values, strict=True))
    return np.array([rows[cell] for cell in cells(result, factors)])


def test_synthetic_data_may_have_holes_and_unequal_repeats():
    counts = synthetic(missing=0.25, repeats=3, unequal=True).table().counts
    assert np.sum(counts == 0) == 30 and set(counts.ravel()) == {0, 1, 2, 3}


def test_whole_cells_are_hidden_and_styles_are_the_units(rng):
    data = synthetic(repeats=3, unequal=True)
    episodes = list(Completion(draws=1).episodes(data, rng))
    asked = [cell for e in episodes for cell in zip(*e.query.cells.values(), strict=True)]
    assert len(asked) == 36 and set(asked) == set(cells(data)) - set(cells(episodes[0].train))
    assert all(e.train is episodes[0].train for e in episodes)
    assert all(set(e.query.cells["style"]) == {e.unit} for e in episodes)


def test_hidden_values_change_no_prediction():
    def first(data):
        episode = next(Completion().episodes(data, np.random.default_rng(0)))
        fitted = Symmetric().fit(episode.train, np.random.default_rng(0))
        return episode.train, Completion().ask(fitted, Pixel().fit(episode.train), episode.query)

    data = synthetic()
    train, answer = first(data)
    seen = np.array([cell in cells(train) for cell in cells(data)])
    spoilt = replace(data, values=np.where(seen[:, None], data.values, 99))
    np.testing.assert_array_equal(first(spoilt)[1], answer)


@pytest.mark.parametrize("model", MODELS)
def test_apply_fills_the_table_that_was_fitted(model):
    holed = synthetic(missing=0.25)
    result = applied(model, holed, holed)
    assert sorted(cells(result) + cells(holed)) == sorted(cells(synthetic()))
    assert error(result.values, truth_of(result, synthetic())) < 0.06


def test_apply_learns_a_new_style_from_its_own_rows():
    holed = synthetic(missing=0.25)
    train = holed.take(holed.styles != "s3")
    result = applied(Symmetric(), train, holed)
    new = result.take(result.styles == "s3")
    assert len(new) and error(new.values, truth_of(new, synthetic())) < 0.06
    with pytest.raises(InputError, match='not trained on style "s3"'):
        applied(Multilinear(), train, holed)
    with pytest.raises(InputError, match="lacks nothing"):
        applied(Additive(), train, synthetic())


def test_apply_writes_the_missing_rows_into_a_users_table(tmp_path):
    import pandas as pd

    source, holed = tmp_path / "holed.csv", synthetic(missing=0.25)
    holed.to_frame().rename(columns=lambda c: c if isinstance(c, str) else f"x{c}").to_csv(
        source, index=False
    )
    roles = ["dataset.style=style", "dataset.content=content"]
    pipeline = stylecontent.fit(
        "dataset=table", f"dataset.path={source}", *roles, "task=completion"
    )
    pipeline.apply_to_files(source, tmp_path / "whole.csv", False, {})
    frame = pd.read_csv(tmp_path / "whole.csv")
    added = Samples.from_frame(frame[frame["predicted"] == "yes"])
    assert len(frame) == 120 and error(added.values, truth_of(added, synthetic())) < 0.06


def test_three_factors_recover_a_pair_that_no_style_shows(rng):
    factors = ("style", "tilt", "pan")
    vectors = [rng.normal(size=(length, 2)) for length in (5, 6, 7)]
    y = np.einsum("ijlk,si,tj,pl->stpk", rng.normal(size=(2, 2, 2, 9)), *vectors)
    labels = dict(zip(factors, np.indices(y.shape[:3]).reshape(3, -1), strict=True))
    whole = Samples(y.reshape(-1, 9), labels, content="tilt")
    holed = whole.take((labels["tilt"] != 2) | (labels["pan"] != 3))
    result = applied(Multilinear(), holed, holed, Completion(factors=factors))
    assert len(result) == 5 and error(result.values, truth_of(result, whole, factors)) < 0.02


def test_a_cell_with_many_samples_counts_for_more(rng):
    data = synthetic()
    noisy = replace(data, values=data.values + rng.normal(size=data.values.shape))
    heavy = noisy.take([*range(len(noisy)), *[0] * 500])
    cell = {factor: labels[:1] for factor, labels in data.factors.items()}
    even, weighted = (
        error(MODELS[1].fit(train, rng).complete(cell), noisy.values[:1])
        for train in (noisy, heavy)
    )
    assert weighted < even / 10


@pytest.mark.parametrize("model", [*MODELS, Additive()])
def test_unconnected_parts_are_named(model):
    data = synthetic()
    apart = data.take((data.index("style")[1] < 5) == (data.index("content")[1] < 6))
    with pytest.raises(Incompatible, match=r'unconnected parts.*"s0" to style "s5"'):
        model.check(apart)


def test_a_rank_that_the_cells_cannot_determine_is_refused():
    with pytest.raises(Incompatible, match=r"60 observed cells cannot determine model\.rank=7"):
        Asymmetric(rank=7).check(synthetic(missing=0.5))
    data = synthetic()
    with pytest.warns(UserWarning, match='style "s0" has too few cells'):
        Asymmetric(rank=3).check(data.take(np.arange(10, len(data))))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"factors": ("style", "style")}, "two or more different"),
        ({"factors": ("style", "contnet")}, 'no factor "contnet"'),
        ({"ranks": {"tilt": 2}}, "names no axis"),
    ],
)
def test_multilinear_refuses_wrong_factors(settings, message):
    with pytest.raises(Incompatible, match=message):
        Multilinear(**settings).check(synthetic())
