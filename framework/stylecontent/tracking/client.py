"""Records as MLflow runs. This is the one module that imports MLflow."""

import getpass
import json
import logging
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stylecontent.digests import digest
from stylecontent.errors import in_one_line, without_password
from stylecontent.records import (
    RESULT,
    DamagedRecord,
    Record,
    experiment_of,
    flattened,
    parse,
    to_json,
)
from stylecontent.tracking.environment import QUIET

for _name, _value in QUIET.items():
    os.environ.setdefault(_name, _value)

from mlflow import MlflowClient  # noqa: E402
from mlflow.entities import Metric, Param  # noqa: E402
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository  # noqa: E402
from mlflow.store.db.db_types import DATABASE_ENGINES  # noqa: E402

logging.getLogger("mlflow").setLevel(logging.CRITICAL)
logging.getLogger("urllib3").setLevel(logging.ERROR)

STATUS = {"finished": "FINISHED", "failed": "FAILED", "skipped": "KILLED"}
ID, CREATED, SUMMARY = "stylecontent.id", "stylecontent.created", "stylecontent.record"
TAG_LENGTH = 5000  # The least that MLflow's servers have allowed.
MOST_TAGS = 60
PAGE = 250  # MLflow's own 1,000 runs can take a server longer than we wait for an answer.


def create_schema(uri: str) -> None:
    MlflowClient(uri).search_experiments()


