"""Any other statistic that a user asks an audit to correct."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mixbias.arrays import Floats
from mixbias.audit.effect import Label
from mixbias.audit.measures import Measure, estimator
from mixbias.errors import InputError
from mixbias.statistics import RowFunction, Statistic

OWN = Label("statistic", "")
TableFunction = Callable[[pd.DataFrame, Floats], float]


def of_columns(statistic: Statistic, columns: dict[str, Floats]) -> Measure:
    """Any statistic of one scale's items, or of several scores."""
    rows, names = np.column_stack(list(columns.values())), list(columns)
    statistic.check_items(len(names))
    if statistic.columns is None:
        return Measure(
            [OWN], columns, estimator(statistic, rows), np.isfinite(rows).sum(axis=1) > 0
        )
    read = {names[place]: rows[:, place] for place in statistic.columns}
    return Measure([OWN], read, estimator(statistic, rows))


def of_table(function: object, table: pd.DataFrame) -> Measure:
    """The user's function of the scored table and weights."""
    if not callable(function) or isinstance(function, Statistic):
        raise InputError(
            "Name the scales that the statistic is of, or give a function of (table, weights)."
        )
    _check_weights_are_used(function, table)

    def of_places(rows: Floats, weights: Floats) -> object:
        return function(table.iloc[rows[:, 0].astype(int)].reset_index(drop=True), weights)

    places = np.arange(len(table), dtype=float)[:, None]
    return Measure([OWN], {"row": places[:, 0]}, estimator(RowFunction(of_places), places))


def _check_weights_are_used(function: TableFunction, table: pd.DataFrame) -> None:
    """A function that ignores them would pass the observed value off as the corrected one."""
    whole = function(table.copy(), np.ones(len(table)))  # Its own errors are best seen as they are.
    if np.ndim(whole):
        raise InputError(f"The function must return one number, not {str(whole)[:60]!r}.")
    half = np.random.default_rng(0).random(len(table)) < 0.5
    if function(table.copy(), np.where(half, 1, 1e-9)) != whole:
        return
    if function(table[half].reset_index(drop=True), np.ones(half.sum())) != whole:
        raise InputError("The function ignores its weights, so it cannot be corrected. Use them.")
