import pkgutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from stylecontent import InputError, Samples, archive
from stylecontent_plugins.models.hierarchical import Hierarchical
from stylecontent_plugins.models.mixture import Mixture
from stylecontent_plugins.models.nearest import Nearest
from stylecontent_plugins.models.scikit import Scikit

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BEST = Hierarchical(chains=2)
MODELS = [BEST, Mixture(), Mixture(start="nearest"), Nearest(), Scikit(standardize="style")]


def speakers(styles=7, classes=5, repeats=4, features=6, offset=1.0, noise=0.15):
    """Training data, and a last style, from an asymmetric model with offsets."""
    rng = np.random.default_rng(1)
    maps = np.eye(features) + 0.2 * rng.normal(size=(styles, features, features)) / features**0.5
    table = rng.normal(size=(classes, features)) @ maps
    table += offset * rng.normal(size=(styles, 1, features))
    style, content, _ = np.indices((styles, classes, repeats)).reshape(3, -1)
    rows = table[style, content] + noise * rng.normal(size=(len(style), features))
    data = Samples(rows, {"style": style, "content": content})
    return data.take(style < styles - 1), data.take(style == styles - 1)


def predict(model, train, test):
    return model.fit(train, np.random.default_rng(0)).classify(test.query(range(len(test))))


def accuracy(model, train, test):
    return np.mean(predict(model, train, test).labels == test.contents)


def test_adapting_solves_a_style_that_defeats_the_nearest_neighbour():
    data = speakers(offset=4)
    assert accuracy(Nearest(), *data) < 0.7 and accuracy(BEST, *data) == 1


