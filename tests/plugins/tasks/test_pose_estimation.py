from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from stylecontent import Incompatible, Samples
from stylecontent_plugins.models.manifold import Manifold
from stylecontent_plugins.representations.pixel import Identity
from stylecontent_plugins.tasks.pose_estimation import Posed, PoseEstimation, pose_error


def objects(rng, poses, periods=None, count=3):
    """Each object is its own linear map of the sines and cosines of the pose."""
    poses = np.reshape(poses, (len(poses), -1)).astype(float)
    waves = np.hstack([np.cos(np.radians(poses)), np.sin(np.radians(poses))])
    maps = rng.normal(size=(count, waves.shape[1], 12))
    values = (waves @ maps + 3 * rng.normal(size=(count, 1, 12))).reshape(-1, 12)
    names = ["pan", "tilt"][: poses.shape[1]]
    label, view = np.divmod(np.arange(len(values)), len(poses))
    angles = dict(zip(names, poses[view].T, strict=True))
    meta = {"angles": names, "periods": periods or {}}
    return Samples(values, {"content": label, "style": view}, angles, meta=meta)


@pytest.mark.parametrize(
    ("poses", "periods", "every", "trained", "tolerance"),
    [
        (np.arange(0, 360, 7.3), {"pan": 360}, 6, 9, 0.01),
        (np.arange(-180, 181, 10), {"pan": 360}, 6, 7, 0.01),
        (np.arange(-50, 51, 5), None, 6, 5, 0.3),
        (list(product(range(-40, 41, 10), range(-30, 31, 10))), None, 2, 20, 0.3),
        (list(product(range(0, 360, 20), range(-30, 31, 10))), {"pan": 360}, 2, 36, 0.3),
        (list(product(range(-40, 41, 10), [15])), None, 2, 5, 0.3),
        (np.random.default_rng(0).uniform(-40, 40, (60, 2)), None, 2, 31, 1.5),
    ],
    ids=["periodic", "both ends", "open", "grid", "cylinder", "line", "scattered"],
)
def test_poses_between_the_training_views_are_found(rng, poses, periods, every, trained, tolerance):
    (episode,) = PoseEstimation(every=every).episodes(objects(rng, poses, periods), rng)
    assert len(episode.train) == 3 * trained
    assert not episode.query.factors and not episode.query.annotations
    answer = Manifold().fit(episode.train, rng).estimate_pose(episode.query)
    assert (answer.labels == episode.truth.labels).all()
    assert pose_error(answer, episode.truth) < tolerance


def test_errors_go_the_short_way_round_and_count_recognised_rows_only():
    truth = Posed(np.array(["a", "a"]), np.array([[359.0], [0]]), (360.0,))
    answer = Posed(np.array(["a", "b"]), np.array([[2.0], [90]]), (360.0,))
    assert pose_error(answer, truth) == 3
    assert pose_error(answer.take([1]), truth.take([1])) is None


def test_the_object_is_the_style_where_the_content_names_the_pose(rng):
    data = objects(rng, range(0, 90, 10)).with_roles(content="style")
    assert PoseEstimation().training(data).content == "content"


def test_apply_gives_each_row_an_object_and_its_angle(rng):
    data = objects(rng, range(0, 360, 10), {"pan": 360})
    task = PoseEstimation()
    fitted = Manifold().fit(data.take(task.trained(data)), rng)
    result = task.apply(fitted, Identity(image=False), data.query([35, 40], "style"))
    assert result.factors["predicted"].tolist() == ["0", "1"]
    np.testing.assert_allclose(result.annotations["pan"], [350, 40], atol=0.01)


def test_data_without_poses_or_without_views_to_test_are_refused(rng):
    with pytest.raises(Incompatible, match="at least three"):
        PoseEstimation().check(objects(rng, [0, 10]))
    with pytest.raises(Incompatible, match="give no pose"):
        PoseEstimation().check(replace(objects(rng, [0, 10, 20]), meta={}))
