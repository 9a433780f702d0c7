import numpy as np
import pytest
from PIL import Image

from stylecontent import InputError
from stylecontent_plugins.datasets.faces import Faces
from stylecontent_plugins.datasets.objects import Objects


def fill(folder, *names, pixels=None):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        image = Image.new("L", (6, 8)) if pixels is None else Image.fromarray(pixels)
        image.save(folder / name, "PNG")


def test_pointing_is_cropped_to_its_boxes_in_the_makers_archive(tmp_path, rng):
    pixels = rng.integers(256, size=(60, 80), dtype=np.uint8)
    stems = [f"Personne07/personne07{rest}" for rest in ("100-90+0", "122-30+60", "246+0+0")]
    fill(tmp_path, "Front/personne07146+0+0.jpg", *(f"{s}.jpg" for s in stems), pixels=pixels)
    for stem, x in zip(stems, (50, 50, 9), strict=True):
        (tmp_path / f"{stem}.txt").write_text(
            f"{stem}.jpg\r\n\r\nFace\r\n{x}\r\n20\r\n22\r\n32\r\n"
        )
    data = Faces(path=tmp_path).load(None)
    assert np.allclose(data.values[0] * 255, pixels[4:36, 39:61])
    assert np.allclose(data.values[1] * 255, np.pad(pixels[4:36, :20], [(0, 0), (2, 0)], "edge"))
    assert data.styles.tolist() == ["07", "07"]
    assert data.contents.tolist() == ["tilt-30_pan+60", "tilt+0_pan+0"]
    assert [data.annotations[name].tolist() for name in data.meta["angles"]] == [[-30, 0], [60, 0]]
    assert len(Faces(path=tmp_path, poses="all").load(None)) == 3
    (tmp_path / f"{stems[1]}.txt").write_text("Face\n")
    with pytest.raises(InputError, match=r"60\.txt cannot be read as a face box"):
        Faces(path=tmp_path).load(None)


def test_yale_leaves_out_ambient_and_bad_images(tmp_path):
    ends = ["A+000E+00.pgm", "A-035E+15.pgm", "A+130E+20.pgm", "_Ambient.pgm", "A+050E+00.pgm.bad"]
    fill(tmp_path, *(f"CroppedYale/yaleB11/yaleB11_P00{end}" for end in ends))
    data = Faces(path=tmp_path).load(None)
    assert (data.styles.tolist(), data.shape) == (["A+000E+00", "A-035E+15"], (40, 24))
    assert data.annotations["azimuth"].tolist() == [0, -35]
    assert Faces(path=tmp_path, lights="all", size="native").load(None).values.shape == (3, 8, 6)
    assert len(Faces(path=tmp_path, lights="paper").load(None)) == 1


def test_orl_is_in_order_of_number(tmp_path):
    fill(tmp_path, "s10/1.pgm", "s2/10.pgm", "s2/9.pgm")
    data = Faces(path=tmp_path).load(None)
    assert (data.contents.tolist(), data.styles.tolist()) == (["2", "2", "10"], ["9", "10", "1"])


def test_an_unknown_layout_points_to_images(tmp_path):
    fill(tmp_path, "ann/left.png")
    with pytest.raises(InputError, match=r"ann/left\.png\. Use dataset=images"):
        Faces(path=tmp_path).load(None)


@pytest.mark.parametrize("views", [(0, 5, 71), (0, 25, 355)])
def test_coil_20_and_coil_100_give_degrees(tmp_path, views):
    fill(tmp_path, *(f"obj3__{view}.png" for view in views))
    data = Objects(path=tmp_path).load(None)
    assert data.annotations["angle"].tolist() == [0, 25, 355]
    assert data.meta["periods"] == {"angle": 360}


@pytest.mark.parametrize(
    ("name", "folder", "table", "shape"),
    [
        ("pointing04", "pointing04", (15, 15), (32, 22)),
        ("pointing04_all", "pointing04", (15, 45), (32, 22)),
        ("yale_b", "extended-yale-b-cropped", (15, 28), (40, 24)),
        ("orl", "orl-faces", (10, 30), (112, 92)),
        ("objects", "coil-20", (72, 15), (128, 128)),
    ],
)
def test_each_public_set_fills_its_table(real_data, preset, name, folder, table, shape):
    real_data(folder)
    data = preset(name)
    assert np.array_equal(data.table().counts, np.ones(table))
    assert data.shape == shape
    assert 0 <= data.values.min() < 0.2 < 0.8 < data.values.max() <= 1


def test_a_missing_set_gives_the_command_that_fetches_it(tmp_path, monkeypatch, preset):
    monkeypatch.setenv("STYLECONTENT_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"stylecontent data fetch orl-faces$"):
        preset("orl")
