import pytest

from helpers import cli
from stylecontent import checks


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("mistyped", "contracts"),
        ("unseeded", "determinism"),
        ("unseeded_data", "determinism"),
        ("scribbler", "inputs left unchanged"),
        ("hoarder", "hidden truth unused"),
        ("falsely_rowwise", "hidden truth unused"),
        ("trains_on_truth", "hidden truth unused"),
        ("shows_truth", "hidden truth unused"),
        ("shows_view", "hidden truth unused"),
        ("unsaveable", "save and load"),
    ],
)
def test_each_broken_rule_is_caught(name, rule):
    with pytest.raises(AssertionError, match=rule):
        checks.check(name)


def test_the_command_reports_each_rule():
    good, bad = cli("plugin", "check", "trial"), cli("plugin", "check", "scribbler")
    assert good.returncode == 0 and good.stdout.count("  ok ") == len(checks.RULES)
    assert bad.returncode == 1 and "FAILED  inputs left unchanged" in bad.stdout
