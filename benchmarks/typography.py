"""The aligned model beside the paper's method: SSIM, and the time to fit and draw one font."""

import numpy as np

from stylecontent_plugins.algorithms.similarity import ssim
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.models.aligned import Aligned
from stylecontent_plugins.models.nearest import Nearest
from stylecontent_plugins.models.regularized import Regularized
from stylecontent_plugins.readers.typefaces import matplotlib_fonts
from stylecontent_plugins.representations.coulomb import Coulomb
from stylecontent_plugins.representations.pixel import Pixel
from stylecontent_plugins.tasks.extrapolation import Extrapolation
from timing import header, race, row

PIPELINES = {
    "aligned": (Pixel(), Aligned()),
    "paper": (Coulomb(), Regularized(rank=60, prior_weight=0.99995)),
    "nearest": (Pixel(), Nearest()),
}


def drawer(representation, model, episode, rng):
    """A function that goes from the training glyphs to the new ones, with nothing cached."""

    def draw():
        codec = representation.fit(episode.train)
        fitted = model.fit(codec.encode(episode.train), rng)
        return Extrapolation().ask(fitted, codec, episode.query)

    return draw


def main():
    rng, every = np.random.default_rng(0), Fonts(path=matplotlib_fonts())
    header("fonts", "pixels", "withheld", "method", "seconds a font", "SSIM of the first font")
    for dataset, letters in (
        (Fonts(), "A-I"),
        (every, "A-I"),
        (every, "a-z"),
        (Fonts(size=128), "A-I"),
    ):
        data = dataset.load(rng)
        episode = next(Extrapolation(withhold=letters, group="font").episodes(data, rng))
        drawn, times = race({name: drawer(*p, episode, rng) for name, p in PIPELINES.items()})
        for name, seconds in times.items():
            score = ssim(drawn[name], episode.truth)
            row(len(data.levels("font")), dataset.size, letters, name, seconds, score)


if __name__ == "__main__":
    main()
