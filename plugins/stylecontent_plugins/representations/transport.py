from dataclasses import dataclass

from stylecontent import Representation, Samples
from stylecontent_plugins.representations.coulomb import Warps
from stylecontent_plugins.representations.grey import check_shapes


@dataclass(frozen=True)
class Maps(Warps):
    def encode(self, samples: Samples) -> Samples:
        from stylecontent_plugins.algorithms import transport

        check_shapes(Transport.name, samples)
        return samples.with_values(transport.encode(samples.values))


class Transport(Representation):
    """A shape as the optimal-transport map that carries a uniform plate onto its ink.

    Linearised optimal transport (Wang et al. 2013): like the Coulomb warp, but by the shortest
    paths. Ink is 1 and paper is 0.
    """

    name = "transport"
    rowwise = True

    def check(self, data: Samples) -> None:
        check_shapes(self.name, data)

    def fit(self, train: Samples) -> Maps:
        self.check(train)
        return Maps(train.shape)
