import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import COMMAND, cli, records
from stylecontent import InputError
from stylecontent.grid import quoted
from stylecontent.records import Outputs
from stylecontent.tracking import store, writer
from stylecontent.tracking.client import Client, safe_key
from stylecontent.tracking.ledger import Ledger


def test_a_moved_folder_with_an_odd_name_keeps_working_in_the_ui(sweep, in_mlflow, serve):
    first, moved = "ré sults?%20", "ailleurs à côté"
    sweep("model.value=1,2", "model.label='a@b [c]'", "tracking=true", quoted("outputs", first))
    client, (run, _) = in_mlflow(first)
    record = next(r for r in records(first) if r["id"] == run.data.tags["stylecontent.id"])
    assert run.data.params["model.label"] == "a@b [c]"
    assert run.data.tags["stylecontent.data"] == record["data"]
    history = client.get_metric_history(run.info.run_id, "episode.rmse")
    assert [step.value for step in history] == [row["metrics"]["rmse"] for row in record["scores"]]
    shutil.move(first, moved)
    sweep("model.value=1,2,3", "model.label='a@b [c]'", "tracking=true", quoted("outputs", moved))
    assert len(in_mlflow(moved)[1]) == 3 and not Path(first).exists()
    with serve("stylecontent", "ui", "--outputs", moved) as url:
        address = f"{url}/get-artifact?path=result.json&run_uuid={run.info.run_id}"
        with urllib.request.urlopen(address) as answer:
            assert json.load(answer) == record


def test_sync_sends_what_was_run_without_tracking(sweep, in_mlflow):
    sweep("model.value=1,2")
    assert not Path("outputs/mlflow.db").exists()
    assert "2 records were pending" in cli("sync").stdout
    client, (run, _) = in_mlflow("outputs")
    client.delete_experiment(run.info.experiment_id)
    sweep("model.value=3", "tracking=true")
    assert (
        len(client.search_runs([client.get_experiment_by_name("synthetic (new)").experiment_id]))
        == 1
    )


def test_a_team_server_that_is_down_comes_up_and_goes_down(
    sweep, serve, port, in_mlflow, monkeypatch
):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{port}")
    message = sweep("model.value=1,2", "tracking=true").stderr
    assert "No result is lost" in message and "secret" not in message and "Traceback" not in message
    assert cli("sync").returncode == 2
    server = ("mlflow", "server", "--workers=1", "--backend-store-uri=sqlite:///team.db")
    with serve(*server) as url:
        sweep("model.value=2,3", "tracking=true")
        client, runs = in_mlflow("outputs", url)
        assert "result.json" in [file.path for file in client.list_artifacts(runs[0].info.run_id)]
        remote, local = (
            cli("leaderboard", "--outputs", at, "--format=json") for at in (url, "outputs")
        )
        assert json.loads(remote.stdout) == json.loads(local.stdout)
        words = [
            "run",
            "-m",
            "experiment=synthetic",
            "model=trial",
            "model.seconds=1",
            "seed=range(9)",
        ]
        process = subprocess.Popen(
            [*COMMAND, *words, "workers=1"], stderr=subprocess.PIPE, text=True
        )
        while len(client.search_runs([runs[0].info.experiment_id])) == 3 and process.poll() is None:
            time.sleep(0.2)
        assert process.poll() is None, "Runs must show up while the sweep is under way."
    assert "No result is lost" in process.communicate(timeout=60)[1]
    assert process.returncode == 0 and len(records("outputs")) == 12
    assert not Path("outputs/mlflow.db").exists()


