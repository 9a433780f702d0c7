import json
import shutil
import sqlite3
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from helpers import COMMAND, cli, records
from stylecontent.grid import quoted
from stylecontent.records import Outputs
from stylecontent.tracking import store
from stylecontent.tracking.client import Client, safe_key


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


def test_a_record_too_large_for_tags_is_read_from_its_artifact(sweep, tmp_path, monkeypatch):
    sweep("model.value=1")
    (record,), outputs, spare = records("outputs"), Outputs(Path("outputs")), tmp_path / "spare"
    (outputs.root / ".tracking").mkdir(exist_ok=True)
    client = Client(store.prepare(outputs), outputs.root / store.ARTIFACTS)
    monkeypatch.setattr("stylecontent.tracking.client.MOST_TAGS", 0)
    client.send(record, outputs.runs / record["id"], maybe_sent=False)
    # As a server's files are, these are copied to wherever MLflow is told, or else chooses.
    monkeypatch.delattr(
        "mlflow.store.artifact.local_artifact_repo.LocalArtifactRepository.download_artifacts"
    )
    spare.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(spare))
    assert list(client.records()) == [record]
    assert not list(spare.iterdir())


def test_a_store_of_another_version_is_copied_before_it_is_touched(sweep):
    sweep("model.value=1", "tracking=true")
    Path("outputs/.tracking/mlflow-version").write_text("1.0")
    with sqlite3.connect("outputs/mlflow.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = 'unknown'")
    assert "No result is lost" in cli("sync").stderr
    (backup,) = Path("outputs").glob("mlflow.before-*.db")
    assert sqlite3.connect(backup).execute("SELECT count(*) FROM runs").fetchone() == (1,)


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
