from dataclasses import dataclass

import numpy as np

from stylecontent import Array, Positive, Representation, Samples
from stylecontent_plugins.algorithms.threads import blocks, thread_map
from stylecontent_plugins.representations.grey import check_shapes


@dataclass(frozen=True)
class Distances:
    shape: tuple[int, ...]
    reach: float

    def encode(self, samples: Samples) -> Samples:
        from stylecontent_plugins.algorithms import distances, restyling

        def code(images: Array) -> Array:
            return restyling.soften(distances.encode(images), self.reach)

        check_shapes(Distance.name, samples)
        codes = np.concatenate(thread_map(code, blocks(samples.values)), dtype=float)
        return samples.with_values(codes.reshape(len(samples), -1))

    def decode(self, codes: Array) -> Array:
        from stylecontent_plugins.algorithms import distances

        return distances.decode(codes.reshape(-1, *self.shape))


class Distance(Representation):
    """A shape as each pixel's signed distance to its outline.

    A blend of distances has one sharp outline, where a blend of pixels has several faint ones.
    Ink is 1 and paper is 0.
    """

    name = "distance"
    rowwise = True

    reach: Positive = 2.0
    """The distance at which the code levels off, in 38ths of the frame."""

    def check(self, data: Samples) -> None:
        check_shapes(self.name, data)

    def fit(self, train: Samples) -> Distances:
        self.check(train)
        return Distances(train.shape, self.reach)
