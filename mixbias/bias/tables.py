"""Classifying a table of parameter sets."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sized
from contextlib import nullcontext
from typing import TYPE_CHECKING

import numpy as np

from mixbias.arrays import Bools, Progress
from mixbias.bias.batch import ROWS_PER_BATCH, BadRows
from mixbias.bias.kinds import SetKind, find_columns, read_batch
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.populations.numbers import Array, Number
from mixbias.threads import batches, in_threads, one_blas_thread

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_FAULTS_SHOWN, MOST_ROWS_LISTED = 50, 1000


def classify(table: DataFrame, *, progress: Progress | None = None) -> DataFrame:
    """Find which way, and how much, each of many parameter sets is biased.

    Parameters
    ----------
    table : DataFrame
        Spearman sets have the columns mean_v1, mean_v2, var_v1, var_v2, cov_v and the same for c.
        Alpha sets have items, mean_v, var_v, cov_v, mean_c, var_c, cov_c, where a mean may be a
        list that repeats, such as "1 5". sd may replace var, and cor may replace cov. A table of
        coefficients has a, b and perhaps c. A column p gives a share. Text and Fractions are exact.
    progress : function of (done, total), optional
        Called as the work goes on.

    Returns
    -------
    DataFrame
        The table with the coefficients, `case`, `pattern`, the roots, `baseline`, `largest_bias`,
        `largest_at` and, given p, `bias`. A column of the table that has one of those names is
        kept as `input_<name>`. If any set is impossible, `InputError` lists the bad rows.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. Master's thesis, Georgia Southern University.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixbias.bias import thesis
    >>> classify(pd.DataFrame(thesis.TABLE_2_1.values())).loc[:, "a":"baseline"]
              a         b case pattern     root1  baseline
    0  0.000000  0.000000    1       0       NaN  0.952381
    1 -4.000000  4.000000    2       +       NaN  0.000000
    2 -2.000000 -7.000000    3       -       NaN  0.983607
    3 -2.000000  1.500000    4      +-  0.75000  0.952381
    4  1.010526 -0.410526    5      -+  0.40625  0.833333
    """
    import pandas as pd

    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Give the sets as a pandas DataFrame, not {type(table).__name__}.")
    _, places = find_columns(list(table.columns))
    columns = {name: table.iloc[:, at].array for name, at in places.items()}
    return with_results(table, classify_columns(columns, progress=progress))


def classify_columns(
    columns: Mapping[str, Number], *, progress: Progress | None = None
) -> dict[str, Array]:
    """The same as `classify`, without pandas.

    Parameters
    ----------
    columns : dict of lists or arrays
        The table, under the names that `classify` reads.
    progress : function of (done, total), optional
        Called as the work goes on.

    Returns
    -------
    dict of arrays
        Only the columns that `classify` adds.
    """
    kind, table, count = _chosen(columns)
    parts = list(batches(count, 1, ROWS_PER_BATCH)) or [slice(0, 0)]
    found: dict[str, Array] = {}
    faults: dict[int, list[BadRows]] = {}

    def work(some: slice) -> int:
        batch, share, wrong = read_batch(kind, _cells(table, some))
        if wrong := [fault for fault in wrong if fault.rows.any()]:
            faults[some.start] = wrong
        results = {} if faults else kind.results(batch, share)
        for name, values in results.items():
            if name not in found:  # Another thread may add it first, hence setdefault.
                found.setdefault(name, np.empty(count, dtype=values.dtype))
            found[name][some] = values
        return int(some.stop)

    with one_blas_thread() if len(parts) > 1 else nullcontext(1) as threads:
        for done in in_threads(work, parts, threads):
            if progress:
                progress(done, count)
    if faults:
        raise InputError("\n".join(_messages(table, faults)))
    return found


def with_results(table: DataFrame, found: Mapping[str, Array]) -> DataFrame:
    """The table followed by the results, with none of its own columns lost."""
    import pandas as pd

    joined = table.copy(deep=False)
    joined.columns = pd.Index(kept_headers(table.columns, found))
    for name, values in found.items():
        joined[name] = pd.Series(values, index=table.index, dtype=values.dtype, copy=False)
    return joined


def kept_headers(own: Iterable[str], found: Container[str]) -> list[str]:
    """A table's own headers, renamed where a result has the same name."""
    headers = list(own)
    for at, name in enumerate(headers):
        if name in found:
            while name in found or name in headers:
                name = f"input_{name}"
            headers[at] = name
    return headers


def usable(columns: Mapping[str, Number]) -> Bools:
    """Which rows of a table describe two populations."""
    kind, table, count = _chosen(columns)
    each = (read_batch(kind, _cells(table, some))[2] for some in batches(count, 1, ROWS_PER_BATCH))
    return np.concatenate([~np.any([fault.rows for fault in faults], axis=0) for faults in each])


def _chosen(columns: Mapping[str, Number]) -> tuple[SetKind, dict[str, Number], int]:
    kind, places = find_columns(list(columns))
    given: list[Number] = [getattr(column, "array", column) for column in columns.values()]
    table = {name: given[at] for name, at in places.items()}
    if not all(isinstance(column, Sized) for column in table.values()):
        raise InputError("Give each column as a list, with one entry for each set.")
    count, *others = set(map(len, table.values()))
    if others:
        raise InputError("The columns differ in length.")
    check_limit("rows", count)
    return kind, table, count


def _cells(table: Mapping[str, Number], some: slice) -> dict[str, Number]:
    """Some rows as NumPy arrays, except that pandas' arrays of text stay as they are."""

    def array(part: Number) -> Number:
        if not hasattr(part, "dtype"):
            return np.fromiter(part, object)
        return np.asarray(part) if part.dtype.kind in "iuf" else part

    return {name: array(column[some]) for name, column in table.items()}


def _messages(table: Mapping[str, Number], faults: Mapping[int, list[BadRows]]) -> Iterator[str]:
    """A line for each of the first bad cells, and then the numbers of the other bad rows."""
    cells: dict[tuple[int, str], str] = {}
    bad = []
    for start, found in faults.items():
        for rows, name, advice in found:
            bad.append(start + np.flatnonzero(rows))
            for row in bad[-1][:MOST_FAULTS_SHOWN].tolist():
                cells.setdefault((row, name), advice)
    shown = sorted(cells, key=lambda cell: cell[0])[:MOST_FAULTS_SHOWN]
    for row, name in shown:
        text = str(table[name][row])
        value = "is empty" if text in ("", "nan", "None", "<NA>") else f"has {text[:60]!r}"
        yield f"Row {row + 1} (counting sets from 1), column {name}, {value}. {cells[row, name]}"
    rest = np.setdiff1d(np.concatenate(bad), [row for row, _ in shown]) + 1
    if rest.size:
        listed = ", ".join(map(str, rest[:MOST_ROWS_LISTED]))
        more = ", ..." if rest.size > MOST_ROWS_LISTED else "."
        yield f"Other bad rows ({rest.size:,}): {listed}{more}"
