"""The vowels, digits and pose experiments, and the task on a user's table."""

import numpy as np
import pytest

from helpers import quoted, run
from stylecontent_plugins.tasks.classification import Classification


def accuracy(*overrides, entry=None):
    return run(*overrides, "workers=1", entry=entry)["metrics"]["accuracy"]


def test_the_nearest_neighbour_gets_the_published_260_of_462(real_data):
    real_data("deterding-vowel")
    assert accuracy("experiment=vowels", entry="nearest") == pytest.approx(260 / 462)


@pytest.mark.parametrize(
    ("folder", "overrides", "entry", "least"),
    [
        ("deterding-vowel", "experiment=vowels", "paper", 0.74),
        ("deterding-vowel", "experiment=vowels", "best", 0.885),
        ("deterding-vowel", "experiment=vowels task.split=null", "best", 0.90),
        ("deterding-vowel", "experiment=vowels task.equal_counts=true", "best", 0.94),
        ("peterson-barney", "experiment=vowels dataset=peterson_barney task.folds=4", "best", 0.94),
        ("fsdd", "experiment=digits", "best", 0.89),
        ("pointing04", "experiment=pose", "paper", 0.85),
        ("pointing04", "experiment=pose", "best", 0.95),
        ("pointing04", "experiment=pose dataset=pointing04_all task.folds=5", "best", 0.76),
    ],
)
def test_accuracy_on_public_data(real_data, folder, overrides, entry, least):
    real_data(folder)
    assert accuracy(*overrides.split(), entry=entry) >= least


def test_absent_classes_hurt_the_best_model_no_more_than_the_papers(real_data):
    real_data("deterding-vowel")
    draws = [("experiment=vowels", "task.absent=0.33", f"seed={seed}") for seed in range(3)]
    best, paper = (np.mean([accuracy(*d, entry=e) for d in draws]) for e in ("best", "paper"))
    assert best >= paper


def own_table(file, truth=None):
    """Four people say three words three times. `truth` relabels the last person's rows."""
    rng = np.random.default_rng(0)
    people, words, _ = np.indices((4, 3, 3)).reshape(3, -1)
    rows = 3 * np.eye(3)[words] + rng.normal(0, 0.3, (4, 3))[people] + rng.normal(0, 0.2, (36, 3))
    words[27:] = words[27:] if truth is None else truth
    lines = (f"p{p},w{w},{x},{y},{z}" for p, w, (x, y, z) in zip(people, words, rows, strict=True))
    file.write_text("\n".join(["who,word,x,y,z", *lines]))
    roles = "dataset.style=who", "dataset.content=word"
    return "dataset=table", quoted("dataset.path", file), *roles, "task=classification"


@pytest.mark.parametrize("entry", Classification.default_lineup)
def test_the_default_lineup_runs_on_a_users_table(tmp_path, entry):
    assert accuracy(*own_table(tmp_path / "words.csv"), "task.test=p3", entry=entry) == 1


def test_changing_the_hidden_labels_changes_no_answer(tmp_path):
    # With every label moved on by one, answers that stay as they were are all wrong.
    moved = own_table(tmp_path / "words.csv", truth=np.repeat([1, 2, 0], 3))
    assert accuracy(*moved, "task.test=p3") == 0
