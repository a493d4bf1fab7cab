"""Turning cells into answers coded 1..points."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError
from mixbias.survey.codebook import Codebook, Scale
from mixbias.survey.spelling import counted, listed, shown, suggestion, value_key
from mixbias.survey.table import EMPTY_MARKS, Coding, Table

TRUTH: dict[str | float, float] = {"false": 0.0, "true": 1.0}
UNKNOWN, VALUES_REPORTED = 0, 5


@dataclass(frozen=True)
class Stray:
    """A value that the codebook does not explain, and its rows in one column."""

    value: str
    rows: Ints
    item: str
    scale: Scale


def code_answers(
    table: Table, book: Codebook, positions: Mapping[str, int]
) -> tuple[Floats, list[str]]:
    """Return raw answers (rows, items) and notes, or stop at values that the codebook lacks."""
    # Arrow's pool reuses the memory that reading the file has just freed.
    memory = pa.allocate_buffer(8 * len(positions) * len(table))
    columns = np.frombuffer(memory).reshape(len(positions), len(table))
    strays, marks = defaultdict[str | float, list[Stray]](list), Counter[str]()
    for column, (item, position) in zip(columns, positions.items(), strict=True):
        scale, declared = book.groups_of[item][0], table.coding(position)
        missing = {value_key(code) for group in book.groups_of[item] for code in group.missing}
        cells, index = table.encoded(position)
        answers = np.array([_answer(cell, scale, missing, declared) for cell in cells], float)
        if item in book.stored_reversed:
            answers = np.where(answers == UNKNOWN, UNKNOWN, scale.points + 1 - answers)
        answers.take(index, out=column, mode="clip")  # The default mode copies the column.
        if UNKNOWN not in answers:
            continue
        unknown = np.flatnonzero(column == UNKNOWN)
        column[unknown] = np.nan
        for at, count in zip(*np.unique(index[unknown], return_counts=True), strict=True):
            cell, key = cells[at].strip(), value_key(cells[at])
            if cell in EMPTY_MARKS:
                marks[cell] += int(count)
            elif key in strays or len(strays) <= VALUES_REPORTED:
                strays[key].append(Stray(cell, table.rows[index == at], item, scale))
    if strays:
        raise _refusal(list(strays.values()), table)
    notes = [f'Read "{mark}" as no answer in {counted(n, "cell")}.' for mark, n in marks.items()]
    return columns.T, notes


def _answer(cell: str, scale: Scale, missing: set[str | float], declared: Coding) -> float:
    key = value_key(cell)
    label = value_key(declared.labels.get(key, cell))
    if key in {"", *missing} or declared.is_missing(key):
        return np.nan
    if isinstance(label, str) and label in missing:
        return np.nan
    # Levels that are all numbers mean the codes, even where value labels are numbers too.
    if label != key and label in scale.coding and any(isinstance(it, str) for it in scale.coding):
        return scale.coding[label]
    return scale.coding.get(key) or scale.coding.get(TRUTH.get(key, ""), UNKNOWN)


def _refusal(by_value: list[list[Stray]], table: Table) -> InputError:
    lines = [f"{table.name} has values that the codebook does not explain."]
    lines += [_described(same, table) for same in by_value[:VALUES_REPORTED]]
    if len(by_value) > VALUES_REPORTED:
        lines.append("There are more such values.")
    lines.append(_fix([stray for same in by_value for stray in same], table))
    return InputError("\n".join(lines))


def _described(same: list[Stray], table: Table) -> str:
    stray, scale = same[0], same[0].scale
    label = table.coding(table.find(stray.item)).labels.get(value_key(stray.value))
    options = f"among the levels of {shown(scale.name)} ({listed(it[0] for it in scale.levels)})"
    if scale.range:
        low, high = scale.range
        options = f"a whole number in the range of {shown(scale.name)}, {low} to {high}"
    spellings = [code for level in scale.levels for code in level if isinstance(code, str)]
    also = f" It is also in {listed((it.item for it in same[1:]), 4)}." if same[1:] else ""
    value = f"{shown(stray.value)} (labelled {shown(label)})" if label else shown(stray.value)
    return (
        f"Column {shown(stray.item)}: {value} in {counted(len(stray.rows), 'row')}, "
        f"first in row {stray.rows[0]:,}, is not {options}."
        f"{suggestion(stray.value, spellings)}{also}"
    )


def _fix(strays: list[Stray], table: Table) -> str:
    rows = np.concatenate([stray.rows for stray in strays])
    if len({stray.item for stray in strays}) > 1 and len(table) > 2:
        if rows.max() <= 2:
            return (
                "They are all at the top. If that is the header's wording, give the number of "
                f"header rows in the codebook, as header_rows = {rows.max() + 1}."
            )
        if rows.min() == table.rows[-1]:
            return "They are all in the last row. If it holds totals or remarks, delete it."
    return (
        f"If a value means no answer, add it to the codebook's missing list, as in missing = "
        f"[{shown(strays[0].value)}]. If it is an answer, correct the range, or list the codes or "
        "labels from lowest to highest as levels = [...]."
    )
