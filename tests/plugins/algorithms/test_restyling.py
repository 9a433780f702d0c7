import numpy as np
import pytest
from scipy import ndimage

from stylecontent_plugins.algorithms import distances, resampling, restyling, retouching
from stylecontent_plugins.algorithms.similarity import iou


def rings(width=1.0, slant=0.0, stroke=3.0, size=38):
    """The exact distances of three rings, stretched and slanted."""
    y, x = resampling.grid((size, size)) * 38 / size
    radius = np.hypot((x + slant * y) / width, y)
    return np.array([stroke / 2 - np.abs(radius - r) for r in (7, 9, 11)]) * size / 38


def test_displace_agrees_with_scipy(rng):
    image, shifts = rng.random((9, 13)), rng.normal(0, 3, (2, 9, 13))
    expected = ndimage.map_coordinates(image, np.indices((9, 13)) + shifts, order=1, mode="nearest")
    np.testing.assert_allclose(resampling.displace(image, *shifts), expected, atol=1e-5)


@pytest.mark.parametrize("size", [38, 76])
def test_width_slant_and_weight_are_recovered(size):
    font, target = rings(size=size)[None], rings(1.1, 0.2, 4, size)
    parameters, _ = restyling.fit_styles(font, target, steps=6)
    found = parameters[0, [restyling.WIDTH, restyling.SLANT, restyling.STEMS, restyling.BARS]]
    np.testing.assert_allclose(found, [1 / 1.1 - 1, 0.2 / 1.1, 0.5, 0.5], atol=0.05)
    assert iou(*map(distances.decode, (restyling.restyle(font, parameters)[0], target))) > 0.95


def test_the_flow_carries_a_shape_onto_its_template():
    shapes, templates = rings(), rings(1.15)
    moved = resampling.displace(shapes, *restyling.flow(shapes, templates))
    before, after = (iou(*map(distances.decode, (a, templates))) for a in (shapes, moved))
    assert before < 0.7 and after > 0.9


def test_ink_is_matched():
    ink = distances.decode(rings(stroke=3.6)).sum(axis=(1, 2))
    matched = distances.decode(retouching.match_ink(rings(), ink))
    np.testing.assert_allclose(matched.sum(axis=(1, 2)), ink, rtol=0.01)


def test_borrowing_smooths_a_rough_outline_but_keeps_a_stroke_that_no_example_has(rng):
    clean = rings()
    rough = clean + rng.normal(0, 0.15, clean.shape).astype(np.float32)
    before, after = (
        np.abs(distances.decode(glyphs) - distances.decode(clean)).sum()
        for glyphs in (rough, retouching.borrow_details(rough, clean))
    )
    assert after < 0.6 * before
    barred = distances.decode(clean)
    barred[:, 19, 10:28] = 1
    assert retouching.borrow_details(distances.encode(barred), clean)[:, 19, 15:23].min() > 0


def test_a_speck_is_wiped_but_the_dot_of_an_i_is_not():
    model = np.zeros((1, 40, 20))
    model[0, 10:38, 8:11] = model[0, 4:6, 8:10] = 1
    specked = model.copy()
    specked[0, 20, 16] = 0.7
    np.testing.assert_array_equal(retouching.wipe_specks(specked, model), model)
