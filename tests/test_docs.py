"""The manual's examples run, its links lead somewhere, and its reference is current.

A block with a title is written to that file. Then a page's `sh` blocks are run, and then its
`python` blocks as one program. A `console` block needs what a test cannot have, such as a cluster
or the reader's own files.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from stylecontent.registry import installed
from stylecontent_plugins.catalogue import DOWNLOADS

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")])
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
RUN = ["tutorial", "sweeps", "leaderboards", "data", "apply", "plugins"]


@pytest.mark.parametrize("name", RUN)
def test_a_pages_examples_run(name, tmp_path):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    commands, program = [], ""
    for language, title, text in BLOCK.findall((ROOT / "docs" / f"{name}.md").read_text()):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(text)
        elif language == "sh":
            commands.append(["bash", "-ec", text])
        elif language == "python":
            program += text
    commands += [[sys.executable, "-c", program]] if program else []
    assert commands
    for command in commands:
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text()))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_each_public_data_set_has_its_credit_and_terms():
    page = (ROOT / "docs" / "data.md").read_text("utf-8")
    for data in DOWNLOADS:
        assert f"| `{data.name}` | {data.summary} | {data.credit} | {data.terms} |" in page


def test_the_reference_is_current():
    installed.cache_clear()
    tool = runpy.run_path(str(ROOT / "tools" / "reference.py"))
    assert tool["PAGE"].read_text("utf-8") == tool["page"](), "Run `make reference`."
