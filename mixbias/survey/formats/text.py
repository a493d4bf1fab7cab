"""CSV and TSV. Kept rows are written back letter for letter."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.survey.decoding import decode
from mixbias.survey.header import ROWS_SEARCHED, Header, Hints, find_header, is_blank
from mixbias.survey.spelling import counted
from mixbias.survey.table import Table, empty_rows_note

SEPARATORS = ",;\t|"
# Arrow parses in blocks, and a row must fit in one.
BLOCK_BYTES = 2**23


@dataclass(frozen=True)
class Record:
    """One row: its cells, its first line's number, and its text, which may span lines."""

    cells: list[str]
    line: int
    text: str


@dataclass(frozen=True)
class Delimited:
    """A file's text, held as UTF-8, and how to split it."""

    name: str
    data: bytes
    separator: str

    def records(self, *, strict: bool = False) -> Iterator[Record]:
        """Yield every row, the blank ones too."""
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for line in io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline=""):
                taken.append(line)
                yield line.rstrip(" \r\n") + "\n" if strict else line

        reader = csv.reader(lines(), delimiter=self.separator, skipinitialspace=True, strict=strict)
        first = 1
        try:
            for cells in reader:
                yield Record(cells, first, "".join(taken))
                first = reader.line_num + 1
                taken.clear()
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {first:,}: a quotation mark is not closed where its cell ends, "
                f"or the cell is too long ({error}). If the file was cut short, export it again; "
                "otherwise mend that line."
            ) from error

    def first_records(self) -> list[Record]:
        """Return the first rows that are not blank."""
        filled = (record for record in self.records() if not is_blank(record.cells))
        return list(islice(filled, ROWS_SEARCHED))


def read_text(path: Path, hints: Hints) -> Table:
    """Read a file of separated values in any usual encoding."""
    data, encoding, mark = decode(path, hints.encoding)
    file, first, header = _split(path.name, data, hints)
    body = first[header.end :]
    if not body:
        raise InputError(f"{path.name} has no rows of data under its header. Export it again.")
    width = Counter(len(record.cells) for record in body).most_common(1)[0][0]
    if any(header.names[width:]):
        width = len(header.names)
    cells = _parse(file, body[0].line, width)
    filled = _filled_rows(cells)
    if not filled.all():
        cells = cells.filter(filled)
    header = _fit(header, cells, path.name)

    def write(keep: Bools, target: Path) -> None:
        kept = chain([True] * header.end, keep.tolist())
        with target.open("w", encoding=encoding, newline="") as out:
            out.write(mark)
            for record in file.records():
                if record.line < body[0].line if is_blank(record.cells) else next(kept):
                    out.write(record.text)

    notes = header.notes + empty_rows_note(filled)
    suffix = path.suffix.lower() or ".csv"
    return Table(path, suffix, header, len(cells), cells.column, write, {}, notes, file.separator)


def _split(name: str, data: bytes, hints: Hints) -> tuple[Delimited, list[Record], Header]:
    """Choose the separator that shows the expected names or, failing that, the evenest rows."""
    stated = re.match(rb'"?sep=([ -~\t])"?\s', data, re.IGNORECASE)
    present = [mark for mark in SEPARATORS if mark.encode() in data[:BLOCK_BYTES]]
    options, failures = [], []
    for separator in stated[1].decode() if stated and stated[1] != b'"' else present or ",":
        file = Delimited(name, data, separator)
        try:
            first = file.first_records()
        except InputError as error:
            failures.append(error)
            continue
        if not first:
            raise InputError(f"{name} is empty. Export it again.")
        header = find_header([record.cells for record in first], hints)
        width, rows = Counter(len(record.cells) for record in first).most_common(1)[0]
        options.append(((header.matches, width > 1, rows / len(first), width), file, first, header))
    if failures and not any(score[1] for score, *_ in options):
        raise failures[0]
    return max(options, key=lambda option: option[0])[1:]


def _parse(file: Delimited, first_line: int, width: int) -> pa.Table:
    """Return the rows from a line on, as `width` columns of strings."""
    start = next(islice(re.finditer(rb"\A|\r\n?|\n", file.data), first_line - 1, None), None)
    body = file.data[start.end() if start else 0 :]
    quoted = b'"' in body
    if quoted and f'{file.separator} "'.encode() in body:  # Arrow cannot skip the space.
        out = io.StringIO()
        rows = (record.cells for record in file.records() if record.line >= first_line)
        csv.writer(out, delimiter=file.separator).writerows(rows)
        body = out.getvalue().encode()
    names = list(map(str, range(width)))
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=file.separator,
                newlines_in_values=quoted,
                invalid_row_handler=lambda row: (
                    "error" if row.text.replace(file.separator, "").strip(' \t"\xa0') else "skip"
                ),
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        _check_rows(file, first_line, width)
        raise InputError(f"{file.name} cannot be read as a table ({error}).") from error
    if quoted:
        # Arrow lets a stray quotation mark swallow the rows after it.
        lines = max(body.count(b"\n"), body.count(b"\r")) + (body[-1:] not in b"\r\n")
        if lines != len(cells) or body.count(b'"') % 2:
            _check_rows(file, first_line, width)
    return cells


def _check_rows(file: Delimited, first_line: int, width: int) -> None:
    """Name the first line with an open quotation or the wrong number of cells."""
    for record in file.records(strict=True):
        if record.line >= first_line and len(record.cells) != width and not is_blank(record.cells):
            cause = (
                "If the file was cut short, export it again; if that line is not data, delete it."
                if len(record.cells) < width
                else f"A value that holds {file.separator!r} needs quotation marks around it."
            )
            raise InputError(
                f"{file.name}, line {record.line:,}: {counted(len(record.cells), 'cell')} where "
                f"the table has {counted(width, 'column')}. {cause}"
            )


def _filled_rows(cells: pa.Table) -> Bools:
    filled = np.zeros(len(cells), bool)
    for column in cells.itercolumns():
        lengths = pc.binary_length(pc.utf8_trim_whitespace(column)).combine_chunks()
        filled |= np.from_dlpack(lengths) > 0
        if filled.all():
            break
    return filled


def _fit(header: Header, cells: pa.Table, name: str) -> Header:
    """Drop the empty columns that a separator at the end of each line makes."""
    width = cells.num_columns
    while not any(header.names[width - 1 : width]) and width > 1:
        if _filled_rows(cells.select([width - 1])).any():
            break
        width -= 1
    if width > len(header.names):
        raise InputError(
            f"{name} has {counted(len(header.names), 'column name')} over rows of {width} cells, "
            "so the names may not line up. Give every column a name, row names too, and put "
            "quotation marks around values that hold the separator, such as decimal commas."
        )
    return replace(header, names=header.names[:width], aliases=header.aliases[:width])
