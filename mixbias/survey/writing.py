"""Writing tables of results, in which users' text cannot become a formula."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from mixbias.atomic import atomic_path
from mixbias.errors import InputError
from mixbias.survey.table import as_text

if TYPE_CHECKING:
    from pandas import DataFrame, Series

FORMULA = r"^\s*[-+=@]"
NUMERAL = r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?(/\d+|%)?"
# Sign patterns, numbers and lists of numbers start as formulas do, but can do nothing.
HARMLESS = rf"^\s*([-+]+|-inf|{NUMERAL}( +{NUMERAL})*)\s*$"
PLAIN = r"^([-+]+|-?\d[\d.]*|[\w.]*)$"
# Numerals that a spreadsheet would show as they are: not 007, 1.10 or a 16-digit identifier.
PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.0|\.\d{0,20}[1-9])?([eE][-+]\d\d?)?$"
SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t"}
SHEET_ROWS = 2**20
ROWS_PER_BLOCK = 2**16


def write_table(frame: DataFrame, path: str | PathLike[str]) -> None:
    """Write a DataFrame, without its index, as CSV, TSV, xlsx or Parquet, whole or not at all."""
    target = Path(path)
    suffix = target.suffix.lower()
    if suffix not in {*SEPARATORS, ".xlsx", ".parquet"}:
        raise InputError(f"Cannot write {target.name}. End it in .csv, .tsv, .xlsx or .parquet.")
    if suffix == ".xlsx" and len(frame) >= SHEET_ROWS:
        raise InputError(f"{len(frame):,} rows do not fit in an xlsx sheet. Write a .csv file.")
    with atomic_path(target) as draft:
        if suffix == ".xlsx":
            from mixbias.survey.formats.sheets import write_sheet

            rows = zip(*(column.to_pylist() for column in _columns(frame)), strict=True)
            write_sheet(chain([list(map(str, frame.columns))], rows), draft)
        elif suffix == ".parquet":
            import pyarrow.parquet as pq

            pq.write_table(pa.table(_columns(frame), list(map(str, frame.columns))), draft)
        else:
            write_csv(frame, draft, SEPARATORS[suffix])


def with_numbers(frame: DataFrame) -> DataFrame:
    """Return a table of text with its columns of plain numerals as numbers. 007 stays text.

    >>> import pandas as pd
    >>> with_numbers(pd.DataFrame({"id": ["007", "8"], "x": ["0.5", "2"]})).to_dict("list")
    {'id': ['007', '8'], 'x': [0.5, 2.0]}
    """
    typed = frame.copy(deep=False)
    for position, cells in enumerate(_columns(frame)):
        text = pc.if_else(pc.equal(cells, ""), None, cells)
        if pc.all(pc.match_substring_regex(text, PLAIN_NUMBER)).as_py():
            whole = pc.all(pc.match_substring_regex(cells, r"^-?\d+$")).as_py()
            typed.isetitem(position, text.cast(pa.int64() if whole else pa.float64()).to_numpy())
    return typed


def csv_blocks(frame: DataFrame, *, separator: str = ",") -> Iterator[bytes]:
    """Yield a DataFrame as UTF-8 CSV. Text that a spreadsheet would run gets an apostrophe first.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"name": ["=1+1", "a, b"], "pattern": ["+-", "-"]})
    >>> print(b"".join(csv_blocks(frame)).decode())
    name,pattern
    '=1+1,+-
    "a, b",-
    """
    # pandas' writer is many times slower, and Arrow's quotes either all text or none.
    yield _lines([pa.chunked_array([[str(name)]]) for name in frame.columns], separator)
    columns = _columns(frame)
    for start in range(0, len(frame), ROWS_PER_BLOCK):
        yield _lines([column.slice(start, ROWS_PER_BLOCK) for column in columns], separator)


def write_csv(frame: DataFrame, target: Path, separator: str = ",") -> None:
    """Write a DataFrame as UTF-8 text."""
    with target.open("wb") as out:
        out.writelines(csv_blocks(frame, separator=separator))


def arrow_cells(column: Series[Any]) -> pa.ChunkedArray:
    """Return a pandas column in Arrow's form. Times and mixed types become text."""
    cells = None
    # Arrow would spell times and intervals as the integers that store them.
    if column.dtype.kind not in "mM" and not column.dtype.name.startswith(("period", "interval")):
        with suppress(pa.ArrowException, OverflowError):
            cells = pa.array(column, from_pandas=True)
    if cells is None:
        cells = pa.array(column.astype(object).map(str, na_action="ignore"), from_pandas=True)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _columns(frame: DataFrame) -> list[pa.ChunkedArray]:
    return [arrow_cells(column) for _, column in frame.items()]


def _lines(columns: list[pa.ChunkedArray], separator: str) -> bytes:
    lines = pc.binary_join_element_wise(*map(_fields, columns), separator)
    return ("\n".join(lines.to_pylist()) + "\n").encode()


def _fields(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    text = as_text(cells)
    if pa.types.is_boolean(cells.type):
        return pc.utf8_capitalize(text)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return text
    if pc.all(pc.match_substring_regex(text, PLAIN)).as_py():
        return text
    runs = pc.and_not(
        pc.match_substring_regex(text, FORMULA), pc.match_substring_regex(text, HARMLESS)
    )
    text = pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    # Spreadsheets split at semicolons or tabs, depending on their settings.
    return pc.if_else(pc.match_substring_regex(text, r'[",;\t\r\n]'), quoted, text)
