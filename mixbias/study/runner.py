"""Running the study's missing replicates, here or on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from os import PathLike
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import ArrayLike

from mixbias.arrays import Progress
from mixbias.detect.answers import checked_answers
from mixbias.errors import InputError, checked_count
from mixbias.study.design import PUBLISHED, Cell, Design, Task, run_task
from mixbias.study.results import StudyResult
from mixbias.study.store import FIRST_POSTERIOR, Store, open_store

REPLICATES_PER_TASK = 20
STORE_NAME = "replicates.sqlite"


def run_study(
    answers: ArrayLike,
    points: ArrayLike,
    folder: str | PathLike[str],
    *,
    design: Design | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> StudyResult:
    """Add random responders to samples of real `answers`, and score each detector.

    The numbers depend only on the answers and `seed`, however the work is split or interrupted.

    Parameters
    ----------
    answers : (rows, items)
        Real answers, all taken as honest. Coded 1..points and not reversed; NaN is a gap.
    points : int or (items,)
        The number of response options.
    folder : path
        Replicates are stored here as they finish, and a later call resumes or extends them.
    design : Design, optional
        By default the paper's, which needs 855 rows.
    seed : int, default 0
    jobs : int, optional
        Processes to run at once; by default, one for each core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then receive the answers and do the work.
    progress : callable, optional
        Called with the batches of replicates done and their total.

    Returns
    -------
    StudyResult
        Replicates that release 0.1.0 stored for its own detector are the method "posterior 0.1.0".

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    design = design or Design()
    seed = checked_count(seed, "seed", least=0)
    jobs = -1 if jobs is None else checked_count(jobs, "jobs")
    table, scale = checked_answers(answers, points)
    table = table[~np.isnan(table).all(axis=1)]
    needed = max(cell.rows - cell.random_rows for cell in design.cells)
    if len(table) < needed or len(scale) < 4:
        raise InputError(
            f"The design needs {needed:,} real rows and 4 items, and there are {len(table):,} "
            f"and {len(scale)}. Choose smaller sample sizes, or other data."
        )
    content = np.nan_to_num(table).tobytes() + repr((scale.tolist(), seed)).encode()
    fingerprint = sha256(content).hexdigest()
    wanted = {PUBLISHED: design.replicates, ("posterior",): design.posterior_replicates}

    with _backend(scheduler), open_store(Path(folder) / STORE_NAME, fingerprint) as store:
        tasks = list(_missing_tasks(store, design.cells, wanted))
        parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
        results = parallel(delayed(run_task)(task, table, scale, seed) for task in tasks)
        for done, (cell, scores) in enumerate(results, start=1):
            store.add(cell, scores)
            if progress:
                progress(done, len(tasks))
        stored = store.scores()

    # The folder may hold more cells and replicates than this design asks for.
    counts = {method: count for methods, count in wanted.items() for method in methods}
    asked_for = stored["replicate"] < stored["method"].map(counts)
    in_design = stored.set_index(list(Cell._fields)).index.isin(design.cells)
    return StudyResult(stored[in_design & (asked_for | (stored["method"] == FIRST_POSTERIOR))])


def _missing_tasks(
    store: Store, cells: list[Cell], wanted: dict[tuple[str, ...], int]
) -> Iterator[Task]:
    for methods, count in wanted.items():
        for cell in cells:
            missing = sorted(set(range(int(count))) - store.finished(cell, methods[0]))
            for start in range(0, len(missing), REPLICATES_PER_TASK):
                yield Task(cell, methods, missing[start : start + REPLICATES_PER_TASK])


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A scheduler needs the dask extra: pip install ".[dask]"') from error
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r}: {error}") from error
    with client, parallel_config(backend="dask"):
        yield
