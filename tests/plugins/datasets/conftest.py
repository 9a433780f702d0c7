import pytest
from hydra.types import RunMode
from omegaconf import OmegaConf

from stylecontent.composition import composer
from stylecontent.setup import build


@pytest.fixture
def preset():
    """`preset("orl", "dataset.size=[8,8]")` loads that dataset as the command line would."""

    def load(name, *overrides):
        with composer() as hydra:
            words = [f"dataset={name}", *overrides]
            config = hydra.loader.load_configuration("config", words, RunMode.RUN)
        dataset = build("dataset", OmegaConf.to_container(config.dataset))
        assert all(file.is_file() for file in dataset.sources())
        return dataset.load(None)

    return load
