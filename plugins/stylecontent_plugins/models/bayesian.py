from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Incompatible, Model, Samples
from stylecontent_plugins.algorithms import priors, relighting, translation
from stylecontent_plugins.algorithms.translation import blend
from stylecontent_plugins.models.holes import FIXED_RIDGE, filled
from stylecontent_plugins.models.translating import observations
from stylecontent_plugins.tables import occupied
from stylecontent_plugins.tasks.translation_scores import Translated

UNCONVERGED = "The fit of the image's details did not converge, so some may be lost or misplaced."


@dataclass(frozen=True)
class VectorPrior:
    """For data other than images: one vector of weights for a whole observation."""

    prior: priors.Prior
    unspanned: Array | None
    """What no blend of the other contents renders of each, where features outnumber contents."""

    def translate(self, table: Array, rows: Array) -> tuple[Array, Array]:
        prior = self.prior
        starts = translation.likely_styles(prior.deviations, np.eye(len(table)), rows)
        weights = priors.infer_style(prior, rows, np.vstack([prior.usual, starts]))
        new = prior.means[:, None] + priors.content_vectors(prior, rows, weights) @ prior.deviations
        if self.unspanned is not None:
            new += priors.carried(rows - blend(weights, new), weights, self.unspanned, prior.noise)
        return new, blend(weights, table)


@dataclass(frozen=True)
class FittedBayesian:
    styles: Array
    contents: Array
    table: Array
    method: VectorPrior | relighting.ImagePrior
    ranks: tuple[int, int, int]
    """The dimensions that rise above the noise: of styles, of one style's contents, of features."""

    @property
    def diagnostics(self) -> dict[str, float]:
        ranks = zip(("style_rank", "content_rank", "feature_rank"), self.ranks, strict=True)
        return {"noise": self.method.prior.noise**0.5, **dict(ranks)}

    def translate(self, observed: Samples) -> Translated:
        rows = observations(observed, self.table.shape[2])
        norms = priors.norms(self.table)
        total, of_style = priors.strengths(norms, priors.norms(rows))
        if not total:
            zeros = np.zeros((len(self.styles), *rows.shape))
            blank = "The observations are all zero, so the new style is taken to be the mean one."
            return Translated(self.styles, zeros, self.contents, self.table.mean(axis=0), blank)
        converged = True
        if isinstance(self.method, VectorPrior):
            new, known = self.method.translate(self.table, rows / total)
        else:
            new, known, converged = relighting.relight(self.method, self.table, rows / total)
        scale = of_style * norms.mean() / (priors.norms(known).mean() or 1) or 1
        if caveat := translation.shortage(self.ranks, len(rows), self.ranks[2]):
            caveat += " The answer is only the likeliest, given the training styles and contents."
        if not converged:
            caveat = f"{caveat} {UNCONVERGED}".strip()
        return Translated(self.styles, new * total / scale, self.contents, known * scale, caveat)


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
        occupied(data, (data.style, data.content))

    def fit(self, train: Samples, rng: Generator) -> FittedBayesian:
        cells = train.table()
        table = filled(cells.means, cells.counts, FIXED_RIDGE, rng).y
        misfit = priors.measure_misfit(table)
        ranks = translation.signal_ranks(table, misfit.sigma)
        method: VectorPrior | relighting.ImagePrior
        if train.kind == "image" and misfit.wide and min(train.shape[:2]) > 1:
            shape = (train.shape[0], train.shape[1], int(np.prod(train.shape[2:])))
            method = relighting.learn_images(table, shape, misfit.noise, misfit.of_styles, rng)
        else:
            unspanned = priors.left_out(table, 1) if misfit.wide else None
            table = priors.truncated(table, max(ranks[0], 2))
            # The samples of a colour patch come in no order, so each rotation is as good a patch.
            turns = train.shape[0] if train.kind == "colour" and len(train.shape) == 2 else 1
            copies = [np.roll(table, turn * train.shape[-1], axis=2) for turn in range(turns)]
            prior = priors.learn_prior(np.hstack(copies), misfit.noise, turns)
            method = VectorPrior(prior, unspanned)
        return FittedBayesian(cells.styles, cells.contents, table, method, ranks)
