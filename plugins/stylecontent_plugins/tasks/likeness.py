"""The metrics of tasks whose answers are observations."""

from stylecontent import Metric, Samples
from stylecontent_plugins.algorithms import similarity


def _is_image(data: Samples) -> bool:
    return data.kind == "image" and min(data.shape[:2]) >= 7  # SSIM's window must fit.


def _is_shape(data: Samples) -> bool:
    return data.kind == "image" and bool(data.meta.get("ink"))


LIKENESS = (
    Metric("ssim", similarity.ssim, higher_is_better=True, applies=_is_image),
    Metric("relative_error", similarity.relative_error, higher_is_better=False),
    Metric("iou", similarity.iou, higher_is_better=True, applies=_is_shape),
    Metric("rmse", similarity.rmse, higher_is_better=False),
)
