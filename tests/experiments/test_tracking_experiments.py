"""Tracking from files to records, through `apply`, and on the public videos."""

import csv
import re
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

import stylecontent
from helpers import run
from stylecontent import InputError, checks
from stylecontent_plugins.datasets.moving import Moving, photograph
from stylecontent_plugins.datasets.videos import Videos
from stylecontent_plugins.models.adaptive import Adaptive
from stylecontent_plugins.readers.boxes import read_boxes
from stylecontent_plugins.readers.videos import Film
from stylecontent_plugins.tasks.tracking import Tracking

COUNT = 8
WHOLE = np.round(255 * photograph("astronaut")).astype(np.uint8)
FRAMES = [WHOLE[t : t + 96, 100 - 2 * t : 228 - 2 * t] for t in range(COUNT)]
BOXES = np.array([[20 + 2 * t, 24 - t, 48, 44] for t in range(COUNT)], float)
OTB = BOXES + np.array([1, 1, 0, 0])


def folder(path, frames="img", file="groundtruth_rect.txt", boxes=OTB, start=5):
    (path / frames).mkdir(parents=True)
    for number, frame in enumerate(FRAMES, start):
        Image.fromarray(frame).save(path / frames / f"{number}.png")
    np.savetxt(path / file, boxes, "%g", ",")
    return path


def film(file, rotation=0, mirrored=False):
    with av.open(str(file), "w") as container:
        stream = container.add_stream("mpeg4", 25, width=128, height=96, bit_rate=4_000_000)
        stream.set_display_rotation(rotation, hflip=mirrored)
        for frame in FRAMES:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.copy(), format="gray")))
        container.mux(stream.encode())
    np.savetxt(file.with_suffix(".txt"), BOXES, "%g", "\t")
    return file


def load(path, **settings):
    return Videos(path=path, **settings).load(None)


def table(file):
    with file.open() as stream:
        return list(csv.DictReader(stream))


def test_every_layout_gives_the_same_frames_and_boxes(tmp_path):
    folder(tmp_path / "otb")
    folder(tmp_path / "mil", "imgs", "mil_gt.txt", BOXES)
    folder(tmp_path / "deep" / "flat", ".", "groundtruth.txt", BOXES)
    film(tmp_path / "film.mp4")
    data = load(tmp_path)
    assert data.styles.tolist() == ["deep/flat", "film.mp4", "mil", "otb"]
    for name, video, course in zip(
        data.styles, data.values, data.annotations["course"], strict=True
    ):
        assert course.boxes == pytest.approx(BOXES)
        assert np.abs(255 * np.array([*video.frames()]) - FRAMES).mean() < (
            3 if "mp4" in name else 0.01
        )
        assert len(load(tmp_path / name)) == 1


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phones_video_is_turned_upright(tmp_path, turns, mirrored):
    frame = next(Film(film(tmp_path / "film.mp4", 90 * turns, mirrored)).frames())
    shown = np.rot90(FRAMES[0], turns)
    assert np.abs(255 * frame - (np.fliplr(shown) if mirrored else shown)).mean() < 3


def test_each_file_of_boxes_is_a_target(tmp_path):
    folder(tmp_path, file="groundtruth_rect.1.txt")
    np.savetxt(tmp_path / "groundtruth_rect.2.txt", BOXES)
    (tmp_path / "groundtruth_rect.3.txt").touch()
    assert len(load(tmp_path)) == 2


def test_unlabelled_frames_are_tracked_but_not_scored(tmp_path):
    boxes = np.vstack([BOXES, BOXES]) * (np.arange(2 * COUNT) % 7 == 0)[:, None]
    folder(tmp_path, "imgs", "a_gt.txt", boxes)
    metrics = run("experiment=tracking", "model=still", f"dataset.path={tmp_path}")["metrics"]
    assert metrics["centre_error"] == pytest.approx(np.hypot(14, 7) / 2)


def test_fewer_boxes_than_frames_need_a_start(tmp_path):
    folder(tmp_path, "imgs", "a_gt.txt", BOXES[2:6])
    with pytest.raises(InputError, match=r"8 frames, but .*a_gt.txt has 4 boxes.*dataset.first"):
        load(tmp_path)
    given = load(tmp_path, first=3).values[0]
    (tmp_path / "a_frames.txt").write_text("7,10")
    assert load(tmp_path).values[0] == given
    assert [file.stem for file in given.files] == ["7", "8", "9", "10"]


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3,4",
        "\ufeff1\t2\t3\t4\r\n\r\n",
        "x,y,width,height\n1.0, 2, 3, 4",
        " 1 2  3 4 ",
        "1;2;3;4;\n;;;",
    ],
)
def test_boxes_may_be_spelled_in_several_ways(tmp_path, text):
    (tmp_path / "a_gt.txt").write_text(text, "utf-8")
    assert read_boxes(tmp_path / "a_gt.txt").tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("groundtruth_rect.txt", "200,9,20,20\n" * COUNT, "outside the frames"),
        ("groundtruth_rect.txt", "9,9,1,20\n" * COUNT, "too small"),
        ("groundtruth_rect.txt", "0,0,0,0\n" * COUNT, "no box for the first frame"),
        ("groundtruth_rect.txt", "9,9,20,20\n9,9,20\n", "line 2"),
        ("img/9.png", "not a picture", "cannot be read"),
        ("img/9.png", Image.new("L", (50, 40)), "40 high and 50 wide"),
    ],
)
def test_bad_input_names_the_file(tmp_path, file, content, message):
    file = folder(tmp_path) / file
    file.write_text(content) if isinstance(content, str) else content.save(file)
    with pytest.raises(InputError, match=f"{re.escape(str(file))}.*{message}"):
        list(load(tmp_path).values[0].frames())


