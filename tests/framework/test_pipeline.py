import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import stylecontent
from helpers import cli
from stylecontent import InputError, Samples, archive
from stylecontent.boards import ranking
from stylecontent.cli import pipelines
from stylecontent.cli.arguments import parse
from stylecontent.composition import Composer
from stylecontent.registry import installed

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
NEW_STYLE = "Samples(np.arange(36.0).reshape(3, 12), {'content': ['c1', 'c2', 'c5']})"


@pytest.fixture
def saved(tmp_path):
    pipeline = stylecontent.fit("experiment=synthetic", "representation=double+centre")
    pipeline.save(tmp_path / "model")
    return pipeline


def tampered(old, new):
    with np.load("model") as arrays:
        members = dict(arrays)
    tree = members[archive.TREE].tobytes()
    assert old.encode() in tree
    members[archive.TREE] = np.frombuffer(tree.replace(old.encode(), new.encode()), np.uint8)
    np.savez("tampered.npz", **members)
    return "tampered.npz"


def test_a_new_process_gives_the_same_answers(saved):
    program = "import numpy as np; from stylecontent import Samples, load\n"
    program += f"np.save('answer.npy', load('model').apply({NEW_STYLE}).values)"
    subprocess.run([sys.executable, "-c", program], check=True)
    np.testing.assert_array_equal(np.load("answer.npy"), saved.apply(eval(NEW_STYLE)).values)


def test_fit_selects_and_overwrites_nothing_unless_told():
    words = ["fit", "experiment=synthetic", "model=asymmetric", "model.select.rank=[1,3]", "--to=m"]
    Path("m").write_text("mine")
    assert "--overwrite" in cli(*words).stderr and Path("m").read_text() == "mine"
    assert "Selected model.rank=3" in cli(*words, "--overwrite").stdout
    assert stylecontent.load("m").config["model"]["rank"] == 3


def test_each_kind_of_bad_file_gets_its_own_message(saved, monkeypatch):
    whole = Path("model").read_bytes()
    Path("cut").write_bytes(whole[: len(whole) // 2])
    Path("text").write_text("a,b")
    np.savez("arrays.npz", a=np.ones(3))
    for file, message in [
        ("cut", "truncated"),
        ("text", "not a stylecontent"),
        ("arrays.npz", "not a stylecontent"),
    ]:
        with pytest.raises(InputError, match=message):
            stylecontent.load(file)
    with pytest.raises(InputError, match="newer format 2"):
        stylecontent.load(tampered('["format", 1]', '["format", 2]'))
    with pytest.raises(InputError, match="another version"):
        stylecontent.load(tampered('"fields": [["', '"fields": [["old_'))
    monkeypatch.delenv("STYLECONTENT_PLUGINS")
    installed.cache_clear()
    with pytest.raises(InputError, match='representation plugin "double", which is not installed'):
        stylecontent.load("model")


@pytest.mark.parametrize("name", ["subprocess:Popen", "trials:os.system", "trials:note", "this:s"])
def test_a_file_can_name_only_the_records_of_plugins(saved, name):
    with pytest.raises(InputError, match="no installed plugin defines"):
        stylecontent.load(tampered("trials:Centred", name))
    assert "this" not in sys.modules


def test_another_shape_is_named(saved):
    with pytest.raises(InputError, match=r"shape \(5,\), but the model was fitted to \(12,\)"):
        saved.apply(Samples(np.ones((1, 5)), {"content": ["c1"]}))


def test_files_of_format_1_still_open():
    answers = stylecontent.load(FORMAT_1 / "model.npz").apply(eval(NEW_STYLE))
    np.testing.assert_allclose(answers.values, json.loads((FORMAT_1 / "answers.json").read_text()))
    result = ranking.build([FORMAT_1])
    assert not result.problems and len(result.boards[0].entrants[0].units) == 5
    (record,) = (FORMAT_1 / "runs").iterdir()
    assert "Reproduced." in cli("reproduce", record).stdout


def test_the_fit_command_composes_once(monkeypatch):
    calls, compose = [], Composer._ask_hydra
    monkeypatch.setattr(Composer, "_ask_hydra", lambda *a: calls.append(a) or compose(*a))
    assert pipelines.fit(parse(["fit", "experiment=synthetic", "--to=m"])) == 0
    assert len(calls) == 1
