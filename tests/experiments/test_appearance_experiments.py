import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from helpers import run
from stylecontent import checks
from stylecontent_plugins.datasets.faces import Faces
from stylecontent_plugins.models.eigenfaces import Eigenfaces
from stylecontent_plugins.tasks.recognition import Recognition


def test_eigenfaces_predict_as_scikit_learn_does(real_data, rng):
    (episode,) = Recognition().episodes(Faces(path=real_data("orl-faces")).load(rng), rng)
    peer = make_pipeline(PCA(40, svd_solver="full"), KNeighborsClassifier(1))
    expected = peer.fit(episode.train.vectors, episode.train.contents).predict(
        episode.query.vectors
    )
    answer = Eigenfaces().fit(episode.train, rng).recognize(episode.query)
    np.testing.assert_array_equal(answer.labels, expected)


def test_the_discriminant_names_faces_and_rejects_strangers(real_data):
    real_data("orl-faces")
    assert run("experiment=eigenfaces")["metrics"]["accuracy"] >= 0.98
    metrics = run("experiment=eigenfaces", "task.unknown=0.3")["metrics"]
    assert min(metrics["known_accuracy"], metrics["unknown_rejected"]) >= 0.9


def test_no_occluder_captures_the_masked_model(real_data, tmp_path):
    real_data("orl-faces")
    metrics = run("experiment=occlusion", outputs=tmp_path)["metrics"]
    apart = [metrics[f"accuracy_{kind}"] for kind in ("black", "noise", "photograph")]
    assert min(apart) >= 0.85
    assert metrics["accuracy"] == pytest.approx(np.mean(apart))
    assert {"eigenfaces", "black", "photograph"} <= {file.stem for file in tmp_path.rglob("*.png")}


@pytest.mark.parametrize(("entry", "degrees"), [("paper", 3.4), ("best", 1.6)])
def test_manifolds_find_objects_and_angles(real_data, entry, degrees):
    real_data("coil-20")
    metrics = run("experiment=objects", entry=entry)["metrics"]
    assert metrics["accuracy"] >= 0.995 and metrics["pose_error"] <= degrees


def test_interpolating_pan_and_tilt_beats_the_nearest_view(real_data, tmp_path):
    real_data("pointing04")
    words = ("experiment=objects", "dataset=pointing04_all", "task.every=2")
    paper = run(*words, entry="paper", outputs=tmp_path)["metrics"]
    assert paper["pose_error"] < 0.8 * run(*words, entry="nearest")["metrics"]["pose_error"]
    assert list(tmp_path.rglob("manifolds.png"))


@pytest.mark.parametrize("name", ["eigenfaces", "discriminant", "robust", "masked"])
def test_recognisers_keep_the_rules(real_data, name):
    real_data("orl-faces")
    checks.check(name, "experiment=occlusion", "dataset.size=[28,23]")


def test_manifolds_keep_the_rules(real_data):
    real_data("coil-20")
    checks.check("cropped", "experiment=objects", "dataset.size=[16,16]", "representation.size=16")
