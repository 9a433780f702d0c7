"""The embedded SQLite store: made safely, backed up before an upgrade, and mended after a move."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from stylecontent.cache import cache_folder
from stylecontent.drafts import draft_of
from stylecontent.tracking.ledger import DATABASE, Ledger

ARTIFACTS = "mlartifacts"
MOUNTS = Path("/proc/mounts")
NETWORK_DISKS = ("nfs", "lustre", "gpfs", "cifs", "smb", "beegfs", "ceph", "fuse", "9p", "afs")


def uri(database: Path) -> str:
    from sqlalchemy.engine import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


def prepare(ledger: Ledger) -> str:
    """Make the store ready, and return its URI. The caller holds the writers' lock."""
    database, marker = ledger.database, ledger.folder / "mlflow-version"
    current = version("mlflow")
    if not database.exists():
        for leftover in (*ledger.folder.glob("*.sent"), *database.parent.glob(f"{DATABASE}-*")):
            leftover.unlink()
        _create(database, current)
    elif not marker.exists() or marker.read_text() != current:
        _upgrade(database, current)
    marker.write_text(current)
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        # Write-ahead logging is several times faster, but needs memory shared on one machine.
        connection.execute(f"PRAGMA journal_mode={'DELETE' if _networked(database) else 'WAL'}")
        _mend(connection, (database.parent / ARTIFACTS).as_uri())
    return uri(database)


def _create(database: Path, current: str) -> None:
    """MLflow's migrations take seconds and cannot be resumed, so they run on a spare name, once."""
    from stylecontent.tracking.client import create_schema

    template, spare = cache_folder() / f"mlflow-{current}.db", _spare(database)
    if template.exists():
        shutil.copyfile(template, spare)
    else:
        create_schema(uri(spare))
        with suppress(OSError), draft_of(template) as draft:
            shutil.copyfile(spare, draft)
    spare.replace(database)


def _upgrade(database: Path, current: str) -> None:
    """Bring a store that another MLflow version wrote up to date, and keep the old one.

    A migration that fails or is killed ruins its database, so it runs on a copy.
    """
    spare = _spare(database)
    _copy(database, spare)
    command = [sys.executable, "-P", "-m", "mlflow", "db", "upgrade", uri(spare)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise RuntimeError(f"MLflow {current} cannot upgrade it; did a newer one write it? {cause}")
    if _revision(spare) != _revision(database):
        _copy(database, database.with_name(f"mlflow.before-{current}.db"))
        _copy(spare, database)
    spare.unlink()


def _spare(database: Path) -> Path:
    """A name beside the store, cleared of what a killed writer left there."""
    spare = database.with_suffix(".partial")
    for leftover in spare.parent.glob(f"{spare.name}*"):
        leftover.unlink()
    return spare


def _copy(source: Path, target: Path) -> None:
    """In one transaction, and with what is still in the write-ahead log."""
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _revision(database: Path) -> list[tuple[str]]:
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT version_num FROM alembic_version").fetchall()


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
    try:
        mounts = [line.split() for line in MOUNTS.read_text(errors="replace").splitlines()]
    except OSError:
        return False
    # Of several mounts on one folder the last counts: an automounted disk follows its "autofs".
    kinds = {Path(folder.replace("\\040", " ")): kind for _, folder, kind, *_ in mounts}
    nearest = next((kinds[folder] for folder in path.resolve().parents if folder in kinds), "")
    return nearest.startswith(NETWORK_DISKS)
