import io
import tracemalloc
from importlib import import_module

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from stylecontent import Incompatible, InputError, Samples, archive
from stylecontent_plugins.algorithms import relighting
from stylecontent_plugins.datasets.spectra import Spectra
from stylecontent_plugins.models.bayesian import Bayesian
from stylecontent_plugins.models.gains import Gains
from stylecontent_plugins.models.mean import Mean
from stylecontent_plugins.models.ratio import Ratio
from stylecontent_plugins.models.symmetric import Symmetric
from stylecontent_plugins.models.uncorrected import Uncorrected
from stylecontent_plugins.tasks.translation import Translation

EVERY = [Bayesian(), Gains(), Gains(statistic="max"), Mean(), Ratio(), Uncorrected()]


def samples(table, kind="vector"):
    style, content = np.indices(table.shape[:2]).reshape(2, -1)
    return Samples(table[style, content], {"style": style, "content": content}, kind=kind)


def translate(model, table, new=1, kind="vector"):
    """Hold out the last style and the last `new` contents. Returns both directions, with truths."""
    fitted = model.fit(samples(table[:-1, :-new], kind), np.random.default_rng(0))
    answer = fitted.translate(Samples(table[-1, -new:], kind=kind))
    return (answer.new_contents, table[:-1, -new:]), (answer.known_contents, table[-1, :-new])


def error(ours, true, rescale=False):
    ours, true = ours.ravel(), true.ravel()
    scale = ours @ true / (ours @ ours) if rescale else 1
    return np.linalg.norm(scale * ours - true) / np.linalg.norm(true)


def bilinear(rng, new, features):
    style, content = rng.normal(size=(7, 3)), rng.normal(size=(10 + new, 4))
    return np.einsum("si,cj,ijk->sck", style, content, rng.normal(size=(3, 4, features)))


def shaded(rng, channels=()):
    """Bumpy surfaces, each with its own markings, under lights from several sides."""
    slopes = 5 * gaussian_filter(rng.normal(size=(2, 1, 16, 12)), (0, 0, 2, 2))
    slopes = slopes + gaussian_filter(rng.normal(size=(2, 12, 16, 12)), (0, 0, 2, 2))
    lights = np.vstack([rng.normal(size=(6, 2)), [0.5, -0.5]]) / 2
    shading = np.clip(1 + np.tensordot(lights, slopes, 1), 0, None)
    albedo = rng.uniform(0.2, 0.5, size=(12, 16, 12, *channels))
    return albedo * shading.reshape(shading.shape + (1,) * len(channels))


@pytest.mark.parametrize("model", [Symmetric(), Symmetric(solver="alternating"), Bayesian()])
@pytest.mark.parametrize(("new", "features"), [(1, 30), (8, 9)])
@pytest.mark.parametrize("seed", range(4))
def test_exactly_bilinear_data_translate_exactly_up_to_scale(model, new, features, seed):
    table = bilinear(np.random.default_rng(seed), new, features)
    for ours, true in translate(model, table, new):
        assert error(ours, true, rescale=True) < 1e-5


def test_too_few_features_for_the_ranks_are_refused(rng):
    with pytest.raises(Incompatible, match=r"not identifiable: 1 x 5 .* 6 unknowns"):
        translate(Symmetric(style_rank=3, content_rank=4), bilinear(rng, 1, 5))


@pytest.mark.parametrize("noise", [0.0, 0.01])
def test_null_ranks_become_those_of_the_signal_where_features_are_few(rng, noise):
    data = Spectra(noise=noise, lights=9, surfaces=60).load(rng)
    episode = next(Translation(draws=1, new_contents=30).episodes(data, rng))
    answer = Symmetric().fit(episode.train, rng).translate(episode.query.observed)
    assert not answer.caveat
    assert error(answer.new_contents, episode.truth.new, rescale=True) < 2 * noise + 1e-3


def test_null_ranks_fall_further_for_one_row_and_the_answer_says_so(rng):
    table = bilinear(rng, 8, 5)
    fitted = Symmetric().fit(samples(table[:-1, :-8]), rng)
    assert "coarse" in fitted.translate(Samples(table[-1, -1:])).caveat
    assert not fitted.translate(Samples(table[-1, -8:])).caveat


def test_a_fit_that_does_not_converge_says_so(rng, monkeypatch):
    table = shaded(rng)
    fitted, query = Bayesian().fit(samples(table[:-1, :-1], "image"), rng), Samples(table[-1, -1:])
    assert not fitted.translate(query).caveat
    monkeypatch.setattr(relighting, "MOST_STEPS", 2)
    assert "did not converge" in fitted.translate(query).caveat


