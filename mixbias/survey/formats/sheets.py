"""Writing xlsx files."""

import io
from collections.abc import Iterable, Sequence
from math import isfinite
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter


def write_sheet(rows: Iterable[Iterable[object]], target: Path) -> None:
    """Write a new workbook of one sheet, in which text stays text."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")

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
    _save(book, target)


def copy_rows(data: bytes, name: str, start: int, kept: Sequence[int], target: Path) -> None:
    """Copy a workbook, keeping of one sheet the rows before `start` and those in `kept`.

    Rows count from 0. A formula becomes its value, since the rows that it refers to may be gone.
    """
    book = load_workbook(io.BytesIO(data), data_only=True, rich_text=True)
    _restore_uncomputed(book, data)
    sheet = book[name]
    last = get_column_letter(sheet.max_column)
    for new, old in enumerate(kept, start):
        sheet.move_range(f"A{old + 1}:{last}{old + 1}", rows=new - old, translate=True)
    end = start + len(kept)
    sheet.delete_rows(end + 1, max(sheet.max_row - end, 0))
    for row in sheet.iter_rows(min_row=start + 1):
        for cell in row:
            if cell.hyperlink:
                cell.hyperlink.ref = cell.coordinate
    for number, dimensions in sheet.row_dimensions.items():
        if number > start:
            dimensions.hidden = False  # A filter's hidden rows are other respondents now.
    for merged in list(sheet.merged_cells.ranges):
        if merged.min_row > start:
            sheet.merged_cells.remove(merged)
    _save(book, target)


def _save(book: Workbook, target: Path) -> None:
    """openpyxl leaves its archive open on a full disk, to fail again when it is collected."""
    packed = io.BytesIO()
    book.save(packed)
    target.write_bytes(packed.getbuffer())


def _restore_uncomputed(book: Workbook, data: bytes) -> None:
    """Put back the formulas that have no value yet, as in a workbook that a script wrote."""
    for sheet in load_workbook(io.BytesIO(data), read_only=True).worksheets:
        for row in sheet.iter_rows():
            for cell in row:
                if cell.data_type == "f":
                    copy = book[sheet.title][cell.coordinate]
                    if copy.value is None and copy.data_type == "n":
                        copy.value = cell.value
