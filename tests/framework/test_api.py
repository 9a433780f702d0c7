import logging
import os
import sys
from pathlib import Path

import hydra
import numpy as np
import pandas as pd
import pytest
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra

import stylecontent
from stylecontent import InputError, Samples
from stylecontent_plugins.datasets.synthetic import Synthetic
from stylecontent_plugins.models.mean import Mean


@pytest.fixture
def frame(rng):
    return Synthetic(noise=0, features=4).load(rng).to_frame().rename(columns={"style": "who"})


def test_a_frame_goes_to_a_leaderboard_and_the_caller_is_left_alone(frame, tmp_path):
    (tmp_path / "theirs.yaml").write_text("answer: 42")

    def state():
        root = logging.getLogger()
        store = sorted(ConfigStore.instance().repo)
        return (
            Path.cwd(),
            list(root.handlers),
            root.level,
            GlobalHydra.instance().hydra,
            store,
            dict(os.environ),
            sys.argv[:],
        )

    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        before = state()
        board = stylecontent.compare(
            data=Samples.from_frame(frame, style="who"), only=["best", "mean"]
        )
        assert state() == before
        assert hydra.compose("theirs").answer == 42
    assert board["name"].tolist() == ["best", "mean"] and board["mean"][0] < 1e-6
    assert Path("outputs/mlflow.db").exists()


def test_columns_are_matched_by_name(frame):
    new = frame["who"] == "s0"
    pipeline = stylecontent.fit(data=Samples.from_frame(frame[~new], style="who"))
    shown = frame[new].iloc[2:, ::-1]
    answers = pipeline.apply(Samples.from_frame(shown, style="who"))
    assert answers.contents.tolist() == ["c0", "c1"]
    np.testing.assert_allclose(answers.values, frame[new].iloc[:2, 2:], atol=1e-6)
    with pytest.raises(InputError, match="lacks 3"):
        pipeline.apply(Samples.from_frame(shown.drop(columns=3), style="who"))


def test_whole_numbers_are_not_guessed_to_be_features():
    frame = pd.DataFrame({"style": ["a"], "content": [1], "take": [1], "x": [0.5]})
    with pytest.raises(InputError, match="take"):
        Samples.from_frame(frame)
    assert Samples.from_frame(frame, features=["x"]).labels("take").tolist() == ["1"]


def test_a_class_of_ones_own_can_be_registered_and_swept():
    @stylecontent.register
    class Own(Mean):
        name = "own"

    found = stylecontent.run("experiment=synthetic", "model=own", "seed=0,1", "tracking=false")
    assert [record["status"] for record in found] == ["finished"] * 2
