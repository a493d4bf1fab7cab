"""Cutting array work into batches, and running them side by side."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def batches(rows: int, cells_per_row: int, cells: int = 2**17) -> Iterator[slice]:
    """Cut rows into runs of about `cells` numbers; by default, what stays in the cache."""
    step = max(1, cells // cells_per_row)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


@cache  # finding the loaded libraries takes milliseconds
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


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
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int
) -> Iterator[Result]:
    """Yield `work(task)` for each task, in order."""
    if workers == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for every task
