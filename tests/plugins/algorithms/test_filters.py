import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from stylecontent_plugins.algorithms.filters import blur, resize


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_blur_is_the_gaussian_mean_of_the_pixels_in_the_frame(rng, dtype):
    images = rng.random((2, 15, 21)).astype(dtype)
    sums, weights = (
        ndimage.gaussian_filter(x, (0, 1.5, 1.5), mode="constant")
        for x in (images, np.ones_like(images))
    )
    assert blur(images, 1.5).dtype == dtype
    np.testing.assert_allclose(blur(images, 1.5), sums / weights, atol=1e-3)
    np.testing.assert_allclose(blur(images, 1.5, 3), (sums / weights)[:, 1::3, 1::3], atol=1e-3)


@pytest.mark.parametrize("shape", [(5, 9), (30, 40)])
def test_resizing_agrees_with_pillow(rng, shape):
    image = rng.random((15, 21), np.float32)
    expected = Image.fromarray(image).resize(shape[::-1], Image.Resampling.BILINEAR)
    np.testing.assert_allclose(resize(image, shape), expected, atol=1e-5)
