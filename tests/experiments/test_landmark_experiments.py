import numpy as np
import pytest

from helpers import run


@pytest.mark.parametrize(
    ("entry", "mean", "median"), [("best", 0.11, 0.06), ("paper", 0.3, 0.1), ("shape", 0.3, 0.1)]
)
def test_landmarks_are_found_on_new_people(real_data, entry, mean, median):
    real_data("imm-faces")
    scores = run("experiment=landmarks", "task.starts=1", entry=entry)["scores"]
    errors = [row["metrics"]["point_error"] for row in scores]
    assert np.mean(errors) < mean and np.median(errors) < median


def test_a_smile_is_truer_in_shape_and_texture_than_in_pixels(real_data):
    real_data("imm-faces")
    best, pixels, mean = (
        run("experiment=expressions", "task.every=8", entry=entry)["metrics"]["ssim"]
        for entry in ("best", "pixels", "mean")
    )
    assert best > pixels > mean
