"""Cutting array work into batches, and running them side by side."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from threading import Lock
from typing import Any

# Linux's allocator gives freed memory back to the system, so every batch would pay to map its
# arrays again, which can double its time. Once a block this large has been freed, it keeps smaller
# ones for reuse (M_MMAP_THRESHOLD in `man mallopt`). The block itself is never touched.
bytes(2**24)


def batches(rows: int, cells_per_row: int, cells: int = 2**17) -> Iterator[slice]:
    """Cut rows into runs of about `cells` numbers; by default, what stays in the cache."""
    step = max(1, cells // cells_per_row)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


@cache  # finding the loaded libraries takes milliseconds
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _BlasLimit:
    """One limit for all overlapping callers, since BLAS's threads belong to the whole process."""

    def __init__(self) -> None:
        self.lock, self.callers, self.allowed = Lock(), 0, 1
        self.undo = ExitStack()

    def __enter__(self) -> int:
        with self.lock:
            if not self.callers:
                blas = _controller().select(user_api="blas")
                counts = [library["num_threads"] for library in blas.info()]
                self.allowed = max(counts, default=os.cpu_count() or 1)
                self.undo.enter_context(blas.limit(limits=1))
            self.callers += 1
            return self.allowed

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.callers -= 1
            if not self.callers:
                self.undo.close()


_BLAS_LIMIT = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[int]:
    """Keep BLAS to one thread per call, and give the number that it was allowed before.

    Our products are small, and alternate with work that BLAS threads would not share.
    """
    return _BLAS_LIMIT


def in_threads[Task, Result](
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
