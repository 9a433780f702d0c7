"""A run's durable result: one folder under `<outputs>/runs`, put in place by a rename."""

import json
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from stylecontent.errors import InputError

FORMAT = 1
RESULT = "result.json"
Record = dict[str, Any]
ALWAYS: dict[str, type] = {
    **dict.fromkeys(
        ("id", "status", "board", "entrant", "data", "lineage", "command", "sweep"), str
    ),
    **dict.fromkeys(("config", "settings", "metrics", "code", "versions", "files"), dict),
    **{"scores": list, "created": float, "duration": float, "adapts": bool},
}
WHEN_FINISHED: dict[str, type] = {
    "primary": str,
    "higher_is_better": dict,
    "timings": dict,
    "episodes": str,
    "figures": bool,
}
NUMBERS = {int, float, type(None)}


class DamagedRecord(InputError):
    """A folder under `runs` that is not a whole record."""


def to_json(value: Any, indent: int | None = None) -> str:
    """Strict JSON: a number that is not finite becomes null."""

    def strict(item: Any) -> Any:
        if isinstance(item, np.generic | np.ndarray):
            item = item.tolist()
        if isinstance(item, dict):
            return {key: strict(entry) for key, entry in item.items()}
        if isinstance(item, list | tuple):
            return [strict(entry) for entry in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(strict(value), indent=indent)


def _check_whole(record: Record) -> None:
    """Raise `KeyError` or `TypeError` unless `record` has all that its readers rely on."""
    for key, kind in (ALWAYS | WHEN_FINISHED if record["status"] == "finished" else ALWAYS).items():
        if not isinstance(record[key], kind):
            raise TypeError(f"{key} is not a {kind.__name__}")
    config = record["config"]
    names = [config[kind]["name"] for kind in ("dataset", "representation", "model", "task")]
    if set(map(type, names)) != {str} or type(config["seed"]) is not int:
        raise TypeError("the config is malformed")
    if not set(map(type, (record["metrics"] | record.get("timings", {})).values())) <= NUMBERS:
        raise TypeError("a metric or a timing is not a number")
    for row in record["scores"]:
        if (
            not isinstance(row["unit"], str)
            or not set(map(type, row["metrics"].values())) <= NUMBERS
        ):
            raise TypeError("a row of scores is malformed")


def parse(text: str | bytes, where: object) -> Record:
    """The record that a `result.json` holds. `where` names it in an error."""
    try:
        record: Record = json.loads(text)
        newer = record["format"] > FORMAT
        if not newer:
            _check_whole(record)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedRecord(f"{where} is damaged ({type(error).__name__}: {error}).") from None
    if newer:
        raise DamagedRecord(f"{where} has format {record['format']}. Upgrade stylecontent.")
    return record


def read(folder: Path) -> Record:
    try:
        return parse((folder / RESULT).read_bytes(), folder)
    except OSError as error:
        raise DamagedRecord(f"{folder} is damaged ({RESULT}: {error.strerror}).") from None


def experiment_of(config: dict[str, Any]) -> str:
    """The name under which a run is filed, on a board and in MLflow."""
    return str(config.get("experiment") or config["dataset"]["name"])


def flattened(config: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of a config under its dotted key."""
    for key, value in config.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


class Outputs:
    """An `outputs` folder."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().absolute()
        self.runs = self.root / "runs"
        self.work = self.root / ".work"

    def ids(self) -> list[str]:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.runs) as entries:
            return sorted(entry.name for entry in entries if entry.is_dir())
        return []

    def require_runs(self) -> list[str]:
        """The ids, of which there must be some."""
        ids = self.ids()
        if not ids:
            raise InputError(f"{self.root} holds no runs. Run something first, or give --outputs.")
        return ids

    def find(self, run_id: str) -> Record | None:
        """The record, if it is there and whole. A power cut can leave its files short."""
        folder = self.runs / run_id
        with suppress(DamagedRecord, OSError):
            record = read(folder)
            if all((folder / name).stat().st_size == n for name, n in record["files"].items()):
                return record
        return None

    @contextmanager
    def claim(self, run_id: str) -> Iterator[Path]:
        """Wait until no other process works on this run, and give an empty folder to fill."""
        from filelock import FileLock

        self.work.mkdir(parents=True, exist_ok=True)
        lock, staging = self.work / f"{run_id}.lock", self.work / f"{run_id}.{uuid4().hex[:8]}"
        with FileLock(lock):
            for leftover in self.work.iterdir():  # Of a killed process.
                ours = leftover.name.startswith(f"{run_id}.") and leftover != lock
                if ours and not self.finished(run_id):
                    shutil.rmtree(leftover, ignore_errors=True)
            staging.mkdir()
            try:
                yield staging
            finally:
                shutil.rmtree(staging, ignore_errors=True)
                # Removing a lock can let two waiters in. With a result there, that is harmless.
                if self.finished(run_id):
                    with suppress(OSError):
                        lock.unlink()

    def finished(self, run_id: str) -> bool:
        return (self.find(run_id) or {}).get("status") == "finished"

    def commit(self, staging: Path, record: Record) -> None:
        """Write `result.json` beside the files in `staging`, and move the folder into `runs`."""
        files = sorted(file for file in staging.rglob("*") if file.is_file())
        sizes = {file.relative_to(staging).as_posix(): file.stat().st_size for file in files}
        (staging / RESULT).write_text(to_json({"format": FORMAT, **record, "files": sizes}))
        self.runs.mkdir(exist_ok=True)
        target, replaced = self.runs / record["id"], Path(f"{staging}.replaced")
        if target.exists():
            target.rename(replaced)
        staging.rename(target)
        shutil.rmtree(replaced, ignore_errors=True)
