import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from skimage.transform import PiecewiseAffineTransform
from sklearn.linear_model import Ridge

from landmarked import drawn
from stylecontent_plugins.algorithms import cutouts, descent, meshes, shapes
from stylecontent_plugins.algorithms.active_appearance import fit_appearance, textures
from stylecontent_plugins.algorithms.ridge import fit_ridge


def noise(rng, *size):
    return rng.normal(size=size) + 1j * rng.normal(size=size)


@pytest.fixture
def objects(rng):
    images, points = zip(*(drawn(rng) for _ in range(8)), strict=True)
    return cutouts.cut(images, shapes.as_complex(np.array(points)))


def test_the_mean_is_where_iterated_procrustes_alignment_ends(rng):
    many = (noise(rng, 9) + 0.2 * noise(rng, 20, 9)) * noise(rng, 20, 1) + noise(rng, 20, 1)
    units = shapes.as_pairs((many - shapes.centre(many)) / shapes.radius(many))
    mean = units[0]
    for _ in range(50):
        fits = [(unit, *orthogonal_procrustes(unit, mean)) for unit in units]
        mean = np.mean([scale * unit @ rotation for unit, rotation, scale in fits], axis=0)
        mean *= 3 / np.linalg.norm(mean)
    ours = shapes.procrustes_mean(many)
    assert np.allclose(shapes.aligned(shapes.as_complex(mean), ours), ours)


def test_plausible_shapes_stay_and_others_are_held_to_the_limit(rng):
    model = shapes.fit_shapes(noise(rng, 9) + 0.05 * noise(rng, 40, 9), 3)
    legal, wild = (2 - 1j) * model.shape(np.outer([1, 9], model.deviations)) + 5
    assert np.allclose(model.plausible(legal, 3), legal)
    assert np.allclose(model.parameters(model.plausible(wild, 3)), 3 * model.deviations)


def test_mirror_pairs_are_found_only_in_a_symmetric_shape(rng):
    half = noise(rng, 6) + 2
    whole = np.r_[half, -half.conj()] * np.exp(0.05j)
    order = shapes.mirror_order(shapes.procrustes_mean(whole[None]))
    assert order.tolist() == np.roll(np.arange(12), 6).tolist()
    assert shapes.mirror_order(shapes.procrustes_mean(noise(rng, 1, 12))) is None


def test_the_warp_agrees_with_scikit_image(rng):
    source = 20 + 20j + 6 * noise(rng, 10)
    target = source + noise(rng, 10)
    mesh = meshes.cover(source, meshes.triangulate(source), (40, 40))
    peer = PiecewiseAffineTransform.from_estimate(*map(shapes.as_pairs, (source, target)))
    assert mesh.inside.sum() > 100
    assert np.allclose(shapes.as_pairs(mesh.warp(target)), peer(np.argwhere(mesh.inside)[:, ::-1]))


@pytest.mark.parametrize("step", [1, 2, 7])
def test_a_cutout_keeps_each_point_on_its_pixel(rng, step):
    ramp = np.add.outer(2 * np.arange(400), np.arange(500)) / 1300
    shape = 250 + 200j + 30 * noise(rng, 1, 8)
    cut, moved = cutouts.cut([ramp], shape)
    seen = cut.reduced(step).at([0], moved)
    assert np.allclose(1300 * seen, shape.real + 2 * shape.imag, atol=0.1)
    assert np.allclose(cutouts.put_back(moved, shape), shape)


def test_ridge_agrees_with_scikit_learn(rng):
    x, y = rng.normal(size=(3, 30, 5)), rng.normal(size=(3, 30, 2))
    for own, targets, ours in zip(x, y, fit_ridge(x, y, 0.4)(x), strict=True):
        assert np.allclose(ours, Ridge(0.4 * 30 * own.var(0).mean()).fit(own, targets).predict(own))


def test_with_every_mode_the_appearance_model_renders_its_training_set(objects):
    cut, marked = objects
    model = fit_appearance(cut, marked, shapes.fit_shapes(marked, None), 4, None)
    seen = textures(cut.reduced(4), model.mesh, np.arange(8), marked)
    outlines, grey = model.synthesise(model.parameters(marked, seen))
    assert np.allclose(outlines, shapes.aligned(marked, model.shapes.mean), atol=1e-5)
    assert np.allclose(grey, seen, atol=1e-5)


def test_patches_ignore_a_turn_of_the_image_and_its_contrast(objects):
    cut, marked = objects
    mean, views = shapes.procrustes_mean(marked), descent.Views.plain(np.arange(8))
    turned = cutouts.Cutouts(np.rot90(0.5 * cut.pixels + 0.2, axes=(1, 2)).copy())
    plain = descent.patches(cut, views, marked, mean)
    assert plain.std() > 0.05
    assert np.allclose(descent.patches(turned, views, -1j * marked, mean), plain, atol=0.02)
