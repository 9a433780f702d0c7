"""What is reused, and what is computed again."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import stylecontent
from helpers import cli, records, run
from stylecontent import InputError, configs, provenance
from stylecontent.cache import cache_folder
from stylecontent_plugins.datasets.synthetic import Synthetic


@pytest.fixture
def stored(tmp_path, rng, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    np.save("table.npy", rng.normal(size=(4, 7, 3)))
    return ["dataset=stored", "dataset.path=table.npy"]


def test_the_same_seed_gives_the_same_numbers():
    first, again, other = (
        run("experiment=synthetic", "model=trial", f"seed={s}") for s in (1, 1, 2)
    )
    assert (first["id"], first["scores"]) == (again["id"], again["scores"])
    assert first["scores"] != other["scores"] and first["board"] == other["board"]


def test_finished_runs_are_reused_unless_forced(sweep, work_done):
    sweep("model.value=1,2")
    work_done()
    assert "2 reused" in sweep("model.value=1.0,2", "workers=1").stderr and not work_done()
    listed = sweep("model.value=1,3", "model=trial", "task.withhold=c1,zz", "dry_run=true").stdout
    assert "Would run 2, reuse 0 and skip 2" in listed and not work_done()
    assert "Would run 1, reuse 1" in sweep("model.value=1,3", "dry_run=true").stdout
    sweep("model.value=1,2", "force=true")
    assert len(work_done()) == 10 and len(records("outputs")) == 2


def test_a_record_that_a_power_cut_left_short_is_computed_again(sweep, tmp_path):
    sweep("model.value=1,2")
    next(tmp_path.glob("outputs/runs/*/predictions.npz")).write_bytes(b"")
    assert "1 reused, 1 finished" in sweep("model.value=1,2").stderr


def test_the_id_follows_the_datas_content_and_not_its_path(stored):
    before = run(*stored)["id"]
    shutil.copy("table.npy", "é (a=b), c.npy")
    assert run("dataset=stored", 'dataset.path="é (a=b), c.npy"')["id"] == before
    np.save("table.npy", np.load("table.npy") + 1e-9)
    assert run(*stored)["id"] != before


def test_editing_a_module_that_a_plugin_imports_runs_it_again(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/own.py").write_text(
        "from stylecontent_plugins.models.mean import FittedMean, Mean\n"
        "class Own(Mean):\n"
        "    name = 'own'\n"
        "    def fit(self, train, rng) -> FittedMean:\n"
        "        import _constants\n"
        "        return super().fit(train, rng)\n"
    )
    words, outcomes = ["run", "experiment=synthetic", "model=own", "tracking=false"], []
    for text in ("A = 1", "A = 1", "A = 2"):
        (tmp_path / "mine/_constants.py").write_text(text)
        outcomes.append(cli(*words, env={"STYLECONTENT_PLUGINS": "mine"}).stderr)
    assert outcomes == ["Jobs: 1 finished.\n", "Jobs: 1 reused.\n", "Jobs: 1 finished.\n"]


def test_data_and_codes_are_cached_across_commands(stored, work_done):
    first = run(*stored, "representation=double", "model=mean")
    assert work_done() == ["load", "encode 28"]
    assert run(*stored, "representation=double", "model=mean")["scores"] == first["scores"]
    assert work_done() == []
    for file in (cache_folder() / "arrays").iterdir():
        file.write_bytes(file.read_bytes()[:100])
    assert run(*stored, "representation=double", "model=mean")["scores"] == first["scores"]


def test_a_representation_that_learns_is_fitted_to_each_split(stored, work_done):
    run(*stored, "representation=centre", "model=mean")
    assert work_done() == ["load"] + ["centre 21"] * 4


def test_the_cache_keeps_to_its_limit(stored, rng):
    for _ in range(5):
        np.save("table.npy", rng.normal(size=(4, 7, 100)))
        run(*stored, "model=mean", "cache_gb=6e-5")
    sizes = [file.stat().st_size for file in (cache_folder() / "arrays").iterdir()]
    assert len(sizes) == 2 and sum(sizes) <= 60_000


def test_nan_in_the_data_is_named(stored):
    table = np.load("table.npy")
    table[2, 5, 0] = np.nan
    np.save("table.npy", table)
    with pytest.raises(InputError, match=r'NaN.*style "2", content "5"'):
        run(*stored)


@pytest.mark.parametrize("model", ["regularized", "symmetric", "nearest"])
def test_changing_the_withheld_values_changes_no_prediction(stored, tmp_path, model):
    words = [*stored, "representation=double+centre", f"model={model}", "task.withhold=[0,1]"]

    def first_answer():
        record = run(*words, outputs=tmp_path / "kept")
        return np.load(tmp_path / "kept/runs" / record["id"] / "predictions.npz")["0-0"]

    before, table = first_answer(), np.load("table.npy")
    table[0, :2] += 100
    np.save("table.npy", table)
    np.testing.assert_array_equal(first_answer(), before)


def test_reproduce_names_what_drifted(stored, tmp_path):
    record = run(*stored, outputs=tmp_path / "kept")
    same = cli("reproduce", tmp_path / "kept/runs" / record["id"], cwd=tmp_path / "kept")
    assert same.returncode == 0 and "unchanged" in same.stdout
    np.save("table.npy", np.load("table.npy") ** 2)
    file = tmp_path / "kept/runs" / record["id"] / "result.json"
    text = file.read_text().replace(f'"numpy": "{np.__version__}"', '"numpy": "1.0"')
    file.write_text(text.replace(record["code"]["model"], "0" * 16))
    drifted = cli("reproduce", record["id"][:5], "--outputs", "kept")
    assert drifted.returncode == 1 and "DIFFERS" in drifted.stdout
    assert "the data; the model's code; numpy (1.0 then" in drifted.stdout
    assert len(records("kept")) == 1


def test_code_that_is_edited_after_its_import_poisons_no_later_run(tmp_path, monkeypatch):
    source = "from trials import Constant, Trial\nclass Edited(Trial):\n    name = 'edited'\n"
    source += "    def fit(self, train, rng) -> Constant: return Constant({})\n"
    (tmp_path / "mine").mkdir()
    shutil.copy(Path(os.environ["STYLECONTENT_PLUGINS"], "trials.py"), "mine")
    (tmp_path / "mine/edited.py").write_text(source.format(1))
    monkeypatch.setenv("STYLECONTENT_PLUGINS", "mine")
    program = (
        "import pathlib, stylecontent as s; words = 'experiment=synthetic', 'tracking=false'\n"
    )
    program += f"s.run(*words); pathlib.Path('mine/edited.py').write_text({source.format(500)!r})\n"
    subprocess.run([sys.executable, "-c", f"{program}s.run(*words, 'model=edited')"], check=True)
    assert (
        "1 finished" in cli("run", "experiment=synthetic", "model=edited", "tracking=false").stderr
    )


def test_a_dataset_that_spawns_generators_follows_the_seed():
    @stylecontent.register
    class Spawning(Synthetic):
        name = "spawning"

        def load(self, rng):
            return super().load(*rng.spawn(1))

    found = stylecontent.run("dataset=spawning", "seed=0,1", "tracking=false", "figures=false")
    assert found[0]["data"] != found[1]["data"]


def test_only_edits_to_the_core_that_can_change_a_result_run_it_again(tmp_path):
    core = tmp_path / "copy/stylecontent"
    shutil.copytree(provenance.CORE, core)
    shutil.copytree(configs.CONF, core / "conf", dirs_exist_ok=True)
    words, outcomes = ["run", "experiment=synthetic", "model=mean", "tracking=false"], []
    for edited in (["cli/running.py"], ["cli/running.py", "boards/tables.py"], ["runner.py"]):
        for name in edited:
            (core / name).write_text((core / name).read_text() + "# Edited.\n")
        outcomes.append(cli(*words, env={"PYTHONPATH": core.parent}).stderr)
    assert outcomes == ["Jobs: 1 finished.\n", "Jobs: 1 reused.\n", "Jobs: 1 finished.\n"]


def test_whatever_a_job_imports_of_the_core_is_in_its_id_or_known_to_be_harmless():
    harmless = {"downloads", "drafts", "errors", "options", "progress", "provenance", "registry"}
    modules = {file.stem for file in provenance.CORE.glob("*.py")}
    for name in provenance.DECISIVE:
        imported = provenance.imports(f"stylecontent.{name}")
        used = {module.removeprefix("stylecontent.") for module in imported} & modules
        assert used <= {*provenance.DECISIVE, *harmless}, name
