"""Signed distances and optimal-transport maps."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from stylecontent import Incompatible, Samples
from stylecontent_plugins.algorithms import distances, transport
from stylecontent_plugins.algorithms.similarity import iou
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.representations.coulomb import Coulomb, ring_and_disc
from stylecontent_plugins.representations.distance import Distance
from stylecontent_plugins.representations.transport import Transport


def round_trip(representation, images):
    samples = Samples(images, kind="image")
    codec = representation.fit(samples)
    return codec.decode(codec.encode(samples).values)


def test_distances_agree_with_the_exact_euclidean_transform(rng):
    shapes = ndimage.gaussian_filter(rng.normal(size=(30, 25, 31)), (0, 2, 2)) > 0
    edt = ndimage.distance_transform_edt
    exact = [np.where(shape, edt(shape) - 0.5, 0.5 - edt(~shape)) for shape in shapes]
    np.testing.assert_allclose(distances.encode(shapes), exact, rtol=0.035)


@pytest.mark.parametrize("size", [16, 38, 128])
def test_distances_give_back_every_grey_level(size):
    glyphs = Fonts(characters="Rg ", size=size).load(None).values
    np.testing.assert_allclose(round_trip(Distance(), glyphs), glyphs, atol=1e-5)


def test_transport_gives_back_glyphs_and_blanks():
    glyphs = Fonts(characters="Rg8 ").load(None).values[:, :, 3:-3]
    decoded = round_trip(Transport(), glyphs)
    assert iou(decoded, glyphs) > 0.95 and not decoded[3::4].any()


def test_the_transport_map_is_near_the_exact_assignment(rng):
    image = np.zeros(16 * 16)
    image[rng.choice(256, 32, replace=False)] = 1
    plate = np.indices((16, 16)).reshape(2, -1).T
    slots = np.repeat(plate[image > 0], 8, axis=0)
    _, taken = linear_sum_assignment(np.sum((plate[:, None] - slots) ** 2, axis=2))
    ours = transport.encode(image.reshape(1, 16, 16))[0, :-1].reshape(2, -1).T
    exact = slots[taken] - plate
    assert np.abs(ours - exact).mean() < 0.2 * np.abs(exact).mean()


def test_transport_to_a_far_corner_does_not_overflow():
    image = np.zeros((1, 38, 38))
    image[0, 0, 0] = 1
    np.testing.assert_allclose(round_trip(Transport(), image), image, atol=1e-6)


def test_a_ring_and_a_disc_average_to_one_ring():
    shapes = Samples(ring_and_disc((38, 38)), kind="image")
    codec = Transport().fit(shapes)
    (average,) = codec.decode(codec.encode(shapes).values.mean(axis=0, keepdims=True))
    assert ndimage.label(average > 0.5)[1] == 1 and ndimage.label(average < 0.5)[1] == 2


@pytest.mark.parametrize("representation", [Coulomb(), Distance(), Transport()])
def test_ink_above_one_is_refused_in_training_and_later(representation):
    shapes = ring_and_disc((16, 16))
    codec = representation.fit(Samples(shapes, kind="image"))
    for step in (representation.fit, codec.encode):
        with pytest.raises(Incompatible, match="from 0 to 255"):
            step(Samples(255 * shapes, kind="image"))


@pytest.mark.parametrize("representation", [Coulomb(), Distance(), Transport()])
def test_other_data_are_refused(representation):
    with pytest.raises(Incompatible, match="grey images"):
        representation.fit(Samples(np.zeros((3, 8, 8, 3)), kind="image"))
