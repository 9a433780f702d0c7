"""Which records a tracking store has received, known without importing MLflow."""

import os
from contextlib import suppress

from stylecontent.digests import digest
from stylecontent.records import RESULT, Outputs

BEGUN = "begun"
DATABASE = "mlflow.db"


class Ledger:
    """Lines of a record's id and the time stamp of the version that was sent, or `BEGUN`."""

    def __init__(self, outputs: Outputs) -> None:
        self.outputs, self.uri = outputs, os.environ.get("MLFLOW_TRACKING_URI") or None
        self.folder = outputs.root / ".tracking"
        self.database = outputs.root / DATABASE
        # The embedded store holds absolute paths, so a folder that has moved starts a new ledger.
        self.name = digest(self.uri or str(outputs.root))
        self.file = self.folder / f"{self.name}.sent"

    def entries(self) -> dict[str, str]:
        if self.uri or self.database.exists():
            with suppress(FileNotFoundError):
                pairs = (line.partition(" ") for line in self.file.read_text().splitlines())
                return {run_id: stamp for run_id, _, stamp in pairs}
        return {}

    def pending(self) -> dict[str, str]:
        """The stamp of each record that the store does not have in its present form."""
        sent, pending = self.entries(), {}
        for run_id in self.outputs.ids():
            with suppress(OSError):
                stamp = str((self.outputs.runs / run_id / RESULT).stat().st_mtime_ns)
                if sent.get(run_id) != stamp:
                    pending[run_id] = stamp
        return pending

    def note(self, run_id: str, stamp: str) -> None:
        with self.file.open("a") as file:
            file.write(f"\n{run_id} {stamp}")
