from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from stylecontent import Incompatible, InputError, Samples, archive
from stylecontent_plugins.algorithms.similarity import iou, ssim
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.models.aligned import Aligned, FittedAligned
from stylecontent_plugins.models.nearest import Nearest

WANTED, CHARACTERS = np.array(list("ABE")), "ABELNOPRTV"


@pytest.fixture(scope="module")
def fonts():
    return Fonts(characters=CHARACTERS).load(None)


def trial(data, font="STIXGeneral", model=None, train=None):
    """What the model draws for `font`, and the truth. `train` masks the usable rows."""
    own, wanted = data.styles == font, np.isin(data.contents, WANTED)
    fitted = (model or Aligned()).fit(data.take(~own if train is None else train), None)
    drawn = fitted.extrapolate(data.take(own & ~wanted), WANTED)
    return drawn.reshape(-1, *data.shape), data.values[own & wanted]


def holes(image):
    return ndimage.label(image < 0.25)[1] - 1


def test_a_font_that_was_trained_on_is_drawn_as_it_is(fonts):
    assert ssim(*trial(fonts, train=np.ones(len(fonts), bool))) > 0.98


def test_one_upright_font_teaches_its_bold_oblique():
    data = Fonts(names=["DejaVuSans", "DejaVuSans-BoldOblique"], characters=CHARACTERS).load(None)
    assert iou(*trial(data, "DejaVuSans-BoldOblique")) > 0.8
    assert iou(*trial(data, "DejaVuSans-BoldOblique", Nearest())) < 0.5


@pytest.mark.parametrize("size", [38, 128])
def test_glyphs_are_in_one_piece_with_their_counters_and_sharp_edges(size):
    data = Fonts(characters=CHARACTERS, size=size).load(None)
    drawn, true = trial(data)
    assert ssim(drawn, true) > ssim(*trial(data, model=Nearest())) + 0.03
    assert [ndimage.label(image > 0, np.ones((3, 3)))[1] for image in drawn] == [1, 1, 1]
    assert [holes(image) for image in drawn[:2]] == [1, 2]
    grey = [np.sum((images > 0.1) & (images < 0.9)) for images in (drawn, true)]
    assert grey[0] < 1.4 * grey[1]


@pytest.mark.parametrize("sources", [2, 30])
def test_training_fonts_may_lack_glyphs(fonts, rng, sources):
    gains = []
    for _ in range(4):
        kept = (fonts.styles != "STIXGeneral") & (rng.random(len(fonts)) > 0.3)
        # Only one font, which is unlike the new one, has a B.
        kept[fonts.contents == "B"] = fonts.styles[fonts.contents == "B"] == "DejaVuSansMono"
        drawn, true = trial(fonts, model=Aligned(sources=sources), train=kept)
        gains.append(ssim(drawn, true) - ssim(*trial(fonts, model=Nearest(), train=kept)))
        assert holes(drawn[1]) == 2
    assert np.mean(gains) > 0.02


def test_blank_glyphs_one_example_and_oblong_frames_are_no_trouble():
    data = Fonts(characters="ABE H", size=24).load(None)
    data = replace(data, values=data.values[:, :, 2:-2])
    fitted = Aligned().fit(data.take(data.styles != "cmss10"), None)
    for shown, wanted in ("H ", " H"):
        example = data.take((data.styles == "cmss10") & (data.contents == shown))
        blank, letter = fitted.extrapolate(example, np.array([wanted, "E"]))
        assert np.isfinite([blank, letter]).all()
        assert shown == " " or (blank.max() == 0 and letter.max() > 0.5)


def test_a_saved_model_draws_the_same(fonts, tmp_path):
    fitted, example = Aligned().fit(fonts, None), fonts.take([3, 4, 5])
    archive.save(tmp_path / "model.npz", fitted)
    loaded = archive.load(tmp_path / "model.npz", lambda name: FittedAligned)
    np.testing.assert_array_equal(*(m.extrapolate(example, WANTED) for m in (fitted, loaded)))
    with pytest.raises(InputError, match="shape"):
        loaded.extrapolate(replace(example, values=example.values[:, 1:]), WANTED)


def test_data_that_are_not_glyphs_are_refused():
    with pytest.raises(Incompatible, match="grey images"):
        Aligned().check(Samples(np.zeros((4, 12))))
