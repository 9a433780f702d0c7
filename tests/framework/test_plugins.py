import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import stylecontent
import stylecontent_plugins
from helpers import COMMAND, cli, records
from stylecontent import settings
from stylecontent.registry import KINDS, installed

HEAVY = "numba mlflow colour sklearn matplotlib scipy pandas skimage PIL"


def imported(folder):
    """Each import statement under a folder, as its file, its module and its names."""
    for file in Path(folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield file, node.module, [alias.name for alias in node.names]
            elif isinstance(node, ast.Import):
                yield from ((file, alias.name, []) for alias in node.names)


def test_imports_point_one_way():
    for file, module, names in imported(stylecontent_plugins.__path__[0]):
        if module.partition(".")[0] == "stylecontent":
            assert file.parent.name != "algorithms", file
            assert module == "stylecontent" and set(names) <= set(stylecontent.__all__), file
    core = list(imported(stylecontent.__path__[0]))
    assert not [file for file, module, _ in core if module.startswith("stylecontent_plugins")]
    assert {file.name for file, module, _ in core if module.startswith("mlflow")} == {"client.py"}


@pytest.mark.parametrize(
    "words", [["--help"], ["list"], ["run", "--help"], ["list", "extrapolation"]]
)
def test_help_and_list_import_no_heavy_library(words):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "stylecontent" in modules and not modules & set(HEAVY.split())


def test_every_built_in_loads_and_is_documented():
    assert not installed().problems
    for kind in KINDS:
        for plugin in installed().every(kind).values():
            if plugin.__module__.startswith("stylecontent_plugins"):
                assert not plugin.__doc__.startswith(f"{plugin.__name__}("), plugin
                assert settings.hints(plugin).keys() <= settings.docs(plugin).keys(), plugin


def test_broken_and_clashing_plugins_are_named_and_harm_no_other(tmp_path):
    files = {
        "broken": "1 / 0",
        "misspelt": "from stylecontent import hookimpl\n@hookimpl\ndef regster(registry): pass",
        "twin": "from stylecontent_plugins.models.mean import Mean\n"
        "class Twin(Mean): name = 'mean'",
        "json": "",
        "extra": "from stylecontent import Metric, hookimpl\n"
        "def worst(answer, truth): return abs(answer - truth).max()\n"
        "@hookimpl\n"
        "def register(registry):\n"
        "    registry.add_metric('extrapolation', Metric('worst', worst, False))",
    }
    (tmp_path / "mine").mkdir()
    for name, text in files.items():
        (tmp_path / f"mine/{name}.py").write_text(text)
    words, env = ["run", "experiment=synthetic", "tracking=false"], {"STYLECONTENT_PLUGINS": "mine"}
    done = cli(*words, "task.metric=worst", env=env)
    assert done.returncode == 0 and records("outputs")[0]["primary"] == "worst"
    assert re.search("broken.py did not load: ZeroDivisionError", done.stderr)
    assert "regster" in done.stderr and 'another module is called "json"' in done.stderr
    clash = cli(*words, "model=mean", env=env)
    assert clash.returncode == 2
    assert re.search(r'"mean" is defined by stylecontent .* and .*twin\.py', clash.stderr)
