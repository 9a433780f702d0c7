import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from stylecontent import InputError
from stylecontent.cache import Cache
from stylecontent_plugins.datasets.images import Images
from stylecontent_plugins.readers import files
from stylecontent_plugins.readers.pictures import ImageReader

GREY = (np.arange(24).reshape(4, 6) * 10).astype(np.uint8)
NAMES = ["01/a_1.png", "01/b_10.png", "01/b_9.png", "NA/A_1.PNG"]
PATTERN = "{style}/{content}_{take}.png"


def save(file, pixels=GREY, **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(file, **options)
    return file


@pytest.fixture
def folder(tmp_path):
    for number, name in enumerate(NAMES):
        save(tmp_path / name, GREY + number)
    return tmp_path


def load(path, **settings):
    return Images(path=path, **{"pattern": PATTERN} | settings).load(None)


def test_labels_come_from_paths_as_written_and_strays_do_no_harm(folder):
    (folder / "__MACOSX").mkdir()
    for stray in (".DS_Store", "01/._a_1.png", "01/Thumbs.db", "notes.txt", "__MACOSX/a_1.png"):
        (folder / stray).write_text("stray")
    (folder / "01/up").symlink_to(folder)
    data = load(folder, angles=["take"], periods={"take": 360})
    assert data.styles.tolist() == ["01", "01", "01", "NA"]
    assert data.contents.tolist() == ["a", "b", "b", "A"]
    assert data.annotations["take"].tolist() == [1, 9, 10, 1]
    assert np.allclose(data.values * 255, [GREY + number for number in (0, 2, 1, 3)])
    assert (data.kind, data.meta) == ("image", {"angles": ["take"], "periods": {"take": 360}})


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("8.png", GREY),
        ("16.png", GREY.astype(np.uint16) * 257),
        ("16.pgm", GREY.astype(np.uint16) * 257),
        ("16.tif", (GREY.astype(np.uint16) * 257).astype(">u2")),
        ("float.tif", (GREY / 255).astype(np.float32)),
        ("colour.bmp", np.dstack([GREY] * 3)),
        ("palette.gif", GREY),
        ("black on nothing.png", np.dstack([0 * GREY] * 3 + [255 - GREY])),
        ("grey and alpha.png", np.dstack([0 * GREY, 255 - GREY])),
    ],
)
def test_every_depth_and_mode_gives_the_same_picture(tmp_path, name, pixels):
    file = save(tmp_path / name, pixels)
    assert np.allclose(ImageReader().read(file), GREY / 255, atol=1e-6)
    assert np.allclose(ImageReader(colour=True).read(file), np.dstack([GREY / 255] * 3))


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_photograph_taken_sideways_is_turned_upright(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned a quarter clockwise.
    file = save(tmp_path / name, np.rot90(GREY), exif=exif)
    assert np.allclose(ImageReader().read(file), GREY / 255)


def test_ink_is_one(folder):
    data = load(folder, ink=True)
    assert data.meta["ink"]
    assert np.allclose(data.values, 1 - load(folder).values)


def test_an_odd_size_is_named_even_if_it_comes_first(folder):
    save(folder / NAMES[0], GREY.T)
    with pytest.raises(InputError, match=r"a_1\.png is 6 high and 4 wide.*size=\[4,6\]"):
        load(folder)
    assert load(folder, size=[2, 3]).shape == (2, 3)


def test_a_truncated_image_is_named(folder):
    file = folder / NAMES[1]
    file.write_bytes(file.read_bytes()[:45])
    with pytest.raises(InputError, match=r"b_10\.png cannot be read as an image"):
        load(folder)


def test_a_file_off_the_pattern_is_named_until_it_is_excluded(folder):
    save(folder / "old/sheet.jpg")
    with pytest.raises(InputError, match=r"sheet\.jpg does not match"):
        load(folder)
    for exclude in ("old", "*.jpg", "old/sheet.jpg"):
        assert len(load(folder, exclude=exclude)) == 4


def test_a_name_that_splits_two_ways_is_not_guessed(folder):
    save(folder / "NA/left_eye_2.png")
    with pytest.raises(InputError, match='content could be "left" or "left_eye"'):
        load(folder)
    assert "left_eye" in load(folder, pattern="{style}/{content}_{take:d}.*").contents


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pattern": "{style}/{content.png"}, "has a fault"),
        ({"pattern": "{person}/{content}.png"}, "has no {style}"),
        ({"pattern": "{style}/{content}/*.*"}, "nor does any other file"),
        ({"angles": ["content"]}, 'content is "a", which is not a number'),
        ({"periods": {"take": 360}}, "dataset.angles"),
        ({"exclude": ["*"]}, "leaves no file"),
    ],
)
def test_a_wrong_setting_is_explained(folder, settings, message):
    with pytest.raises(InputError, match=message):
        load(folder, **settings)


