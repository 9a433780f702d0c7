import numpy as np
import pytest

from landmarked import text, write_folder
from stylecontent import InputError
from stylecontent_plugins.datasets.landmarks import Landmarks


def load(path, **settings):
    return Landmarks(path=path, **settings).load(None)


@pytest.mark.parametrize("suffix", [".asf", ".pts", ".csv"])
def test_each_format_gives_the_same_points(tmp_path, suffix):
    shapes = write_folder(tmp_path, suffix, people=2)
    data = load(tmp_path)
    assert np.allclose(data.annotations["landmarks"], shapes)
    assert data.styles.tolist() == ["01"] * 3 + ["02"] * 3
    assert data.contents.tolist() == ["1", "2", "3"] * 2


def test_a_table_is_read_by_its_column_names(tmp_path):
    shapes = write_folder(tmp_path, people=1)
    lines = [["File", *(f"{axis}_{point}" for axis in "YX" for point in range(1, 13))]]
    lines += [[f"01-{i + 1}m.png", *shape[:, ::-1].T.ravel()] for i, shape in enumerate(shapes)]
    (tmp_path / "all.csv").write_text("\n".join(";".join(map(str, line)) for line in lines))
    data = load(tmp_path / "all.csv", exclude=["01-2*"], decimal="point")
    assert np.allclose(data.annotations["landmarks"], shapes[[0, 2]])
    assert set(data.factors) == {"person", "condition"}


def test_images_with_other_names_each_count_as_a_person_and_the_user_is_told(tmp_path):
    write_folder(tmp_path, people=1)
    for file in list(tmp_path.iterdir()):
        file.rename(tmp_path / f"hand{file.name}")
    data = load(tmp_path, eyes="standard")
    assert len(data.levels("person")) == 3
    assert "eyes" not in data.meta
    assert "another person" in data.notes[0] and "radius" in data.notes[1]


def test_a_crop_carries_its_landmarks_along(tmp_path):
    write_folder(tmp_path, people=1)
    data = load(tmp_path, crop=64)
    for image, points in zip(data.values, data.annotations["landmarks"], strict=True):
        for share, shade in ((0.75, 200), (1.2, 40)):
            x, y = np.rint(31.5 + share * (points - 31.5)).astype(int).T
            assert np.allclose(255 * image[y, x], shade, atol=3)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda points: text(".pts", points[1:], ()), "has 11 landmarks, but 2 of the 3"),
        (lambda points: text(".pts", points + 500, ()), "outside its image"),
        (lambda points: text(".pts", points / 100, ()), "one spot"),
        (lambda points: text(".pts", points * np.nan, ()), "line 4"),
        (lambda points: text(".pts", points, ()).replace(" 12\n", " 13\n"), "announces 13"),
        (lambda points: "", "is empty"),
    ],
)
def test_a_bad_landmark_file_is_named(tmp_path, spoil, message):
    shapes = write_folder(tmp_path, people=1)
    (tmp_path / "01-1m.pts").write_text(spoil(shapes[0]))
    with pytest.raises(InputError, match=rf"01-1m\.pts.*{message}"):
        load(tmp_path)


def test_an_image_needs_exactly_one_landmark_file(tmp_path):
    write_folder(tmp_path, people=1)
    (tmp_path / "01-2m.pts").rename(tmp_path / "01-3m.asf")
    with pytest.raises(InputError, match=r"01-2m\.png has no landmarks"):
        load(tmp_path)
    with pytest.raises(InputError, match=r"01-3m\.png has both"):
        load(tmp_path, exclude=["01-2*"])


def test_eyes_must_be_among_the_points(tmp_path):
    write_folder(tmp_path, people=1)
    with pytest.raises(InputError, match="from 0 to 11"):
        load(tmp_path, eyes=[[0, 3], [10, 12]])
