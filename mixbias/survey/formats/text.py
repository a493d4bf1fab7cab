"""CSV and TSV. Kept rows are written back letter for letter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import mode

import pyarrow as pa
import pyarrow.csv
from clevercsv import Detector

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.decoding import decode
from mixbias.survey.header import ROWS_SEARCHED, Header, Hints, find_header
from mixbias.survey.spelling import counted
from mixbias.survey.table import CODED_TEXT, Table, as_text

SEPARATORS, BYTES_SAMPLED = [",", ";", "\t", "|"], 16_000
# Arrow parses in blocks, and a row must fit in one.
BLOCK_BYTES = 2**23
# A line of any length with no data in it, such as the one that ends Gorilla's files.
NO_DATA = re.compile(r'[\s,;|"\x1a]*+(END OF FILE[\s,;|"]*+)?')
# Control characters, or the start of a PDF document, a web page or JSON.
NOT_A_TABLE = re.compile(r'[\x01-\x08].?.?[\x01-\x08]|\A\s*(%PDF|<[!?]|<html|<table|\[?\s*\{\s*")')


@dataclass(frozen=True)
class Text:
    """A file as UTF-8, and its separator. Arrow reads cells, but does not say where rows end."""

    name: str
    data: bytes
    separator: str

    def cells(self, start: int, width: int) -> pa.Table:
        """Parse the rows from a position on."""
        names, large = list(map(str, range(width))), len(self.data) > BLOCK_BYTES
        types = dict.fromkeys(names, CODED_TEXT)  # Answers repeat, so Arrow numbers them at once.
        return pyarrow.csv.read_csv(
            pa.py_buffer(self.data).slice(start),
            pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES, use_threads=large),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=b'"' in self.data,
                invalid_row_handler=lambda row: "skip" if NO_DATA.fullmatch(row.text) else "error",
            ),
            pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
        )

    def rows(self, start: int = 0) -> Iterator[tuple[str, int]]:
        """Yield each row as it stands, and its end. Only a properly quoted cell may span lines."""
        rest = rf"[^{self.separator}\r\n]*+"
        cell = rf'(?:"(?:[^"\r\n]|"")*+"{rest}|"(?:[^"]|"")*+" *+|(?!"){rest})'
        pattern = rf'(?:[^"\r\n]*+|{cell}(?:[{self.separator}]{cell})*+)(?:\r\n?|\n|\Z)'
        row = re.compile(pattern.encode())
        while start < len(self.data):
            if (found := row.match(self.data, start)) is None:
                raise self.error(start, "a quotation mark is not closed where its cell ends")
            start = found.end()
            yield found[0].decode(), start

    def width(self, row: str) -> int:
        """Return a row's number of cells."""
        unquoted = re.sub(rf'(?<![^{self.separator}])"(?:[^"]|"")*+"', "", row)
        return unquoted.count(self.separator) + 1

    def check(self, start: int, width: int) -> None:
        """Name the first line with an open quotation or the wrong number of cells."""
        for row, end in self.rows(start):
            if (found := self.width(row)) != width and not NO_DATA.fullmatch(row):
                size = f"{counted(found, 'cell')} where the table has {counted(width, 'column')}"
                raise self.error(end - len(row.encode()), size)

    def error(self, position: int, problem: str) -> InputError:
        return InputError(
            f"{self.name}, line {len(self.data[:position].splitlines()) + 1:,}: {problem}. If the "
            "file was cut short, export it again. Otherwise delete or mend that line: a value "
            f"that holds {self.separator!r} needs quotation marks around it."
        )


def read_text(path: Path, hints: Hints) -> Table:
    """Read a file of separated values in any usual encoding."""
    data, encoding = decode(path, hints.encoding)
    sample = data[:BYTES_SAMPLED].replace(b"\0", b"\1").decode(errors="ignore")
    if NOT_A_TABLE.search(sample):
        raise InputError(
            f"{path.name} is not a table of text. Save it as CSV in UTF-8, or give it the ending "
            "of its format: .xlsx, .sav, .dta, .rds or .parquet."
        )
    check_limit("rows", data.count(b"\n") - 1)
    dialect = Detector().detect(sample, delimiters=SEPARATORS)
    file = Text(path.name, data, (dialect and dialect.delimiter) or ",")
    header, start, width = _header(file, hints)
    try:
        cells = file.cells(start, width).columns
    except pa.ArrowInvalid:
        file.check(start, width)
        raise
    # Arrow lets a stray quotation mark swallow the rows after it.
    body = data[start:] if data.find(b'"', start) > 0 else b""
    if body and (len(body.splitlines()) != len(cells[0]) or body.count(b'"') % 2):
        file.check(start, width)

    def is_parsed(row: str) -> bool:
        return not NO_DATA.fullmatch(row) or (file.width(row) == width and row[0] not in "\r\n")

    def write(keep: Bools, target: Path) -> None:
        rows = (row for row, _ in file.rows(start) if is_parsed(row))
        with target.open("w", encoding=encoding, newline="") as out:
            out.write(data[:start].decode())
            out.writelines(row for row, kept in zip(rows, keep.tolist(), strict=True) if kept)

    guessed = None if hints.encoding or encoding.startswith(("utf", "ascii")) else encoding
    suffix, notes = path.suffix.lower() or ".csv", header.notes
    table = Table(path, suffix, *_fitted(file, header, cells), write, {}, notes)
    return replace(table, separator=file.separator, guessed_encoding=guessed).without_empty_rows()


def _header(file: Text, hints: Hints) -> tuple[Header, int, int]:
    """Return the header, the position at which the data starts, and its number of columns."""
    first = list(islice((it for it in file.rows() if not NO_DATA.fullmatch(it[0])), ROWS_SEARCHED))
    if not first:
        raise InputError(f"{file.name} is empty. Export it again.")
    widths = [file.width(row) for row, _ in first]
    check_limit("columns", widest := max(widths))
    padded = "".join(
        row.rstrip("\r\n") + file.separator * (widest - width) + "\n"
        for (row, _), width in zip(first, widths, strict=True)
    )
    columns = replace(file, data=padded.encode()).cells(0, widest).columns
    rows = zip(*(as_text(column).to_pylist() for column in columns), strict=True)
    header = find_header([row[:width] for row, width in zip(rows, widths, strict=True)], hints)
    if header.end >= len(first):
        raise InputError(f"{file.name} has no rows of data under its header. Export it again.")
    width = mode(widths[header.end :])
    width = len(header.names) if any(header.names[width:]) else width
    return header, first[header.end - 1][1], width


def _fitted(file: Text, header: Header, columns: list[pa.Array]) -> tuple[Header, list[pa.Array]]:
    """Drop the empty columns that a separator at the end of each line makes."""
    while len(columns) > 1 and not any(header.names[len(columns) - 1 : len(columns)]):
        if any(map(str.strip, as_text(columns[-1]).unique().to_pylist())):
            break
        columns.pop()
    if (width := len(columns)) > len(header.names):
        raise InputError(
            f"{file.name} has {counted(len(header.names), 'column name')} over rows of {width} "
            "cells, so the names may not line up. Give every column a name, row names too, and put "
            "quotation marks around values that hold the separator, such as decimal commas."
        )
    return Header(header.names[:width], header.aliases[:width], header.questions[:width]), columns
