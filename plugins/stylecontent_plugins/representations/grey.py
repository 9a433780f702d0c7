"""Checks for the plugins that work on grey images."""

from stylecontent import Incompatible, Samples


def is_grey(data: Samples) -> bool:
    return data.kind == "image" and len(data.shape) == 2


def is_coverage(data: Samples) -> bool:
    """Whether the rows are grey images in 0..1, as the ink of a shape is."""
    return is_grey(data) and not (data.values.min() < 0 or data.values.max() > 1)


def check_shapes(name: str, data: Samples) -> None:
    if is_grey(data) and not is_coverage(data):
        raise Incompatible(
            f'Representation "{name}" needs grey images in 0..1, and these range from '
            f"{data.values.min():g} to {data.values.max():g}. Scale them, with ink as 1."
        )
    if not is_grey(data):
        raise Incompatible(
            f'Representation "{name}" needs grey images in 0..1, and these are {data.kind} data '
            f"of shape {data.shape}. Use representation=pixel."
        )
