import shutil
from pathlib import Path

import matplotlib
import pytest

from stylecontent import InputError
from stylecontent_plugins.readers.glyphs import faces


def test_an_installed_font_never_stands_in_for_a_damaged_one(tmp_path, monkeypatch):
    installed = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"
    monkeypatch.setenv("XDG_DATA_HOME", matplotlib.get_data_path())
    (face,) = faces(Path(shutil.copy(installed, tmp_path)))
    assert face.render("A", 16).max() > 0.5
    face.file.write_bytes(b"damaged")
    with pytest.raises(InputError, match="cannot be read as a font"):
        face.render("A", 16)
