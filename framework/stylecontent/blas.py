"""BLAS sums in an order set by its thread count, so every job gets one, however many run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS")


def limit_new_libraries() -> None:
    """For a process of our own: libraries that are loaded from now on start with one thread."""
    os.environ.update(dict.fromkeys(VARIABLES, "1"))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    from threadpoolctl import threadpool_limits

    if os.environ.get(VARIABLES[0]) != "1":
        import scipy.linalg  # noqa: F401  SciPy has its own BLAS, limited only once it is loaded.
    with threadpool_limits(1):
        yield
