"""The built wheel, the example package and a new plugin, installed apart from the checkout.

The environment borrows this one's libraries, so nothing is downloaded.
`tools/newcomer.sh` does the same with every dependency resolved afresh.
"""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_and_outside_packages_work_from_any_folder(tmp_path):
    environment, work = tmp_path / "environment", tmp_path / "work"
    work.mkdir()
    venv.create(environment)
    python, site = environment / "bin/python", next(environment.glob("lib/*/site-packages"))

    def run(*words, cwd=work):
        variables = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        done = subprocess.run(
            list(map(str, words)), cwd=cwd, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(project):
        run(
            sys.executable,
            "-m",
            "hatchling",
            "build",
            "-t",
            "wheel",
            "-d",
            tmp_path / project.name,
            cwd=project,
        )
        (wheel,) = (tmp_path / project.name).glob("*.whl")
        run(
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "--no-deps",
            "--no-index",
            wheel,
        )
        return {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()}

    tops = {name for name in install(ROOT) if not name.endswith(".dist-info")}
    assert tops == {"stylecontent", "stylecontent_plugins", "hydra_plugins"}
    # A folder in a .pth file is searched, but not its own .pth files, such as the checkout's.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(site) in run(python, "-c", "import stylecontent; print(stylecontent.__file__)")

    command = environment / "bin/stylecontent"
    run(command, "plugin", "new", "currents")
    for project in (work / "currents", ROOT / "examples/tuning"):
        install(project)
        run(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", project / "tests")
    run(command, "compare", "experiment=currents", "tracking=false")
    run(command, "run", "-m", "experiment=tuning", "model.harmonics=1,6", "tracking=false")
    run(command, "compare", "experiment=fonts", "--only=nearest", "tracking=false")
    boards = json.loads(run(command, "leaderboard", "--format=json"))["boards"]
    assert {b["experiment"]: len(b["entrants"]) for b in boards} == {
        "currents": 3,
        "fonts": 1,
        "tuning": 2,
    }