def test_a_store_is_read_past_its_first_thousand_runs(sweep):
    sweep("model.value=1", "tracking=true")
    with sqlite3.connect("outputs/mlflow.db") as connection:
        for table in ("runs", "tags"):
            connection.execute(f"CREATE TEMP TABLE copy AS SELECT * FROM {table}")
            for index in range(1004):
                connection.execute("UPDATE copy SET run_uuid = ?", (f"{index:032}",))
                connection.execute(f"INSERT INTO {table} SELECT * FROM copy")
            connection.execute("DROP TABLE copy")
    found = list(Client(store.uri(Path("outputs/mlflow.db").absolute())).records())
    assert [record["id"] for record in found] == [records("outputs")[0]["id"]] * 1005


@pytest.fixture
def large(sweep, monkeypatch):
    """A client of a store, and the one record there, which was too large for tags."""
    sweep("model.value=1")
    (record,), ledger = records("outputs"), Ledger(Outputs(Path("outputs")))
    ledger.folder.mkdir(exist_ok=True)
    client = Client(store.prepare(ledger), ledger.outputs.root / store.ARTIFACTS)
    monkeypatch.setattr("stylecontent.tracking.client.MOST_TAGS", 0)
    client.send(record, ledger.outputs.runs / record["id"], maybe_sent=False)
    return client, record


def test_a_record_too_large_for_tags_is_read_from_its_artifact(large, tmp_path, monkeypatch):
    (client, record), spare = large, tmp_path / "spare"
    # As a server's files are, these are copied to wherever MLflow is told, or else chooses.
    monkeypatch.delattr(
        "mlflow.store.artifact.local_artifact_repo.LocalArtifactRepository.download_artifacts"
    )
    spare.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(spare))
    assert list(client.records()) == [record]
    assert not list(spare.iterdir())


def test_an_artifact_that_is_out_of_reach_is_told_from_one_that_is_damaged(large, port):
    client, record = large
    (file,) = Path("outputs", store.ARTIFACTS).rglob("result.json")
    file.write_text(json.dumps(record | {"format": 2}))
    assert "Upgrade stylecontent" in next(client.records())
    file.write_text("{")
    assert "is damaged" in next(client.records())
    with sqlite3.connect("outputs/mlflow.db") as connection:
        down = f"http://me:secret@127.0.0.1:{port}/api/2.0/mlflow-artifacts/artifacts/0"
        connection.execute("UPDATE runs SET artifact_uri = ?", (down,))
    (problem,) = client.records()
    assert "could not be fetched" in problem and "secret" not in problem


def query(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def older_store(database):
    """Make a store of twelve migrations ago, and return its revision."""
    from alembic import command, script
    from mlflow.store.db.utils import _get_alembic_config
    from mlflow.store.tracking.dbmodels.initial_models import Base
    from sqlalchemy import create_engine

    config = _get_alembic_config(store.uri(database))
    older = list(script.ScriptDirectory.from_config(config).walk_revisions())[12].revision
    engine = create_engine(store.uri(database))
    Base.metadata.create_all(engine)
    command.upgrade(config, older)
    engine.dispose()
    return older


def test_an_older_store_is_kept_and_upgraded_with_its_runs(sweep, in_mlflow):
    sweep("model.value=1", quoted("outputs", "old 50%"))
    database = Path("old 50%/mlflow.db").absolute()
    older = older_store(database)
    columns = "experiment_id, name, artifact_location, lifecycle_stage"
    query(database, f"INSERT INTO experiments ({columns}) VALUES (7, 'past', '/past', 'active')")
    columns = "run_uuid, experiment_id, status, lifecycle_stage, artifact_uri, user_id, start_time"
    values = "'earlier', 7, 'FINISHED', 'deleted', '/past/earlier', 'me', 0"
    query(database, f"INSERT INTO runs ({columns}) VALUES ({values})")

    done = cli("sync", "--outputs", "old 50%")
    assert done.returncode == 0, done.stderr
    client, _ = in_mlflow("old 50%")
    assert client.get_run("earlier").info.experiment_id == "7"
    (backup,) = database.parent.glob("mlflow.before-*.db")
    assert query(backup, "SELECT version_num FROM alembic_version") == [(older,)]
    assert query(backup, "SELECT run_uuid FROM runs") == [("earlier",)]
    assert not list(database.parent.glob("*.partial*"))


def test_a_teams_older_database_is_not_migrated(sweep, monkeypatch):
    sweep("model.value=1")
    database = Path("team.db").absolute()
    older_store(database)
    before = database.read_bytes()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri(database))
    for done in (cli("sync"), cli("leaderboard", "--outputs", store.uri(database))):
        assert done.returncode == 2 and "mlflow db upgrade" in done.stderr
    assert database.read_bytes() == before
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri(database.parent / "new" / "team.db"))
    assert cli("sync").returncode == 0
    assert query("new/team.db", "SELECT count(*) FROM runs") == [(1,)]


