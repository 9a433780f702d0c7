from dataclasses import dataclass

from numpy.random import Generator

from stylecontent import Array, Count, Positive, Rank, Samples
from stylecontent_plugins.algorithms.eigenspace import rebuild
from stylecontent_plugins.algorithms.robust import falling_scales, fit_annealed, is_outlier
from stylecontent_plugins.models.eigenfaces import FittedEigenfaces, fit_eigenfaces
from stylecontent_plugins.models.recognizing import FaceSpaceModel, check_images
from stylecontent_plugins.tasks.recognition_scores import Recognized


@dataclass(frozen=True)
class FittedRobust(FittedEigenfaces):
    scales: Array

    def recognize(self, samples: Samples) -> Recognized:
        codes = fit_annealed(self.space.basis, samples.vectors - self.space.mean, self.scales)
        reconstruction = rebuild(self.space, codes).reshape(samples.values.shape)
        outliers = is_outlier((samples.values - reconstruction) ** 2, self.scales[-1])
        return self.robust_answer(samples, self.match(codes), reconstruction, outliers)


class Robust(FaceSpaceModel):
    """Eigenfaces fitted under the Geman-McClure norm, which ignores outliers (Black & Jepson).

    It starts from least squares, so a large dark occluder can capture it: see "masked".
    """

    name = "robust"
    needs_geometry = True

    rank: Rank = 40
    """The most eigenfaces to keep, or the share of variance. Null keeps all."""
    first_scale: Positive = 0.5
    """The norm's sigma at the start, where black is 0 and white is 1."""
    last_scale: Positive = 0.15
    """Its sigma at the end. A residual above this over the root of 3 is an outlier."""
    steps: Count = 30
    """The reweightings, over which sigma falls geometrically."""

    def check(self, data: Samples) -> None:
        check_images(self, data)

    def fit(self, train: Samples, rng: Generator) -> FittedRobust:
        scales = falling_scales(self.first_scale, self.last_scale, self.steps)
        return FittedRobust(**vars(fit_eigenfaces(train, self.rank)), scales=scales)
