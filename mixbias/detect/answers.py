"""The check that every detector applies to its input."""

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError
from mixbias.limits import check_limit

CELLS_PER_CHECK = 2**20


def checked_answers(answers: ArrayLike, points: ArrayLike) -> tuple[Floats, Ints]:
    """Return answers (rows, items) coded 1..points with NaN gaps, and points (items,).

    The array may share memory with the caller's, so it is read-only.
    """
    names = getattr(answers, "columns", None)
    table = as_table(answers)
    scale = checked_points(points, table.shape[1])
    step = max(1, CELLS_PER_CHECK // table.shape[1])
    for start in range(0, len(table), step):
        block = table[start : start + step]
        wrong = (block < 1) | (block > scale) | (np.floor(block) < block)
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            name = column + 1 if names is None else repr(names[column])
            raise InputError(
                f"Row {start + row + 1}, column {name} (counting from 1): the answer "
                f"{block[row, column]:g} is not a whole number from 1 to {scale[column]}. "
                "Code answers 1..points, and missing answers as NaN."
            )
    return table, scale


def as_table(answers: ArrayLike) -> Floats:
    """Return a read-only float view (rows, items), with NaN for every kind of gap."""
    try:
        if np.ma.isMaskedArray(answers):
            answers = np.ma.filled(np.ma.asarray(answers, dtype=float), np.nan)
        elif hasattr(answers, "iloc") and hasattr(answers, "to_numpy"):
            answers = answers.to_numpy(dtype=float, na_value=np.nan)
        table = np.asarray(answers, dtype=float).view()
    except (TypeError, ValueError) as error:
        raise InputError(f"Answers must be a table of numbers ({error}).") from error
    if table.ndim != 2 or 0 in table.shape:
        raise InputError(f"Answers must be a table of rows by items, not of shape {table.shape}.")
    check_limit("rows", table.shape[0])
    check_limit("items", table.shape[1])
    table.flags.writeable = False
    return table


def checked_points(points: ArrayLike, items: int) -> Ints:
    """Return the number of response options of each item, shape (items,)."""
    scale = np.asarray(points)
    if scale.shape not in ((), (items,)):
        raise InputError(f"Give points as one number or one per item ({items}), not {scale.size}.")
    whole = scale.dtype.kind in "iuf" and np.isfinite(scale).all() and not (scale % 1).any()
    if not whole or scale.min() < 2:
        raise InputError(f"Points must be whole numbers of at least 2, not {points!r}.")
    check_limit("scale points", int(scale.max()))
    return np.broadcast_to(scale, items).astype(np.intp)


def point_scales(points: Ints) -> list[Ints]:
    """Return the columns of each point-scale, from the fewest points to the most."""
    return [np.flatnonzero(points == count) for count in np.unique(points)]
