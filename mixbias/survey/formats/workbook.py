"""Excel workbooks. Kept rows are written back among the same sheets, with the same formats."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.survey.formats.damage import reported_as_damage
from mixbias.survey.header import ROWS_SEARCHED, Header, Hints, find_header
from mixbias.survey.spelling import folded, listed, shown
from mixbias.survey.table import Table, check_unpacked, empty_rows_note

# The reader holds a sheet as a full rectangle, however few of its cells are filled.
BYTES_PER_CELL = 32
FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
SCAN_BYTES = 2**22


@dataclass(frozen=True)
class Sheet:
    """A sheet's cells from its row `top` on, which of those rows are not blank, and its header."""

    name: str
    top: int
    rows: Sequence[Sequence[object]]
    filled: list[int]
    header: Header


def read_workbook(path: Path, suffix: str, hints: Hints) -> Table:
    """Read the sheet that is named, or has the expected columns, or else is the largest."""
    data = path.read_bytes()
    with reported_as_damage(path, "Excel"):
        has_errors = suffix == ".xlsx" and _scan(path, data)
        sheets = _sheets(CalamineWorkbook.from_filelike(io.BytesIO(data)), hints)
    if not sheets:
        raise InputError(f"{path.name} is empty. Export it again.")
    most = max(sheet.header.matches for sheet in sheets)
    rivals = [sheet for sheet in sheets if sheet.header.matches == most]
    sheet = rivals[0] if most else max(rivals, key=lambda it: len(it.filled) * len(it.rows[0]))
    body = sheet.filled[sheet.header.end :]
    rows = [sheet.rows[index] for index in body]
    notes = sheet.header.notes + empty_rows_note(np.isin(np.arange(len(sheet.rows)), body))
    if has_errors:
        notes += ("The workbook has error cells, such as #DIV/0! or #N/A. They are read as empty.",)
    if len(rivals) > 1:
        notes += (
            f"Read the sheet {shown(sheet.name)}, one of {listed(it.name for it in rivals)}.",
        )

    def cells(position: int) -> pa.ChunkedArray:
        column = list(map(itemgetter(position), rows))
        # Booleans equal 0 and 1, so a mixed column is looked up by type too.
        typed = list(zip(map(type, column), column, strict=True))
        texts = {cell: _text(cell[1]) for cell in set(typed)}
        return pa.chunked_array([list(map(texts.get, typed))], pa.string())

    def write(keep: Bools, target: Path) -> None:
        from mixbias.survey.formats.sheets import copy_rows, write_sheet

        kept = np.array(body)[keep].tolist()
        if suffix == ".xlsx":
            copy_rows(
                data, sheet.name, sheet.top + body[0], [sheet.top + it for it in kept], target
            )
        else:
            write_sheet((sheet.rows[index] for index in [*range(body[0]), *kept]), target)

    return Table(path, ".xlsx", sheet.header, len(body), cells, write, notes=notes)


def _sheets(book: CalamineWorkbook, hints: Hints) -> list[Sheet]:
    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    if hints.sheet is None:
        names = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
    elif not (names := [tab.name for tab in tabs if folded(tab.name) == folded(hints.sheet)]):
        raise InputError(
            f"There is no sheet {shown(hints.sheet)}. The sheets are {listed(book.sheet_names)}."
        )
    sheets = []
    for name in names:
        area = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = area.to_python()
        filled = [index for index, row in enumerate(rows) if any(str(cell).strip() for cell in row)]
        first = [list(map(_text, rows[index])) for index in islice(filled, ROWS_SEARCHED)]
        if first and area.start:
            sheets.append(Sheet(name, area.start[0], rows, filled, find_header(first, hints)))
    return sheets


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _scan(path: Path, data: bytes) -> bool:
    """Refuse a workbook that unpacks hugely or has far-off cells; say if any cell is an error."""
    with ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(path, sum(part.file_size for part in archive.infolist()))
        if not any(name.endswith("workbook.xml") for name in archive.namelist()):
            raise InputError(
                f"{path.name} is a zip archive but not an xlsx workbook. "
                "Unzip it, or save the table as xlsx or CSV."
            )
        cells, has_errors = 0, False
        for name in archive.namelist():
            height = width = 0
            with archive.open(name) as part:
                tail = b""
                while block := part.read(SCAN_BYTES):
                    if found := FILLED_CELL.findall(tail + block):
                        letters, numbers = map(set, zip(*found, strict=True))
                        width = max(width, *map(_column_number, letters))
                        height = max(height, *map(int, numbers))
                    has_errors |= b' t="e"' in tail + block
                    tail = block[-1000:]
            cells += height * width
            check_unpacked(path, cells * BYTES_PER_CELL)
    return has_errors


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
