"""Columns other than items, as numbers or labels."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.survey.codebook import Code, Codebook
from mixbias.survey.numerals import read_numerals
from mixbias.survey.spelling import listed, shown, value_key
from mixbias.survey.table import EMPTY_MARKS, Coding, Table

NUMERAL = r"^\s*[-+\x{2212}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*$"


def holds_numbers(table: Table, name: str, missing: Sequence[Code] = ()) -> bool:
    """Whether most of a column's cells are numbers, apart from its gaps."""
    text, gaps = table.text(name), set(map(value_key, missing))
    words = text.filter(pc.invert(pc.match_substring_regex(text, NUMERAL)))
    counts = pc.value_counts(words).to_pylist()
    others = sum(it["counts"] for it in counts if not is_gap(it["values"], gaps, Coding()))
    return bool(others == 0 or len(text) - len(words) > others)


def read_numbers(table: Table, name: str, missing: Sequence[Code] = ()) -> Floats:
    """Return a column as numbers, with NaN for empty cells and missing codes."""
    declared = table.coding(table.find(name))
    gaps = set(map(value_key, missing))
    text = read_numerals(table, [name])[name]
    numeric = pc.match_substring_regex(text, NUMERAL)
    for cell in pc.unique(text.filter(pc.invert(numeric))).to_pylist():
        if not is_gap(cell, gaps, declared):
            at = pc.index(text, cell).as_py()
            row, typed = table.rows[at], table.cell(at, table.find(name))
            raise InputError(
                f"Column {shown(name)}, row {row:,}: {shown(typed)} is not a plain number. Write "
                "it without units or thousands marks or, if it means no answer, add it to the "
                "codebook's missing list."
            )
    numbers: Floats = pc.if_else(numeric, text, None).cast(pa.float64()).to_numpy().astype(float)
    codes = [code for code in (*gaps, *declared.missing) if isinstance(code, float)]
    numbers[np.isin(numbers, codes)] = np.nan
    for low, high in declared.missing_ranges:
        numbers[(low <= numbers) & (numbers <= high)] = np.nan
    return numbers


def read_labels(table: Table, name: str, missing: Sequence[Code] = ()) -> NDArray[np.str_]:
    """Return a column as text, with "" for gaps. Spellings of one label become its first."""
    position = table.find(name)
    declared = table.coding(position)
    gaps = set(map(value_key, missing))
    cells, index = table.distinct(position)
    spellings = dict(declared.labels)
    labels = [
        "" if is_gap(cell, gaps, declared) else spellings.setdefault(value_key(cell), cell.strip())
        for cell in cells
    ]
    column: NDArray[np.str_] = np.array(labels, str)[index]
    return column


def is_gap(cell: str, missing: set[str | float], declared: Coding) -> bool:
    """Whether a cell is empty, or holds a code that the codebook or the file calls missing."""
    key = value_key(cell)
    return key == "" or cell.strip() in EMPTY_MARKS or key in missing or declared.is_missing(key)


def is_sentinel(code: Code) -> bool:
    """Whether a missing code is text, or a number such as -9 or 999 that is seldom a value."""
    key = value_key(code)
    return isinstance(key, str) or key <= -7 or key >= 777


def sentinels(book: Codebook) -> list[Code]:
    """Return those missing codes of any scale that are gaps in every column."""
    return [code for group in book.groups for code in group.missing if is_sentinel(code)]


def missing_codes(table: Table, book: Codebook, name: str) -> Sequence[Code]:
    """Return the codes that are gaps in a column. The items' 0 or 99 may be a true value there."""
    position = table.find(name)
    for column, codes in book.analyses.missing.items():
        if table.find(column) == position:
            return codes
    # A draft lists the missing codes under each scale, and not at the top.
    everywhere = set.intersection(*(set(map(value_key, it.missing)) for it in book.groups))
    if doubtful := {code for code in everywhere if not is_sentinel(code)}:
        cells = table.distinct(position)[0]
        keys = {value_key(cell) for cell in cells if not is_gap(cell, set(), Coding())}
        if (found := sorted(keys & doubtful)) and len(keys) > 2:
            raise InputError(
                f"Column {shown(name)} holds {listed(found)}, which in the items means no answer. "
                f"Say what it means here: under [analyses.missing], write {shown(name)} = "
                f"[{listed(found)}] if it is a gap, or {shown(name)} = [] if it is a value."
            )
    return sentinels(book)
