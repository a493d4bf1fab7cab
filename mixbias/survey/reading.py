"""Reading any table. The ending of a file's name says what it is."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey import formats
from mixbias.survey.header import Hints
from mixbias.survey.table import Table
from mixbias.survey.tidying import tidied

if TYPE_CHECKING:
    from pandas import DataFrame

type Source = str | PathLike[str] | DataFrame

READERS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "read_workbook"),
    **dict.fromkeys([".sav", ".zsav", ".dta"], "read_labelled"),
    **dict.fromkeys([".parquet", ".pq"], "read_parquet"),
    ".rds": "read_rds",
}


def read_table(
    source: Source,
    *,
    expected: Sequence[str] = (),
    header_rows: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a CSV, TSV, Excel, SPSS, Stata, R or Parquet file, or a DataFrame.

    Parameters
    ----------
    source : path or DataFrame
        The ending of a file's name decides its format.
    expected : list of str
        Column names that may be there. They settle which sheet and header row are meant.
    header_rows, sheet, encoding : optional
        As in a codebook. They are found from the file unless they are given.

    Returns
    -------
    Table
        The cells as they were typed, without rows that are empty, totals or previews.

    Examples
    --------
    >>> import pandas as pd
    >>> table = read_table(pd.DataFrame({"Id": ["007"], "x": [0.1]}))
    >>> table.text("id").to_pylist(), table.text("x").to_pylist()
    (['007'], ['0.1'])
    """
    hints = Hints(expected, header_rows, sheet, encoding)
    if not isinstance(source, str | PathLike):
        return tidied(formats.read_frame(source, hints))
    path = existing_file(source)
    read = getattr(formats, READERS.get(path.suffix.lower(), "read_text"))
    try:
        table = read(path, hints)
    except InputError, MemoryError, PermissionError:
        raise
    except Exception as error:  # The libraries' errors share no base class.
        raise InputError(
            f"{path.name} is not a whole {path.suffix} file: it is cut short, damaged, protected "
            f"by a password or misnamed ({error}). Export it again; if it is text, end its name "
            "in .csv."
        ) from error
    return tidied(table)


def existing_file(source: str | PathLike[str]) -> Path:
    """Return the path of a file that exists, is not empty and is within the limit on size."""
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    if not (size := path.stat().st_size):
        raise InputError(f"{path.name} is empty.")
    check_limit("bytes in a file", size)
    return path
