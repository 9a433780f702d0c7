"""What the models that translate have in common."""

import numpy as np

from stylecontent import Array, InputError, Samples


def observations(observed: Samples, features: int) -> Array:
    """The rows to translate, shaped (rows, features)."""
    vectors = observed.vectors.astype(float)
    if vectors.shape[1] != features:
        raise InputError(
            f"These observations have {vectors.shape[1]} values each, but the model was trained "
            f"on {features}. Give it data of the same size."
        )
    return vectors


def quotient(above: Array, below: Array) -> Array:
    """above / below, or 1 where there is nothing to divide by."""
    ones = np.ones(np.broadcast_shapes(above.shape, below.shape))
    return np.asarray(np.divide(above, below, out=ones, where=below != 0))
