"""Experiments on data shaped by two factors. These names are all that a plugin needs."""

from stylecontent.contracts import (
    Codec,
    Dataset,
    Decoder,
    Episode,
    Metric,
    Model,
    Outcome,
    Representation,
    Score,
    Task,
)
from stylecontent.downloads import Download, data_folder
from stylecontent.errors import Incompatible, InputError, did_you_mean
from stylecontent.progress import progress
from stylecontent.registry import Registry, hookimpl
from stylecontent.samples import Array, Samples, Table, natural_key
from stylecontent.settings import Bounds, Count, NonNegative, Positive, Rank, Share

__all__ = [
    "Array",
    "Bounds",
    "Codec",
    "Count",
    "Dataset",
    "Decoder",
    "Download",
    "Episode",
    "Incompatible",
    "InputError",
    "Metric",
    "Model",
    "NonNegative",
    "Outcome",
    "Positive",
    "Rank",
    "Registry",
    "Representation",
    "Samples",
    "Score",
    "Share",
    "Table",
    "Task",
    "data_folder",
    "did_you_mean",
    "hookimpl",
    "natural_key",
    "progress",
]
