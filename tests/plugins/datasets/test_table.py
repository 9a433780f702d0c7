import csv
import io

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff

from helpers import quoted
from stylecontent import InputError
from stylecontent_plugins.datasets.table import TableFile
from stylecontent_plugins.readers import files
from stylecontent_plugins.readers.tables import read_table

SPEAKERS = ["José", "José", "01", "01", "NA", "NA"]
VOWELS = ["hid", "hId"] * 3
VALUES = [[0.5, 1200.0], [-1.25, 987.0], [2e-05, 2280.5], [3.0, 640.0], [1.234, 1.0], [7.5, -3.0]]
HEADER = ["speaker", "vowel", "length", "pitch"]
ROWS = [[s, v, *x] for s, v, x in zip(SPEAKERS, VOWELS, VALUES, strict=True)]


def written(delimiter=",", decimal=".", header=HEADER, **options):
    text = io.StringIO()
    rows = [[s, v, *(str(x).replace(".", decimal) for x in rest)] for s, v, *rest in ROWS]
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows([header, *rows])
    return text.getvalue()


CLEAN = written()


@pytest.fixture
def load(tmp_path):
    def load(content=None, name="table.csv", **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        settings = {"style": "speaker", "content": "vowel"} | settings
        return TableFile(path=tmp_path / name, **settings).load(None)

    return load


def assert_clean(samples):
    assert samples.values.tolist() == VALUES
    assert {name: labels.tolist() for name, labels in samples.factors.items()} == {
        "speaker": SPEAKERS,
        "vowel": VOWELS,
    }


SAVED = {
    "clean": CLEAN,
    "tabs": written("\t"),
    "semicolons and decimal commas": written(";", ","),
    "quoted decimal commas": written(",", ","),
    "all quoted": written(";", quoting=csv.QUOTE_ALL),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": written("\t", ",").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Vowels, 2024; draft,,,\nspeaker\n\n" + CLEAN,
    "sep line": "sep=;\n" + written(";", ","),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "headers": written(header=[" Speaker", "VOWEL ", "length", "pitch"]),
    "spaces": CLEAN.replace(",", " , "),
    "thousands": written(";", ",").replace("2280,5", "2.280,5").replace("1200", "1 200"),
    "plus sign": CLEAN.replace("987", "+987"),
    "minus sign": CLEAN.replace("-1", "\N{MINUS SIGN}1"),
    "split accent": CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}", 1),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, form):
    assert_clean(load(SAVED[form]))


def test_windows_1252_needs_its_name(load):
    with pytest.raises(InputError, match=r"line 2 .*dataset\.encoding=cp1252"):
        load(CLEAN.encode("cp1252"))
    assert_clean(load(encoding="cp1252"))


@pytest.mark.parametrize("drop", [True, False])
def test_parquet_keeps_a_named_index(load, tmp_path, drop):
    frame = pd.DataFrame(ROWS, columns=HEADER).astype({"vowel": "category"})
    frame.set_index("speaker", drop=drop).to_parquet(tmp_path / "t.parquet")
    assert_clean(load(name="t.parquet"))


def test_a_workbook_is_searched_for_the_sheet_with_the_columns(load, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame([list("abcdef")] * 3).to_excel(book, sheet_name="About")
        table = pd.DataFrame(ROWS, columns=HEADER)
        table.to_excel(book, sheet_name="Data", startrow=3, startcol=2, index=False)
    assert_clean(load(name="t.xlsx"))
    with pytest.raises(InputError, match='sheet "About" has no column "speaker"'):
        load(name="t.xlsx", sheet="About")


def test_a_line_break_that_was_pasted_into_a_workbook_makes_no_new_label(load, tmp_path):
    table = pd.DataFrame(ROWS, columns=HEADER)
    table.loc[0, "vowel"] += "_x000D_"
    table.to_excel(tmp_path / "t.xlsx", index=False)
    assert_clean(load(name="t.xlsx"))


def test_one_of_two_sheets_of_data_is_not_taken_in_silence(load, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, rows in (("Old", ROWS[:2]), ("New", ROWS)):
            pd.DataFrame(rows, columns=HEADER).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match=r'"Old" and "New".*dataset\.sheet'):
        load(name="t.xlsx")
    assert_clean(load(name="t.xlsx", sheet="New"))


def test_arff_declares_which_columns_are_labels(load):
    text = (
        "% comment\n@RELATION r\n@attribute speaker string\n@ATTRIBUTE 'vowel' {a,b}\n"
        "@attribute 'a code' {3,17}\n@attribute x REAL\n@data\n"
        "'O\\'Hara, J', a, 3, 0.5\n% comment\n\"Li\",b,17,1e3\n"
    )
    samples = load(text, "t.arff")
    assert samples.styles.tolist() == ["O'Hara, J", "Li"]
    assert samples.values.tolist() == [[0.5], [1000]]
    assert samples.labels("a code").tolist() == ["3", "17"]
    with pytest.raises(InputError, match='row 10, column "x" is empty'):
        load(text.replace("1e3", "?"), "t.arff")


FAULTS = {
    'no column "speaker". Its columns are: who, vowel, length': CLEAN.replace("speaker", "who"),
    'row 3, column "pitch" holds "high"': CLEAN.replace("987.0", "high"),
    'row 3, column "pitch" holds "NA"': CLEAN.replace("987.0", "NA"),
    'row 3, column "pitch" holds "inf"': CLEAN.replace("987.0", "inf"),
    'holds "1e999"': CLEAN.replace("987.0", "1e999"),
    'holds "\uff19"': CLEAN.replace("987.0", "\uff19"),
    'row 4, column "pitch" is empty': "Title\n" + CLEAN.replace("987.0", ""),
    'holds "1200.0 Hz"': CLEAN.replace(".0\n", ".0 Hz\n"),
    'row 8, column "vowel" is empty': CLEAN + "Total,,1,2\n",
    "row 2 has 5 cells, but the header has 4": CLEAN.replace("0.5,", "0,5,", 1),
    'two columns called "pitch"': CLEAN.replace("length", "pitch"),
    '"0,5", which is not a number when the decimal': written(";").replace("0.5;", "0,5;"),
    "row 2 opens a quote": 'speaker,vowel,x,note\na,i,0.5,"soft\na,u,0.7,\nb,i,0.1,\n',
    "no rows of data": ",".join(HEADER),
    "encoding=utf-16-le": CLEAN.replace("é", "e").encode("utf-16-le"),
    "no column of measurements": "speaker,vowel,note\na,i,soft\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(load, message):
    with pytest.raises(InputError, match=r"table\.csv") as error:
        load(FAULTS[message])
    assert message in str(error.value)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.arff", "t.xls"])
def test_a_file_that_belies_its_suffix_is_named(load, name):
    with pytest.raises(InputError, match=name):
        load(CLEAN, name)


@pytest.mark.parametrize("delimiter", ";\t")
def test_a_mark_that_could_part_thousands_is_not_guessed(load, delimiter):
    text = "speaker;vowel;x\na;i;2.280\na;u;987\n".replace(";", delimiter)
    with pytest.raises(InputError, match=r'row 2, column "x" holds "2\.280".*dataset\.decimal'):
        load(text)
    assert load(decimal="comma").values.ravel().tolist() == [2280, 987]
    assert load(decimal="point").values.ravel().tolist() == [2.28, 987]


def test_numbers_that_count_or_name_rows_are_factors_in_any_row_order(load, rng):
    speaker, vowel, again = np.indices((8, 5, 3)).reshape(3, -1)
    frame = pd.DataFrame({"speaker": speaker, "vowel": vowel, "n": np.arange(120) + 100})
    frame = frame.assign(
        again=again + 1,
        order=vowel * 3 + again,
        code=vowel * 7,
        clip_id=rng.integers(10**6, size=120),
        hertz=rng.integers(100, 400, 120),
        voiced=rng.integers(2, size=120),
        blank=0,
        part=np.where(speaker < 4, "train", "test"),
    )
    for rows in (frame, frame.sample(frac=0.85, random_state=0)):
        samples = load(rows.to_csv())
        assert samples.meta["features"] == ["hertz", "voiced", "blank"]
        assert samples.labels("part").tolist() == rows.part.tolist()
        assert "again (counts rows within each speaker and vowel)" in samples.notes[1]
        assert "hertz, voiced, blank" in samples.notes[0]
    chosen = load(features=["Hertz", "again"], ignore=["part"])
    assert chosen.values.tolist() == rows[["hertz", "again"]].values.tolist()
    assert "part" not in chosen.factors
    assert load(factors=["voiced"], ignore=["blank"]).meta["features"] == ["hertz"]


def test_a_label_cannot_be_a_feature_too(load):
    with pytest.raises(InputError, match="another role"):
        load(CLEAN, features=["pitch", "Vowel"])


def test_floats_survive_to_the_last_bit_in_a_very_wide_table(load, rng):
    values = rng.normal(size=(2, 300)) * 10.0 ** rng.integers(-30, 30, 300)
    frame = pd.DataFrame(values).add_prefix("x" * 500).assign(speaker="a", vowel=["i", "u"])
    assert np.array_equal(load(frame.to_csv(index=False)).values, values)


def test_an_unlabelled_table_gives_its_features_by_name(tmp_path):
    (tmp_path / "new.csv").write_text("New data\nPITCH;note;length\n987;soft;0,5\n")
    table = read_table(tmp_path / "new.csv", ["length", "pitch"])
    assert table.numbers(["length", "pitch"]).tolist() == [[0.5, 987]]
    assert table.as_lists() == {"PITCH": ["987"], "note": ["soft"], "length": ["0,5"]}
    assert table.rows.tolist() == [3]


def test_a_table_too_large_for_memory_is_refused_before_it_is_read(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text(CLEAN)
    monkeypatch.setattr(files, "memory", lambda: len(CLEAN))
    with pytest.raises(InputError, match="GB of memory"):
        TableFile(path=tmp_path).sources()


def test_deterding_agrees_with_scipy_and_the_published_nearest_neighbour(real_data, preset):
    folder = real_data("deterding-vowel")
    data = preset("deterding")
    peer = pd.DataFrame(arff.loadarff(folder / "vowel.arff")[0])
    assert np.array_equal(data.values, peer.filter(like="Feature"))
    train, test = (data.take(data.labels("split") == part) for part in ("train", "test"))
    nearest = ((test.values[:, None] - train.values) ** 2).sum(axis=2).argmin(axis=1)
    assert ((train.contents[nearest] == test.contents).sum(), len(test)) == (260, 462)
    for path in (folder, folder / "vowel.arff"):
        assert np.array_equal(preset("deterding", quoted("dataset.path", path)).values, data.values)


def test_peterson_barney_leaves_its_repetitions_out(real_data, preset):
    real_data("peterson-barney")
    data = preset("peterson_barney")
    assert data.meta["features"] == ["f0", "f1", "f2", "f3"]
    assert (data.table().counts == np.full((76, 10), 2)).all()
    assert {"{", "3'"} < set(data.contents)
