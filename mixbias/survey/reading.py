"""Reading any table. A file's first bytes, not its name, say what it is."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.header import Hints
from mixbias.survey.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | PathLike[str] | DataFrame"

SIGNATURES = {
    ".xlsx": rb"PK\x03\x04",
    ".xls": rb"\xd0\xcf\x11\xe0",
    ".parquet": rb"PAR1[\x00-\x08\x15]",
    ".sav": rb"\$FL2",
    ".zsav": rb"\$FL3",
    ".dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
}
NOT_TABLES = {
    "a PDF document": rb"%PDF-",
    "a compressed archive": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)",
    "JSON": rb'\s*(\[\s*)?\{\s*"',
}


def read_table(
    source: Source,
    *,
    expected: Sequence[str] = (),
    header_rows: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a CSV, TSV, Excel, SPSS, Stata or Parquet file, or a DataFrame.

    `expected` holds column names that may be there. They settle which separator, sheet and
    header row are meant. The other options are found from the file unless they are given.

    >>> import pandas as pd
    >>> table = read_table(pd.DataFrame({"Id": ["007"], "x": [0.1]}))
    >>> table.text("id").to_pylist(), table.text("x").to_pylist()
    (['007'], ['0.1'])
    """
    hints = Hints(expected, header_rows, sheet, encoding)
    if not isinstance(source, str | PathLike):
        if "pandas" not in sys.modules or not isinstance(source, sys.modules["pandas"].DataFrame):
            raise InputError(f"Give a file's path or a DataFrame, not a {type(source).__name__}.")
        from mixbias.survey.formats.frame import read_frame

        return read_frame(source, hints)
    path = existing_file(source)
    match suffix := _file_type(path):
        case ".xlsx" | ".xls":
            from mixbias.survey.formats.workbook import read_workbook

            return read_workbook(path, suffix, hints)
        case ".sav" | ".zsav" | ".dta":
            from mixbias.survey.formats.labelled import read_labelled

            return read_labelled(path, suffix, hints)
        case ".parquet":
            from mixbias.survey.formats.parquet import read_parquet

            return read_parquet(path)
        case _:
            from mixbias.survey.formats.text import read_text

            return read_text(path, hints)


def existing_file(source: str | PathLike[str]) -> Path:
    """Return the path of a file that exists, is not empty and is within the limit on size."""
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    size = path.stat().st_size
    if not size:
        raise InputError(f"{path.name} is empty.")
    check_limit("bytes in a file", size)
    return path


def _file_type(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(512)
    for suffix, signature in SIGNATURES.items():
        if re.match(signature, start):
            return suffix
    formats = "Save the table as CSV, xlsx, SPSS, Stata or Parquet."
    for kind, signature in NOT_TABLES.items():
        if re.match(signature, start):
            raise InputError(f"{path.name} is {kind}, not a table. {formats}")
    if path.suffix.lower() in SIGNATURES:
        raise InputError(
            f"{path.name} is not a {path.suffix} file, in spite of its name. "
            "If it is text, rename it to end in .csv; otherwise export it again."
        )
    return ".csv"
