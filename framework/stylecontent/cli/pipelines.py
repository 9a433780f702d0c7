"""`fit` and `apply`."""

from argparse import Namespace

from stylecontent import pipeline
from stylecontent.cli.running import prepare
from stylecontent.drafts import refuse_to_overwrite
from stylecontent.errors import InputError
from stylecontent.grid import by_section
from stylecontent.planning import single_config
from stylecontent.progress import say
from stylecontent.registry import installed
from stylecontent.setup import build


def fit(arguments: Namespace) -> int:
    prepare(arguments)
    refuse_to_overwrite(arguments.to, arguments.overwrite)
    config = single_config(arguments.overrides)
    dataset = build("dataset", config.get("dataset"))
    if arguments.to.exists() and any(map(arguments.to.samefile, dataset.sources() or ())):
        raise InputError(
            f"Writing {arguments.to} would replace the training data. Choose another name."
        )
    fitted = pipeline.Pipeline.fit(config)
    fitted.save(arguments.to, arguments.overwrite)
    for name, value in fitted.selected.items():
        print(f"Selected {name}={value}")
    print(f"Saved {fitted} to {arguments.to}")
    return 0


def apply(arguments: Namespace) -> int:
    say(*installed().problems)
    overrides = by_section(arguments.overrides, ("dataset", "task"))
    fitted = pipeline.load(arguments.file)
    fitted.apply_to_files(arguments.input, arguments.to, arguments.overwrite, overrides)
    print(f"Wrote {arguments.to}")
    return 0
