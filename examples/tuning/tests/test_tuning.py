import pytest

import stylecontent
from stylecontent.checks import check


@pytest.mark.parametrize("name", ["notes", "log_spectrum", "comb", "tuning"])
def test_each_plugin_keeps_the_rules(name):
    check(name, "experiment=tuning")


def test_the_comb_beats_the_loudest_frequency(tmp_path):
    board = stylecontent.compare("experiment=tuning", f"outputs='{tmp_path}'", "tracking=false")
    assert board["name"].tolist() == ["best", "loudest"]
    assert board["mean"][0] > 0.9
