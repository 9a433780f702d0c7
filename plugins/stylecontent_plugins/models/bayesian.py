from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Incompatible, Model, Samples
from stylecontent_plugins.algorithms import priors, relighting
from stylecontent_plugins.algorithms.translation import (
    blend,
    dimensions,
    independent_features,
    likely_styles,
    shortage,
)
from stylecontent_plugins.models.translating import observations
from stylecontent_plugins.tasks.translation_scores import Translated


@dataclass(frozen=True)
class Blending:
    """For data other than images: one vector of weights for a whole observation."""

    prior: priors.Prior
    unspanned: Array | None
    """What no blend of the other contents renders of each, where features outnumber contents."""

    def translate(self, table: Array, rows: Array) -> tuple[Array, Array]:
        prior = self.prior
        starts = likely_styles(prior.deviations, np.eye(len(table)), rows)
        weights = priors.infer_style(prior, rows, np.vstack([prior.usual, starts]))
        new = priors.infer_contents(prior, rows, weights)
        if self.unspanned is not None:
            new += priors.carried(rows - blend(weights, new), weights, self.unspanned, prior.noise)
        return new, blend(weights, table)


@dataclass(frozen=True)
class FittedBayesian:
    styles: Array
    contents: Array
    table: Array
    method: Blending | relighting.ImagePrior
    ranks: tuple[int, int, int]
    """The dimensions that rise above the noise: of styles, of one style's contents, of features."""

    @property
    def diagnostics(self) -> dict[str, float]:
        ranks = zip(("style_rank", "content_rank", "feature_rank"), self.ranks, strict=True)
        return {"noise": self.method.prior.noise**0.5, **dict(ranks)}

    def translate(self, observed: Samples) -> Translated:
        rows = observations(observed, self.table.shape[2])
        norms = np.linalg.norm(self.table, axis=2)
        total, of_style = priors.strengths(norms, np.linalg.norm(rows, axis=1))
        if not total:
            raise Incompatible("These observations are all zero, so they show no style to fit.")
        if isinstance(self.method, Blending):
            new, known = self.method.translate(self.table, rows / total)
        else:
            new, known = relighting.relight(self.method, self.table, rows / total)
        scale = of_style * (norms.mean() / (np.linalg.norm(known, axis=1).mean() or 1) or 1)
        new, known = new * total / scale, known * scale
        if caveat := shortage(self.ranks, len(rows), self.ranks[2]):
            caveat += " The answer is the likeliest, given the training styles and contents."
        return Translated(self.styles, new, self.contents, known, caveat)


class Bayesian(Model):
    """Translation with Gaussian priors on style and content, learned from the training table.

    In an image, the content's weights vary from place to place, which keeps a face's identity.
    Empty cells are predicted from the others. There is nothing to set.
    """

    name = "bayesian"
    adapts = True

    def check(self, data: Samples) -> None:
        for factor in (data.style, data.content):
            if len(data.levels(factor)) < 2:
                raise Incompatible(f"A prior needs at least two levels of {factor}. Add data.")

    def fit(self, train: Samples, rng: Generator) -> FittedBayesian:
        cells = train.table()
        table = priors.filled(cells.means, cells.counts > 0)
        floor = priors.EXACT * float(np.mean(table**2) or 1)
        of_styles = np.mean(priors.left_out(table, 0) ** 2, axis=1)
        of_contents = priors.left_out(table, 1)
        unspanned = float(np.mean(of_contents**2))
        wide = table.shape[2] > table.shape[1] and unspanned > floor
        noise = max(float(of_styles.mean()), unspanned if wide else 0, floor)
        # The best-predicted style bounds the sensor's noise. The others also hold the misfit.
        sigma = np.sqrt(max(of_styles.mean(axis=1).min(), floor))
        smooth, style_rank = priors.denoised(table, sigma)
        ranks = (style_rank, dimensions(table[0], sigma), independent_features(table, sigma))
        method: Blending | relighting.ImagePrior
        if train.kind == "image" and wide and min(train.shape[:2]) > 1:
            shape = (train.shape[0], train.shape[1], int(np.prod(train.shape[2:])))
            method = relighting.learn_images(table, shape, noise, of_styles.mean(axis=0))
        else:
            table = smooth
            # The samples of a colour patch come in no order, so each rotation is as good a patch.
            turns = train.shape[0] if train.kind == "colour" and len(train.shape) == 2 else 1
            copies = [np.roll(table, turn * train.shape[-1], axis=2) for turn in range(turns)]
            prior = priors.learn_prior(np.hstack(copies), noise, turns)
            method = Blending(prior, of_contents if wide else None)
        return FittedBayesian(cells.styles, cells.contents, table, method, ranks)
