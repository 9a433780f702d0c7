"""The classifiers as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from stylecontent import Array, InputError, Samples, fit


class StyleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies rows of new styles, adapting to each style's batch.

    Args:
        model: A model's or a preset's name. By default, our best classifier.
        overrides: Further overrides, such as ("model.rank=3", "representation=pca").
        style_column: The index or name of the column of X that numbers each row's style.
            Without it, give `groups` to `fit`. Rows that `predict` gets with none share a style.
        random_state: The seed.
    """

    def __init__(
        self,
        model: str | None = None,
        overrides: tuple[str, ...] = (),
        style_column: int | str | None = None,
        random_state: int = 0,
    ) -> None:
        self.model = model
        self.overrides = overrides
        self.style_column = style_column
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        if groups is None and self.style_column is None:
            raise InputError(
                "StyleClassifier needs each row's style. Give groups= to its fit, or set "
                "style_column: a search hands its own groups only to the splitter."
            )
        self.classes_, codes = np.unique(y, return_inverse=True)
        words = ["task=classification", *[f"model={self.model}"] * bool(self.model)]
        words += [f"seed={self.random_state}", *self.overrides]
        self.pipeline_ = fit(*words, data=self._samples(X, groups, content=codes))
        return self

    def predict_proba(self, X: Any, groups: Any = None) -> Array:
        check_is_fitted(self)
        samples = self._samples(validate_data(self, X, dtype=float, reset=False), groups)
        answers = self.pipeline_.apply(samples).annotations
        return np.column_stack([answers[f"probability_{i}"] for i in range(len(self.classes_))])

    def predict(self, X: Any, groups: Any = None) -> Array:
        probabilities = self.predict_proba(X, groups)
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def score(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> float:
        return float(accuracy_score(y, self.predict(X, groups), sample_weight=sample_weight))

    def _samples(self, X: Array, groups: Any, **labels: Array) -> Samples:
        column = self.style_column
        if isinstance(column, str):
            if column not in getattr(self, "feature_names_in_", ()):
                raise InputError(f'X has no column "{column}". Give style_column as an index.')
            column = list(self.feature_names_in_).index(column)
        if column is not None:
            X, groups = np.delete(X, column, axis=1), X[:, column] if groups is None else groups
        groups = np.zeros(len(X)) if groups is None else groups
        check_consistent_length(X, groups)
        return Samples(X, {"style": groups, **labels})
