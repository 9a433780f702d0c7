"""Against a real one-node SLURM, started on loopback for this test alone."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from helpers import COMMAND, records

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("slurmctld", "slurmd", "munged"))) or os.geteuid() != 0,
    reason="needs root, and Debian's slurmctld, slurmd, slurm-client and munge",
)


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def wait_for(condition):
    deadline = time.time() + 90
    while not (found := condition()):
        assert time.time() < deadline, "It never happened."
        time.sleep(0.3)
    return found


SLURM = ["hydra/launcher=submitit_slurm", "hydra.launcher.partition=main"]


@pytest.fixture
def cluster(monkeypatch, port):
    with tempfile.TemporaryDirectory() as name, socket.socket() as spare:
        folder, host = Path(name), socket.gethostname().partition(".")[0]
        folder.chmod(0o755)
        spare.bind(("127.0.0.1", 0))
        node_port = spare.getsockname()[1]
        spare.close()
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": f"{host}(127.0.0.1)",
            "SlurmctldPort": port,
            "SlurmdPort": node_port,
            "SlurmUser": "root",
            "AuthInfo": f"socket={folder}/munge,cred_expire=5",
            "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
            "ProctrackType": "proctrack/linuxproc",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SchedulerParameters": "batch_sched_delay=0",
            "SlurmdParameters": "config_overrides",
            "KillWait": 300,  # A cancelled task must end by itself.
            "ReturnToService": 2,
            "StateSaveLocation": folder / "state",
            "SlurmdSpoolDir": folder / "spool",
            "SlurmctldPidFile": folder / "controller.pid",
            "SlurmdPidFile": folder / "node.pid",
            "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=1000",
            "PartitionName": "main Nodes=ALL Default=YES State=UP",
        }
        (folder / "slurm.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        files = [f"--{part}-file={folder}/{part}" for part in ("key", "pid", "seed")]
        daemons = [subprocess.Popen(["munged", "-F", "-f", f"--socket={folder}/munge", *files])]
        try:
            wait_for((folder / "munge").exists)
            daemons += [subprocess.Popen([daemon, "-D"]) for daemon in ("slurmctld", "slurmd")]
            wait_for(lambda: "idle" in output("sinfo"))
            yield
            wait_for(lambda: not output("squeue", "--noheader"))
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def test_jobs_are_packed_and_a_cancelled_task_does_not_hang_the_sweep(cluster, sweep, work_done):
    done = sweep("model.value=range(20)", *SLURM, "outputs=5%j%t%a%A")
    assert "Submitted 19 jobs in 1 tasks" in done.stderr
    assert "finished" in next(Path("5_j_t_a_A/slurm").rglob("*.out")).read_text()
    sweep("model.value=range(20)", "outputs=here")
    assert [r["scores"] for r in records("5%j%t%a%A")] == [r["scores"] for r in records("here")]

    work_done()
    words = ["run", "-m", "experiment=synthetic", "model=trial", "model.seconds=600,0.1", "pack=1"]
    command = [*COMMAND, *words, *SLURM, "tracking=false", "outputs=cancelled"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: records("cancelled") and Path("log").read_text().count("fit") > 5)
    (task, *_) = sorted(output("squeue", "--array", "--noheader", "--format=%i").split())
    subprocess.run(["scancel", task], check=True)
    message = process.communicate(timeout=90)[1]
    assert process.returncode == 1 and "it was cancelled" in message
    assert sorted(record["status"] for record in records("cancelled")) == ["failed", "finished"]


def test_a_task_that_runs_out_of_time_is_requeued_if_that_is_asked_for(cluster):
    limits = ["timeout_min=9", "max_num_timeout=1", "name=mine", "submitit_folder=logs"]
    words = ["run", "-m", "experiment=synthetic", "model=trial", "model.seconds=0,5", "pack=2"]
    command = [*COMMAND, *words, *SLURM, *(f"hydra.launcher.{limit}" for limit in limits)]
    process = subprocess.Popen([*command, "tracking=false"], stderr=subprocess.PIPE, text=True)
    wait_for(lambda: Path("log").exists() and Path("log").read_text().count("fit") > 5)
    (first,) = records("outputs")
    subprocess.run(["scancel", "--signal=USR2", "--name=mine"], check=True)  # SLURM's warning.
    assert "2 finished" in process.communicate(timeout=150)[1]
    assert first in records("outputs")
    assert next(Path("logs").glob("*.out")).read_text().count("Starting with") == 2
