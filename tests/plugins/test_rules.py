import pytest

from inputs import INPUTS
from setups import context, trial, written
from stylecontent import checks
from stylecontent.registry import KINDS, Registry
from stylecontent_plugins import builtin

REGISTRY = Registry()
builtin.register(REGISTRY)


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in KINDS for name in REGISTRY.every(k)])
def test_every_built_in_keeps_the_rules_of_plugin_check(kind, name):
    source, words = context(kind, name)
    faults = checks.faults(trial([*written(source, **INPUTS[source][1]), *words]))
    assert faults == dict.fromkeys(checks.RULES)
