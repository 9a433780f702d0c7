from dataclasses import dataclass
from typing import Annotated

from stylecontent import Bounds, Count, Incompatible, Positive, Representation, Samples
from stylecontent_plugins.algorithms.gradients import oriented_gradients


@dataclass(frozen=True)
class GradientMaps:
    orientations: int
    blur: float
    step: int

    def encode(self, samples: Samples) -> Samples:
        grey = samples.values.mean(axis=3) if len(samples.shape) == 3 else samples.values
        maps = oriented_gradients(grey, self.orientations, self.blur, self.step)
        return samples.with_values(maps.reshape(len(samples), -1))


class Gradients(Representation):
    """An image as blurred maps of its edges, one for each direction. Lighting matters little."""

    name = "gradients"
    rowwise = True

    orientations: Annotated[int, Bounds(least=2)] = 8
    """The directions around the full circle."""
    blur: Positive = 1.5
    """The standard deviation of the blur, in pixels."""
    step: Count = 3
    """The pixels between samples of a map."""

    def check(self, data: Samples) -> None:
        if data.kind != "image" or len(data.shape) < 2 or min(data.shape[:2]) < 2:
            raise Incompatible(
                'Representation "gradients" needs images of one size, at least 2x2, and these are '
                f"{data.kind} data of shape {data.shape}. Choose another representation."
            )

    def fit(self, train: Samples) -> GradientMaps:
        self.check(train)
        return GradientMaps(self.orientations, self.blur, self.step)
