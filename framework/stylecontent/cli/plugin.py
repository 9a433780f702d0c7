"""`plugin new` and `plugin check`."""

import re
from argparse import Namespace
from pathlib import Path
from string import Template

from stylecontent import configs
from stylecontent.errors import InputError
from stylecontent.progress import say
from stylecontent.registry import installed

SKELETON = Path(__file__).parent / "skeleton"
NOT_TEXT_TO_HYDRA = ("null", "true", "false", "inf", "nan")


def new(arguments: Namespace) -> int:
    name = arguments.name
    if not re.fullmatch(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*", name) or name in NOT_TEXT_TO_HYDRA:
        raise InputError(f'"{name}" cannot name a plugin. Use lower-case letters, digits and _.')
    if name in (
        *installed().plugins["dataset"],
        *configs.files("dataset"),
        *configs.files("experiment"),
    ):
        raise InputError(
            f'A dataset or an experiment is already called "{name}". Choose another name.'
        )
    if Path(name).exists():
        raise InputError(f"{Path(name).absolute()} exists. Choose another name or another folder.")
    words = {
        "name": name,
        "package": f"stylecontent_{name.replace('-', '_')}",
        "Class": f"{re.sub('[_-]', '', name.title())}Data",
    }
    for template in sorted(SKELETON.rglob("*.in")):
        file = Path(name, Template(str(template.relative_to(SKELETON))).substitute(words))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix("").write_text(Template(template.read_text()).substitute(words))
    print(
        f"Wrote {name}/. Next:\n  pip install -e ./{name}\n  stylecontent compare experiment={name}"
    )
    return 0


def check(arguments: Namespace) -> int:
    from stylecontent import checks

    say(*installed().problems)
    failed = False
    for kind in checks.kinds_named(arguments.name):
        trial, words = checks.find_trial(kind, arguments.name, arguments.overrides)
        print(f"The {kind} {arguments.name}, with {' '.join(words)}")
        for rule, fault in checks.faults(trial).items():
            print(f"  FAILED  {rule}: {fault}" if fault else f"  ok      {rule}")
            failed |= fault is not None
    return int(failed)
