"""All the maths, as plain functions of arrays. Nothing here imports the framework."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
F = np.float32
