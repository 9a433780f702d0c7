from dataclasses import replace

import numpy as np
import pytest

from stylecontent import Incompatible, Outcome, Samples
from stylecontent_plugins.models.discriminant import DiscriminantFaces
from stylecontent_plugins.models.eigenfaces import Eigenfaces
from stylecontent_plugins.models.masked import Masked
from stylecontent_plugins.models.nearest import Nearest
from stylecontent_plugins.models.robust import Robust
from stylecontent_plugins.representations.pixel import Identity
from stylecontent_plugins.tasks.occluders import occlude
from stylecontent_plugins.tasks.recognition import Recognition

MODELS = [Eigenfaces(), DiscriminantFaces(), Robust(), Masked()]
PIXELS = Identity(image=True)


def faces(rng, people=8, takes=6, shape=(24, 20)):
    person, take = np.divmod(np.arange(people * takes), takes)
    values = rng.uniform(0.5, 0.9, (people, *shape))[person]
    values += rng.normal(0, 0.02, values.shape)
    return Samples(values, {"content": person, "style": take + 7}, kind="image")


def meet(task, model, data, rng):
    (episode,) = task.episodes(data, rng)
    answer = task.ask(model.fit(episode.train, rng), PIXELS, episode.query)
    return Outcome(episode.unit, episode.query, episode.truth, answer)


def test_each_person_trains_on_their_own_first_takes(rng):
    data = faces(rng, 3, 5).take([0, 1, 2, 3, 4, 7, 8, 14])
    (episode,) = Recognition().episodes(data, rng)
    assert episode.train.styles.tolist() == ["7", "8", "9", "9", "11"]
    assert sorted(episode.truth.labels) == ["0", "0", "1"]


def test_a_query_is_one_shuffled_batch_without_labels_and_strangers_never_train(rng):
    task = Recognition(unknown=0.25, occluders=("black", "noise"))
    first, second = task.episodes(faces(rng), rng)
    assert first.train is second.train
    assert not first.query.factors and not first.query.annotations
    assert len(set(first.truth.labels)) == 8 and list(first.truth.labels) != sorted(
        first.truth.labels
    )
    assert len(set(first.train.contents)) == 6
    assert (first.truth.unknown == ~np.isin(first.truth.labels, first.train.contents)).all()


@pytest.mark.parametrize("kind", ["black", "noise", "photograph"])
@pytest.mark.parametrize("shape", [(40, 30), (40, 30, 3), (10, 100), (100, 10)], ids=str)
def test_an_occluder_changes_its_share_of_a_copy(rng, kind, shape):
    images = np.full((3, *shape), 0.501)
    covered, masks = occlude(images, kind, 0.3, rng)
    assert (images == 0.501).all() and ((covered != images) == masks).all()
    assert masks.mean() == pytest.approx(0.3, abs=0.01)
    assert covered.min() >= 0 and covered.max() <= 1


@pytest.mark.parametrize("model", MODELS[:3], ids=lambda model: model.name)
def test_strangers_are_rejected_and_known_people_named(rng, model):
    task = Recognition(unknown=0.2)
    outcome = meet(task, model, faces(rng, 15), rng)
    scores = list(task.score(outcome, task.metrics))
    assert len(scores) == 15 and all(score.metrics["accuracy"] == 1 for score in scores)
    assert sum("unknown_rejected" in score.metrics for score in scores) == 3


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_an_answer_depends_on_its_own_row_alone(rng, model):
    (episode,) = Recognition(occluders=("noise",)).episodes(faces(rng), rng)
    fitted = model.fit(episode.train, rng)
    together, alone = fitted.recognize(episode.query), fitted.recognize(episode.query.take([5]))
    assert alone.labels[0] == together.labels[5]
    np.testing.assert_allclose(alone.reconstruction[0], together.reconstruction[5], atol=1e-3)


@pytest.mark.parametrize("shape", [(24, 20), (24, 20, 3)], ids=str)
@pytest.mark.parametrize("model", [Robust(rank=7), Masked(rank=7)], ids=lambda model: model.name)
def test_robust_models_see_behind_an_occluder_and_mark_it(rng, model, shape):
    task, data = Recognition(occluders=("black",)), faces(rng, shape=shape)
    outcome = meet(task, model, data, rng)
    answer, truth = outcome.answer, outcome.truth
    assert (answer.labels == truth.labels).all()
    assert (
        answer.outliers[truth.covered].mean() > 0.95 > 0.2 > answer.outliers[~truth.covered].mean()
    )
    plain = np.abs(np.array(answer.least_squares) - truth.values[:8]).mean()
    assert np.abs(answer.reconstruction - truth.values).mean() < 0.7 * plain


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
@pytest.mark.parametrize(("people", "takes", "gain"), [(2, 2, 1), (3, 3, 1), (6, 4, 0)])
def test_tiny_or_blank_data_give_finite_answers(rng, model, people, takes, gain):
    data = faces(rng, people, takes, (3, 2))
    answer = meet(Recognition(), model, replace(data, values=gain * data.values), rng).answer
    assert np.isfinite(answer.distance).all() and np.isfinite(answer.reconstruction).all()


@pytest.mark.parametrize(
    ("settings", "rejects"),
    [
        ({}, False),
        ({"reject": True}, True),
        ({"unknown": 0.3}, True),
        ({"unknown": 0.3, "reject": False}, False),
    ],
)
def test_a_run_rejects_where_it_has_strangers_or_is_told_to(rng, settings, rejects):
    data = faces(rng)
    fitted = Robust().fit(data.take(data.contents != "7"), rng)
    assert Recognition(**settings).ask(fitted, PIXELS, data.query([47])).unknown[0] == rejects


def test_apply_names_rows_and_rejects_strangers_unless_told_not_to(rng):
    data = faces(rng)
    train, new = data.take(data.contents != "7"), data.query([0, 47], "style")
    fitted = Robust().fit(train, rng)
    result = Recognition().apply(fitted, PIXELS, new)
    assert result.factors["predicted"].tolist() == ["0", "unknown"]
    assert set(result.annotations["match"]) <= set(train.contents)
    assert result.annotations["reconstruction"].shape == new.values.shape
    assert result.annotations["outliers"].shape == new.values.shape
    assert np.diff(result.annotations["face_space_distance"]) > 0
    lenient = Recognition(reject=False).apply(fitted, PIXELS, new)
    assert "unknown" not in lenient.factors["predicted"]
    assert lenient.annotations["unknown"].tolist() == [False, True]
    assert (
        Recognition().apply(Nearest().fit(train, rng), PIXELS, new).factors["predicted"][0] == "0"
    )


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"unknown": 0.9}, "Lower task.unknown"),
        ({"train": 0.95}, "leaves no style"),
        ({"metric": "accuracy_black"}, "task.occluders"),
    ],
)
def test_settings_that_leave_nothing_to_do_are_refused(rng, settings, remedy):
    with pytest.raises(Incompatible, match=remedy):
        Recognition(**settings).check(faces(rng))
