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
from numpy.typing import ArrayLike

from mixbias.arrays import Bools, Ints
from mixbias.atomic import atomic_path, check_output
from mixbias.errors import InputError
from mixbias.limits import LIMITS, check_limit
from mixbias.survey.header import Header
from mixbias.survey.spelling import counted, listed, name_key, shown, suggestion

if TYPE_CHECKING:
    from pandas import DataFrame

CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
# How R, pandas, SAS, SPSS and databases write an empty cell. A scale's levels come first.
EMPTY_MARKS = {"NA", "NaN", "nan", "<NA>", ".", "#NULL!", "NULL"}
# Reading one value as text takes about as long as hashing this many cells.
ROWS_PER_VALUE = 1000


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

    @cached_property
    def answers(self) -> dict[str | float, str]:
        """The labels of the values that are not declared missing."""
        return {key: label for key, label in self.labels.items() if not self.is_missing(key)}


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The data rows of a file or DataFrame, without title lines, header rows and empty lines.

    Attributes
    ----------
    path : Path or None
        None for a DataFrame.
    suffix : str
        The file type that `write_rows` writes.
    notes : tuple of str
        What was skipped or assumed in reading.
    guessed_encoding : str or None
        Set for text that is not Unicode, whose letters may have been misread.
    numbers, empty
        Once rows are left out, the others' row numbers, and the empty ones'.
    """

    path: Path | None
    suffix: str
    header: Header
    cells: Sequence[pa.ChunkedArray]
    writer: Callable[[Bools, Path], None]
    codings: Mapping[int, Coding] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    separator: str | None = None
    guessed_encoding: str | None = None
    numbers: Ints | None = None
    empty: Sequence[int] = ()

    def __post_init__(self) -> None:
        if not self.cells or not len(self):
            raise InputError(f"{self.name} has no rows of data. Export it again.")
        check_limit("rows", len(self))

    def __len__(self) -> int:
        return len(self.cells[0])

    def __repr__(self) -> str:
        return f"<{self.name}: {counted(len(self), 'row')}, {counted(len(self.columns), 'column')}>"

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
        return np.arange(1, len(self) + 1) if self.numbers is None else self.numbers

    def wording(self, position: int) -> str:
        """Return a column's question or variable label, if the file has one."""
        return self.header.aliases[position][0] if self.header.aliases else ""

    def __contains__(self, name: str) -> bool:
        return bool(self.positions(name))

    def positions(self, name: str) -> list[int]:
        """Return the columns that answer to a name. An exact match hides looser ones."""
        exact, loose, aliased = self._spellings
        key = name_key(name)
        return exact.get(name) or loose.get(key) or aliased.get(key) or []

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
        return as_text(self.cells[position])

    def coding(self, position: int) -> Coding:
        """Return what the file declares about a column's values."""
        return self.codings.get(position, Coding())

    def cell(self, row: int, position: int) -> str:
        """Return one cell, as typed."""
        return str(as_text(self.cells[position].slice(row % len(self), 1))[0])

    def distinct(self, position: int) -> tuple[list[str], Ints]:
        """Return a column's different cells, as text, and each row's index among them."""
        values, index = _dictionary(self.cells[position])
        if (used := np.bincount(index, minlength=len(values)) > 0).all():
            return values, index
        return list(compress(values, used)), (used.cumsum() - 1)[index]

    def encoded(self, position: int) -> tuple[list[str], Ints]:
        """Return `distinct` more quickly, at the price of listing cells that no row has."""
        cells = self.cells[position]
        if pa.types.is_signed_integer(cells.type) and not cells.null_count:
            low, high = (end.as_py() for end in pc.min_max(cells).values())
            if (high - low) * ROWS_PER_VALUE < len(cells):  # Subtracting is quicker than hashing.
                index = np.concatenate([np.from_dlpack(it) for it in cells.chunks], dtype=np.intp)
                index -= low
                return list(map(str, range(low, high + 1))), index
        return _dictionary(cells)

    def to_frame(self) -> DataFrame:
        """Return every column as text, as typed."""
        import pandas as pd

        columns = (pd.arrays.ArrowExtensionArray(as_text(cells)) for cells in self.cells)
        frame = pd.DataFrame(dict(enumerate(columns)))
        return frame.set_axis(list(self.columns), axis="columns")

    def without(self, dropped: Bools, note: str) -> Table:
        """Return the table without some rows, and with a note, if there are any."""
        if not dropped.any():
            return self
        if dropped.all():
            raise InputError(f"{self.name} has no rows of data. {note}")

        def write(keep: Bools, target: Path) -> None:
            whole = ~dropped
            whole[~dropped] = keep
            self.writer(whole, target)

        cells = [column.filter(~dropped) for column in self.cells]
        notes = (*self.notes, note)
        return replace(self, cells=cells, writer=write, notes=notes, numbers=self.rows[~dropped])

    def without_empty_rows(self) -> Table:
        """Return the table without the rows in which no cell is filled."""
        empty = np.ones(len(self), bool)
        for cells in self.cells:
            lengths = pc.binary_length(pc.utf8_trim_whitespace(as_text(cells)))
            empty &= np.from_dlpack(lengths.combine_chunks()) == 0
            if not empty.any():
                return self
        table = self.without(empty, f"Skipped {counted(int(empty.sum()), 'empty row')}.")
        return replace(table, empty=self.rows[empty].tolist())

    def write_rows(self, keep: ArrayLike, path: str | PathLike[str]) -> None:
        """Write some of the rows in the source's own format, whole or not at all.

        Parameters
        ----------
        keep : (rows,) of bool
        path : path
            It should end in `suffix`, and may not be the source.
        """
        mask, target = np.asarray(keep), Path(path)
        if mask.dtype != bool or mask.shape != (len(self),):
            raise InputError(f"Give keep as one true or false for each of {len(self):,} rows.")
        check_output(target, *filter(None, [self.path]), force=True)
        with atomic_path(target) as draft:
            self.writer(mask, draft)

    @cached_property
    def _spellings(self) -> list[dict[str, list[int]]]:
        exact, loose, aliased = (defaultdict[str, list[int]](list) for _ in range(3))
        for position, name in enumerate(self.columns):
            exact[name].append(position)
            loose[name_key(name)].append(position)
        for position, aliases in enumerate(self.header.aliases):
            for key in set(map(name_key, aliases)) - {""}:
                aliased[key].append(position)
        return [exact, loose, aliased]


def _dictionary(cells: pa.ChunkedArray) -> tuple[list[str], Ints]:
    is_coded = cells.type == CODED_TEXT and not cells.null_count
    if not is_coded and not pa.types.is_primitive(cells.type):
        cells = as_text(cells)
    encoded = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
    index = np.from_dlpack(encoded.indices)  # to_numpy would import pandas.
    return as_text(encoded.dictionary).to_pylist(), index.astype(np.intp)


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
        if pa.types.is_floating(cells.type):  # Arrow would spell a long id as 1.14512345678e+11.
            whole = pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), 2.0**53))
            text = pc.if_else(whole, cells.cast(pa.int64(), safe=False).cast(pa.string()), text)
    except pa.ArrowException:  # Lists, records and raw bytes have no cast.
        values = [None if cell is None else str(cell) for cell in cells.to_pylist()]
        text = pa.chunked_array([values], pa.string())
    return text.fill_null("") if text.null_count else text