def _refuse_migration(uri: str) -> None:
    """MLflow would upgrade an older database in place, and so lock its owners' MLflow out."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from mlflow.store import db_migrations
    from mlflow.store.db.utils import create_sqlalchemy_engine_with_retry

    engine = create_sqlalchemy_engine_with_retry(uri)
    with engine.connect() as connection:
        found = MigrationContext.configure(connection).get_current_revision()
    engine.dispose()
    if found and found != ScriptDirectory(db_migrations.__path__[0]).get_current_head():
        raise RuntimeError(
            "Another version of MLflow wrote this database. Use its server's address instead or, "
            "if it is older, back it up and run `mlflow db upgrade` on it."
        )


def safe_key(key: str) -> str:
    """A key that MLflow accepts. One that had to change gets a suffix, so that two stay apart."""
    safe = re.sub(r"[^\w.\- ]|^\.|\.\.", "_", key)[:200]
    return key if safe == key else f"{safe}-{digest(key)[:6]}"


def safe_text(value: Any) -> str:
    """A value that every store accepts. File names can hold bytes that are not UTF-8."""
    text = value if isinstance(value, str) else json.dumps(value)
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\0")[:TAG_LENGTH]


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have a number and no name.
        return f"uid {os.getuid()}"


class Client:
    def __init__(self, uri: str, artifacts: Path | None = None) -> None:
        """`artifacts` is where new experiments keep their files, unless a server decides that."""
        self.uri, self.artifacts = uri, artifacts
        if uri.startswith(tuple(DATABASE_ENGINES)):
            _refuse_migration(uri)
        self.mlflow = MlflowClient(uri)
        self.experiments: dict[str, str] = {}
        self.user = user_name()

    def send(self, record: Record, folder: Path, maybe_sent: bool) -> None:
        """Log a record. If it was `maybe_sent` before, finish or replace that run."""
        config = record["config"]
        experiment = self._experiment(experiment_of(config))
        start = int(record["created"] * 1000)
        run = self._earlier(record) if maybe_sent else None
        if run is None:
            name = (
                f"{config['representation']['name']}/{config['model']['name']} {record['id'][:8]}"
            )
            run = self.mlflow.create_run(experiment, start, self._tags(record), name).info
        elif run.status != "RUNNING":
            return
        # Each episode's score is a step of `episode.<metric>`; the mean has the plain name.
        rows = [("", 0, record["metrics"]), ("seconds.", 0, record.get("timings", {}))]
        rows += [("episode.", step, row["metrics"]) for step, row in enumerate(record["scores"])]
        metrics = [
            Metric(safe_key(prefix + name), math.nan if value is None else value, start, step)
            for prefix, step, values in rows
            for name, value in values.items()
        ]
        settings = (item for item in flattened(config) if item[0] != "references")
        params = [Param(safe_key(key), safe_text(value)) for key, value in settings]
        self.mlflow.log_batch(run.run_id, metrics, params, synchronous=True)
        get_artifact_repository(run.artifact_uri, self.uri).log_artifacts(str(folder))
        end = start + int(record["duration"] * 1000)
        self.mlflow.set_terminated(run.run_id, STATUS[record["status"]], end)

    def records(self) -> Iterator[Record | str]:
        """Every record on the server, or a sentence on why one cannot be had."""
        for run in self._search(f"tags.`{ID}` LIKE '%'"):
            if run.info.status != "RUNNING":
                yield self._record(run)

    def _record(self, run: Any) -> Record | str:
        tags, where = run.data.tags, f"MLflow run {run.info.run_id}"
        text: str | bytes = "".join(tags[key] for key in sorted(tags) if key.startswith(SUMMARY))
        try:
            text = text or self._download(run)
        except Exception as error:  # Each kind of artifact store raises kinds of its own.
            return without_password(f"{where} could not be fetched: {in_one_line(error)}")
        try:
            return parse(text, where)
        except DamagedRecord as error:
            return str(error)

    def _download(self, run: Any) -> bytes:
        artifacts = get_artifact_repository(run.info.artifact_uri, self.uri)
        with TemporaryDirectory() as folder:  # MLflow never removes one of its own.
            return Path(artifacts.download_artifacts(RESULT, folder)).read_bytes()

    def _tags(self, record: Record) -> dict[str, str]:
        tags = {ID: record["id"], CREATED: repr(record["created"]), "mlflow.user": self.user}
        for key in ("status", "sweep", "data", "reason"):
            if record.get(key):
                tags[f"stylecontent.{key}"] = safe_text(record[key])
        # With the record in its tags, a board needs one request a page and not one a run.
        text = to_json({k: v for k, v in record.items() if k not in ("fits", "traceback")})
        pieces = [text[at : at + TAG_LENGTH] for at in range(0, len(text), TAG_LENGTH)]
        if len(pieces) <= MOST_TAGS:
            tags |= {f"{SUMMARY}.{index:02}": piece for index, piece in enumerate(pieces)}
        return tags

    def _earlier(self, record: Record) -> Any:
        """The run that holds this very record. Our runs of the one it replaced are deleted."""
        found = None
        for run in list(self._search(f"tags.`{ID}` = '{record['id']}'")):
            if run.data.tags.get(CREATED) == repr(record["created"]):
                found = run.info
            elif run.data.tags.get("mlflow.user") == self.user:
                if run.info.status == "RUNNING":
                    self.mlflow.set_terminated(run.info.run_id, "KILLED")
                self.mlflow.delete_run(run.info.run_id)
        return found

    def _experiment(self, name: str) -> str:
        if name not in self.experiments:
            found = self.mlflow.get_experiment_by_name(name)
            if found is None:
                location = self.artifacts and (self.artifacts / safe_key(name)).as_uri()
                try:
                    self.mlflow.create_experiment(name, location)
                except Exception as error:  # A teammate may have made it a moment ago.
                    if getattr(error, "error_code", None) != "RESOURCE_ALREADY_EXISTS":
                        raise
                found = self.mlflow.get_experiment_by_name(name)
            # A deleted experiment keeps its name. It stays deleted, and we take the next.
            active = found.lifecycle_stage == "active"
            self.experiments[name] = (
                found.experiment_id if active else self._experiment(f"{name} (new)")
            )
        return self.experiments[name]

    def _search(self, condition: str) -> Iterator[Any]:
        experiments = [e.experiment_id for e in _pages(self.mlflow.search_experiments)]
        return _pages(self.mlflow.search_runs, experiments, condition)


def _pages(search: Any, *arguments: Any) -> Iterator[Any]:
    page = search(*arguments, max_results=PAGE)
    yield from page
    while page.token:
        page = search(*arguments, max_results=PAGE, page_token=page.token)
        yield from page