def test_a_store_of_a_newer_version_is_left_as_it_is(sweep):
    sweep("model.value=1", "tracking=true")
    Path("outputs/.tracking/mlflow-version").write_text("99.0")
    query("outputs/mlflow.db", "UPDATE alembic_version SET version_num = 'unknown'")
    before = Path("outputs/mlflow.db").read_bytes()
    message = cli("sync").stderr
    assert "did a newer one write it?" in message and "No result is lost" in message
    assert Path("outputs/mlflow.db").read_bytes() == before


def test_a_user_with_no_name_and_a_path_that_is_not_utf8_are_logged(large, monkeypatch):
    def nameless():
        raise KeyError("getpwuid(): uid not found")

    monkeypatch.setattr("getpass.getuser", nameless)
    client, record = Client(large[0].uri), large[1]
    record["config"]["dataset"]["path"] = record["reason"] = os.fsdecode(b"caf\xe9")
    client.send(record, Path("outputs/runs", record["id"]), maybe_sent=False)
    users = "SELECT user_id FROM runs JOIN params USING (run_uuid) WHERE key = 'dataset.path'"
    assert query("outputs/mlflow.db", users) == [(f"uid {os.getuid()}",)]


def test_the_writer_outlasts_an_outage_and_tells_of_it_once(monkeypatch, capsys):
    done, outcomes = threading.Event(), ["down", "down", "up", "end", "up"]

    def sync():
        outcome = outcomes.pop(0)
        if outcome == "down":
            raise InputError("It is down.")
        if outcome == "end":
            done.set()

    monkeypatch.setattr(done, "wait", lambda seconds: None)
    writer.keep_up(SimpleNamespace(sync=sync), done)
    told = capsys.readouterr().err.splitlines()
    assert not outcomes and told[0] == "It is down." and "caught up" in told[1] and len(told) == 2


def test_an_automounted_network_disk_gets_no_write_ahead_log(large, tmp_path, monkeypatch):
    ledger = Ledger(Outputs(Path(shutil.copytree("outputs", tmp_path / "my disk/outputs"))))
    mounts = ["/dev/a / ext4", *(f"b {tmp_path}/my\\040disk {kind}" for kind in ("autofs", "nfs4"))]
    monkeypatch.setattr(store, "MOUNTS", tmp_path / "mounts")
    for count, mode in ((3, "delete"), (1, "wal")):
        store.MOUNTS.write_text("".join(f"{mount} rw 0 0\n" for mount in mounts[:count]))
        store.prepare(ledger)
        assert query(ledger.database, "PRAGMA journal_mode") == [(mode,)]


def test_keys_are_made_safe_and_stay_distinct():
    from mlflow.utils.validation import _validate_metric_name

    keys = ["top@1", "top[1]", "a=b,c(d)%", "x" * 300, "x" * 301, "../up"]
    assert len({safe_key(key) for key in keys}) == len(keys)
    for key in keys:
        _validate_metric_name(safe_key(key))


def test_a_sweeps_own_processes_never_import_mlflow():
    words = ["run", "experiment=synthetic"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *words], capture_output=True
    )
    assert done.returncode == 0 and b" mlflow" not in done.stderr
    assert Path("outputs/mlflow.db").exists()
