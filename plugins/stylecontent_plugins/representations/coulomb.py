from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylecontent import Array, Representation, Samples
from stylecontent_plugins.figures.sheets import save_sheet
from stylecontent_plugins.representations.grey import check_shapes


def ring_and_disc(shape: tuple[int, ...]) -> Array:
    """Two shapes of different topology, as in the paper's Fig. 5."""
    rows, columns = np.indices(shape) + 0.5 - np.reshape(shape, (2, 1, 1)) / 2
    radius, size = np.hypot(rows, columns), min(shape)
    insides = [0.05 * size - np.abs(radius - 0.37 * size), 0.16 * size - radius]
    return np.array([np.clip(inside + 0.5, 0, 1) for inside in insides])


@dataclass(frozen=True)
class Warps:
    shape: tuple[int, ...]

    def encode(self, samples: Samples) -> Samples:
        from stylecontent_plugins.algorithms import coulomb

        check_shapes(Coulomb.name, samples)
        return samples.with_values(coulomb.encode(samples.values))

    def decode(self, codes: Array) -> Array:
        from stylecontent_plugins.algorithms import coulomb

        return coulomb.decode(codes, self.shape)

    def show_directions(self, directions: Array) -> Array:
        """What each direction in code space does to the uniform plate: dark where ink gathers."""
        reach = np.sqrt(np.mean(directions[:, :-1] ** 2, axis=1, keepdims=True))
        codes = directions * (0.15 * min(self.shape) / np.where(reach > 0, reach, 1))
        codes[:, -1] = np.log1p(0.2 * np.prod(self.shape))
        return 1 - self.decode(codes)


class Coulomb(Representation):
    """A shape as the warp that carries a uniform plate of particles onto its ink.

    Averages of warps are shapes again, where averages of pixels are double exposures
    (Freeman & Tenenbaum 1997, Section 5.1). Ink is 1 and paper is 0.
    """

    name = "coulomb"
    rowwise = True

    def check(self, data: Samples) -> None:
        check_shapes(self.name, data)

    def fit(self, train: Samples) -> Warps:
        self.check(train)
        return Warps(train.shape)

    def draw(self, codec: Warps, train: Samples, folder: Path) -> None:
        shapes, shares = ring_and_disc(codec.shape), np.linspace(0, 1, 5)
        weights = np.column_stack([1 - shares, shares])
        warps = codec.encode(Samples(shapes, kind="image")).values
        rows = [
            ("pixels", np.tensordot(weights, shapes, 1)),
            ("warps", codec.decode(weights @ warps)),
        ]
        save_sheet(
            folder / "averaging.png", rows, ["ring", "1/4", "average", "3/4", "disc"], ink=True
        )
