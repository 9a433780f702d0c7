from dataclasses import dataclass

from stylecontent import Array, Rank, Representation, Samples
from stylecontent_plugins.algorithms.pca import Components, fit_pca
from stylecontent_plugins.representations.pixel import Identity, Pixel


@dataclass(frozen=True)
class Projection:
    components: Components
    shape: tuple[int, ...]
    original: Identity

    def encode(self, samples: Samples) -> Samples:
        return samples.with_values(self.components.project(samples.vectors))

    def decode(self, codes: Array) -> Array:
        return self.original.decode(self.components.reconstruct(codes).reshape(-1, *self.shape))


class Pca(Representation):
    """Coordinates along the principal axes of the training data."""

    name = "pca"

    rank: Rank = 0.95
    """The most components, or the share of variance to keep. Null keeps all."""

    def check(self, data: Samples) -> None:
        Pixel().check(data)

    def fit(self, train: Samples) -> Projection:
        self.check(train)
        return Projection(fit_pca(train.vectors, self.rank), train.shape, Pixel().fit(train))