def test_a_video_without_boxes_or_pictures_is_named(tmp_path):
    film(tmp_path / "film.mp4").write_text("not a video")
    with pytest.raises(InputError, match=r"film\.mp4 cannot be read as a video"):
        load(tmp_path)
    (tmp_path / "film.txt").unlink()
    with pytest.raises(InputError, match=r"film\.mp4 has no boxes"):
        load(tmp_path)


def test_neither_later_boxes_nor_later_frames_change_an_answer(tmp_path):
    def track(path):
        (episode,) = Tracking().episodes(load(path), None)
        return Tracking().ask(Adaptive().fit(episode.train, None), None, episode.query).poses

    changed = folder(tmp_path / "b", boxes=[OTB[0]] + [[5, 5, 9, 9]] * 7)
    Image.fromarray(FRAMES[0]).save(changed / "img" / "12.png")
    same = (track(folder(tmp_path / "a")) == track(changed)).all(axis=(1, 2))
    assert same.tolist() == [True] * 7 + [False]


def test_a_run_draws_its_figures(tmp_path):
    words = ("experiment=tracking", f"dataset.path={film(tmp_path / 'film.mp4')}")
    assert run(*words, outputs=tmp_path / "out")["metrics"]["centre_error"] < 0.5
    (figures,) = tmp_path.glob("out/runs/*/figures")
    assert (figures / "success.png").exists()
    with Image.open(figures / "track1.gif") as animation:
        assert animation.n_frames == COUNT


def test_apply_writes_the_track_and_the_view(tmp_path):
    video, views = folder(tmp_path / "video"), tmp_path / "views"
    views.mkdir()
    for name, image in {"face": FRAMES[0][24:68, 20:68], "suit": WHOLE[150:200, 80:140]}.items():
        Image.fromarray(image).save(views / f"{name}.png")
    words = (f"dataset.path={video}", f"dataset.views={views}", "model=eigentracker")
    stylecontent.fit("experiment=tracking", *words).save(tmp_path / "model")
    pipeline = stylecontent.load(tmp_path / "model")
    pipeline.apply_to_files(video, tmp_path / "own", False, {})
    (video / "groundtruth_rect.txt").unlink()
    pipeline.apply_to_files(
        video, tmp_path / "a.csv", False, {"dataset": {"box": [20, 24, 48, 44]}}
    )
    rows = table(tmp_path / "a.csv")
    assert rows == table(tmp_path / "own" / "track.csv")
    boxes = [[float(row[name]) for name in ("x", "y", "width", "height")] for row in rows]
    assert boxes == pytest.approx(BOXES, abs=0.5)
    assert {(row["view"], row["lost"]) for row in rows[1:]} == {("face", "0")}
    for box, message in (None, "no files"), ([1, 2], "not valid"), ([500, 2, 9, 9], "outside"):
        with pytest.raises(InputError, match=message):
            pipeline.apply_to_files(video, tmp_path / "b.csv", False, {"dataset": {"box": box}})


@pytest.mark.parametrize("name", ["adaptive", "eigentracker", "still"])
def test_the_plugins_keep_the_rules(tmp_path, name):
    checks.check(name, "experiment=tracking", f"dataset.path={folder(tmp_path)}")


def test_the_occluder_covers_its_share_of_the_box(tmp_path, rng):
    for view in range(4):
        Image.fromarray(FRAMES[view]).save(tmp_path / f"obj1__{view}.png")
    data = Moving(path=tmp_path, frames=3).load(rng)
    scene = replace(data.values[0], occluder=np.full((240, 320), 2.0))
    shares = [
        np.mean(frame[y : y + h, x : x + w] == 2)
        for frame, (x, y, w, h) in zip(
            scene.frames(), data.annotations["course"][0].boxes.round().astype(int), strict=True
        )
    ]
    assert shares == pytest.approx([0, 0.3, 0], abs=0.02)


def test_the_public_videos_are_tracked(real_data):
    real_data("otb-david"), real_data("mil-faceocc2")
    scores = {row["unit"]: row["metrics"]["auc"] for row in run("experiment=tracking")["scores"]}
    assert scores["otb-david"] > 0.68
    assert scores["mil-faceocc2"] > 0.82


def test_turning_objects_are_followed_and_their_views_told(real_data):
    real_data("coil-20")
    metrics = run("experiment=turning", "dataset.objects=2", "dataset.frames=45")["metrics"]
    assert metrics["auc"] > 0.9
    assert metrics["view_error"] < 10  # The step between the learned views.
