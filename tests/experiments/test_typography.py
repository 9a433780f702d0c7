from functools import cache

import pytest

from helpers import quoted, run
from stylecontent_plugins.readers.typefaces import matplotlib_fonts


@cache
def ssim(entry, *overrides):
    return run("experiment=fonts", *overrides, entry=entry)["metrics"]["ssim"]


def test_the_papers_method_beats_pixels_and_the_nearest_font():
    assert ssim("paper") >= 0.80
    assert ssim("paper") > max(ssim("nearest"), ssim("paper_on_pixels"), ssim("mean"))
    assert ssim("selected") >= ssim("paper")


def test_the_aligned_model_draws_the_six_fonts():
    assert ssim("best") >= 0.905


def test_the_aligned_model_draws_a_sample_of_the_21_fonts():
    assert ssim("best", "dataset=fonts21", "task.every=4") >= 0.93


@pytest.mark.parametrize("split", ["withhold=[a-z]", "withhold=[0-9]", "observe=[R-V]"])
def test_the_aligned_model_wins_on_other_splits(split):
    best, paper, nearest = (ssim(entry, f"task.{split}") for entry in ("best", "paper", "nearest"))
    assert best > max(paper, nearest) + 0.02


@pytest.mark.parametrize("representation", ["distance", "transport"])
def test_equation_6_does_better_on_shape_codes_than_on_pixels(representation):
    coded = ssim(None, "model=regularized", f"representation={representation}")
    assert coded > ssim(None, "model=regularized") + 0.03


def test_a_folder_is_scored_by_family_and_drawn(tmp_path):
    folder = quoted("dataset.path", matplotlib_fonts())
    words = (folder, "dataset.characters=AEHO", "model=nearest", "task.every=2")
    record = run("experiment=fonts", *words, outputs=tmp_path)
    assert {score["unit"] for score in record["scores"]} == {"DejaVu", "Times", "Computer Modern"}
    assert {file.name for file in tmp_path.rglob("*.png")} == {"sheet.png", "styles.png"}
