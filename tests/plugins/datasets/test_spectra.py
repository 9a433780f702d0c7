import subprocess
import sys

import numpy as np
import pytest

from stylecontent import InputError
from stylecontent_plugins.algorithms.colorimetry import WAVELENGTHS
from stylecontent_plugins.datasets.spectra import Spectra
from stylecontent_plugins.readers import cie


def load(**settings):
    return Spectra(**{"lights": 8, "surfaces": 20} | settings).load(np.random.default_rng(0))


def own(tmp_path, text, key="path", **settings):
    file = tmp_path / "spectra.csv"
    file.write_text(text)
    return load(**{key: file}, **settings)


def test_the_linear_model_has_the_ranks_of_its_physics():
    table = load().table().means
    assert np.linalg.matrix_rank(table.reshape(9, -1), rtol=1e-10) == 3
    # Three for the surface and three for specularity: a flat spectrum is outside the basis.
    assert np.linalg.matrix_rank(table.swapaxes(0, 1).reshape(20, -1), rtol=1e-10) == 6


def test_a_response_is_the_sum_over_wavelengths():
    data = load(reflectances="measured", illuminants="standard", specularity=0.0)
    (row,) = np.flatnonzero((data.styles == "A") & (data.contents == "CES 7"))
    lit = cie.cones() * cie.illuminants()["A"]
    assert data.values[row, 0] == pytest.approx(lit @ cie.reflectances()[6] / lit.sum(1).mean())


def test_noise_is_a_share_of_the_mean_response():
    noisy, clean = load(noise=0.02), load()
    assert np.array_equal(noisy.annotations["noiseless"], clean.values)
    assert np.std(noisy.values - clean.values) / clean.values.mean() == pytest.approx(0.02, rel=0.1)


@pytest.mark.parametrize(
    "text",
    [
        "name,380,550,720\nleaf,0.1,0.5,0.1\nrose,0.2,0.2,0.8\n",
        "name;720 nm;550 nm;380 nm\nleaf;0,1;0,5;0,1\nrose;0,8;0,2;0,2\n",
        "nm,leaf,rose\n380,0.1,0.2\n550,0.5,0.2\n720,0.1,0.8\n",
        ",name,380,550,720\n0,leaf,0.1,0.5,0.1\n1,rose,0.2,0.2,0.8\n",
        ",nm,rose,remark\n1,380,0.2,dim\n2,550,0.2,\n3,720,0.8,\n",
        "leaf,Wavelength (nm),rose\n0.1,380,0.2\n0.5,550,0.2\n0.1,720,0.8\n",
    ],
)
def test_a_table_is_read_either_way_round(tmp_path, text):
    data = own(tmp_path, text, specularity=0.0)
    (row,) = np.flatnonzero((data.styles == "D65") & (data.contents == "rose"))
    lit = cie.cones() * cie.illuminants()["D65"]
    rose = np.interp(WAVELENGTHS, [380, 550, 720], [0.2, 0.2, 0.8])
    assert data.values[row, 0] == pytest.approx(lit @ rose / lit.sum(1).mean(), rel=1e-3)


def test_own_lights_join_the_canonical_one(tmp_path):
    data = own(tmp_path, "nm,lamp\n400,20\n700,180\n", "lights_path")
    assert data.levels("light").tolist() == ["D65", "lamp"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,400,700\nleaf,10,50\n", "percent"),
        ("name,450,700\nleaf,0.1,0.5\n", "covering 400 to 700"),
        ("name,400,700\nleaf,0.1,0.5\nleaf,0.2,0.5\n", '"leaf" 2 times'),
        ("name,400,700\nleaf,0,0\n", "black"),
        ("name,400,700\nleaf,0.1,\nrose,0.1,0.2\n", "row 2"),
        ("nm,leaf,rose\n400,0.1,n/a\n550,0.1,0.3\n700,0.1,n/a\n", "rose"),
        ("nm,leaf,rose\n400,0.1,low\n550,0.1,0.3\n700,0.1,high\n", 'column "rose" holds "low"'),
        ("nm,leaf,rose\n400,0.1,\n700,0.1,\n", 'column "rose" is empty'),
        ("name,colour\nleaf,green\n", "no spectra"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        own(tmp_path, text)


def test_loading_spectra_leaves_the_way_that_numpy_prints_alone():
    program = "import numpy as np; from stylecontent_plugins.datasets.spectra import Spectra\n"
    program += (
        "Spectra().load(np.random.default_rng(0)); assert str(np.float64(1 / 3)) == str(1 / 3)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
