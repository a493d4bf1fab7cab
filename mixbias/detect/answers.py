"""The check that every detector applies to its input."""

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError
from mixbias.populations.checks import cell_name, checked_points, checked_rows
from mixbias.threads import batches


def checked_answers(answers: ArrayLike, points: ArrayLike) -> tuple[Floats, Ints]:
    """Return answers (rows, items) coded 1..points with NaN gaps, and points (items,).

    The array may share memory with the caller's, so it is read-only.
    """
    table = checked_rows(answers)
    scale = checked_points(points, table.shape[1])
    for rows in batches(len(table), len(scale)):
        block = table[rows]
        wrong = (block < 1) | (block > scale) | (np.floor(block) < block)
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise InputError(
                f"{cell_name(answers, rows.start + row, column)}: the answer "
                f"{block[row, column]:g} is not a whole number from 1 to {scale[column]}. "
                "Code answers 1..points, and missing answers as NaN."
            )
    return table, scale


def point_scales(points: Ints) -> list[Ints]:
    """Return the columns of each point-scale, from the fewest points to the most."""
    return [np.flatnonzero(points == count) for count in np.unique(points)]
