from dataclasses import dataclass
from typing import Annotated

import numpy as np

from stylecontent import Bounds, Incompatible, Representation, Samples, Share
from stylecontent_plugins.algorithms.cropping import crop_object


@dataclass(frozen=True)
class Cropper:
    size: int
    threshold: float

    def encode(self, samples: Samples) -> Samples:
        crops = [crop_object(np.atleast_3d(x), self.size, self.threshold) for x in samples.values]
        shape = (len(samples), self.size, self.size, *samples.shape[2:])
        return samples.with_values(np.reshape(crops, shape), "image")


class Cropped(Representation):
    """An object cut from a plain background, at one size and unit energy (Murase & Nayar)."""

    name = "cropped"
    rowwise = True

    size: Annotated[int, Bounds(least=2)] = 64
    """The side of the square that the object's longer side fills."""
    threshold: Share = 0.1
    """The least contrast with the background that counts as object, as a share of the greatest.
    Zero keeps the whole frame."""

    def check(self, data: Samples) -> None:
        if data.kind != "image" or len(data.shape) < 2:
            raise Incompatible(
                f'Representation "cropped" needs images of one size, and these are {data.kind} '
                "data. Use representation=pixel."
            )

    def fit(self, train: Samples) -> Cropper:
        self.check(train)
        return Cropper(self.size, self.threshold)
