import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from stylecontent import InputError
from stylecontent_plugins.datasets.arrays import Arrays

X = np.arange(12.0).reshape(4, 3)
WHO, WHAT = ["01", "01", "Ann", "NA"], [1.0, 2.0, 1.0, 2.5]


def load(path, **settings):
    return Arrays(path=path, **settings).load(None)


@pytest.mark.parametrize("form", ["npz", "characters", "cells", "npy"])
def test_labelled_rows_read_the_same_from_every_format(tmp_path, form):
    settings = {"style": "who", "content": "what"}
    if form == "npz":
        np.savez_compressed(tmp_path / "a.npz", X=X, who=np.array(WHO, "S"), what=WHAT)
    elif form == "npy":
        np.save(tmp_path / "a.npy", X)
        settings["labels"] = tmp_path / "labels.csv"
        settings["labels"].write_text("who,what\n01,1\n01,2\nAnn,1\nNA,2.5\n")
    else:
        who = np.array(WHO, object if form == "cells" else str)
        savemat(tmp_path / "a.mat", {"X": X, "who": who, "what": WHAT})
    data = load(tmp_path, **settings)
    assert np.array_equal(data.values, X)
    assert (data.styles.tolist(), data.contents.tolist()) == (WHO, ["1", "2", "1", "2.5"])


def test_an_array_alone_is_a_grid_whose_nan_cells_are_absent(tmp_path, rng):
    grid = rng.normal(size=(3, 11, 5))
    grid[1, 2] = np.nan
    np.save(tmp_path / "a.npy", grid)
    table = load(tmp_path).table()
    assert np.array_equal(table.means, np.nan_to_num(grid))
    assert np.argwhere(table.counts == 0).tolist() == [[1, 2]]


def test_images_are_scaled_by_their_type_or_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.full((2, 2, 4, 4), 51, np.uint8))
    assert np.allclose(load(tmp_path, kind="image").values, 0.2)
    np.save(tmp_path / "a.npy", np.full((2, 2, 4, 4), 51.0))
    with pytest.raises(InputError, match=r"Scale images to 0\.\.1"):
        load(tmp_path, kind="image")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "who": WHO}, 'no array "style". It has: X, who'),
        ({"X": X.T, "style": WHO, "content": WHAT}, '"style" has 4 labels'),
        ({"X": X, "style": np.array(WHO, object), "content": WHAT}, "could run code"),
        ({"X": X, "style": WHO, "content": [1, np.nan, 1, 2]}, "no label at index 1"),
        ({"X": X * 1j, "style": WHO, "content": WHAT}, "real numbers"),
        ({"X": X, "style": np.eye(2), "content": WHAT}, "one label for each row"),
        ({"X": X}, "dataset.labels"),
    ],
)
def test_a_fault_is_named(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_an_array_too_large_for_memory_is_refused_by_its_header(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**5, 10**4)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match="GB of memory"):
        Arrays(path=tmp_path).sources()


def test_a_sparse_matrix_is_read_and_a_struct_is_explained(tmp_path):
    arrays = {"X": csc_array(X), "style": WHO, "content": np.float32([0.1, 0.2, 0.1, 0.2])}
    savemat(tmp_path / "a.mat", arrays)
    data = load(tmp_path)
    assert np.array_equal(data.values, X)
    assert data.levels("content").tolist() == ["0.1", "0.2"]
    savemat(tmp_path / "a.mat", {"data": arrays})
    with pytest.raises(InputError, match="'-struct', 'data'"):
        load(tmp_path)
