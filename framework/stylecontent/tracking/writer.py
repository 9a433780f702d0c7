"""The one process that writes to MLflow. It follows a sweep, and sends records as they appear."""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from stylecontent import records
from stylecontent.errors import InputError, in_one_line, without_password
from stylecontent.progress import say
from stylecontent.records import Outputs
from stylecontent.tracking import store
from stylecontent.tracking.ledger import BEGUN, Ledger

PAUSE, PAUSE_AFTER_FAILURE = 0.5, 10  # Seconds between two syncs.


class Writer:
    def __init__(self, outputs: Outputs) -> None:
        self.outputs, self.ledger = outputs, Ledger(outputs)
        self.lock = FileLock(self.ledger.folder / "writer.lock")
        self.client: Any = None
        self.strangers = True
        """Whether the store may hold runs of ours that the ledger does not know."""

    def sync(self, recheck: bool = False) -> int:
        """Send what is pending, and return how many. `recheck` doubts the ledger."""
        try:
            self.ledger.folder.mkdir(parents=True, exist_ok=True)
            if self.client is None:
                with _nothing_collected():
                    self.client = self._connect()
            with self.lock:
                if recheck:
                    self.ledger.file.unlink(missing_ok=True)
                    self.strangers = True
                return self._send_pending()
        except Exception as error:
            where = self.ledger.uri or self.ledger.database
            raise InputError(
                without_password(f"MLflow at {where} cannot be written: {in_one_line(error)}\n")
                + f"No result is lost. Later: stylecontent sync --outputs '{self.outputs.root}'"
            ) from None

    def _connect(self) -> Any:
        from stylecontent.tracking.client import Client  # Slow, so before the lock is taken.

        artifacts = self.outputs.root / store.ARTIFACTS
        with self.lock:
            if uri := self.ledger.uri:
                # Left to itself, a bare database would put artifacts in the working directory.
                return Client(uri, None if uri.startswith(("http", "databricks")) else artifacts)
            self.strangers = self.ledger.database.exists() and not self.ledger.file.exists()
            uri = store.prepare(self.ledger)
            if not self.strangers:
                self.ledger.file.touch()
            return Client(uri, artifacts)

    def _send_pending(self) -> int:
        known, pending = self.ledger.entries(), self.ledger.pending()
        doubtful = pending.keys() if self.strangers else pending.keys() & known.keys()
        for run_id in doubtful - known.keys():
            self.ledger.note(run_id, BEGUN)  # So that the doubt outlives a crash.
        for run_id, stamp in pending.items():
            folder = self.outputs.runs / run_id
            try:
                record = records.read(folder)
            except records.DamagedRecord as error:
                say(f"Not sent to MLflow: {error}")
            else:
                self.ledger.note(run_id, BEGUN)
                self.client.send(record, folder, run_id in doubtful)
            self.ledger.note(run_id, stamp)
        return len(pending)


@contextmanager
def _nothing_collected() -> Iterator[None]:
    """What MLflow's start-up makes is kept for good. Searching it for garbage is a waste."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()


def keep_up(writer: Writer, done: threading.Event) -> None:
    """Sync again and again, and once more when the sweep is `done`. An outage is told of once."""
    failing = False
    while True:
        last = done.is_set()
        try:
            writer.sync()
        except InputError as error:
            if not failing:
                say(str(error))
            failing, last = True, done.is_set()
        else:
            if failing:
                say("MLflow can be written again, and has caught up.")
            failing = False
        if last:
            return
        done.wait(PAUSE_AFTER_FAILURE if failing else PAUSE)


def follow(outputs: Outputs) -> None:
    """Sync until the sweep says that it is done. If the sweep dies instead, so do we."""
    done = threading.Event()

    def listen() -> None:
        if not os.read(0, 16):
            os._exit(1)
        done.set()
        os.read(0, 16)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    writer = Writer(outputs)
    if not writer.ledger.uri:
        # MLflow's client works without these, as in mlflow-skinny, and then starts 15% sooner.
        sys.modules.update(dict.fromkeys(("pandas", "scipy")))  # type: ignore[arg-type]
    keep_up(writer, done)
    os._exit(0)  # Tearing MLflow's modules down takes half a second, and nothing is unsaved.


if __name__ == "__main__":
    follow(Outputs(Path(sys.argv[1])))
