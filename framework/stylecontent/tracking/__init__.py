"""Copying records to MLflow. Only `tracking.client` imports it, and never in a worker."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from stylecontent.records import Outputs
from stylecontent.tracking.ledger import Ledger


@contextmanager
def beside(outputs: Outputs, more_to_come: bool) -> Iterator[None]:
    """Run the writer in a process of its own during the block, and let it catch up afterwards."""
    if not more_to_come and not Ledger(outputs).pending():
        yield
        return
    python = [sys.executable, "-P", "-W", "ignore"]  # MLflow's warnings are not the user's to mend.
    command = [*python, "-m", "stylecontent.tracking.writer", str(outputs.root)]
    # We hear Ctrl-C and stop the writer, which must not print a traceback of its own.
    deaf = partial(signal.signal, signal.SIGINT, signal.SIG_IGN) if os.name == "posix" else None
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, preexec_fn=deaf) as writer:
        assert writer.stdin is not None
        try:
            yield
            with suppress(BrokenPipeError):  # It has given up, and has said why.
                writer.stdin.write(b"finish\n")
            writer.wait()
        finally:
            writer.kill()
            writer.wait()
