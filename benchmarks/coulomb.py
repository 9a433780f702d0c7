"""The Coulomb warp beside POT's exact optimal transport, the nearest peer."""

import numpy as np
import ot

from stylecontent_plugins.algorithms import coulomb
from stylecontent_plugins.algorithms.similarity import iou
from stylecontent_plugins.datasets.fonts import Fonts
from timing import header, race, row


def transport(glyphs):
    """A function that solves each glyph's transport problem. Its costs are made beforehand."""
    points = np.indices(glyphs.shape[1:]).reshape(2, -1).T.astype(float)
    plate = np.full(len(points), 1 / len(points))
    inks = [glyph.ravel() for glyph in glyphs]
    problems = [(ink[ink > 0] / ink.sum(), ot.dist(points, points[ink > 0])) for ink in inks]
    return lambda: [ot.emd(plate, ink, cost, numItermax=10**8) for ink, cost in problems]


def main():
    header("pixels", "ours, ms a glyph", "POT emd", "ratio", "round-trip IoU")
    for size, every in ((38, 12), (64, 62), (128, 0)):
        glyphs = Fonts(size=size).load(np.random.default_rng(0)).values
        contenders = {"ours": lambda glyphs=glyphs: coulomb.encode(glyphs)}
        if every:
            contenders["POT"] = transport(glyphs[::every])
        results, times = race(contenders)
        ours = 1000 * times["ours"] / len(glyphs)
        theirs = 1000 * times["POT"] / len(glyphs[::every]) if every else None
        round_trip = iou(coulomb.decode(results["ours"], (size, size)), glyphs)
        row(size, ours, theirs or "", theirs / ours if theirs else "", round_trip)


if __name__ == "__main__":
    main()
