import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from stylecontent_plugins.algorithms import coulomb
from stylecontent_plugins.algorithms.similarity import iou
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.representations.coulomb import ring_and_disc


def round_trip(images):
    return coulomb.decode(coulomb.encode(images), images.shape[1:])


@pytest.mark.parametrize(("size", "every"), [(38, 1), (64, 3), (128, 9)])
def test_glyphs_survive_the_round_trip(rng, size, every):
    glyphs = Fonts(size=size).load(rng).values[::every]
    assert iou(round_trip(glyphs), glyphs) >= 0.96


def test_rectangular_and_blank_images_survive(rng):
    glyphs = np.pad(Fonts(characters="Rg").load(rng).values, [(0, 0), (0, 0), (3, 22)])
    glyphs[0] = 0
    for images in (glyphs, glyphs.swapaxes(1, 2)):
        result = round_trip(images)
        assert not result[0].any()
        assert iou(result[1:], images[1:]) > 0.94


def test_a_full_plate_does_not_move():
    np.testing.assert_allclose(coulomb.encode(np.ones((1, 9, 14)))[0, :-1], 0, atol=1e-3)


def test_a_ring_and_a_disc_average_to_one_ring():
    shapes = ring_and_disc((38, 38))
    ink = coulomb.decode(coulomb.encode(shapes).mean(axis=0, keepdims=True), (38, 38))[0] > 0.3
    assert ndimage.label(ink)[1] == 1
    assert ndimage.label(~ink)[1] == 2
    radius = np.hypot(*(np.argwhere(ink) - 18.5).T).mean()
    assert 0.16 * 38 < radius < 0.32 * 38
    assert ndimage.label(shapes.mean(axis=0) > 0.3)[1] == 2


def test_the_map_matches_a_slow_integration_of_the_field(rng):
    """The field by dense linear algebra and sparse solves, with no cosine transform; the paths by
    small steps, with no closed form."""
    glyph = Fonts(characters="R", size=16).load(rng).values[1][:, 2:-1]
    height, width = glyph.shape

    def chain(n):
        step = np.diff(np.eye(n), axis=0)
        return step.T @ step

    laplacian = np.kron(chain(height), np.eye(width)) + np.kron(np.eye(height), chain(width))
    squares, modes = np.linalg.eigh(laplacian)
    k, z = np.sqrt(np.maximum(squares, 1e-12)), coulomb.heights(height, width)[:, None]
    charge = modes.T @ (glyph / glyph.mean() - 1).ravel()
    down = 1 + (np.sinh(k * (z[-1] - z)) / np.sinh(k * z[-1]) * charge) @ modes.T
    pinned = sparse.csc_array(laplacian + np.diag(np.eye(height * width)[0]))
    potential = spsolve(pinned, (down[:-1] - down[1:]).T).T.reshape(-1, height, width)
    down = np.maximum(down.reshape(-1, height, width), 0)
    south = np.pad(np.diff(potential, axis=1), [(0, 0), (1, 1), (0, 0)])
    east = np.pad(np.diff(potential, axis=2), [(0, 0), (0, 0), (1, 1)])

    def direction(points):
        cell = np.clip(points.astype(int), 0, [[coulomb.SLABS - 1], [height - 1], [width - 1]])
        (s, r, c), (fs, fr, fc) = cell, points - cell
        velocity = np.array(
            [
                -(down[s, r, c] * (1 - fs) + down[s + 1, r, c] * fs),
                south[s, r, c] * (1 - fr) + south[s, r + 1, c] * fr,
                east[s, r, c] * (1 - fc) + east[s, r, c + 1] * fc,
            ]
        )
        return velocity / np.linalg.norm(velocity, axis=0)

    start = np.indices(glyph.shape).reshape(2, -1) + 0.5
    points = np.vstack([np.full(glyph.size, float(coulomb.SLABS)), start])
    for _ in range(5000):
        points += 0.004 * (points[0] > 0) * direction(points + 0.002 * direction(points))
    assert (points[0] <= 0).all()
    traced = coulomb.encode(glyph[None])[0, :-1].reshape(2, -1)
    misses = np.linalg.norm(traced - (points[1:] - start), axis=0)
    assert np.median(misses) < 0.01
    assert np.quantile(misses, 0.98) < 0.05


def test_negative_ink_is_refused():
    with pytest.raises(ValueError, match="at least 0"):
        coulomb.encode(-np.ones((1, 8, 8)))
