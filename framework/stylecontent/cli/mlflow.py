"""`sync` and `ui`."""

import os
import sys
from argparse import Namespace

from stylecontent.records import Outputs
from stylecontent.tracking import store
from stylecontent.tracking.environment import QUIET
from stylecontent.tracking.ledger import DATABASE
from stylecontent.tracking.writer import Writer


def sync(arguments: Namespace) -> int:
    outputs = Outputs(arguments.outputs)
    outputs.require_runs()
    count = Writer(outputs).sync(recheck=arguments.recheck)
    print(f"MLflow is up to date: {count} records were pending.")
    return 0


def ui(arguments: Namespace) -> int:
    outputs = Outputs(arguments.outputs)
    outputs.require_runs()
    os.environ.pop("MLFLOW_TRACKING_URI", None)  # A team server has a UI of its own.
    Writer(outputs).sync()
    print(f"MLflow's UI: http://127.0.0.1:{arguments.port} (Ctrl-C stops it)", flush=True)
    command = [
        *(sys.executable, "-P", "-m", "mlflow", "server", "--workers=1"),
        f"--backend-store-uri={store.uri(outputs.root / DATABASE)}",
        f"--artifacts-destination={outputs.root / store.ARTIFACTS}",
        *("--host=127.0.0.1", f"--port={arguments.port}"),
    ]
    os.chdir(outputs.root)
    os.execve(sys.executable, command, QUIET | dict(os.environ))
