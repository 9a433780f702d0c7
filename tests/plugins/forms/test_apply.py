"""`fit` and `apply` on files, through the command's own entry point."""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import soundfile
from fontTools import subset
from PIL import Image
from scipy.io import loadmat

import stylecontent
from stylecontent import InputError, Samples
from stylecontent.cli import main
from stylecontent_plugins.algorithms.similarity import ssim
from stylecontent_plugins.datasets.fonts import Fonts
from stylecontent_plugins.datasets.synthetic import Synthetic
from stylecontent_plugins.forms.arrays import ArraysForm
from stylecontent_plugins.forms.inputs import find_files
from stylecontent_plugins.forms.landmarks import LandmarksForm
from stylecontent_plugins.forms.writing import file_name, label_of, write_image, write_table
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
    answers["file"].to_csv("new/list.csv", index=False)
    command("apply", "model", "new/list.csv", "--to", "listed.csv")
    pd.testing.assert_frame_equal(pd.read_csv("listed.csv"), answers)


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


@pytest.fixture
def drawings(command, rng):
    """Three marks in four known hands, in known/; and in a fifth, as scans/1_a_b.png and so on."""
    marks = rng.uniform(0.2, 0.8, (3, 8, 8))
    for hand, mark, take in np.ndindex(5, 3, 2):
        name = f"known/h{hand}/m{mark}_{take}" if hand < 4 else f"scans/{mark}_{take}_b"
        write_image(Path(f"{name}.png"), marks[mark] + rng.normal(0, 0.02, (8, 8)))
    return ["dataset=images", "dataset.path=known", "dataset.pattern='{style}/{content}_{take}.*'"]


def test_a_manifest_lists_the_images_and_their_styles(command, drawings):
    command("fit", *drawings, "task=classification", "model=nearest", "--to", "model")
    Path("list.csv").write_text("Path;Style\nscans\\2_0_b.png;Zoë\nscans/0_1_b.png;01\n", "cp1252")
    reading = ["dataset.file_column=path", "dataset.encoding=cp1252"]
    assert "style: Zoë, 01." in command("apply", "model", "list.csv", "--to=out.csv", *reading)
    assert pd.read_csv("out.csv")[["file", "predicted"]].values.tolist() == [
        ["scans/2_0_b.png", "m2"],
        ["scans/0_1_b.png", "m0"],
    ]


def test_new_files_need_no_content_in_their_names(command, drawings):
    command("fit", *drawings, "task=classification", "model=nearest", "--to", "model")
    Path("new").mkdir()
    Path("scans").rename("new/ann")
    assert "style: ann." in command("apply", "model", "new", "--to", "out.csv")
    assert pd.read_csv("out.csv")["predicted"].tolist() == ["m0", "m0", "m1", "m1", "m2", "m2"]


def test_one_file_off_the_pattern_leaves_the_others_their_styles(tmp_path):
    for name in ("1_ann.wav", "1_bo.wav", "odd.wav"):
        (tmp_path / name).touch()
    like = Samples(np.empty(0), meta={"levels": {"content": ["1"]}})
    found = find_files(tmp_path, [".wav"], like, {"pattern": "{content}_{style}.wav"})
    assert found.factors["style"].tolist() == ["ann", "bo", tmp_path.name]


def test_answers_stay_in_their_folder_wherever_a_manifest_points(command, drawings):
    command("fit", *drawings, "task=recognition", "model=eigenfaces", "--to", "model")
    before = {file: file.read_bytes() for file in Path("scans").iterdir()}
    names = [Path("scans/0_0_b.png").absolute(), f"../{Path.cwd().name}/scans/1_0_b.png"]
    Path("list.csv").write_text("\n".join(map(str, ["file", *names])))
    command("apply", "model", "list.csv", "--to", "out")
    assert {file.name for file in Path("out").rglob("*.png")} == {"0_0_b.png", "1_0_b.png"}
    assert {file: file.read_bytes() for file in Path("scans").iterdir()} == before


def test_a_manifest_brings_its_landmarks(tmp_path):
    write_image(tmp_path / "a.png", np.zeros((20, 20)))
    (tmp_path / "list.csv").write_text("file,x0,y0,x1,y1,x2,y2\na.png,2,3,15,4,9,16\n")
    meta = {"levels": {"content": []}}
    like = Samples(np.empty(0, object), annotations={"landmarks": np.empty((0, 3, 2))}, meta=meta)
    read = LandmarksForm().read(tmp_path / "list.csv", like, {})
    assert read.annotations["landmarks"].tolist() == [[[2, 3], [15, 4], [9, 16]]]


def test_arrays_of_images_are_scaled_or_refused_as_in_training(tmp_path):
    like = Samples(np.empty((0, 4, 4)), {"file": []}, kind="image")
    np.savez(tmp_path / "a.npz", x=np.full((2, 4, 4), 51, np.uint8))
    read = ArraysForm().read(tmp_path / "a.npz", like, {})
    ArraysForm().write(replace(read, factors={"file": ["a", "b"]}), None, tmp_path / "b.npz", {})
    assert np.allclose(np.load(tmp_path / "b.npz")["values"], 0.2)
    np.savez(tmp_path / "a.npz", x=np.full((2, 4, 4), 51.0))
    with pytest.raises(InputError, match=r"Scale images to 0\.\.1"):
        ArraysForm().read(tmp_path / "a.npz", like, {})


def test_a_table_with_tabs_gets_commas_in_a_csv_file(command, speakers):
    speakers.to_csv("new.tsv", sep="\t", index=False)
    command("apply", "model", "new.tsv", "--to", "out.csv")
    assert pd.read_csv("out.csv")["f2"].tolist() == speakers["f2"].tolist()


def test_a_workbook_that_excel_could_not_open_is_refused(tmp_path):
    with pytest.raises(InputError, match="16,385 columns"):
        write_table(tmp_path / "a.xlsx", {f"x{n}": [1] for n in range(16_385)})


def test_any_class_gives_matlab_a_valid_variable(tmp_path):
    answers = {"probability_\u0259": [0.25, 1], "probability_3'": [0.75, 0]}
    result = Samples(np.ones((2, 3)), {"predicted": ["3'", "\u0259"]}, answers)
    ArraysForm().write(result, None, tmp_path / "a.mat", {})
    saved = loadmat(tmp_path / "a.mat", simplify_cells=True)
    assert saved["predicted"].tolist() == ["3'", "\u0259"]
    assert saved["probability_0x259"].tolist() == [0.25, 1]
    assert saved["probability_30x27"].tolist() == [0.75, 0]
