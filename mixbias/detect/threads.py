"""Running batches of array work side by side."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

_controller = cache(ThreadpoolController)  # finding the loaded libraries takes milliseconds


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Keep BLAS to one thread per call, and yield the number that it was allowed before.

    Our products are small, and alternate with work that BLAS threads would not share.
    """
    blas = _controller().select(user_api="blas")
    allowed = max((library["num_threads"] for library in blas.info()), default=os.cpu_count() or 1)
    with blas.limit(limits=1):
        yield allowed


def in_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Iterator[Result]:
    """Yield `work(task)` for each task, in order."""
    if min(workers, len(tasks)) <= 1:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, tasks)
