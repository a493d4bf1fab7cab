"""CSV and TSV. Kept rows are written back letter for letter."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.decoding import decode
from mixbias.survey.formats.delimited import BLOCK_BYTES, Delimited, Record, count_lines, parse
from mixbias.survey.header import Header, Hints, find_header
from mixbias.survey.spelling import counted
from mixbias.survey.table import Table, empty_rows_note

SEPARATORS = ",;\t|"
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def read_text(path: Path, hints: Hints) -> Table:
    """Read a file of separated values in any usual encoding."""
    data, encoding, mark = decode(path, hints.encoding)
    if len(CONTROL.findall(data, 0, 1000)) > 0.05 * min(len(data), 1000):
        raise InputError(
            f"{path.name} is not text: it is cut short, or not a table. Export it again."
        )
    check_limit("rows", count_lines(data) - 1)
    file, first, header = _split(path.name, data, hints)
    body = first[header.end :]
    if not body:
        raise InputError(f"{path.name} has no rows of data under its header. Export it again.")
    width = Counter(len(record.cells) for record in body).most_common(1)[0][0]
    if any(header.names[width:]):
        width = len(header.names)
    cells = parse(file, body[0].line, width)
    filled = _filled_rows(cells)
    if not filled.all():
        cells = cells.filter(filled)
    header = _fit(header, cells, path.name)

    def write(keep: Bools, target: Path) -> None:
        with target.open("w", encoding=encoding, newline="") as out:
            out.write(mark)
            out.writelines(file.kept_text(body[0].line, keep))

    notes = header.notes + empty_rows_note(filled)
    suffix = path.suffix.lower() or ".csv"
    guessed = None if hints.encoding or encoding.startswith("utf") else encoding
    return Table(
        path, suffix, header, len(cells), cells.column, write, {}, notes, file.separator, guessed
    )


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
