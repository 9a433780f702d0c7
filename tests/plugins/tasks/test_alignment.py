import shutil
from dataclasses import replace

import numpy as np
import pytest

import stylecontent
from helpers import run
from landmarked import text, write_folder
from stylecontent import Incompatible, InputError, Outcome, checks
from stylecontent_plugins.datasets.landmarks import Landmarks
from stylecontent_plugins.models.active_appearance import ActiveAppearance
from stylecontent_plugins.models.active_shape import ActiveShape
from stylecontent_plugins.representations.morph import Morph
from stylecontent_plugins.tasks.alignment import Alignment

QUICK = {
    "descent": ["model.examples=300", "model.steps=[6,4,2]"],
    "active_shape": [],
    "active_appearance": ["model.steps=[8,5]"],
    "stay": [],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    write_folder(folder)
    return folder


@pytest.fixture(scope="module")
def data(folder):
    return Landmarks(path=folder).load(None)


def words(folder, model):
    return ["experiment=landmarks", f"dataset.path={folder}", f"model={model}", *QUICK[model]]


@pytest.mark.parametrize("model", ["descent", "active_shape", "active_appearance"])
def test_each_model_finds_drawn_corners_to_about_a_pixel(folder, model):
    assert run(*words(folder, "stay"))["metrics"]["pixel_error"] > 4
    assert run(*words(folder, model))["metrics"]["pixel_error"] < 1.5


@pytest.mark.parametrize("model", QUICK)
def test_each_model_keeps_the_rules(folder, model):
    checks.check(model, *words(folder, model))


def test_a_run_draws_its_figures(folder, tmp_path):
    run(*words(folder, "active_appearance"), outputs=tmp_path)
    drawn = {file.stem for file in tmp_path.glob("runs/*/figures/*.png")}
    assert drawn == {"shape_modes", "appearance_modes", "fits", "errors"}


def test_only_the_box_of_the_truth_reaches_the_model(data):
    points = data.annotations["landmarks"].copy()
    points[18:] = points[18:, ::-1]
    answers = []
    for samples in (data, replace(data, annotations={"landmarks": points})):
        episode = next(Alignment().episodes(samples, np.random.default_rng(0)))
        assert episode.unit not in episode.train.styles
        assert not episode.query.factors and set(episode.query.annotations) == {"start"}
        fitted = ActiveShape().fit(episode.train, None)
        answers.append(fitted.align(episode.query.values, episode.query.annotations["start"]))
    assert np.array_equal(*answers)


@pytest.mark.parametrize("eyes", [None, [[0, 1], [6, 6]]])
def test_errors_are_relative_to_the_eyes_or_else_the_radius(data, rng, eyes):
    task = Alignment()
    episode = next(task.episodes(replace(data, meta={"eyes": eyes}), rng))
    true = episode.truth.points
    outcome = Outcome(episode.unit, episode.query, episode.truth, true + np.array([3, 4]))
    rows = [score.metrics for score in task.score(outcome, task.metrics)]
    between = np.linalg.norm(true[:, :2].mean(axis=1) - true[:, 6], axis=1)
    expected = 5 / (between if eyes else np.sqrt(true.var(axis=1).sum(axis=1)))
    assert np.allclose([row["point_error"] for row in rows], expected)
    assert np.allclose([row["median_error"] for row in rows], np.median(expected))


def test_points_on_a_line_have_no_texture(data):
    flat = data.annotations["landmarks"] * [1, 0]
    with pytest.raises(Incompatible, match="one line"):
        ActiveAppearance().check(replace(data, annotations={"landmarks": flat}))


@pytest.mark.parametrize("suffix", [".asf", ".pts", ".csv"])
def test_apply_writes_what_the_dataset_reads(tmp_path, suffix):
    shapes = write_folder(tmp_path / "train", suffix)
    stylecontent.fit(*words(tmp_path / "train", "active_shape")).save(tmp_path / "model")
    new, found = tmp_path / "new", tmp_path / "found"
    shutil.copytree(tmp_path / "train", new, ignore=shutil.ignore_patterns(f"*{suffix}", "0[2-8]*"))
    stylecontent.load(tmp_path / "model").apply_to_files(new, found, False, {})
    shutil.copytree(new, found, dirs_exist_ok=True)
    again = Landmarks(path=found).load(None)
    assert again.meta["format"] == suffix
    assert np.linalg.norm(again.annotations["landmarks"] - shapes[:3], axis=2).mean() < 1.5


def test_apply_starts_from_points_or_a_box_or_the_usual_place(folder, tmp_path):
    pipeline, new = stylecontent.fit(*words(folder, "stay")), tmp_path / "new"
    shapes = write_folder(new, people=1)
    (new / "01-2m.pts").unlink()
    (new / "01-3m.pts").unlink()
    (new / "01-2m.box").write_text("10, 20, 30, 40")
    pipeline.apply_to_files(new, new / "found.csv", False, {})
    given, boxed, usual = Landmarks(path=new / "found.csv").load(None).annotations["landmarks"]
    assert np.allclose(given, shapes[0], atol=1e-3)
    assert np.allclose(boxed.min(axis=0) + boxed.max(axis=0), [50, 80], atol=0.01)
    assert np.hypot(*np.ptp(boxed, axis=0)) == pytest.approx(50, abs=0.01)
    assert np.abs(usual - shapes[2]).mean() < 4

    (new / "01-2m.box").write_text("500 20 30 40")
    with pytest.raises(InputError, match=r"01-2m\.box lies outside"):
        pipeline.apply_to_files(new, tmp_path / "out", False, {})
    (new / "01-1m.pts").write_text(text(".pts", shapes[0, :5], ()))
    with pytest.raises(InputError, match=r"01-1m\.pts has 5 landmarks"):
        pipeline.apply_to_files(new, tmp_path / "out", False, {})


def test_a_morph_decodes_to_its_image_and_blends_without_ghosts(folder):
    crops = Landmarks(path=folder, crop=64).load(None)
    codec = Morph().fit(crops)
    codes = codec.encode(crops).values
    assert np.abs(codec.decode(codes) - crops.values).mean() < 0.015

    image, points = crops.values[0], crops.annotations["landmarks"][0]
    apart = replace(
        crops.take([0, 0]),
        values=np.array([np.roll(image, shift, axis=1) for shift in (-4, 4)]),
        annotations={"landmarks": np.array([points + np.array([x, 0]) for x in (-4, 4)])},
    )
    (halfway,) = codec.decode(codec.encode(apart).values.mean(axis=0, keepdims=True))
    assert np.abs(halfway - image).mean() < 0.3 * np.abs(apart.values.mean(axis=0) - image).mean()


def test_apply_adds_the_conditions_that_a_new_person_lacks(folder, tmp_path):
    pipeline = stylecontent.fit("experiment=expressions", f"dataset.path={folder}")
    write_folder(tmp_path / "new", people=1, conditions=2)
    pipeline.apply_to_files(tmp_path / "new", tmp_path / "out", False, {})
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["3.png"]


def test_crops_are_refused_since_they_give_the_landmarks_away(folder, rng):
    with pytest.raises(Incompatible, match=r"dataset\.crop"):
        next(Alignment().episodes(Landmarks(path=folder, crop=32).load(None), rng))
