"""Columns of numbers as people type them, respelled so that `float` and `Fraction` read them."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from mixbias.errors import InputError
from mixbias.survey.spelling import shown
from mixbias.survey.table import Table


def read_numerals(
    table: Table, names: Sequence[str], *, lists: Sequence[str] = ()
) -> dict[str, pa.ChunkedArray]:
    """Respell columns of numbers with decimal points and plain minus signs. No digit changes.

    A cell such as 1,234, whose mark may separate thousands, is refused unless the rest of the
    table shows that it is a decimal mark.

    Parameters
    ----------
    table : Table
    names : list of str
        The columns to read.
    lists : list of str
        Those whose cells may hold several numbers, so that 1,5 is in doubt too.

    Returns
    -------
    dict
        Each column's cells, as trimmed Arrow strings.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixbias.survey import read_table
    >>> read_numerals(read_table(pd.DataFrame({"x": [" 0,10", "1,234"]})), ["x"])["x"].to_pylist()
    ['0.10', '1.234']
    """
    columns = {name: pc.utf8_trim_whitespace(table.text(name)) for name in names}
    for name, text in columns.items():
        if not pc.all(pc.string_is_ascii(text)).as_py():
            columns[name] = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\u2212", "-")
    if not _first(columns, ","):
        return columns
    sure_comma, sure_point = (_first(columns, _decimal(mark)) for mark in (",", r"\."))
    doubtful_comma, doubtful_point = (_first(columns, _thousands(mark)) for mark in (",", r"\."))
    # Spreadsheets separate cells with semicolons where the decimal mark is a comma.
    if sure_comma or (table.separator == ";" and not sure_point and not doubtful_point):
        doubtful = doubtful_point or (doubtful_comma if sure_point else None)
    else:
        doubtful = doubtful_comma
    if doubtful:
        raise _refusal(table, columns, *doubtful, "thousands", "and with no thousands separator")
    plain = {name: text for name, text in columns.items() if name not in lists}
    unproven = (sure_point or table.separator != ";") and not _first(plain, ",")
    if unproven and (pair := _first(columns, r"^[^\s,]+,[^\s,]+$")):
        raise _refusal(table, columns, *pair, "two numbers", "and a list with spaces, as in 1 5")
    # A comma beside a space or a point is left for the caller to refuse.
    decimal = r"(^|[\s+-])(\d*),(\d+)\b"
    return {
        name: pc.replace_substring_regex(text, decimal, r"\1\2.\3")
        for name, text in columns.items()
    }


def _refusal(
    table: Table, columns: dict[str, pa.ChunkedArray], name: str, row: int, other: str, fix: str
) -> InputError:
    return InputError(
        f'Column {shown(name)}, row {table.rows[row]:,}: the mark in "{columns[name][row]}" may '
        f"separate decimals or {other}. Write every number with the same decimal mark, {fix}."
    )


def _thousands(mark: str) -> str:
    return rf"(^|[\s+-])[1-9]\d{{0,2}}({mark}\d{{3}})+($|\s)"


def _decimal(mark: str) -> str:
    """A pattern for numbers in which the mark cannot be separating thousands."""
    return rf"{mark}(\d{{1,2}}|\d{{4,}})($|[\seE])|(^|[\s+-])(0?|\d{{4,}}){mark}\d"


def _first(columns: dict[str, pa.ChunkedArray], pattern: str) -> tuple[str, int] | None:
    for name, text in columns.items():
        found = pc.match_substring_regex(text, pattern)
        if pc.any(found).as_py():
            return name, pc.index(found, True).as_py()
    return None
