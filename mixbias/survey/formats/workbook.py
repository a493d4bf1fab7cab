"""Excel workbooks. Kept rows are written as values, so none can point at another person's."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.survey.header import ROWS_SEARCHED, Header, Hints, find_header
from mixbias.survey.spelling import folded, listed, shown
from mixbias.survey.table import Table, check_unpacked
from mixbias.survey.writing import write_sheet

# A sheet is held as a full rectangle, however few of its cells are filled.
BYTES_PER_CELL = 32


@dataclass(frozen=True)
class Sheet:
    """A sheet's rows, its header, and the index of the first row under that."""

    name: str
    rows: Sequence[Sequence[object]]
    header: Header
    start: int


def read_workbook(path: Path, hints: Hints) -> Table:
    """Read the sheet that is named, or has the expected columns, or else is the largest."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(_calculated(path)))
    sheets = [it for name in _names(book, hints) if (it := _sheet(path, book, name, hints))]
    if not sheets:
        raise InputError(f"{path.name} is empty. Export it again.")
    most = max(sheet.header.matches for sheet in sheets)
    candidates = [sheet for sheet in sheets if sheet.header.matches == most]
    sheet = (
        candidates[0] if most else max(candidates, key=lambda it: len(it.rows) * len(it.rows[0]))
    )
    top, body = sheet.rows[: sheet.start], sheet.rows[sheet.start :]
    notes = sheet.header.notes
    if CellError in map(type, chain.from_iterable(body)):
        notes += ("The workbook has error cells, such as #DIV/0! or #N/A. They are read as empty.",)
    if len(candidates) > 1:
        names = listed(it.name for it in candidates)
        notes += (f"Read the sheet {shown(sheet.name)}, one of {names}.",)

    def write(keep: Bools, target: Path) -> None:
        rows = chain(top, compress(body, keep))
        values = (["" if isinstance(it, CellError) else it for it in row] for row in rows)
        write_sheet(values, target, sheet.name)

    cells = [pa.chunked_array([list(map(_text, column))]) for column in zip(*body, strict=True)]
    return Table(path, ".xlsx", sheet.header, cells, write, notes=notes).without_empty_rows()


def _calculated(path: Path) -> bytes:
    """Return a workbook with its formulas' values, which a script leaves empty or 0."""
    data = path.read_bytes()
    if path.suffix.lower() in (".xls", ".ods") or not is_zipfile(path):
        return data
    with ZipFile(path) as archive:
        check_unpacked(path, sum(part.file_size for part in archive.infolist()))
        stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        if not stale or not any(b"</f>" in archive.read(name) for name in archive.namelist()):
            return data
    from formualizer import recalculate_xlsx_bytes

    try:
        return recalculate_xlsx_bytes(data)["bytes"]
    except OSError as error:
        raise InputError(
            f"A script wrote {path.name}, and its formulas cannot be calculated here ({error}). "
            "Open it in a spreadsheet program and save it."
        ) from error


def _names(book: CalamineWorkbook, hints: Hints) -> list[str]:
    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    if hints.sheet is None:
        return [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
    if names := [tab.name for tab in tabs if folded(tab.name) == folded(hints.sheet)]:
        return names
    raise InputError(
        f"There is no sheet {shown(hints.sheet)}. The sheets are {listed(book.sheet_names)}."
    )


def _sheet(path: Path, book: CalamineWorkbook, name: str, hints: Hints) -> Sheet | None:
    area = book.get_sheet_by_name(name, load_merged_cells=False)
    check_unpacked(path, area.height * area.width * BYTES_PER_CELL)
    rows: Sequence[Sequence[object]] = area.to_python(preserve_errors=True)
    filled = (at for at, row in enumerate(rows) if any(_text(cell).strip() for cell in row))
    first = list(islice(filled, ROWS_SEARCHED))
    if not first:
        return None
    header = find_header([list(map(_text, rows[at])) for at in first], hints)
    return Sheet(name, rows, header, first[: header.end][-1] + 1)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return "" if isinstance(cell, CellError) else str(cell)
