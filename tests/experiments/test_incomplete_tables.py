import pytest

from helpers import run

HOLED = [
    "dataset=synthetic",
    "dataset.styles=6",
    "dataset.missing=0.2",
    "dataset.repeats=3",
    "dataset.unequal=true",
]


def error(*overrides, entry=None):
    return run(*overrides, entry=entry)["metrics"]["relative_error"]


@pytest.mark.parametrize("dataset", ["synthetic", "fonts", "yale_b"])
def test_completion_beats_row_and_column_means(dataset, real_data):
    if dataset == "yale_b":
        real_data("extended-yale-b-cropped")
    words = ["experiment=completion", f"dataset={dataset}", "task.draws=1"]
    assert error(*words, entry="best") < 0.9 * error(*words, entry="means")


def test_three_factors_beat_means_on_head_poses(real_data):
    real_data("pointing04")
    words = ["experiment=multilinear", "task.draws=1"]
    assert error(*words, entry="best") < 0.9 * error(*words, entry="means")


@pytest.mark.parametrize("model", ["asymmetric", "regularized", "symmetric"])
def test_extrapolation_learns_from_a_table_with_holes(model):
    words = [*HOLED, "task=extrapolation"]
    assert error(*words, f"model={model}") < 0.6 * error(*words, "model=mean")


def test_translation_learns_from_a_table_with_holes():
    words = [*HOLED, "task=translation", "task.new_styles=1"]
    ours, mean = (
        run(*words, *model)["metrics"]["scale_free_error"]
        for model in (
            ["model=symmetric", "model.style_rank=2", "model.content_rank=3"],
            ["model=mean"],
        )
    )
    assert ours < 0.6 * mean
