import shutil

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTCollection, TTFont

from stylecontent import InputError
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.readers.typefaces import families, matplotlib_fonts


def load(**settings):
    return Fonts(**{"characters": "AHx"} | settings).load(None)


def folder_of(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        shutil.copy(matplotlib_fonts() / f"{name}.ttf", folder)
    return folder


def write_otf(file, boxes):
    """A font in which each character is a box of the given width and height, or is empty."""
    outlines = {}
    for name, box in ({".notdef": (500, 700)} | boxes).items():
        pen = T2CharStringPen(900, None)
        if box:
            pen.moveTo((0, 0))
            for corner in ((box[0], 0), box, (0, box[1])):
                pen.lineTo(corner)
            pen.closePath()
        outlines[name] = pen.getCharString()
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({ord(name): name for name in boxes})
    builder.setupCFF("Boxes", {}, outlines, {})
    builder.setupHorizontalMetrics(dict.fromkeys(outlines, (900, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Boxes", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(file)
    return file


def test_the_default_is_six_fonts_left_out_one_at_a_time():
    data = Fonts().load(None)
    assert data.values.shape == (6 * 62, 38, 38)
    assert "groups" not in data.meta and not data.notes


def test_an_otf_glyph_has_the_size_and_place_of_the_protocol(tmp_path):
    font = write_otf(tmp_path / "boxes.otf", {"H": (400, 800)})
    (image,) = load(path=font, characters="H", size=100).values
    assert image[:, 50].sum() == pytest.approx(55, abs=0.3)
    assert image[50].sum() == pytest.approx(27.5, abs=0.3)
    assert np.flatnonzero(image[:, 50] > 0.5).max() == 71
    assert image[:, :50].sum() == pytest.approx(image[:, 50:].sum(), rel=0.02)


def test_a_collection_gives_the_same_glyphs_as_its_fonts_in_nested_folders(tmp_path):
    loose = folder_of(tmp_path / "loose", "cmr10")
    folder_of(loose / "deeper", "cmtt10")
    (loose / "README.txt").write_text("Not a font.")
    collection = TTCollection()
    collection.fonts = [TTFont(file) for file in sorted(loose.rglob("*.ttf"))]
    collection.save(tmp_path / "both.ttc")
    together = load(path=tmp_path / "both.ttc")
    assert together.levels("font").tolist() == ["Cmr10", "Cmtt10"]
    np.testing.assert_array_equal(together.values, load(path=loose).values)
    assert set(load(path=tmp_path / "both.ttc", exclude="cmtt*").styles) == {"Cmr10"}


@pytest.mark.parametrize("kept", [0, 10, 3000])
def test_a_damaged_font_stops_the_run_unless_it_is_excluded(tmp_path, kept):
    folder_of(tmp_path, "cmr10")
    (tmp_path / "torn.ttf").write_bytes((tmp_path / "cmr10.ttf").read_bytes()[:kept])
    with pytest.raises(InputError, match=r"torn\.ttf cannot be read as a font"):
        load(path=tmp_path)
    assert set(load(path=tmp_path, exclude="TORN*").styles) == {"cmr10"}


@pytest.mark.parametrize("boxes", [{"H": (400, 800)}, {"H": (400, 800), "A": None}])
def test_a_glyph_that_is_absent_or_empty_stops_the_run(tmp_path, boxes):
    with pytest.raises(InputError, match=r'boxes\.otf has no glyph for "A"'):
        load(path=write_otf(tmp_path / "boxes.otf", boxes), characters="AH")


def test_symbol_fonts_are_named_and_left_out():
    data = load(path=matplotlib_fonts())
    assert len(data.levels("font")) == 21
    for name in ("cmex10", "cmmi10", "cmsy10", "STIXNonUni", "STIXSizOneSymReg"):
        assert name in data.notes[0]


def test_a_folder_of_nothing_but_symbol_fonts_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"cmex10.*No text font"):
        load(path=folder_of(tmp_path, "cmex10"))


def test_a_font_installed_twice_is_used_once_and_a_namesake_is_kept(tmp_path):
    for place in "abc":
        folder_of(tmp_path / place, "cmr10")
    shutil.copy(matplotlib_fonts() / "cmtt10.ttf", tmp_path / "c" / "cmr10.ttf")
    shutil.copy(tmp_path / "a" / "cmr10.ttf", tmp_path / "renamed.ttf")
    data = load(path=tmp_path)
    assert data.levels("font").tolist() == ["cmr10", "cmr10 (2)"]
    assert "second copies: cmr10, renamed" in data.notes[0]


def test_relatives_in_a_folder_never_leak_silently(tmp_path):
    alone = load(path=folder_of(tmp_path, "cmr10", "cmtt10"))
    assert "groups" not in alone.meta and "relatives" in alone.notes[0]
    mixed = load(path=folder_of(tmp_path, "DejaVuSans"))
    assert mixed.meta["groups"] == {"font": "family"}
    assert "Computer Modern (2)" in mixed.notes[0]


def test_clones_and_cuts_share_a_family():
    kin = {
        "Times": ["Times New Roman", "Nimbus Roman", "Liberation Serif", "FreeSerif"],
        "Helvetica": ["Arial Narrow", "Nimbus Sans", "Liberation Sans", "FreeSans"],
        "Courier": ["Courier New", "Nimbus Mono PS", "FreeMono"],
        "Computer Modern": ["cmr10", "CMU Serif"],
        "Open Sans": ["Open Sans", "Open Sans Condensed"],
        "Bookman": ["URW Bookman", "ITC Bookman"],
        "Gothic": ["URW Gothic"],
    }
    names = [name for members in kin.values() for name in members]
    assert families(names) == [family for family, members in kin.items() for _ in members]