def test_a_manifest_labels_files_and_is_part_of_the_cache_key(folder):
    manifest = folder / "list.csv"
    manifest.write_text("Photos\nFile;Who;Pose;pan\nNA\\A_1.PNG;NA;up;7,5\n01/a_1.png;01;Up;-15\n")
    dataset = Images(path=manifest, style="who", content="pose", angles=["pan"])
    data = Cache(1).data(dataset, 0).samples
    assert np.allclose(data.values * 255, [GREY + 3, GREY])
    assert (data.styles.tolist(), data.contents.tolist()) == (["NA", "01"], ["up", "Up"])
    assert data.annotations["pan"].tolist() == [7.5, -15]
    manifest.write_text(manifest.read_text().replace("Up", "down"))
    assert Cache(1).data(dataset, 0).samples.contents[1] == "down"


def test_a_manifest_finds_an_accent_in_either_spelling(tmp_path):
    joined, apart = "\xe9", "e\N{COMBINING ACUTE ACCENT}"
    for name in (f"{joined}1.png", f"{apart}2.png"):
        save(tmp_path / name)
    rows = f"file,style,content\n{apart}1.png,{apart},a\n{joined}2.png,{joined},b\n"
    (tmp_path / "list.csv").write_text(rows, "utf-8")
    assert load(tmp_path / "list.csv").styles.tolist() == [joined, joined]


@pytest.mark.parametrize(
    ("second", "message"), [("gone.png", 'row 3 names "gone.png"'), ("01/a_1.png", "rows 2 and 3")]
)
def test_a_manifest_row_without_its_own_file_is_named(folder, second, message):
    (folder / "list.csv").write_text(f"file,style,content\n01/a_1.png,a,b\n{second},c,d\n")
    with pytest.raises(InputError, match=message):
        load(folder / "list.csv")


def test_images_too_large_for_memory_are_refused_before_they_are_read(folder, monkeypatch):
    monkeypatch.setattr(files, "memory", lambda: 500)
    with pytest.raises(InputError, match="4 images of 4 by 6 pixels would need"):
        Images(path=folder, pattern=PATTERN).sources()
    assert len(load(folder, size=[2, 2])) == 4


@pytest.mark.parametrize("suffix", [".tif", ".gif", ".png", ".webp"])
def test_a_file_of_several_frames_is_refused_by_name(tmp_path, suffix):
    others = [Image.fromarray(255 - GREY), Image.fromarray(GREY // 2)]
    file = save(tmp_path / f"stack{suffix}", save_all=True, append_images=others)
    with pytest.raises(InputError, match=rf"stack\{suffix} holds 3 pages or frames"):
        ImageReader().read(file)


def test_a_preview_is_no_further_frame(tmp_path):
    preview = Image.fromarray(GREY[::2, ::2])
    camera = save(tmp_path / "a.jpg", format="MPO", save_all=True, append_images=[preview])
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as scan:
        Image.fromarray(GREY).save(scan, "TIFF")
        scan.newFrame()
        preview.save(scan, "TIFF", tiffinfo={254: 1})
    for file in (camera, tmp_path / "a.tif"):
        assert np.allclose(ImageReader().read(file), GREY / 255, atol=0.03)


def test_sixteen_bits_may_count_from_white_or_have_a_transparent_shade(tmp_path):
    deep = GREY.astype(np.uint16) * 257
    negative = save(tmp_path / "a.tif", 65535 - deep, tiffinfo={262: 0})
    assert np.allclose(ImageReader().read(negative), GREY / 255)
    holed = save(tmp_path / "a.png", deep, transparency=0)
    assert np.allclose(ImageReader().read(holed), np.where(GREY, GREY / 255, 1))


def test_a_format_that_is_not_read_is_refused_and_not_passed_over(folder):
    (folder / "01/c_1.heic").write_text("a phone's")
    with pytest.raises(InputError, match=r"c_1\.heic .* Save it as JPEG or PNG"):
        load(folder, pattern="{style}/{content}_{take}.*")
    with pytest.raises(InputError, match="unknown kind"):
        ImageReader().read(save(folder / "drawing.png", format="EPS"))
