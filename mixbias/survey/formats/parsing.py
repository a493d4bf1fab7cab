"""Separated text, parsed by Arrow: its cells, its rows as they stand, and its faulty lines."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, InvalidRow, ParseOptions, ReadOptions, read_csv

from mixbias.errors import InputError
from mixbias.survey.spelling import counted
from mixbias.survey.table import CODED_TEXT

# Arrow parses in blocks, and a row must fit in one.
BLOCK_BYTES = 2**23
# A line of any length with no data in it, such as the one that ends Gorilla's files.
NO_DATA = re.compile(r'[\s,;|"\x1a]*+(END OF FILE[\s,;|"]*+)?')
LINE_START, CELL_START = rb"(?<![^\r\n])", rb"(?<![^\r\n,;|\t])"
OPEN_QUOTATION = "a quotation mark is not closed where its cell ends"


@dataclass(frozen=True)
class SeparatedText:
    """A file's `data` as UTF-8, ending in a line break, to be parsed from the byte `start` on."""

    name: str
    data: bytes
    separator: str
    start: int = 0

    def columns(self, width: int) -> list[pa.ChunkedArray]:
        """Return the cells, or name a line that has another width or an open quotation."""
        faulty: list[InvalidRow] = []

        def on_other_width(row: InvalidRow) -> str:
            if NO_DATA.fullmatch(row.text):
                return "skip"
            faulty.append(row)
            return "error"

        try:
            columns = self._parse(width, on_other_width, threads=len(self.data) > BLOCK_BYTES)
        except pa.ArrowInvalid:
            if not faulty:
                raise
            text, cells = faulty[0].text.encode(), counted(faulty[0].actual_columns, "cell")
            size = f"{cells} where the table has {counted(width, 'column')}"
            problem = OPEN_QUOTATION if text.count(b'"') % 2 else size
            raise self._error(LINE_START, text, problem) from None
        if b'"' in self.data:
            for column in columns:
                self._check_quotes(column)
        return columns

    def rows_not_of(
        self, width: int, wanted: Callable[[InvalidRow], bool], most: int | None = None
    ) -> list[InvalidRow]:
        """Return the wanted rows of any other width: Arrow gives the `text` of only those."""
        rows: list[InvalidRow] = []

        def collect(row: InvalidRow) -> str:
            if wanted(row):
                rows.append(row)
            return "error" if len(rows) == most else "skip"

        with suppress(pa.ArrowInvalid):
            self._parse(width, collect)
        return rows

    def spans(self, rows: list[InvalidRow]) -> Iterator[slice]:
        """Yield the bytes of `data` that each row takes, with its line break."""
        end = self.start
        for row in rows:
            text = row.text.encode()
            start = self.data.index(text, end)
            end = start + len(text)
            end += 2 if self.data.startswith(b"\r\n", end) else 1
            yield slice(start, end)

    def _parse(
        self, width: int, on_other_width: Callable[[InvalidRow], str], *, threads: bool = False
    ) -> list[pa.ChunkedArray]:
        names = list(map(str, range(width)))
        types = dict.fromkeys(names, CODED_TEXT)  # Answers repeat, so Arrow numbers them at once.
        table = read_csv(
            pa.py_buffer(self.data).slice(self.start),
            ReadOptions(column_names=names, block_size=BLOCK_BYTES, use_threads=threads),
            ParseOptions(
                delimiter=self.separator,
                newlines_in_values=b'"' in self.data,
                invalid_row_handler=on_other_width,
            ),
            ConvertOptions(column_types=types, check_utf8=False),
        )
        return list(table.columns)

    def _check_quotes(self, column: pa.ChunkedArray) -> None:
        """A stray quotation mark swallows rows, into a cell that the file does not quote whole."""
        position = self.start
        for cells in (chunk.dictionary for chunk in column.chunks):
            for cell in cells.filter(pc.match_substring_regex(cells, "[\r\n]")).to_pylist():
                quoted = b'"%b"' % cell.encode().replace(b'"', b'""')
                if (position := self.data.find(quoted, position)) < 0:
                    raise self._error(CELL_START, quoted, OPEN_QUOTATION)

    def _error(self, before: bytes, text: bytes, problem: str) -> InputError:
        """Name the line on which `text` begins, where the pattern `before` matches."""
        first_line = re.compile(before + re.escape(text.splitlines()[0]) + rb"[\r\n]")
        found = first_line.search(self.data, self.start)
        line = len(self.data[: found.end() if found else None].splitlines())
        return InputError(
            f"{self.name}, line {line:,}: {problem}. If the file was cut short, export it again. "
            f"Otherwise delete or mend that line: a value that holds {self.separator!r} needs "
            "quotation marks around it."
        )
