"""Progress bars, shown only for long work and only on a terminal."""

import sys
from collections.abc import Iterable
from multiprocessing import parent_process
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield `items`, with a bar once they have taken more than a second."""
    if not sys.stderr.isatty() or parent_process() is not None:
        return items
    from tqdm import tqdm

    return tqdm(items, description, total, leave=False, delay=1)


def say(*messages: str) -> None:
    """Print lines to standard error without tearing a bar."""
    for message in messages:
        if sys.stderr.isatty():
            from tqdm import tqdm

            tqdm.write(message, file=sys.stderr)
        else:
            print(message, file=sys.stderr, flush=True)
