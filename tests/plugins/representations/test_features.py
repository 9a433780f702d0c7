"""The representations for classification: pca, standardize, gradients and mfcc."""

import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.decomposition import PCA

from stylecontent import Incompatible, Samples
from stylecontent_plugins.algorithms.mfcc import cepstra, segment_means
from stylecontent_plugins.algorithms.pca import fit_pca
from stylecontent_plugins.representations.gradients import Gradients
from stylecontent_plugins.representations.mfcc import Mfcc
from stylecontent_plugins.representations.pca import Pca
from stylecontent_plugins.representations.standardize import Standardize


def encoded(representation, samples):
    return representation.fit(samples).encode(samples).values


def sounds(*signals, rate=8000):
    values = np.empty(len(signals), object)
    for place, signal in enumerate(signals):
        values[place] = signal
    return Samples(values, kind="audio", meta={"rate": rate})


@pytest.mark.parametrize("rank", [4, 0.8])
@pytest.mark.parametrize("shape", [(40, 9), (9, 40)])
def test_pca_agrees_with_scikit_learn_on_either_side(rng, shape, rank):
    x = rng.normal(size=shape) + 100
    ours, theirs = fit_pca(x, rank), PCA(rank, svd_solver="full").fit(x)
    np.testing.assert_allclose(ours.basis, theirs.components_, atol=1e-9)
    np.testing.assert_allclose(ours.variances[: len(ours.basis)], theirs.explained_variance_)


def test_pca_leaves_out_axes_without_variance(rng):
    assert len(fit_pca(rng.normal(size=(9, 2)) @ rng.normal(size=(2, 30)), 8).basis) == 2
    assert fit_pca(np.ones((3, 5)), None).project(np.ones((1, 5))).tolist() == [[0]]


def test_all_components_give_the_images_back(rng):
    images = Samples(rng.random((6, 4, 5)), kind="image")
    codec = Pca(rank=None).fit(images)
    np.testing.assert_allclose(codec.decode(codec.encode(images).values), images.values)


def test_standardising_is_over_all_rows_or_within_each_style(rng):
    x = rng.normal(3, 2, (10, 4))
    data = Samples(x, {"style": list("ababababab")})
    np.testing.assert_allclose(encoded(Standardize(), data), zscore(x))
    codec = Standardize(per_style=True).fit(data)
    np.testing.assert_allclose(codec.encode(data).values[::2], zscore(x[::2]))
    np.testing.assert_allclose(codec.encode(data.query(range(5))).values, zscore(x[:5]))
    np.testing.assert_allclose(codec.encode(data.query([0])).values, zscore(x)[:1])
    assert Standardize(per_style=True).adapts and not Standardize().adapts


def test_a_constant_feature_is_standardised_to_zero():
    assert np.abs(encoded(Standardize(per_style=True), Samples(np.full((7, 2), 0.1)))).max() < 1e-9


def test_a_ramp_fills_the_channel_of_its_direction():
    across = np.tile(np.linspace(0, 1, 9), (9, 1))
    ramps = Samples(np.array([across, across.T, 1 - across, 0 * across]), kind="image")
    energies = np.sum(encoded(Gradients(), ramps).reshape(4, 8, -1) ** 2, axis=2)
    np.testing.assert_allclose(energies, [*np.eye(8)[[0, 2, 4]], np.zeros(8)], atol=1e-12)


def test_gradients_ignore_brightness_contrast_and_colour(rng):
    grey = rng.random((2, 12, 10))
    dim = np.repeat(0.2 + 0.3 * grey[..., None], 3, axis=3)
    codes = [encoded(Gradients(), Samples(images, kind="image")) for images in (grey, dim)]
    np.testing.assert_allclose(*codes)


def test_the_cepstrum_of_a_tone_peaks_in_its_mel_band():
    from scipy.fft import idct

    frames, _ = cepstra(np.sin(2 * np.pi * 1000 / 8000 * np.arange(800)), 8000, 26, 26)
    centres = 700 * (10 ** (np.linspace(0, 2146.06, 28)[1:-1] / 2595) - 1)
    assert idct(frames[3], norm="ortho").argmax() == np.abs(centres - 1000).argmin()


def test_segments_share_out_the_frames_that_count():
    means = segment_means(np.array([[9.0], [1], [2], [6]]), np.array([0.0, 1, 1, 1]), 2)
    np.testing.assert_allclose(means.ravel(), [4 / 3, 14 / 3])


def test_cepstra_ignore_level_and_take_any_length(rng):
    noise = rng.normal(size=2000)
    codes = encoded(Mfcc(), sounds(noise, 1e-3 * noise, noise[:3], np.zeros(500)))
    np.testing.assert_allclose(codes[0], codes[1], atol=1e-8)
    assert codes.shape == (4, 65) and np.isfinite(codes).all()


def test_a_recording_at_another_rate_gets_nearly_the_same_code():
    def chord(rate):
        phases = np.outer(np.arange(100, 3300, 130), 2 * np.pi * np.arange(rate // 2) / rate)
        return sounds(np.sin(phases).sum(axis=0), rate=rate)

    codec = Mfcc().fit(chord(8000))
    slow, fast = (codec.encode(chord(rate)).values for rate in (8000, 22050))
    assert np.linalg.norm(fast - slow) < 0.05 * np.linalg.norm(slow)


@pytest.mark.parametrize("representation", [Gradients(), Pca(), Standardize()])
def test_audio_is_refused_by_what_needs_rows_of_one_size(representation):
    with pytest.raises(Incompatible, match="audio"):
        representation.fit(sounds(np.zeros(5), np.zeros(9)))


def test_mfcc_refuses_what_is_not_audio():
    with pytest.raises(Incompatible, match="needs audio"):
        Mfcc().fit(Samples(np.zeros((2, 9))))
