"""Classifying a table of parameter sets."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mixbias.bias import alpha_sets, spearman_sets
from mixbias.bias.alpha_sets import AlphaColumns
from mixbias.bias.batch import ROWS_PER_BATCH, Column, Fault, Verdicts
from mixbias.bias.cells import read_cells, refusal
from mixbias.bias.thesis import AlphaSet, SpearmanSet
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.populations.numbers import Number
from mixbias.threads import in_threads, one_blas_thread

if TYPE_CHECKING:
    from mixbias.arrays import Bools, Progress

PARAMETERS = tuple(dict.fromkeys(SpearmanSet._fields + AlphaSet._fields))


def classify(table: pd.DataFrame, *, progress: Progress | None = None) -> pd.DataFrame:
    """Return the table with each set's coefficients, `case`, `pattern` and roots added.

    Spearman sets have the columns mean_v1, mean_v2, var_v1, var_v2, cov_v and the same for c.
    Alpha sets have items, mean_v, var_v, cov_v, mean_c, var_c, cov_c, where a mean may be a list
    that repeats, such as "1 5". Text and Fractions are exact. Other columns pass through; one
    that has a result's name is kept as `input_<name>`.

    >>> from mixbias.bias import thesis
    >>> classify(pd.DataFrame(thesis.TABLE_2_1.values())).loc[:, "a":]
              a         b case pattern     root1
    0  0.000000  0.000000    1       0       NaN
    1 -4.000000  4.000000    2       +       NaN
    2 -2.000000 -7.000000    3       -       NaN
    3 -2.000000  1.500000    4      +-  0.75000
    4  1.010526 -0.410526    5      -+  0.40625
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Give the sets as a pandas DataFrame, not {type(table).__name__}.")
    return with_results(table, results(parameter_columns(table), progress=progress))


def parameter_names(present: Iterable[str]) -> tuple[str, ...]:
    """The columns of the kind of set that the `present` ones describe."""
    names = set(present)
    kinds = sorted((AlphaSet._fields, SpearmanSet._fields), key=lambda f: len(set(f) - names))
    if names >= set(kinds[1]):
        raise InputError("The table has the columns of both alpha and Spearman sets. Keep one.")
    nearest = min(kinds, key=lambda fields: len(set(fields) - names) / len(fields))
    if missing := [name for name in nearest if name not in names]:
        raise InputError(
            f"No column is named {', '.join(missing)}. Spearman sets need "
            f"{', '.join(SpearmanSet._fields)}; alpha sets need {', '.join(AlphaSet._fields)}."
        )
    return nearest


def parameter_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Only the parameters, in order and under their own names, whatever the headers' spelling."""
    headers = [re.sub(r"[\s_.]+", "_", str(name).strip().casefold()) for name in table.columns]
    names = parameter_names(headers)
    if twice := [name for name in names if headers.count(name) > 1]:
        raise InputError(f"More than one column is named {twice[0]}. Keep one.")
    return pd.DataFrame(
        {name: table.iloc[:, headers.index(name)].array for name in names}, copy=False
    )


def results(sets: pd.DataFrame, *, progress: Progress | None = None) -> dict[str, Number]:
    """The result columns for a table of `parameter_columns`."""
    check_limit("rows", len(sets))
    degree = 2 if "items" in sets else 3
    coefficients, roots = np.empty((degree, len(sets))), np.empty((degree - 1, len(sets)))
    labels = np.empty((2, len(sets)), dtype=object)
    whole = [column for _, column in sets.items()]

    def work(start: int) -> int:
        batch, some = _batch(whole, start), slice(start, start + ROWS_PER_BATCH)
        _check(batch, sets, start)
        coefficients[:, some], labels[0, some], labels[1, some], roots[:, some] = _classify(batch)
        return min(some.stop, len(sets))

    starts = range(0, len(sets), ROWS_PER_BATCH)
    with one_blas_thread() as threads:
        for done in in_threads(work, starts, threads if len(starts) > 1 else 1):
            if progress:
                progress(done, len(sets))
    names = [*"abc"[:degree], "case", "pattern", *("root1", "root2")[: degree - 1]]
    return dict(zip(names, (*coefficients, *labels, *roots), strict=True))


def with_results(table: pd.DataFrame, found: dict[str, Number]) -> pd.DataFrame:
    """The table followed by the `results`, with none of its own columns lost."""
    headers = list(table.columns)
    for at, name in enumerate(headers):
        if name in found:
            while name in found or name in headers:
                name = f"input_{name}"
            headers[at] = name
    joined = table.copy(deep=False)
    joined.columns = pd.Index(headers)
    for name, values in found.items():
        joined[name] = pd.Series(values, index=table.index, dtype=values.dtype, copy=False)
    return joined


def usable(sets: pd.DataFrame) -> Bools:
    """Which rows of a table of `parameter_columns` describe two populations."""
    whole = [column for _, column in sets.items()]
    batches = (_batch(whole, start) for start in range(0, len(sets), ROWS_PER_BATCH))
    return np.concatenate([~np.any([fault.rows for fault in _faults(b)], axis=0) for b in batches])


def _faults(batch: AlphaColumns | list[Column]) -> Iterator[Fault]:
    if isinstance(batch, AlphaColumns):
        return alpha_sets.faults(batch)
    return spearman_sets.faults(batch)


def _classify(batch: AlphaColumns | list[Column]) -> Verdicts:
    if isinstance(batch, AlphaColumns):
        return alpha_sets.classify_sets(batch)
    return spearman_sets.classify_sets(batch)


def _check(batch: AlphaColumns | list[Column], sets: pd.DataFrame, start: int) -> None:
    if found := [fault for fault in _faults(batch) if fault.rows.any()]:
        rows, column, advice = min(found, key=lambda fault: fault.rows.argmax())
        raise refusal(sets[column], start + int(rows.argmax()), advice)


def _batch(whole: list[pd.Series[Number]], start: int) -> AlphaColumns | list[Column]:
    columns: list[Number] = [read_cells(x, slice(start, start + ROWS_PER_BATCH)) for x in whole]
    return AlphaColumns(*columns) if whole[0].name == "items" else columns
