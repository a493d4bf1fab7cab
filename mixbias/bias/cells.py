"""A table's cells as numbers, with their exact values kept at hand."""

from itertools import chain

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.bias.alpha_sets import MeanLists
from mixbias.bias.batch import Parameter
from mixbias.errors import InputError
from mixbias.populations.numbers import Array, Number, fraction, fractions


def read_column(cells: Number) -> Parameter:
    """The cells of a NumPy or pandas array as floats, with NaN for whatever is no finite number."""
    if cells.dtype.kind in "iuf" and isinstance(cells, np.ndarray):
        return Parameter(np.ascontiguousarray(cells, dtype=float))

    def given(rows: Ints) -> Array:
        return np.asarray(cells[rows], dtype=object)

    floats = _all_floats(cells)
    if floats is None:
        floats = np.zeros(len(cells))
    # `fraction` also reads 1/3, and refuses a number that is too small for a float.
    unread = np.flatnonzero(floats == 0)
    words, places = np.unique(given(unread).astype(str), return_inverse=True)
    floats[unread] = np.array(list(map(_float, words.tolist())))[places]
    return Parameter(floats, given)


def read_lists(cells: Number) -> MeanLists:
    """Cells that each hold a list of numbers, or words with spaces between them."""
    if cells.dtype.kind in "iuf" or _all_floats(cells) is not None:
        return MeanLists(read_column(cells), np.arange(len(cells)), np.ones(len(cells), np.intp))
    # Lists repeat down a column, so each distinct one is read once.
    given = np.asarray(cells, dtype=object).tolist()
    keys = [cell if isinstance(cell, str) else id(cell) for cell in given]
    lists = {
        key: _listed(cell) or [""] for key, cell in dict(zip(keys, given, strict=True)).items()
    }
    numbers = {key: at for at, key in enumerate(lists)}
    places = np.fromiter(map(numbers.__getitem__, keys), np.intp)
    lengths = np.fromiter(map(len, lists.values()), np.intp)
    values = read_column(np.fromiter(chain.from_iterable(lists.values()), object))
    return MeanLists(values, (np.cumsum(lengths) - lengths)[places], lengths[places])


def _all_floats(cells: Number) -> Floats | None:
    """The cells as floats in one pass, or None if any is not a plain number."""
    try:
        if getattr(cells.dtype, "storage", "") == "pyarrow":  # Needs no Python object for each.
            return np.array(cells.astype("double[pyarrow]").to_numpy(float, na_value=np.nan))
        objects = np.asarray(cells, dtype=object)
        floats = objects.astype(float)
    except ArithmeticError, TypeError, ValueError:
        return None
    return None if "_" in "".join(map(str, objects)) else floats


def product(first: Parameter, second: Parameter) -> Parameter:
    """Two columns multiplied, in floats and exactly."""
    return Parameter(
        first.floats * second.floats,
        lambda rows: fractions(first.cells(rows)) * fractions(second.cells(rows)),
    )


def _listed(cell: object) -> list[object]:
    if isinstance(cell, str):
        return list(cell.split())
    return list(cell) if isinstance(cell, list | tuple | np.ndarray) else [cell]


def _float(word: str) -> float:
    if "_" in word:  # Python reads 1_0 as ten, which nobody who typed it in a table meant.
        return np.nan
    try:
        return float(fraction(word))
    except InputError:
        return np.nan
