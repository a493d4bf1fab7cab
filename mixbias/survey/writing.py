"""Writing tables of results, in which users' text cannot become a formula."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mixbias.atomic import atomic_path
from mixbias.errors import InputError
from mixbias.survey.table import as_text

if TYPE_CHECKING:
    from pandas import DataFrame

FORMULA = r"^\s*[-+=@]"
NUMERAL = r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?(/\d+|%)?"
# Sign patterns, numbers and lists of numbers start as formulas do, but can do nothing.
HARMLESS = rf"^\s*([-+]+|-inf|{NUMERAL}( +{NUMERAL})*)\s*$"
# Spreadsheets split at semicolons or tabs, depending on their settings.
NEEDS_QUOTES = r'[",;\t\r\n]'
# Numerals that a spreadsheet would show as they are: not 007, 1.10 or a 16-digit identifier.
PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.0|\.\d{0,20}[1-9])?([eE][-+]\d\d?)?$"
SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t"}
SHEET_ROWS = 2**20
ROWS_PER_BLOCK = 2**16


def write_table(frame: DataFrame, path: str | PathLike[str]) -> None:
    """Write a table of results, whole or not at all, so that no text in it runs as a formula.

    Parameters
    ----------
    frame : DataFrame
        Its index is not written.
    path : path
        Ending in .csv, .tsv, .xlsx or .parquet.
    """
    target = Path(path)
    suffix = target.suffix.lower()
    if suffix not in {*SEPARATORS, ".xlsx", ".parquet"}:
        raise InputError(f"Cannot write {target.name}. End it in .csv, .tsv, .xlsx or .parquet.")
    if suffix == ".xlsx" and len(frame) >= SHEET_ROWS:
        raise InputError(f"{len(frame):,} rows do not fit in an xlsx sheet. Write a .csv file.")
    with atomic_path(target) as draft:
        if suffix == ".xlsx":
            rows = zip(*(column.to_pylist() for column in arrow_columns(frame)), strict=True)
            write_sheet(chain([list(map(str, frame.columns))], rows), draft)
        elif suffix == ".parquet":
            import pyarrow.parquet as pq

            pq.write_table(pa.table(arrow_columns(frame), list(map(str, frame.columns))), draft)
        else:
            with draft.open("wb") as out:
                out.writelines(csv_blocks(frame, separator=SEPARATORS[suffix]))


def with_numbers(frame: DataFrame) -> DataFrame:
    """Turn a table's columns of plain numerals into numbers.

    Parameters
    ----------
    frame : DataFrame of text

    Returns
    -------
    DataFrame
        A column stays text if a number would lose some of it, as with 007 or 1.10.

    Examples
    --------
    >>> import pandas as pd
    >>> with_numbers(pd.DataFrame({"id": ["007", "8"], "x": ["0.5", "2"]})).to_dict("list")
    {'id': ['007', '8'], 'x': [0.5, 2.0]}
    """
    typed = frame.copy(deep=False)
    for position, cells in enumerate(arrow_columns(frame)):
        text = pc.if_else(pc.equal(cells, ""), None, cells)
        if pc.all(pc.match_substring_regex(text, PLAIN_NUMBER)).as_py():
            whole = pc.all(pc.match_substring_regex(cells, r"^-?\d+$")).as_py()
            typed.isetitem(position, text.cast(pa.int64() if whole else pa.float64()).to_numpy())
    return typed


def csv_blocks(frame: DataFrame, *, separator: str = ",") -> Iterator[bytes]:
    """Stream a table as CSV. Text that a spreadsheet would run gets an apostrophe first.

    Parameters
    ----------
    frame : DataFrame
    separator : str

    Yields
    ------
    bytes
        Blocks of whole rows in UTF-8, of which the first has the header.

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"name": ["=1+1", "a, b"], "pattern": ["+-", "-"]})
    >>> print(b"".join(csv_blocks(frame)).decode())
    name,pattern
    "'=1+1","+-"
    "a, b","-"
    """
    columns = [_fields(column) for column in arrow_columns(frame)]
    names = _fields(pa.chunked_array([list(map(str, frame.columns))], pa.string()))
    table = pa.table(columns, names.to_pylist())
    for start in range(0, max(len(table), 1), ROWS_PER_BLOCK):
        options = pyarrow.csv.WriteOptions(
            include_header=not start,
            delimiter=separator,
            quoting_style=_quoting(block := table.slice(start, ROWS_PER_BLOCK).columns),
            quoting_header=_quoting([names]),
        )
        out = io.BytesIO()
        pyarrow.csv.write_csv(pa.table(block, table.column_names), out, options)
        yield out.getvalue()


def write_sheet(rows: Iterable[Iterable[object]], target: Path, name: str = "Sheet1") -> None:
    """Write a new workbook of one sheet, in which text stays text."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet(name)

    def cell(value: object) -> object:
        if isinstance(value, float) and not isfinite(value):
            value = str(value)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value) or None)
        text.data_type = "s"
        return text

    for row in rows:
        sheet.append(list(map(cell, row)))
    # On a full disk openpyxl leaves its archive open, to fail again when it is collected.
    book.save(packed := io.BytesIO())
    target.write_bytes(packed.getbuffer())


def arrow_columns(frame: DataFrame) -> list[pa.ChunkedArray]:
    """Return a DataFrame's columns in Arrow's form. Times and mixed types become text."""
    columns = []
    for _, column in frame.items():
        cells = None
        # Arrow would spell times and intervals as the integers that store them.
        if not re.match("datetime|timedelta|timestamp|duration|period|interval", column.dtype.name):
            with suppress(pa.ArrowException, OverflowError):
                cells = pa.array(column)
        if cells is None:
            cells = pa.array(column.astype(object).map(str, na_action="ignore"))
        columns.append(pa.chunked_array(cells if isinstance(cells, pa.ChunkedArray) else [cells]))
    return columns


def _quoting(columns: list[pa.ChunkedArray]) -> str:
    """Arrow quotes either all text or none."""
    texts = (column for column in columns if column.type == pa.string())
    marked = (pc.any(pc.match_substring_regex(text, NEEDS_QUOTES)).as_py() for text in texts)
    return "needed" if any(marked) else "none"


def _fields(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    text = as_text(cells)
    if pa.types.is_boolean(cells.type):
        text = pc.utf8_upper(text)  # R reads no other spelling as logical.
    formulas = pc.match_substring_regex(text, FORMULA)
    if pc.any(formulas).as_py():
        runs = pc.and_not(formulas, pc.match_substring_regex(text, HARMLESS))
        text = pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
    return pc.if_else(pc.equal(text, ""), None, text)
