import warnings
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal

from numpy.random import Generator

from stylecontent import Array, Count, Incompatible, InputError, Model, Samples, did_you_mean
from stylecontent_plugins.algorithms.groups import softmax
from stylecontent_plugins.representations.pca import Pca
from stylecontent_plugins.representations.standardize import Standardize
from stylecontent_plugins.tasks.classification import Prediction


@cache
def classifiers() -> dict[str, Any]:
    from sklearn.utils import all_estimators

    return dict(all_estimators("classifier"))


def build(name: str, options: dict[str, Any], seed: int) -> Any:
    if name not in classifiers():
        raise InputError(
            f"model.classifier={name} is not a classifier of scikit-learn. "
            f"{did_you_mean(name, classifiers())}"
        )
    try:
        estimator = classifiers()[name](**options)
    except TypeError as error:
        raise InputError(f"model.options do not suit {name}: {error}.") from None
    if estimator.get_params().get("random_state", seed) is None:
        estimator.set_params(random_state=seed)
    return estimator


@dataclass(frozen=True)
class FittedScikit:
    """The training data and a recipe. The estimator, which only pickle could save, is refitted."""

    classifier: str
    options: dict[str, Any]
    seed: int
    codecs: tuple[Any, ...]
    rows: Array
    labels: Array

    @cached_property
    def estimator(self) -> Any:
        from sklearn.exceptions import ConvergenceWarning

        estimator = build(self.classifier, self.options, self.seed)
        try:
            # Remarks on collinear features and the like would repeat for every fit.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                warnings.simplefilter("default", ConvergenceWarning)
                return estimator.fit(self.rows, self.labels)
        except ValueError as error:
            raise Incompatible(f"{self.classifier} cannot be fitted: {error}") from None

    def classify(self, batch: Samples, equal_counts: bool = False) -> Prediction:
        for codec in self.codecs:
            batch = codec.encode(batch)
        estimator = self.estimator
        if hasattr(estimator, "predict_proba"):
            return Prediction(estimator.classes_, estimator.predict_proba(batch.vectors))
        margins = estimator.decision_function(batch.vectors)
        if margins.ndim == 1:  # Two classes share one margin.
            margins = margins[:, None] * [0, 1]
        return Prediction(estimator.classes_, softmax(margins))


class Scikit(Model):
    """Baseline: a classifier of scikit-learn, trained on all styles together."""

    name = "sklearn"

    classifier: str = "SVC"
    """The name of its class."""
    options: dict[str, Any] = field(default_factory=dict)
    """Its parameters, as in +model.options.C=10."""
    standardize: Literal["global", "style"] | None = "global"
    """Scale features by the training data's mean and variance, or by each style's own."""
    rank: Count | None = None
    """With more features than this, keep so many principal components."""

    @property
    def adapts(self) -> bool:  # type: ignore[override]
        return self.standardize == "style"

    def check(self, data: Samples) -> None:
        build(self.classifier, self.options, seed=0)

    def fit(self, train: Samples, rng: Generator) -> FittedScikit:
        steps: list[Standardize | Pca] = []
        if self.standardize:
            steps.append(Standardize(per_style=self.adapts))
        if self.rank and train.vectors.shape[1] > self.rank:
            steps.append(Pca(rank=self.rank))
        codecs = []
        for step in steps:
            codecs.append(step.fit(train))
            train = codecs[-1].encode(train)
        seed = int(rng.integers(2**32))
        fitted = FittedScikit(
            self.classifier, self.options, seed, tuple(codecs), train.vectors, train.contents
        )
        _ = fitted.estimator  # Its errors and its time belong to the fit.
        return fitted