@pytest.mark.parametrize("model", MODELS)
def test_units_names_and_order_change_no_answer(model, rng):
    train, test = speakers(noise=0.8)
    expected = predict(model, train, test).labels.astype(int)
    names = {name: 9 - labels.astype(int) for name, labels in train.factors.items()}
    train = Samples(1000 * train.values, names).take(rng.permutation(len(train)))
    order = rng.permutation(len(test))
    labels = predict(model, train, test.with_values(1000 * test.values).take(order)).labels
    assert (9 - labels.astype(int)).tolist() == expected[order].tolist()


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_model_gives_the_same_probabilities(model, rng, tmp_path):
    train, test = speakers(noise=0.8)
    fitted, batch = model.fit(train, rng), test.query(range(len(test)))
    archive.save(tmp_path / "model.npz", fitted)
    loaded = archive.load(tmp_path / "model.npz", pkgutil.resolve_name)
    probabilities = loaded.classify(batch).probabilities
    np.testing.assert_allclose(probabilities, fitted.classify(batch).probabilities)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def awkward_tables():
    train, test = speakers(offset=0.3)
    rng, rows = np.random.default_rng(2), np.arange(len(train))
    style, content = train.styles.astype(int), train.contents.astype(int)

    def both(change):
        return [part.with_values(change(part.values)) for part in (train, test)]

    yield "one style", train.take(style == 0), test
    yield "two styles", train.take(style < 2), test
    yield "one sample a cell", train.take(rows[::4]), test.take(rows[:20:4])
    yield "repeats only at test time", train.take(rows[::4]), test
    yield "few classes, repeated only at test time", train.take(rows[::4]), test.take([0, 1, 2, 4])
    yield "one sample a class", train.take(rows[:20:4]), test
    yield "copies for repeats", train.take(rows // 4 * 4), test
    yield "missing cells", train.take((style + content) % 3 > 0), test
    yield "one class a style", train.take(style == content), test
    yield "unequal repeats", train.take(rng.random(len(train)) < 0.4), test.take(rows[3:14])
    yield "a batch of one", train, test.take([7])
    yield "a batch of one class", train, test.take(rows[:4])
    yield "two classes", train.take(content < 2), test.take(rows[:8])
    yield "constant features", *both(lambda x: np.pad(x, ((0, 0), (1, 1)), constant_values=0.1))
    faint = np.column_stack([train.values, 1e-90 * rng.random(len(train)), 1e-9 * (rows % 7)])
    loud = np.column_stack([test.values, rng.random((len(test), 2))])
    yield "features that are faint in training", train.with_values(faint), test.with_values(loud)
    yield "copied features", *both(lambda x: np.tile(x, 40))
    yield "mixed units", *both(lambda x: x * 10.0 ** np.arange(-9, 9, 3))
    yield "tiny units", *both(lambda x: x * 1e-200)
    yield "whole numbers", *both(lambda x: (20 * x + 128).astype(np.uint8))
    yield "skewed features", *both(lambda x: np.exp(2 * x))


@pytest.mark.parametrize("case", list(awkward_tables()), ids=lambda case: case[0])
def test_the_default_model_copes_with_awkward_tables(case):
    assert accuracy(BEST, *case[1:]) >= 0.9


@pytest.mark.parametrize("styles", [2, 3, 8])
@pytest.mark.parametrize("counts", [[1], [5], [6, 1, 1], [3] * 8, [1] * 8])
def test_the_batch_shows_repeats_that_training_lacked(styles, counts, rng):
    data = speakers(styles=styles + 1, classes=8, repeats=1, features=20, offset=0.3, noise=0.6)
    batch = data[1].take(np.repeat(range(len(counts)), counts))
    batch = batch.with_values(batch.values + 0.3 * rng.normal(size=batch.values.shape))
    assert accuracy(BEST, data[0], batch) >= accuracy(Nearest(), data[0], batch)


@pytest.mark.parametrize("model", [BEST, Mixture()])
def test_features_that_say_nothing_give_finite_probabilities(model):
    data = [part.with_values(np.ones((len(part), 1))) for part in speakers()]
    np.testing.assert_allclose(predict(model, *data).probabilities.mean(axis=0), 0.2, atol=0.15)


def test_the_mixture_learns_from_a_table_with_missing_cells():
    train, test = speakers(offset=0.3)
    train = train.take((train.styles.astype(int) + train.contents.astype(int)) % 4 > 0)
    assert accuracy(Mixture(rank=4), train, test) == 1


@pytest.mark.parametrize("counts", [[12, 1, 1, 1, 1], [8, 0, 3, 0, 1], [0, 0, 0, 12, 2]])
def test_equal_counts_in_training_are_not_expected_of_a_batch(counts):
    train, test = speakers(repeats=12, offset=0.5, noise=0.3)
    rows = [12 * label + repeat for label, count in enumerate(counts) for repeat in range(count)]
    assert accuracy(BEST, train, test.take(rows)) == 1


@pytest.mark.parametrize("in_training_too", [False, True])
def test_a_class_that_outnumbers_the_rest_is_not_split(in_training_too):
    def skewed(data):
        counts = np.array([100, 20, 10, 5, 3, 2])[data.contents.astype(int)]
        return data.take(np.arange(len(data)) % 100 < counts)

    train, test = speakers(classes=6, repeats=100, noise=0.4)
    assert accuracy(BEST, skewed(train) if in_training_too else train, skewed(test)) > 0.95


def test_one_training_style_allows_the_next_an_offset():
    assert accuracy(BEST, *speakers(styles=2, offset=2)) == 1


def test_held_out_styles_choose_a_high_rank_where_the_classes_need_it(rng):
    train, test = speakers(styles=12, classes=50, repeats=1, features=60, offset=0.1, noise=2)
    assert BEST.fit(train, rng).diagnostics["rank"] > 32
    assert accuracy(BEST, train, test) > accuracy(replace(BEST, rank=16), train, test) + 0.1


def test_known_equal_counts_are_met(rng):
    train, test = speakers(noise=1.5)
    answer = BEST.fit(train, rng).classify(test.query(range(20)), equal_counts=True)
    np.testing.assert_allclose(answer.probabilities.sum(axis=0), 4, atol=0.05)


def test_fifty_classes_of_a_thousand_features_need_little_memory():
    import tracemalloc

    data = speakers(styles=6, classes=50, repeats=2, features=1000)
    accuracy(BEST, *speakers())  # Compiling is slow while memory is traced.
    tracemalloc.start()
    try:
        assert accuracy(BEST, *data) == 1
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Nearest(), KNeighborsClassifier(1)),
        (Scikit(), make_pipeline(StandardScaler(), SVC(break_ties=True))),
    ],
)
def test_baselines_answer_as_scikit_learn_does(ours, theirs, classes):
    train, test = speakers(classes=classes, noise=1)
    expected = theirs.fit(train.values, train.contents).predict(test.values)
    assert predict(ours, train, test).labels.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"classifier": "SVM"}, 'Did you mean "SVC"'),
        ({"options": {"cost": 1}}, "cost"),
        ({"options": {"C": -1}}, "'C' parameter"),
    ],
)
def test_a_wrong_classifier_or_option_is_named(settings, message, rng):
    with pytest.raises(InputError, match=message):
        Scikit(**settings).fit(speakers()[0], rng)


def test_the_mixture_draws_the_basis_images_of_each_class(rng, tmp_path):
    train = speakers(features=64)[0]
    train = train.take(range(4, len(train)))  # A missing cell is no obstacle.
    images = replace(train, values=train.values.reshape(-1, 8, 8), kind="image")
    Mixture().draw(Mixture().fit(images, rng), None, images, tmp_path)
    assert (tmp_path / "bases.png").exists()
