"""Reading a table's column of any type as exact numbers, a batch at a time."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixbias.bias.alpha_sets import Means
from mixbias.bias.batch import Column
from mixbias.errors import InputError
from mixbias.populations.numbers import TYPED_DIGITS, Number, fraction

LISTS = ("mean_v", "mean_c")


def read_cells(column: pd.Series, some: slice) -> Column | Means:
    """Some rows of a column, as lists of numbers if it holds alpha's means."""
    cells, lists = column.iloc[some], column.name in LISTS
    lengths = np.ones(len(cells), dtype=np.intp)
    if cells.dtype.kind in "iuf":
        values = Column(np.ascontiguousarray(cells.to_numpy(dtype=float, na_value=np.nan)))
    else:
        text = _text(cells)
        if lists:
            words = pc.utf8_split_whitespace(text)
            text, lengths = words.flatten(), words.value_lengths().to_numpy().astype(np.intp)
        # The float of a short decimal stands for it exactly.
        long = pc.max(pc.binary_length(text)).as_py() > TYPED_DIGITS
        held = not long and not pc.any(pc.match_substring(text, "/")).as_py()
        values = Column(
            _floats(text), None if held else lambda rows: text.take(rows).to_numpy(False)
        )
    if not (finite := np.isfinite(values.floats)).all():
        row = int(np.searchsorted(np.cumsum(lengths), finite.argmin(), side="right"))
        several = ", or several with only spaces between them" if lists else ""
        raise refusal(column, some.start + row, f"Give a finite number{several}.")
    return Means.of(values, lengths) if lists else values


def refusal(column: pd.Series, row: int, advice: str) -> InputError:
    """The error for one cell."""
    cell = column.iloc[row]
    empty = np.ndim(cell) == 0 and (pd.isna(cell) or cell == "")
    value = "is empty" if empty else f"has {str(cell)[:60]!r}"
    return InputError(
        f"Row {row + 1} (counting sets from 1), column {column.name}, {value}. {advice}"
    )


def _text(cells: pd.Series) -> pa.Array:
    try:
        text = pa.array(cells, type=pa.large_string(), from_pandas=True)
    except (pa.ArrowException, OverflowError):
        text = pa.array(map(spelled, cells), type=pa.large_string())
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    return pc.utf8_trim_whitespace(text.fill_null(""))


def spelled(cell: object) -> str:
    """A cell as text with the same exact value. A list becomes words."""
    if isinstance(cell, list | tuple | np.ndarray):
        return " ".join(map(spelled, cell))
    return str(fraction(cell) if isinstance(cell, float) and np.isfinite(cell) else cell)


def _floats(text: pa.Array) -> Number:
    """NaN for a cell that is not a number. Arrow reads decimals; fractions take the slow way."""
    try:
        floats = text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        # An exponent may have turned a number too small for a float into zero.
        slow = np.flatnonzero(floats == 0)
        slow = slow[pc.match_substring(text.take(slow), "e", ignore_case=True).to_numpy(False)]
    except pa.ArrowInvalid:
        floats, slow = np.empty(len(text)), np.arange(len(text))
    words = text.take(slow).dictionary_encode()
    floats[slow] = np.array(list(map(_float, words.dictionary.to_pylist())))[
        words.indices.to_numpy()
    ]
    return floats


def _float(word: str) -> float:
    try:
        exact = fraction(word)
    except InputError:
        return np.nan
    # Python reads 1_0 as ten, which nobody who typed it in a table meant.
    return np.nan if "_" in word else float(exact)
