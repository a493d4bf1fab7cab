"""Exports that do not have one row per person and one column per item, seen as if they had."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mixbias.arrays import Bools, Ints
from mixbias.errors import InputError
from mixbias.survey.header import ANSWER, Header
from mixbias.survey.spelling import counted, listed, shown, value_key
from mixbias.survey.table import Coding, Table

# What Gorilla, jsPsych and hand-made long files call their columns, the likeliest first.
PERSON = (
    *("Participant Private ID", "Participant Public ID", "participant_id", "participant"),
    *("subject_id", "subject", "respondent", "run_id", "PROLIFIC_PID", "id"),
)
QUESTION = ("Object Name", "Question Key", "item", "question", "variable", "name")


def rectangular(table: Table, items: Sequence[str] = (), person: str | None = None) -> Table:
    """Return a table with a row for each `person` and a column for each item."""
    table = _with_merged_options(table)
    answer = next((name for name in ANSWER if name in table), None)
    if answer is None or any(item in table for item in items):
        return table
    for name in filter(None, (person, *PERSON)):
        if name in table and len(table.distinct(table.find(name))[0]) <= len(table) / 2:
            return _widened(table, name, answer)
    return table


def _widened(table: Table, person: str, answer: str) -> Table:
    """Gather the rows of a file that has one for each answer."""
    names, owners = table.distinct(table.find(person))
    answers: dict[str, dict[int, str]] = defaultdict(dict)
    clashes: dict[str, str] = {}
    for row, question, given in _answers(table, answer):
        if given and answers[question].setdefault(owners[row], given) != given:
            clashes[question] = names[owners[row]]
    if not answers:
        return table
    first = np.unique(owners, return_index=True)[1]
    # A column that never changes within a person, such as the arm, is that person's.
    own = [at for at in range(len(table.columns)) if _is_constant(table, at, first[owners])]
    questions = list(answers)

    def cells(position: int) -> pa.ChunkedArray:
        if position < len(own):
            return table.cells(own[position]).take(first)
        question = questions[position - len(own)]
        if question in clashes:
            raise InputError(
                f"In {table.name}, {person} {shown(clashes[question])} has different answers to "
                f"{shown(question)}. Keep one, or give each wave's or page's items their own names."
            )
        return pa.chunked_array([[answers[question].get(at, "") for at in range(len(names))]])

    def write(keep: Bools, target: Path) -> None:
        table.writer(keep[owners], target)

    note = f"Gathered the rows into {counted(len(names), 'respondent')}, by {shown(person)}."
    declared = table.codings.get(table.find(answer), Coding())
    wide = replace(
        table,
        header=Header([*(table.columns[at] for at in own), *questions]),
        size=len(names),
        cells=cells,
        writer=write,
        codings=dict(
            enumerate([table.codings.get(at, Coding()) for at in own] + [declared] * len(questions))
        ),
        notes=(*table.notes, note),
        numbers=None,
        empty=(),
    )
    unnamed = np.array([not name.strip() for name in names])
    return wide.without(unnamed, f"Skipped the rows that have no {shown(person)}.")


def _is_constant(table: Table, position: int, first_rows: Ints) -> bool:
    index = table.distinct(position)[1]
    return bool((index == index[first_rows]).all())


def _answers(table: Table, answer: str) -> Iterator[tuple[int, str, str]]:
    """Yield each answer's row, question and text."""

    def column(*names: str) -> list[str]:
        found = [table.text(name).to_pylist() for name in names if name in table]
        return found[0] if found else [""] * len(table)

    questions, keys, kinds = column(*QUESTION), column("Key"), column("Response Type")
    # Gorilla gives a rating twice: as its label, and "quantised" as its number.
    numbered = {it for it, key in zip(questions, keys, strict=True) if key == "quantised"}
    for row, (question, given) in enumerate(zip(questions, column(answer), strict=True)):
        if given.startswith('{"'):  # jsPsych's answers to one page
            try:
                page = json.loads(given)
            except ValueError as error:
                raise InputError(f"{table.name}, row {table.rows[row]:,}: {error}.") from error
            yield from ((row, name, str(it)) for name, it in page.items() if it is not None)
        elif question and kinds[row] != "action":  # An action is a click that may be undone.
            spelled_out = question in numbered and keys[row] != "quantised"
            yield row, question, "" if spelled_out else given.strip()


def _with_merged_options(table: Table) -> Table:
    """Add one column for each question that SurveyMonkey spread over a column per option."""
    spread: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for position, question in enumerate(table.header.questions[: len(table.columns)]):
        if question:
            statement, _, option = table.header.aliases[position][1].rpartition(" - ")
            spread[question, statement][position] = option
    merged = {key: it for key, options in spread.items() if (it := _merged(table, options))}
    if not merged:
        return table
    names, aliases = list(table.columns), list(table.header.aliases)
    questions, columns, codings = list(table.header.questions), {}, {}
    for (question, statement), (cells, coding) in merged.items():
        first, *rest = spread[question, statement]
        names[first] = f"{question} - {statement}" if statement else question
        aliases[first], questions[first] = [question, statement], question if statement else ""
        columns[first], codings[first] = cells, coding
        for position in rest:
            names[position], aliases[position] = "", [""]
    note = f"Read each of {listed((names[at] for at in columns), 3)} from a column per option."
    return replace(
        table,
        header=Header(names, aliases, questions),
        cells=lambda position: columns[position] if position in columns else table.cells(position),
        codings=codings,
        notes=(*table.notes, note),
    )


def _merged(table: Table, options: dict[int, str]) -> tuple[pa.ChunkedArray, Coding] | None:
    """Return the chosen options, if each column holds only its own and nobody chose two."""
    chosen, labels = np.full(len(table), "", object), {}
    for position, option in options.items():
        cells, index = table.distinct(position)
        filled, marks = np.array(list(map(bool, cells)))[index], [cell for cell in cells if cell]
        if len(marks) > 1 or any(chosen[filled]):
            return None
        chosen[filled] = mark = marks[0] if marks else option
        labels[value_key(mark)] = option
    if len(labels) < max(len(options), 2):
        return None
    return pa.chunked_array([chosen], pa.string()), Coding(labels)
