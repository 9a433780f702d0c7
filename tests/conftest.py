import os
from pathlib import Path

import numpy as np
import pytest

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
for name in ("MLFLOW_TRACKING_URI", "STYLECONTENT_PLUGINS", "STYLECONTENT_CONF"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests leave the user's own cache alone."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def real_data():
    """`real_data("fsdd")` is that data set's folder. The test is skipped where it is absent."""

    def folder(name):
        root = os.environ.get("STYLECONTENT_DATA")
        if not root or not (Path(root) / name).is_dir():
            pytest.skip(f"STYLECONTENT_DATA has no {name}")
        return Path(root) / name

    return folder
