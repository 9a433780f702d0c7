"""Experiments on data shaped by two factors. These names are the whole public surface."""

from stylecontent.api import compare, fit, leaderboard, load, run
from stylecontent.contracts import (
    Codec,
    Dataset,
    Decoder,
    Episode,
    Form,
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
from stylecontent.registry import Registry, hookimpl, register
from stylecontent.samples import Array, Samples, Table, natural_key
from stylecontent.settings import Bounds, Count, NonNegative, Positive, Rank, Share
from stylecontent.spreadsheets import as_cell

__all__ = [
    "Array",
    "Bounds",
    "Codec",
    "Count",
    "Dataset",
    "Decoder",
    "Download",
    "Episode",
    "Form",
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
    "as_cell",
    "compare",
    "data_folder",
    "did_you_mean",
    "fit",
    "hookimpl",
    "leaderboard",
    "load",
    "natural_key",
    "progress",
    "register",
    "run",
]
