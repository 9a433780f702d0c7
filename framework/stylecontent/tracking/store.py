"""The embedded SQLite store: made safely, backed up before an upgrade, and mended after a move."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from stylecontent.cache import cache_folder
from stylecontent.records import Outputs

ARTIFACTS = "mlartifacts"
NETWORK_DISKS = ("nfs", "lustre", "gpfs", "cifs", "smb", "beegfs", "ceph", "fuse", "9p", "afs")


def uri(database: Path) -> str:
    from sqlalchemy.engine import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


def prepare(outputs: Outputs) -> str:
    """Make the store ready, and return its URI. The caller holds the writers' lock."""
    database, marker = outputs.root / "mlflow.db", outputs.root / ".tracking" / "mlflow-version"
    current = version("mlflow")
    if not database.exists():
        for ledger in marker.parent.glob("*.sent"):
            ledger.unlink()
        for leftover in outputs.root.glob("mlflow.db-*"):
            leftover.unlink()
        _create(database, current)
    elif not marker.exists() or marker.read_text() != current:
        _upgrade(database, current)
    marker.write_text(current)
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        # Write-ahead logging is several times faster, but needs memory shared on one machine.
        connection.execute(f"PRAGMA journal_mode={'DELETE' if _networked(database) else 'WAL'}")
        _mend(connection, (outputs.root / ARTIFACTS).as_uri())
    return uri(database)


def _create(database: Path, current: str) -> None:
    """MLflow's migrations take seconds and cannot be resumed, so they run on a spare name, once."""
    from stylecontent.tracking.client import create_schema

    template, partial = cache_folder() / f"mlflow-{current}.db", database.with_suffix(".partial")
    for leftover in partial.parent.glob(f"{partial.name}*"):
        leftover.unlink()
    if template.exists():
        shutil.copyfile(template, partial)
    else:
        create_schema(uri(partial))
        with suppress(OSError):
            template.parent.mkdir(parents=True, exist_ok=True)
            spare = template.with_suffix(f".{os.getpid()}")
            Path(shutil.copyfile(partial, spare)).replace(template)
    partial.replace(database)


def _upgrade(database: Path, current: str) -> None:
    """Bring a store that another MLflow version wrote up to date, keeping a copy of it."""
    from stylecontent.tracking.client import schema_is_current

    if not schema_is_current(uri(database)):
        backup = database.with_name(f"mlflow.before-{current}.db")
        if not backup.exists():
            with closing(sqlite3.connect(database)) as old, closing(sqlite3.connect(backup)) as new:
                old.backup(new)
        upgrade = [sys.executable, "-P", "-m", "mlflow", "db", "upgrade", uri(database)]
        subprocess.run(upgrade, check=True, capture_output=True)


def _mend(connection: sqlite3.Connection, artifacts: str) -> None:
    """Point every experiment and run at the artifacts' present folder."""
    rows = connection.execute("SELECT experiment_id, artifact_location FROM experiments").fetchall()
    for experiment, old in rows:
        new = f"{artifacts}/{old.rpartition('/')[2]}"
        if old != new and (f"/{ARTIFACTS}/" in old or experiment == 0):
            connection.execute(
                "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                (new, experiment),
            )
            connection.execute(
                "UPDATE runs SET artifact_uri = ? || substr(artifact_uri, ?) "
                "WHERE experiment_id = ?",
                (new, len(old) + 1, experiment),
            )


def _networked(path: Path) -> bool:
    with suppress(OSError):
        mounts = [line.split()[1:3] for line in Path("/proc/mounts").read_text().splitlines()]
        inside = [mount for mount in mounts if path.resolve().is_relative_to(mount[0])]
        return max(inside, key=lambda mount: len(mount[0]))[1].startswith(NETWORK_DISKS)
    return False
