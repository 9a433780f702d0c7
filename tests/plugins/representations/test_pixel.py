import numpy as np
import pytest

from stylecontent import Incompatible, Samples
from stylecontent_plugins.representations.pixel import Pixel


def test_rows_of_different_sizes_are_refused_but_an_empty_batch_is_not():
    ragged = np.fromiter([np.zeros(2), np.zeros(3)], object)
    with pytest.raises(Incompatible, match="differ in size"):
        Pixel().check(Samples(ragged))
    Pixel().check(Samples(ragged[:0]))
