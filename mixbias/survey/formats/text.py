"""CSV and TSV. Kept rows are written back letter for letter."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import mode

import pyarrow as pa
from clevercsv import Detector

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.decoding import decode
from mixbias.survey.formats.parsing import NO_DATA, SeparatedText
from mixbias.survey.header import ROWS_SEARCHED, Header, Hints, find_header
from mixbias.survey.spelling import counted
from mixbias.survey.table import Table, as_text

SEPARATORS = [",", ";", "\t", "|"]
# The separator is found from the first lines, and one line of question wording can be long.
FEWEST_LINES, FEWEST_BYTES, MOST_BYTES = 5, 8_000, 200_000
# Control characters, or the start of a PDF document, a web page or JSON.
NOT_A_TABLE = re.compile(r'[\x01-\x08].?.?[\x01-\x08]|\A\s*(%PDF|<[!?]|<html|<table|\[?\s*\{\s*")')


def read_text(path: Path, hints: Hints) -> Table:
    """Read a file of separated values in any usual encoding."""
    data, encoding = decode(path, hints.encoding)
    check_limit("rows", data.count(b"\n") - 1)
    ended = data if data.endswith((b"\n", b"\r")) else data + b"\n"
    header, body, width = _split(SeparatedText(path.name, ended, _separator(path, ended)), hints)

    def write(keep: Bools, target: Path) -> None:
        rows = body.rows_not_of(2 if width == 1 else 1, lambda row: row.actual_columns == width)
        with target.open("w", encoding=encoding, newline="") as out:
            out.write(data[: body.start].decode())
            marked = zip(body.spans(rows), keep.tolist(), strict=True)
            out.writelines(data[span].decode() for span, kept in marked if kept)

    is_certain = hints.encoding or encoding.startswith(("utf", "ascii"))
    return Table(
        path,
        path.suffix.lower() or ".csv",
        *_without_trailing_columns(path, header, body.columns(width)),
        write,
        notes=header.notes,
        separator=body.separator,
        guessed_encoding=None if is_certain else encoding,
    ).without_empty_rows()


def _separator(path: Path, data: bytes) -> str:
    size = sum(map(len, data[:MOST_BYTES].splitlines(keepends=True)[:FEWEST_LINES]))
    sample = data[: max(size, FEWEST_BYTES)].replace(b"\0", b"\1").decode(errors="ignore")
    if NOT_A_TABLE.search(sample):
        raise InputError(
            f"{path.name} is not a table of text. Save it as CSV in UTF-8, or give it the ending "
            "of its format: .xlsx, .sav, .dta, .rds or .parquet."
        )
    dialect = Detector().detect(sample, delimiters=SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _split(file: SeparatedText, hints: Hints) -> tuple[Header, SeparatedText, int]:
    """Return the header, the text under it, and that text's number of columns."""
    # A row of one cell is a title, unless the table has a single column.
    for other_width in (1, 2):
        first = file.rows_not_of(
            other_width, lambda it: not NO_DATA.fullmatch(it.text), ROWS_SEARCHED
        )
        if first:
            break
    else:
        raise InputError(f"{file.name} is empty. Export it again.")
    widths = [row.actual_columns for row in first]
    check_limit("columns", widest := max(widths))
    padded = (row.text + file.separator * (widest - row.actual_columns) + "\n" for row in first)
    columns = replace(file, data="".join(padded).encode()).columns(widest)
    cells = zip(*(as_text(column).to_pylist() for column in columns), strict=True)
    header = find_header([row[:width] for row, width in zip(cells, widths, strict=True)], hints)
    if header.end >= len(first):
        raise InputError(f"{file.name} has no rows of data under its header. Export it again.")
    width = mode(widths[header.end :])
    width = len(header.names) if any(header.names[width:]) else width
    *_, last = file.spans(first[: header.end])
    return header, replace(file, start=last.stop), width


def _without_trailing_columns(
    path: Path, header: Header, columns: list[pa.ChunkedArray]
) -> tuple[Header, list[pa.ChunkedArray]]:
    """Drop the empty, unnamed columns that a separator at the end of each line makes."""
    width = len(columns)
    while width > 1 and not any(header.names[width - 1 :]) and _is_blank(columns[width - 1]):
        width -= 1
    if width > len(header.names):
        raise InputError(
            f"{path.name} has {counted(len(header.names), 'column name')} over rows of {width} "
            "cells, so the names may not line up. Give every column a name, row names too, and put "
            "quotation marks around values that hold the separator, such as decimal commas."
        )
    fitted = Header(header.names[:width], header.aliases[:width], header.questions[:width])
    return fitted, columns[:width]


def _is_blank(column: pa.ChunkedArray) -> bool:
    return not any(cell.strip() for cell in as_text(column).unique().to_pylist())
