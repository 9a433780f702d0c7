"""`fit` and `apply` on files, through the command's own entry point."""

import csv
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import soundfile
from fontTools import subset
from PIL import Image

import stylecontent
from stylecontent import InputError, Samples
from stylecontent.cli import main
from stylecontent_plugins.algorithms.similarity import ssim
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.datasets.synthetic import Synthetic
from stylecontent_plugins.forms.writing import file_name, label_of, write_image
from stylecontent_plugins.readers.tables import read_table
from stylecontent_plugins.readers.typefaces import matplotlib_fonts

CLASSES = np.array(["01", "NA", "=1+1", "é"])
TABLE = ["dataset=table", "dataset.path=known.csv", "dataset.style=who", "dataset.content=what"]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, expect an exit code, and return its standard error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", dict(sys.modules["os"].environ))
    monkeypatch.setattr("warnings.showwarning", None)

    def run(*words, code=0):
        monkeypatch.setattr(sys, "argv", ["stylecontent", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        error = capsys.readouterr().err
        assert stopped.value.code == code, error
        return error

    return run


@pytest.fixture
def speakers(command, rng):
    """Two new speakers, each too far off to be classified unless it is adapted to apart."""
    who, what, _ = np.indices((10, 4, 5)).reshape(3, -1)
    values = 2 * np.eye(4)[what, :3] + 2 * rng.normal(size=(10, 3))[who]
    frame = pd.DataFrame(values + 0.1 * rng.normal(size=values.shape), columns=["f 1", "f2", "f3"])
    frame = frame.round(4).assign(who=[f"p{i}" for i in who], what=CLASSES[what])
    frame[who < 8].to_csv("known.csv", index=False)
    command("fit", *TABLE, "task=classification", "--to", "model")
    return frame[who >= 8].sample(frac=1, random_state=0).reset_index(drop=True)


def test_a_table_comes_back_labelled_with_text_kept_as_text(command, speakers):
    speakers[["f3", "who", "f 1", "f2"]].assign(note="@me").to_csv("new.csv", index=False)
    command("apply", "model", "new.csv", "--to", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8").splitlines()))
    assert [row["predicted"] for row in rows] == speakers["what"].replace("=1+1", "'=1+1").tolist()
    assert [float(row["f3"]) for row in rows] == speakers["f3"].tolist()
    assert rows[0]["note"] == "'@me"
    assert sum(float(rows[0][f"probability_{c}"]) for c in CLASSES) == pytest.approx(1)
    assert "--overwrite" in command("apply", "model", "new.csv", "--to", "out.csv", code=2)
    assert "replace the input" in command(
        "apply", "model", "new.csv", "--to=new.csv", "--overwrite", code=2
    )
    assert "already has" in command("apply", "model", "out.csv", "--to", "again.csv", code=2)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".arff", ".tsv"])
def test_a_spreadsheets_own_way_of_saving_gives_the_same_answers(command, speakers, suffix):
    text = speakers.rename(columns={"f 1": " F 1 "}).to_csv(index=False, sep=";", decimal=",")
    Path("new.csv").write_text(f"Our recordings\n\n{text}\n;;;;\n", "utf-16")
    command("apply", "model", "new.csv", "--to", f"out{suffix}")
    table = read_table(Path(f"out{suffix}"), ["predicted"])
    assert [label.lstrip("'") for label in table.text("predicted")] == speakers["what"].tolist()
    np.testing.assert_array_equal(table.numbers(["f2"])[:, 0], speakers["f2"])
    if suffix == ".xlsx":
        sheet = openpyxl.load_workbook("out.xlsx").active
        assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_a_missing_column_is_named_and_nothing_is_written(command, speakers):
    speakers.drop(columns="f2").to_csv("new.csv", index=False)
    assert '"f2"' in command("apply", "model", "new.csv", "--to", "out.csv", code=2)
    assert {path.name for path in Path().iterdir()} == {"known.csv", "model", "new.csv"}


def test_a_table_is_completed_in_place_and_at_its_end(command, rng):
    frame = Synthetic(noise=0, features=3).load(rng).to_frame()
    frame.columns = ["who", "what", "x", "y", "z"]
    frame[8:].to_csv("known.csv", index=False)
    shown = frame[:7].copy()
    shown.loc[2, ["x", "y", "z"]] = None
    shown.to_csv("new.csv", index=False)
    command("fit", *TABLE, "--to", "model")
    command("apply", "model", "new.csv", "--to", "out.csv")
    done = pd.read_csv("out.csv")
    assert np.flatnonzero(done.pop("predicted") == "yes").tolist() == [2, 7]
    pd.testing.assert_frame_equal(done, frame[:8], atol=1e-6, check_dtype=False)


def test_a_partial_font_and_a_folder_of_drawings_get_their_missing_glyphs(command, rng):
    whole, letters = matplotlib_fonts() / "DejaVuSans.ttf", "ABaCDEFGHKLMNOPR"
    subset.main([str(whole), f"--text={letters[2:]}", "--output-file=Half.ttf"])
    truth = Fonts(path=whole, characters=letters).load(rng).values
    for letter, image in zip(letters[2:], truth[2:], strict=True):
        write_image(Path(f"drawn/{letter}.png"), image, ink=True)
    command("fit", "experiment=fonts", f"dataset.characters={letters}", "--to", "model")
    for source in ("Half.ttf", "drawn"):
        command("apply", "model", source, "--to", f"{source}.out")
        files = sorted(Path(f"{source}.out").iterdir())
        assert [file.name for file in files] == ["A_.png", "B.png"]
        assert ssim(1 - np.array([Image.open(file) for file in files]) / 255, truth[:2]) > 0.85
    Image.new("L", (50, 38)).save("drawn/C.png")
    assert "C.png is 38 high and 50 wide" in command("apply", "model", "drawn", "--to=x", code=2)


def test_an_image_is_relit(command, rng):
    lights, faces = rng.uniform(0.2, 1, (5, 2)), rng.uniform(0.2, 1, (6, 2))
    table = np.einsum("si,cj,ijhw->schw", lights, faces, rng.uniform(0, 0.25, (2, 2, 8, 9)))
    for light, face in np.ndindex(4, 5):
        write_image(Path(f"known/l{light}/f{face}.png"), table[light, face])
    write_image(Path("porch/ann.png"), table[4, 5])
    command("fit", "dataset=images", "dataset.path=known", "task=translation", "--to", "model")
    command("apply", "model", "porch/ann.png", "--to", "out")
    assert len(list(Path("out").rglob("*.png"))) == 4 + 5
    for file, true in (("l2/ann.png", table[2, 5]), ("porch/f3.png", table[4, 3])):
        assert np.corrcoef(np.ravel(Image.open(f"out/{file}")), true.ravel())[0, 1] > 0.98


def test_sounds_get_a_table_of_labels(command, rng):
    for voice, note, take in np.ndindex(5, 3, 2):
        folder = Path("new" if voice == 4 else "known", f"v{voice}")
        folder.mkdir(parents=True, exist_ok=True)
        rate = 16000 if voice == 4 else 8000
        tone = np.sin(2 * np.pi * (300 + 5 * voice) * 2**note * np.arange(rate // 3) / rate)
        soundfile.write(
            folder / f"n{note}_{take}.wav", 0.4 * tone + rng.normal(0, 0.01, len(tone)), rate
        )
    data = ["dataset=audio", "dataset.path=known", "dataset.pattern='{style}/{content}_{take}.wav'"]
    command("fit", *data, "representation=mfcc", "task=classification", "--to", "model")
    command("apply", "model", "new", "--to", "out.csv")
    answers = pd.read_csv("out.csv")
    assert answers["predicted"].tolist() == answers["file"].str[3:5].tolist()


def test_arrays_come_back_as_arrays(command, rng):
    data = Synthetic(noise=0).load(rng)
    stylecontent.fit(data=data.take(data.styles != "s0")).save("model")
    np.savez("new.npz", x=data.values[1:8], content=data.contents[1:8])
    command("apply", "model", "new.npz", "--to", "out.npz")
    np.testing.assert_allclose(np.load("out.npz")["values"], data.values[:1], atol=1e-6)
    with pytest.raises(InputError, match='needs its "content"'):
        stylecontent.load("model").apply(Samples(data.values[:3]))


def test_any_label_makes_a_safe_name_and_is_read_back():
    labels = ["A", "a", "../up", ".", "_", "a_", "50%", "%41", "?", "é"]
    names = [file_name(label, labels) for label in labels]
    assert len({name.casefold() for name in names}) == len(labels)
    assert not any("/" in name or name.startswith(".") for name in names)
    assert [label_of(name, labels) for name in names] == labels