@pytest.mark.parametrize("model", [Bayesian(), Ratio()], ids=lambda model: model.name)
def test_a_table_in_unconnected_parts_is_refused(rng, model):
    data = samples(rng.random((4, 4, 3)))
    with pytest.raises(Incompatible, match="unconnected"):
        model.check(data.take((data.styles < "2") == (data.contents < "2")))


@pytest.mark.parametrize("noise", [0.0, 0.01])
def test_without_specularity_the_user_is_told(rng, noise):
    data = Spectra(specularity=0.0, noise=noise, lights=9, surfaces=60).load(rng)
    episode = next(Translation(draws=1, new_contents=30).episodes(data, rng))
    assert data.notes
    with pytest.raises(Incompatible, match="not identifiable"):
        Symmetric(style_rank=3, content_rank=5).fit(episode.train, rng).translate(
            episode.query.observed
        )
    for model in (Bayesian(), Symmetric()):
        answer = model.fit(episode.train, rng).translate(episode.query.observed)
        assert "not identifiable" in answer.caveat


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("new", [1, 3])
def test_markings_that_no_known_content_has_are_kept(rng, channels, new):
    table = shaded(rng, channels)
    best, paper = (translate(m, table, new, "image") for m in (Bayesian(), Symmetric()))
    assert error(*best[0]) < 0.7 * error(*paper[0])
    assert error(*best[1]) < 0.5 * error(*translate(Mean(), table, new)[1])


def test_a_wide_table_keeps_what_is_unique_to_a_content(rng):
    table = shaded(rng).reshape(7, 12, -1)
    best, paper = (translate(model, table)[0] for model in (Bayesian(), Symmetric()))
    assert error(*best) < 0.7 * error(*paper)


@pytest.mark.parametrize("statistic", ["mean", "max"])
def test_gains_are_exact_when_their_assumption_holds(rng, statistic):
    surfaces = np.tile(rng.random((5, 2, 3)), (2, 1, 1))
    table = rng.uniform(0.5, 2, (4, 1, 1, 3)) * surfaces
    for ours, true in translate(Gains(statistic=statistic), table, 5, "colour"):
        assert error(ours, true) < 1e-12


@pytest.mark.parametrize("model", EVERY, ids=lambda model: model.name)
@pytest.mark.parametrize("kind", ["image", "vector"])
def test_holes_and_repeats_change_the_answer_little(rng, model, kind):
    table = shaded(rng)
    whole, query = samples(table[:-1, :-1], kind), Samples(table[-1, -1:], kind=kind)
    uneven = whole.take([*np.delete(np.arange(len(whole)), [3, 20, 41]), 0, 0, 7])
    ours, expected = (model.fit(train, rng).translate(query) for train in (uneven, whole))
    assert error(ours.new_contents, expected.new_contents) < 0.1
    assert error(ours.known_contents, expected.known_contents) < 0.1


@pytest.mark.parametrize("model", [*EVERY, Symmetric()], ids=lambda model: model.name)
def test_a_saved_model_needs_only_the_observations(rng, model):
    def find(name):
        module, cls = name.split(":")
        return getattr(import_module(module), cls)

    table, file = shaded(rng), io.BytesIO()
    fitted, query = model.fit(samples(table[:-1, :-1], "image"), rng), Samples(table[-1, -1:])
    archive.save(file, fitted)
    file.seek(0)
    restored = archive.load(file, find)
    assert restored.translate(query).new_contents == pytest.approx(
        fitted.translate(query).new_contents, abs=1e-6
    )
    with pytest.raises(InputError, match="trained on 192"):
        restored.translate(Samples(np.ones((1, 5))))


@pytest.mark.parametrize("model", EVERY, ids=lambda model: model.name)
def test_a_black_image_gives_finite_answers(rng, model):
    table = shaded(rng)
    table[-1, -1] = 0
    assert all(np.isfinite(ours).all() for ours, _ in translate(model, table, kind="image"))


@pytest.mark.parametrize("solver", ["projection", "alternating"])
def test_the_symmetric_model_refuses_a_black_image(rng, solver):
    table = shaded(rng)
    table[-1, -1] = 0
    with pytest.raises(Incompatible, match="not identifiable"):
        translate(Symmetric(solver=solver), table)


def test_nothing_is_square_in_the_pixel_count(rng):
    table = shaded(rng).repeat(8, axis=2).repeat(8, axis=3)
    tracemalloc.start()
    translate(Bayesian(), table, kind="image")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * table.nbytes < table[0, 0].size ** 2
