import csv
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from stylecontent import Incompatible, InputError, Outcome, Samples
from stylecontent_plugins.tasks.classification import Classification, Prediction, accuracy, log_loss


def table(**more):
    """4 styles x 6 contents x 2 repeats. A row's value is its number."""
    styles, contents = np.repeat(list("abcd"), 12), np.tile(np.repeat(list("uvwxyz"), 2), 4)
    factors = {"style": styles, "content": contents} | more
    return Samples(np.arange(48.0)[:, None], factors, {"angle": np.arange(48)})


def episodes(data, **settings):
    task = Classification(**settings)
    task.check(data)
    return list(task.episodes(data, np.random.default_rng(0)))


def test_each_style_is_left_out_and_comes_shuffled_without_labels():
    data = table()
    found = episodes(data)
    assert [episode.unit for episode in found] == list("abcd")
    for episode in found:
        batch = episode.query.samples
        rows = batch.values[:, 0].astype(int)
        assert not batch.factors and not batch.annotations and batch.values.base is None
        assert not episode.query.equal_counts and episode.unit not in episode.train.styles
        assert rows.tolist() != sorted(rows) == np.flatnonzero(data.styles == episode.unit).tolist()
        assert episode.truth.tolist() == data.contents[rows].tolist()


def test_a_fixed_split_shares_one_training_set():
    marked = table(split=np.repeat(["train", "Test"], 24))
    for first, second in (episodes(marked), episodes(table(), test=("c", "d"))):
        assert (first.unit, second.unit) == ("c", "d") and first.train is second.train
        assert set(first.train.styles) == {"a", "b"}
    assert len({id(episode.train) for episode in episodes(marked, split=None)}) == 4
    assert len({id(episode.train) for episode in episodes(table(), folds=2)}) == 2


def test_either_factor_can_be_the_target():
    found = episodes(table().with_roles(content="style"))
    assert len(found) == 6 and set(found[0].truth) == set("abcd")


def test_absent_classes_differ_between_batches_and_stay_in_training():
    found = episodes(table(), absent=0.33)
    assert {(len(set(e.truth)), len(set(e.train.contents))) for e in found} == {(4, 6)}
    assert len({frozenset(episode.truth) for episode in found}) > 1


def test_validation_skips_a_class_that_its_training_part_lacks(rng):
    data = table()
    data = data.take((data.contents != "z") | (data.styles == "a"))
    for episode in Classification().validation(data, rng):
        assert set(episode.truth) <= set(episode.train.contents)


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (table().take(range(12)), {}, 'Every sample has style "a"'),
        (table().take(range(0, 48, 12)), {}, 'Every sample has content "u"'),
        (
            table(content=["q", *"uv" * 23, "u"]),
            {},
            '"q" is seen only at test time, with style "a"',
        ),
        (table().take(range(47)), {"equal_counts": True}, 'not true of style "d"'),
        (table(), {"equal_counts": True, "absent": 0.3}, "only one of"),
        (table(split=["train", "test"] * 24), {}, 'style "a" in both'),
        (table(split=["train", "dev"] * 24), {}, 'label "dev"'),
        (table(split=["train"] * 48), {}, "no style to test"),
        (table(), {"split": "fold"}, 'no factor "fold"'),
        (table(), {"test": ("e",)}, 'no style "e"'),
    ],
)
def test_bad_input_is_named(data, settings, message):
    with pytest.raises(InputError, match=message):
        episodes(data, **settings)


def test_a_single_style_is_skipped_in_a_sweep():
    with pytest.raises(Incompatible):
        Classification().check(replace(table(), factors=table().factors | {"style": ["a"] * 48}))


def test_equal_counts_with_absent_classes_are_skipped_in_a_sweep():
    task = Classification(absent=0.3, equal_counts=True)
    with pytest.raises(Incompatible):
        task.check(table())


def test_scores_and_confusions_agree_with_scikit_learn(rng, tmp_path):
    data = table()
    classes, truth = data.levels("content"), data.contents
    answer = Prediction(classes, rng.dirichlet(np.ones(6), 48))
    assert accuracy(answer, truth) == metrics.accuracy_score(truth, answer.labels)
    assert log_loss(answer, truth) == pytest.approx(metrics.log_loss(truth, answer.probabilities))
    Classification().draw(data, [Outcome("a", None, truth, answer)], tmp_path)
    _, *rows = csv.reader((tmp_path / "confusion.csv").read_text().splitlines())
    counts = [list(map(int, row[1:])) for row in rows]
    assert counts == metrics.confusion_matrix(truth, answer.labels).tolist()
    assert (tmp_path / "confusion.png").exists()
