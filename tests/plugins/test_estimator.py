import numpy as np
import pytest
import sklearn
from sklearn.model_selection import GroupKFold, cross_val_score

from stylecontent_plugins.estimator import StyleClassifier


@pytest.fixture
def speakers(rng):
    who, what, _ = np.indices((9, 4, 5)).reshape(3, -1)
    values = 2 * np.eye(4)[what, :3] + 2 * rng.normal(size=(9, 3))[who]
    return values + 0.1 * rng.normal(size=values.shape), what + 9, who


def test_groups_are_adapted_to_and_labels_keep_their_type(speakers):
    x, y, who = speakers
    model = StyleClassifier().fit(x[who < 7], y[who < 7], groups=who[who < 7])
    np.testing.assert_array_equal(model.predict(x[who >= 7], who[who >= 7]), y[who >= 7])


def test_groups_arrive_by_metadata_routing(speakers):
    x, y, who = speakers
    with sklearn.config_context(enable_metadata_routing=True):
        model = StyleClassifier().set_fit_request(groups=True).set_score_request(groups=True)
        assert cross_val_score(model, x, y, cv=GroupKFold(3), params={"groups": who}).mean() > 0.9


def test_a_fit_without_styles_says_how_to_give_them(speakers):
    with pytest.raises(ValueError, match="style_column"):
        StyleClassifier().fit(*speakers[:2])
