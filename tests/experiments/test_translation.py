import numpy as np
import pytest

from helpers import quoted, run


def median(record):
    return np.median([score["metrics"]["chromaticity_error"] for score in record["scores"]])


def test_colour_is_within_half_of_the_published_error(tmp_path):
    record = run("experiment=colour", outputs=tmp_path)
    assert len({score["unit"] for score in record["scores"]}) == 100
    assert median(record) < 0.035 and record["metrics"]["caveats"] == 0
    assert list(tmp_path.glob("runs/*/figures/patches.png"))


def test_the_fast_solver_reproduces_the_paper():
    paper, fast = (
        run("experiment=colour", "task.draws=5", entry=entry) for entry in ("paper", "projection")
    )
    assert median(paper) < 0.07
    assert median(fast) == pytest.approx(median(paper), rel=0.02)


def test_measured_reflectances_with_noise():
    best, max_rgb = (
        median(run("experiment=colour", "dataset=spectra_measured", entry=entry))
        for entry in ("best", "max_rgb")
    )
    assert best < 1.5 < 3 < max_rgb


def test_a_doubtful_answer_warns_and_is_counted():
    with pytest.warns(UserWarning, match="not identifiable"):
        record = run("experiment=colour", "dataset.specularity=0", "task.draws=3")
    assert record["metrics"]["caveats"] == 1


def test_a_rank_is_selected_on_the_training_table():
    shape = ["dataset.styles=7", "dataset.contents=10", "dataset.features=30"]
    model = ["model=symmetric", "model.style_rank=2", "+model.select={content_rank:[1,3]}"]
    task = ["task=translation", "task.draws=2", "task.metric=scale_free_error"]
    record = run("dataset=synthetic", *shape, *model, *task)
    assert [fit["selected"] for fit in record["fits"]] == [{"model.content_rank": 3}] * 2


def test_lighting(real_data, tmp_path):
    path = quoted("dataset.path", real_data("extended-yale-b-cropped"))
    metrics = run("experiment=lighting", path, "task.new_styles=2", outputs=tmp_path)["metrics"]
    assert metrics["new_content_error"] < 0.22 and metrics["known_content_error"] < 0.18
    assert metrics["identified"] > 0.7
    assert list(tmp_path.glob("runs/*/figures/translation.png"))


def test_with_four_lights_the_best_beats_the_mean_image_in_both_directions(real_data):
    path = quoted("dataset.path", real_data("extended-yale-b-cropped"))
    best, mean = (
        run("experiment=lighting", path, "dataset.lights=paper", entry=entry)["metrics"]
        for entry in ("best", "mean")
    )
    for direction in ("new_content_error", "known_content_error"):
        assert best[direction] < mean[direction]
