"""Variable projection beside the paper's 10,000 alternating steps, on the colour problem."""

import numpy as np

from stylecontent_plugins.algorithms import translation
from stylecontent_plugins.algorithms.bilinear import fit_symmetric
from stylecontent_plugins.algorithms.colorimetry import chromaticity_error
from stylecontent_plugins.datasets.spectra import Spectra
from stylecontent_plugins.tasks.translation import Translation
from timing import header, race, row

DRAWS, STEPS = 20, 10_000


def contest(episode, start_of):
    """Each solver's error and time on one draw, from the same start."""
    table, observed = episode.train.table(), episode.query.observed.vectors
    fit = fit_symmetric(table.means, 3, 5)
    start = start_of(fit)
    styles, times = race(
        {
            "ours": lambda: translation.project(fit.interaction, observed, start[None]),
            "paper": lambda: translation.alternate(fit.interaction, observed, start, STEPS),
        },
        seconds=0.05,
        rounds=2,
    )
    daylight = translation.blend(fit.styles[table.styles == "D65"][0], fit.interaction)
    true = episode.truth.new[episode.truth.canonical].reshape(-1, 3)
    corrected = (translation.fit_contents(fit.interaction, a, observed) for a in styles.values())
    errors = [chromaticity_error((b @ daylight).reshape(-1, 3), true) for b in corrected]
    return *errors, *times.values()


def main():
    rng = np.random.default_rng(0)
    task = Translation(draws=DRAWS, new_contents=30, known_styles=9, known_contents=30)
    episodes = list(task.episodes(Spectra().load(rng), rng))
    starts = {
        "mean light": lambda fit: fit.styles.mean(axis=0),
        "random": lambda _: rng.normal(size=3),
    }
    header(
        "start",
        "projection, ms",
        f"{STEPS:,} alternating steps, ms",
        "ratio",
        "median error, % (projection / alternating)",
        "worst error, %",
    )
    for name, start_of in starts.items():
        ours, theirs, fast, slow = np.transpose([contest(e, start_of) for e in episodes])
        errors = (f"{summary(ours):.3g} / {summary(theirs):.3g}" for summary in (np.median, np.max))
        row(name, 1000 * fast.mean(), f"{1000 * slow.mean():.0f}", slow.sum() / fast.sum(), *errors)


if __name__ == "__main__":
    main()
