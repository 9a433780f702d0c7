"""Spreading work that releases the interpreter's lock over the cores that are ours."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

import numpy as np

from stylecontent_plugins.algorithms import Array

BLOCK = 2**18  # Elements that are worked on together, so that they stay in the cache.
T = TypeVar("T")
R = TypeVar("R")
POOLED = "stylecontent"  # How the names of our threads begin.


def blocks(rows: Array) -> list[Array]:
    """`rows` in pieces that fit the cache."""
    return np.array_split(rows, min(len(rows), math.ceil(rows.size / BLOCK)))


def thread_count() -> int:
    """All cores, or this worker's share of them in a sweep."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("STYLECONTENT_THREADS", cores or 1))


def thread_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`function` of each item, in order. The items, not the threads, must decide the result."""
    nested = threading.current_thread().name.startswith(POOLED)  # It would wait for itself.
    if nested or len(items) <= 1 or (threads := thread_count()) <= 1:
        return [function(item) for item in items]
    with serial_blas():
        return list(_pool(threads, os.getpid()).map(function, items))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Starting threads would take a fifth of a small fit. A forked `process` needs its own."""
    return ThreadPoolExecutor(threads, POOLED)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS to one thread. Whole products side by side beat its threads within each, and
    those would go on spinning on our cores long after a call."""
    serial = all(library.num_threads == 1 for library in _blas().lib_controllers)
    with nullcontext() if serial else _blas().limit(limits=1):
        yield


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
