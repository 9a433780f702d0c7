from dataclasses import dataclass

import numpy as np

from stylecontent import Array, Incompatible, Representation, Samples


@dataclass(frozen=True)
class Identity:
    image: bool

    def encode(self, samples: Samples) -> Samples:
        return samples

    def decode(self, codes: Array) -> Array:
        return np.clip(codes, 0, 1) if self.image else codes


class Pixel(Representation):
    """The data as they are: pixels, or any other features. Decoded images are clipped to 0..1."""

    name = "pixel"
    keeps_geometry = True

    def check(self, data: Samples) -> None:
        first = next(iter(data.values), None)
        ragged = data.values.dtype == object and isinstance(first, np.ndarray)
        if ragged and not data.meta.get("any_size"):  # A task whose models cope says so.
            remedy = (
                "Add representation=mfcc" if data.kind == "audio" else "Choose a representation"
            )
            raise Incompatible(
                f"These {data.kind} samples differ in size, so they cannot be used as they are. "
                f"{remedy}; `stylecontent list` shows all."
            )

    def fit(self, train: Samples) -> Identity:
        return Identity(train.kind == "image")
