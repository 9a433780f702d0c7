import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from helpers import cli, records
from stylecontent.registry import installed
from stylecontent.tracking.environment import QUIET

PLUGINS = Path(__file__).parent / "fixtures" / "plugins"


@pytest.fixture(autouse=True)
def trial_plugins(monkeypatch, tmp_path):
    """Every test here runs in an empty folder, with the plugins of `trials.py` installed."""
    monkeypatch.setenv("STYLECONTENT_PLUGINS", str(PLUGINS))
    monkeypatch.setenv("TRIALS_LOG", str(tmp_path / "log"))
    monkeypatch.chdir(tmp_path)
    installed.cache_clear()
    yield
    installed.cache_clear()


@pytest.fixture
def work_done(tmp_path):
    """A function that returns the lines that the trial plugins have logged since its last call."""

    def lines():
        log = tmp_path / "log"
        found = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return found

    return lines


@pytest.fixture
def sweep():
    """Run `run -m` on synthetic data with the trial model, untracked."""

    def run(*words, code=0, **options):
        done = cli(
            "run", "-m", "experiment=synthetic", "model=trial", "tracking=false", *words, **options
        )
        assert done.returncode == code, done.stderr
        return done

    return run


@pytest.fixture
def port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def serve(port):
    """A context manager that starts a server's command, and gives its URL once it answers."""

    @contextmanager
    def serving(*command):
        # MLflow's server talks to Docker if it finds it.
        path = [
            d for d in os.environ["PATH"].split(os.pathsep) if not shutil.which("docker", path=d)
        ]
        server = subprocess.Popen(
            [sys.executable, "-m", *command, f"--port={port}"],
            env=os.environ | QUIET | {"PATH": os.pathsep.join(path)},
            start_new_session=True,
            stderr=subprocess.DEVNULL,
        )
        url, deadline = f"http://127.0.0.1:{port}", time.time() + 120
        try:
            while True:
                assert server.poll() is None and time.time() < deadline, "The server did not start."
                with suppress(OSError):
                    urllib.request.urlopen(f"{url}/health", timeout=5).close()
                    break
                time.sleep(0.3)
            yield url
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()

    return serving


@pytest.fixture
def in_mlflow():
    """Check that each record of a folder is exactly one ended run, and return the runs."""

    def check(outputs, uri=None):
        from mlflow import MlflowClient

        from stylecontent.tracking import store

        client = MlflowClient(uri or store.uri(Path(outputs).absolute() / "mlflow.db"))
        runs = client.search_runs([e.experiment_id for e in client.search_experiments()])
        kept = {record["id"]: record for record in records(outputs)}
        assert sorted(run.data.tags["stylecontent.id"] for run in runs) == sorted(kept)
        for run in runs:
            assert run.info.status != "RUNNING"
            record = kept[run.data.tags["stylecontent.id"]]
            assert all(run.data.metrics[name] == value for name, value in record["metrics"].items())
        return client, runs

    return check
