"""Splitting text into rows and cells: by Arrow for speed, by `csv` to place rows and faults."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import pyarrow as pa
import pyarrow.csv

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.survey.header import ROWS_SEARCHED, is_blank
from mixbias.survey.spelling import counted

# Arrow parses in blocks, and a row must fit in one.
BLOCK_BYTES = 2**23
MOST_COLUMNS = 50_000

csv.field_size_limit(max(csv.field_size_limit(), BLOCK_BYTES))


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
                if len(line) > MOST_COLUMNS and line.count(self.separator) > MOST_COLUMNS:
                    raise InputError(f"{self.name} is over the limit of {MOST_COLUMNS:,} columns.")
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

    def is_blank(self, text: str) -> bool:
        """Whether a piece of this file holds no data."""
        return not replace(self, data=text.encode()).first_records()

    def kept_text(self, first_line: int, keep: Bools) -> Iterator[str]:
        """Yield all that stands before a line, then the kept ones among the rows with data."""
        yield from (it.text for it in takewhile(lambda it: it.line < first_line, self.records()))
        rows = (it for it in self.records() if it.line >= first_line and not is_blank(it.cells))
        yield from (row.text for row, kept in zip(rows, keep.tolist(), strict=True) if kept)

    def first_records(self) -> list[Record]:
        """Return the first rows that are not blank."""
        filled = (record for record in self.records() if not is_blank(record.cells))
        return list(islice(filled, ROWS_SEARCHED))


def parse(file: Delimited, first_line: int, width: int) -> pa.Table:
    """Return the rows from a line on, as `width` columns of strings."""
    start = next(islice(re.finditer(rb"\A|\r\n?|\n", file.data), first_line - 1, None), None)
    body = file.data[start.end() if start else 0 :]
    quoted = b'"' in body
    # Arrow cannot skip a space before a quotation mark.
    if quoted and b' "' in body and re.search(rb'(\A|[\r\n,;\t|]) +"', body):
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
                invalid_row_handler=lambda row: "skip" if file.is_blank(row.text) else "error",
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        _check_rows(file, first_line, width)
        raise InputError(f"{file.name} cannot be read as a table ({error}).") from error
    # Arrow lets a stray quotation mark swallow the rows after it.
    if quoted and (count_lines(body) != len(cells) or body.count(b'"') % 2):
        _check_rows(file, first_line, width)
    return cells


def count_lines(data: bytes) -> int:
    ends = data.count(b"\n")
    if b"\r" in data:
        ends += data.count(b"\r") - data.count(b"\r\n")
    return ends + (data[-1:] not in b"\r\n")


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
