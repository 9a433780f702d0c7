"""The trackers on known motion. Frames are drawn by Pillow, which they do not use."""

import gc
import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy import ndimage

from stylecontent import Samples
from stylecontent_plugins.algorithms.boxes import box_of, corners, overlap, pose_of, success
from stylecontent_plugins.algorithms.correlation import CorrelationFilter
from stylecontent_plugins.algorithms.eigentracking import fit_pyramid
from stylecontent_plugins.algorithms.windows import window
from stylecontent_plugins.datasets.moving import Scene, photograph, wander
from stylecontent_plugins.models.adaptive import Adaptive
from stylecontent_plugins.models.eigentracker import Eigentracker
from stylecontent_plugins.tasks.tracks import Views, objects

FACE = photograph("astronaut")[10:74, 110:174]
CAT = photograph("chelsea")[60:188:2, 80:208:2]
MODELS = pytest.mark.parametrize("model", [Adaptive, Eigentracker])


def scene(count, covered=0.0, seed=0, images=(FACE,), shown=None):
    images, poses = np.array(images), wander(count, np.random.default_rng(seed))
    shown = np.zeros(count, int) if shown is None else shown
    covered = covered * (np.arange(count) >= count // 3)
    behind, before = photograph("coffee"), photograph("chelsea")
    return Scene(images, np.ones_like(images), shown, poses, behind, before, covered)


def begin(model, frame, pose, views=None):
    return model().fit(Samples(objects([views or Views()])), None).follow(frame, pose)


def follow(model, frames, pose, views=None):
    frames = iter(frames)
    return list(map(begin(model, next(frames), pose, views), frames))


def errors(sightings, poses):
    found = np.array([sighting.pose for sighting in sightings])
    return np.linalg.norm(corners(found) - corners(poses), axis=-1).mean(axis=1)


def test_overlap_counts_pixels(rng):
    for boxes in rng.integers(1, 9, (50, 2, 4)):
        a, b = ({(x + i, y + j) for i, j in np.ndindex(w, h)} for x, y, w, h in boxes)
        assert overlap(*boxes) == pytest.approx(len(a & b) / len(a | b))
        assert box_of(pose_of(boxes[0])) == pytest.approx(boxes[0])


def test_the_area_under_the_success_curve_is_near_the_mean_overlap(rng):
    overlaps = rng.uniform(0.1, 0.9, 2000)
    assert success(overlaps).mean() == pytest.approx(overlaps.mean(), abs=0.01)
    assert success(np.ones(3)).mean() == pytest.approx(20 / 21)


def test_a_window_is_scipys_bilinear_sample_even_past_the_border(rng):
    frame = rng.random((30, 40), np.float32)
    pose = np.array([[20, 5, 33.3], [-4, 18, 6.1], [0, 0, 1]])
    v, u = (np.indices((24, 20)) + 0.5) / np.reshape((24, 20), (2, 1, 1)) - 0.5
    x, y, _ = np.tensordot(pose, [u, v, np.ones_like(u)], 1) - 0.5
    expected = ndimage.map_coordinates(frame, [y, x], order=1, mode="nearest")
    assert window(frame, pose, (24, 20)) == pytest.approx(expected, abs=1e-4)


def test_a_coarse_window_averages(rng):
    frame = rng.random((32, 32), np.float32)
    means = frame.reshape(8, 4, 8, 4).mean(axis=(1, 3))
    assert window(frame, pose_of([0, 0, 32, 32]), (8, 8)) == pytest.approx(means, abs=1e-5)


def test_one_set_of_codes_rebuilds_every_level(rng):
    views = [rng.random((5, 2, side, side)) for side in (3, 6)]
    levels, codes = fit_pyramid(views, rank=9)
    for level, stack in zip(levels, views, strict=True):
        rebuilt = level.mean + (codes @ level.basis).reshape(stack.shape)
        assert rebuilt == pytest.approx(stack, abs=1e-4)


def test_the_filter_finds_a_long_shift():
    frame, pose = photograph("astronaut"), pose_of([120, 60, 50, 64])
    found, _ = CorrelationFilter(frame, pose).find(np.roll(frame, (-17, 26), (0, 1)), pose)
    assert (found - pose)[:2, 2] == pytest.approx([26, -17], abs=2)


@MODELS
@pytest.mark.parametrize("covered", [0, 0.3])
@pytest.mark.parametrize(("seed", "image"), [(0, FACE), (1, CAT[::-1])], ids=["face", "cat"])
def test_known_affine_motion_is_found_to_half_a_pixel(model, covered, seed, image):
    video = scene(60, covered, seed, [image])
    sightings = follow(model, video.frames(), video.poses[0])
    assert errors(sightings, video.poses[1:]).mean() < 0.5
    assert not any(sighting.lost for sighting in sightings)


def test_the_learned_view_is_told_as_it_changes():
    images = [(1 - share) * FACE + share * CAT for share in np.linspace(0, 1, 6)]
    video = scene(36, 0.3, images=images, shown=np.arange(36) // 6)
    views = Views(tuple(images), tuple(video.masks))
    sightings = follow(Eigentracker, video.frames(), video.poses[0], views)
    assert [sighting.view for sighting in sightings] == video.shown[1:].tolist()
    assert errors(sightings, video.poses[1:]).mean() < 0.5


@MODELS
def test_a_target_that_vanishes_is_lost(model):
    video = scene(10)
    sightings = follow(model, [*video.frames(), *[video.background] * 5], video.poses[0])
    assert [sighting.lost for sighting in sightings] == [False] * 9 + [True] * 5
    assert max(s.confidence for s in sightings[9:]) < min(s.confidence for s in sightings[:9])


def test_a_lost_target_is_found_again_elsewhere():
    video, far = scene(10), pose_of([10, 160, 64, 64])
    back = next(replace(video, poses=np.tile(far, (10, 1, 1))).frames())
    sightings = follow(Adaptive, [*video.frames(), video.background, *[back] * 20], video.poses[0])
    assert sightings[9].lost
    assert not sightings[-1].lost
    assert errors(sightings[-1:], far) < 0.5


@MODELS
@pytest.mark.parametrize("box", [[0, 0, 2, 2], [-20, -10, 80, 60], [3, 9, 36, 2], [38, 0, 2, 30]])
def test_odd_boxes_on_blank_and_noisy_frames_give_finite_answers(model, box, rng):
    blank, noise = np.zeros((9, 30, 40), np.float32), rng.random((9, 30, 40), np.float32)
    for frames in ([*blank, *noise], [*noise, *blank]):
        for sighting in follow(model, frames, pose_of(box)):
            assert np.isfinite(sighting.pose).all()
            assert 0 <= sighting.confidence <= 1


def test_memory_does_not_grow_with_the_video():
    video = scene(400)
    frames, held = video.frames(), []
    see = Adaptive(memory=6).fit(None, None).follow(next(frames), video.poses[0])
    tracemalloc.start()
    for length in (100, 296):
        for frame in islice(frames, length):
            see(frame)
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 30_000  # A single view takes 10,000 bytes.
