"""A table's cells as numbers, with their exact values kept at hand."""

import numpy as np

from mixbias.bias.alpha_sets import MeanLists
from mixbias.bias.batch import Parameter
from mixbias.errors import InputError
from mixbias.populations.numbers import Array, fraction, fractions


def read_column(cells: Array) -> Parameter:
    """The cells as floats, with NaN for whatever is no finite number."""
    if cells.dtype.kind in "iuf":
        return Parameter(np.ascontiguousarray(cells, dtype=float))
    cells = cells.astype(object, copy=False)
    try:
        floats = cells.astype(float)
    except (ArithmeticError, TypeError, ValueError):
        floats = np.zeros(len(cells))
    # `fraction` also reads 1/3, and refuses a number that is too small for a float.
    zeros = cells[floats == 0].astype(str)
    words, places = np.unique(zeros, return_inverse=True)
    floats[floats == 0] = np.array(list(map(_float, words.tolist())))[places]
    # Python reads 1_0 as ten, which nobody who typed it in a table meant.
    if "_" in "".join(map(str, cells)):
        floats[["_" in str(cell) for cell in cells]] = np.nan
    return Parameter(floats, cells.__getitem__)


def read_lists(cells: Array) -> MeanLists:
    """Cells that each hold a list of numbers, or words with spaces between them."""
    if cells.dtype.kind in "iuf":
        return MeanLists.of(read_column(cells), np.ones(len(cells), dtype=np.intp))
    lists = [(it.split() if isinstance(it, str) else _listed(it)) or [""] for it in cells.tolist()]
    values = np.fromiter((value for each in lists for value in each), object)
    return MeanLists.of(read_column(values), np.fromiter(map(len, lists), np.intp))


def product(first: Parameter, second: Parameter) -> Parameter:
    """Two columns multiplied, in floats and exactly."""
    return Parameter(
        first.floats * second.floats,
        lambda rows: fractions(first.cells(rows)) * fractions(second.cells(rows)),
    )


def _listed(cell: object) -> list[object]:
    return list(cell) if isinstance(cell, list | tuple | np.ndarray) else [cell]


def _float(word: str) -> float:
    try:
        return float(fraction(word))
    except InputError:
        return np.nan
