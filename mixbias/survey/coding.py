"""Turning cells into answers coded 1..points."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError
from mixbias.limits import LIMITS
from mixbias.survey.codebook import Codebook, Scale
from mixbias.survey.spelling import counted, listed, shown, suggestion, value_key
from mixbias.survey.table import Coding, Table

# How R, pandas, SAS, SPSS and databases write an empty cell. A scale's levels come first.
EMPTY_MARKS = {"NA", "NaN", "nan", "<NA>", ".", "#NULL!", "NULL"}
TRUTH: dict[str | float, float] = {"false": 0.0, "true": 1.0}
GAP, UNKNOWN = 0, -1
ROWS_PER_BLOCK = 2**12
VALUES_REPORTED = 5


@dataclass(frozen=True)
class Stray:
    """A value that the codebook does not explain, in one column."""

    value: str
    count: int
    first_row: int
    item: str
    scale: Scale


def code_answers(
    table: Table, book: Codebook, positions: Mapping[str, int]
) -> tuple[Floats, dict[str, Ints], list[str]]:
    """Return raw answers (rows, items), each item's count of each answer, and notes."""
    groups = defaultdict(list)
    for group in book.groups:
        for item in group.items:
            groups[item].append(group)
    codes = np.empty((len(positions), len(table)), np.int16)
    numbers = np.empty(codes.shape[::-1])
    as_float = np.array([np.nan, *range(1, LIMITS["scale points"] + 1)])

    def code(row: NDArray[np.int16], item: str) -> tuple[Ints, list[Stray], Counter[str]]:
        scale, strays, marks = groups[item][0], list[Stray](), Counter[str]()
        values, index = table.distinct(positions[item])
        missing = {value_key(code) for group in groups[item] for code in group.missing}
        answers = _answers(values, scale, missing, table.codings.get(positions[item], Coding()))
        counts = np.bincount(index)
        for at in np.flatnonzero(answers == UNKNOWN):
            if values[at].strip() in EMPTY_MARKS:
                marks[values[at].strip()] += counts[at]
                answers[at] = GAP
            elif len(strays) < 2 * VALUES_REPORTED:
                first = table.rows[np.argmax(index == at)]
                strays.append(Stray(values[at], counts[at], first, item, scale))
        if item in book.already_reversed:
            answers = np.where(answers > GAP, scale.points + 1 - answers, answers)
        answers.take(index, out=row, mode="clip")
        given = np.bincount(np.maximum(answers, GAP), counts, scale.points + 1)
        return given[1:].astype(np.intp), strays, marks

    def transpose(start: int) -> None:
        block = slice(start, start + ROWS_PER_BLOCK)
        as_float.take(codes[:, block].T, out=numbers[block], mode="clip")

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        chosen, strays, marks = zip(*pool.map(code, codes, positions), strict=True)
        if any(strays):
            raise InputError(_stray_message(list(chain(*strays)), table))
        list(pool.map(transpose, range(0, len(table), ROWS_PER_BLOCK)))
    every_mark = sum(marks, Counter[str]()).items()
    notes = [f'Read "{mark}" as no answer in {counted(n, "cell")}.' for mark, n in every_mark]
    return numbers, dict(zip(positions, chosen, strict=True)), notes


def _answers(
    values: Sequence[str], scale: Scale, missing: set[str | float], declared: Coding
) -> NDArray[np.int16]:
    coding = scale.coding
    # Levels that are all numbers mean the codes, even where value labels are numbers too.
    by_label = any(isinstance(key, str) for key in coding)

    def answer(value: str) -> int:
        key = value_key(value)
        label = value_key(declared.labels[key]) if key in declared.labels else None
        if key == "" or key in missing or declared.is_missing(key):
            return GAP
        if isinstance(label, str) and label in missing:
            return GAP
        if by_label and label in coding:
            return coding[label]
        return coding.get(key) or coding.get(TRUTH.get(key, ""), UNKNOWN)

    return np.array(list(map(answer, values)), np.int16)


def _stray_message(strays: list[Stray], table: Table) -> str:
    by_value = defaultdict(list)
    for stray in strays:
        by_value[value_key(stray.value)].append(stray)
    lines = [f"{table.name} has values that the codebook does not explain."]
    for same in list(by_value.values())[:VALUES_REPORTED]:
        stray = same[0]
        labels = table.codings.get(table.find(stray.item), Coding()).labels
        label = labels.get(value_key(stray.value))
        line = (
            f"Column {shown(stray.item)}: {shown(stray.value)}"
            f"{f' (labelled {shown(label)})' if label else ''} in {counted(stray.count, 'row')}, "
            f"first in row {stray.first_row:,}, is not {_options(stray.scale)}."
        )
        spellings = [code for level in stray.scale.levels for code in level]
        line += suggestion(stray.value, (code for code in spellings if isinstance(code, str)))
        if others := same[1:]:
            total = sum(other.count for other in others)
            line += f" It is also in {counted(total, 'cell')} of "
            line += f"{listed((other.item for other in others), most=4)}."
        lines.append(line)
    if len(by_value) > VALUES_REPORTED:
        lines.append("There are more such values.")
    return "\n".join([*lines, _fix(strays, table.rows[-1])])


def _options(scale: Scale) -> str:
    if scale.origin is None:
        return f"among the levels of {shown(scale.name)} ({listed(it[0] for it in scale.levels)})"
    highest = scale.origin + scale.points - 1
    return f"a whole number in the range of {shown(scale.name)}, {scale.origin} to {highest}"


def _fix(strays: list[Stray], rows: int) -> str:
    lone_rows = {stray.first_row if stray.count == 1 else 0 for stray in strays}
    if len({stray.item for stray in strays}) > 1 and rows > 2:
        if lone_rows <= {1, 2}:
            return (
                "They are all at the top. If that is the header's wording, give the number of "
                f"header rows in the codebook, as header_rows = {max(lone_rows) + 1}."
            )
        if lone_rows == {rows}:
            return "They are all in the last row. If it holds totals or remarks, delete it."
    return (
        f"If a value means no answer, add it to the codebook's missing list, as in missing = "
        f"[{shown(strays[0].value)}]. If it is an answer, correct the range, or list the codes or "
        "labels from lowest to highest as levels = [...]."
    )
