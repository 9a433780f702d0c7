"""`sync` and `ui`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from stylecontent.errors import InputError
from stylecontent.records import Outputs
from stylecontent.tracking import store
from stylecontent.tracking.environment import QUIET
from stylecontent.tracking.writer import Writer


def _existing(root: Path) -> Outputs:
    outputs = Outputs(root)
    if not outputs.runs.is_dir():
        raise InputError(f"{outputs.root} holds no runs. Run something first, or give --outputs.")
    return outputs


def sync(arguments: Namespace) -> int:
    count = Writer(_existing(arguments.outputs)).sync(recheck=arguments.recheck)
    print(f"MLflow is up to date: {count} records were pending.")
    return 0


def ui(arguments: Namespace) -> int:
    outputs = _existing(arguments.outputs)
    os.environ.pop("MLFLOW_TRACKING_URI", None)  # A team server has a UI of its own.
    Writer(outputs).sync()
    print(f"MLflow's UI: http://127.0.0.1:{arguments.port} (Ctrl-C stops it)", flush=True)
    command = [
        *(sys.executable, "-P", "-m", "mlflow", "server", "--workers=1"),
        f"--backend-store-uri={store.uri(outputs.root / 'mlflow.db')}",
        f"--artifacts-destination={outputs.root / store.ARTIFACTS}",
        *("--host=127.0.0.1", f"--port={arguments.port}"),
    ]
    os.chdir(outputs.root)
    os.execve(sys.executable, command, QUIET | dict(os.environ))
