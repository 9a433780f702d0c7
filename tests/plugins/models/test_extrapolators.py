import pytest

from helpers import run

EXACT = ("experiment=synthetic", "dataset.noise=0")


@pytest.mark.parametrize(
    "model",
    [
        ["model=asymmetric", "model.rank=3"],
        ["model=asymmetric", "model.rank=2", "model.matrices=content"],
        ["model=symmetric", "model.style_rank=2", "model.content_rank=3"],
        ["model=regularized"],
        ["model=regularized", "model.prior_weight=1"],
        ["model=regularized", "dataset.repeats=3"],
        ["model=symmetric", "task.style=content"],
    ],
    ids=" ".join,
)
def test_exactly_bilinear_data_are_extrapolated_exactly(model):
    assert run(*EXACT, *model)["metrics"]["relative_error"] < 1e-6


def test_baselines_are_far_from_exact():
    for baseline in ("mean", "nearest"):
        assert run(*EXACT, f"model={baseline}")["metrics"]["relative_error"] > 0.3
