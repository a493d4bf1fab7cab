"""A table as it stands in a file, whatever the format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from mixbias.arrays import Bools, Ints
from mixbias.atomic import atomic_path, check_output
from mixbias.errors import InputError
from mixbias.limits import LIMITS, check_limit
from mixbias.survey.header import Header
from mixbias.survey.spelling import counted, listed, name_key, shown, suggestion

if TYPE_CHECKING:
    from pandas import DataFrame

CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Coding:
    """What an SPSS or Stata file declares about one column's values."""

    labels: Mapping[str | float, str] = field(default_factory=dict)
    missing: Sequence[str | float] = ()
    missing_ranges: Sequence[tuple[float, float]] = ()

    def is_missing(self, key: str | float) -> bool:
        """Whether the file declares this `value_key` missing."""
        if isinstance(key, float) and any(low <= key <= high for low, high in self.missing_ranges):
            return True
        return key in self.missing


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The data rows of a file or DataFrame, without title lines, header rows and empty lines.

    `suffix` is the file type that `write_rows` writes, and `path` is None for a DataFrame.
    `guessed_encoding` is set for text that is not Unicode, whose letters may have been misread.
    Once rows are left out, `numbers` holds the others' numbers, and `empty` the empty ones'.
    """

    path: Path | None
    suffix: str
    header: Header
    size: int
    cells: Callable[[int], pa.ChunkedArray]
    writer: Callable[[Bools, Path], None]
    codings: Mapping[int, Coding] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    separator: str | None = None
    guessed_encoding: str | None = None
    numbers: Ints | None = None
    empty: Sequence[int] = ()

    def __post_init__(self) -> None:
        check_limit("rows", self.size)
        if not self.size or not self.columns:
            raise InputError(f"{self.name} has no rows of data. Export it again.")

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return f"<{self.name}: {counted(self.size, 'row')}, {counted(len(self.columns), 'column')}>"

    @property
    def name(self) -> str:
        """The table's name in messages."""
        return "The table" if self.path is None else self.path.name

    @property
    def columns(self) -> Sequence[str]:
        """The columns' names, in the file's order. They may repeat, or be empty."""
        return self.header.names

    @property
    def rows(self) -> Ints:
        """Each row's number under the header, from 1, as R and pandas count them."""
        return np.arange(1, self.size + 1) if self.numbers is None else self.numbers

    def wording(self, position: int) -> str:
        """Return a column's question or variable label, if the file has one."""
        return self.header.aliases[position][0] if self.header.aliases else ""

    def __contains__(self, name: str) -> bool:
        return bool(self.positions(name))

    def positions(self, name: str) -> list[int]:
        """Return the columns that answer to a name. An exact match hides looser ones."""
        exact, loose, other = self._spellings
        key = name_key(name)
        return exact.get(name) or loose.get(key) or other.get(key) or []

    def find(self, name: str) -> int:
        """Return the position of the one column with this name, in any letter case."""
        found = self.positions(name)
        if not found:
            raise InputError(
                f"{self.name} has no column {shown(name)}.{suggestion(name, self.columns)} "
                f"Its columns are {listed(self.columns)}."
            )
        if len(found) > 1:
            raise InputError(
                f"{self.name} has {len(found)} columns called {shown(name)} (columns "
                f"{listed(position + 1 for position in found)}). Give each a name of its own."
            )
        return found[0]

    def text(self, column: str | int) -> pa.ChunkedArray:
        """Return a column's cells as Arrow strings, as typed, with "" for an empty cell."""
        position = self.find(column) if isinstance(column, str) else column
        return as_text(self.cells(position))

    def cell(self, row: int, position: int) -> str:
        """Return one cell, as typed."""
        return str(as_text(self.cells(position).slice(row % self.size, 1))[0])

    def distinct(self, position: int) -> tuple[list[str], NDArray[np.int32]]:
        """Return a column's different cells, as text, and each row's index among them."""
        cells = self.cells(position)
        plain = pa.types.is_integer(cells.type) or cells.type in (pa.float32(), pa.float64())
        if not plain and (cells.type != CODED_TEXT or cells.null_count):
            cells = as_text(cells)
        encoded = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
        # Arrow's own to_numpy imports pandas.
        index = np.asarray(np.from_dlpack(encoded.indices), np.int32)
        # Coded text may list values that no row has.
        used = np.bincount(index, minlength=len(encoded.dictionary)) > 0
        values = list(compress(as_text(encoded.dictionary).to_pylist(), used))
        return values, index if used.all() else (used.cumsum(dtype=np.int32) - 1)[index]

    def to_frame(self) -> DataFrame:
        """Return every column as text, as typed."""
        import pandas as pd

        columns = [self.text(position) for position in range(len(self.columns))]
        frame = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns))))
        return frame.set_axis(list(self.columns), axis="columns")

    def without(self, dropped: Bools, note: str) -> Table:
        """Return the table without some rows, and with a note, if there are any."""
        if not dropped.any():
            return self
        if dropped.all():
            raise InputError(f"{self.name} has no rows of data. {note}")
        mask = pa.array(~dropped)

        def write(keep: Bools, target: Path) -> None:
            whole = ~dropped
            whole[~dropped] = keep
            self.writer(whole, target)

        return replace(
            self,
            size=int((~dropped).sum()),
            cells=lambda position: self.cells(position).filter(mask),
            writer=write,
            notes=(*self.notes, note),
            numbers=self.rows[~dropped],
        )

    def without_empty_rows(self) -> Table:
        """Return the table without the rows in which no cell is filled."""
        empty = np.ones(self.size, bool)
        for position in range(len(self.columns)):
            lengths = pc.binary_length(pc.utf8_trim_whitespace(self.text(position)))
            empty &= np.from_dlpack(lengths.combine_chunks()) == 0
            if not empty.any():
                return self
        table = self.without(empty, f"Skipped {counted(empty.sum(), 'empty row')}.")
        return replace(table, empty=self.rows[empty].tolist())

    def write_rows(self, keep: ArrayLike, path: str | PathLike[str]) -> None:
        """Write the rows where `keep` is true, in the source's own format, whole or not at all."""
        mask, target = np.asarray(keep), Path(path)
        if mask.dtype != bool or mask.shape != (self.size,):
            raise InputError(f"Give keep as one true or false for each of {self.size:,} rows.")
        check_output(target, *filter(None, [self.path]), force=True)
        with atomic_path(target) as draft:
            self.writer(mask, draft)

    @cached_property
    def _spellings(self) -> list[dict[str, list[int]]]:
        exact, loose, other = (defaultdict[str, list[int]](list) for _ in range(3))
        for position, name in enumerate(self.columns):
            exact[name].append(position)
            loose[name_key(name)].append(position)
        for position, aliases in enumerate(self.header.aliases):
            for key in set(map(name_key, aliases)) - {""}:
                other[key].append(position)
        return [exact, loose, other]


def check_unpacked(path: Path, size: int) -> None:
    """Refuse a compressed file that would fill `size` bytes, if a plain file may not."""
    limit = LIMITS["bytes in a file"]
    if size > limit:
        raise InputError(
            f"{path.name} unpacks to {size:,} bytes, over the limit of {limit:,}. "
            "Remove the rows and columns that you do not need, and any stray far-off cell."
        )


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return cells of any type as strings, with "" for an empty cell."""
    try:
        text = cells.cast(pa.string())
    except pa.ArrowException:  # Lists, records and raw bytes have no cast.
        values = [None if cell is None else str(cell) for cell in cells.to_pylist()]
        text = pa.chunked_array([values], pa.string())
    return text.fill_null("") if text.null_count else text
