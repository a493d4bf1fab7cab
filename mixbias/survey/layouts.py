"""Exports that do not have one row per person and one column per item, seen as if they had."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pyarrow as pa

from mixbias.arrays import Ints
from mixbias.errors import InputError
from mixbias.survey.header import Header
from mixbias.survey.spelling import counted, name_key, shown
from mixbias.survey.table import Table

# What Gorilla, jsPsych and hand-made long files call their columns, the likeliest first.
PERSON = (
    "participant private id",
    "(participant|subject|subj|respondent|person|worker|user)( ?(public )?id| ?n(o|r|umber))?",
    "run id|prolific pid|pid|response ?id",
    "id",
)
QUESTION = ("object name|question key", "(item|question|variable)( ?(id|name|code))?", "name")
ANSWER = ("responses?", "answer|rating|resp", "value|score")
# How jsPsych begins the answers to one page.
PAGE = '{"'


def one_row_each(table: Table, items: Sequence[str] = (), person: str | None = None) -> Table:
    """Return a table with a row for each `person` and a column for each item."""
    table = _with_merged_options(table)
    if (answer := next(_named(table, ANSWER), None)) and not any(it in table for it in items):
        has_pages = any(cell.startswith(PAGE) for cell in table.distinct(table.find(answer))[0])
        for name in filter(None, (person, *_named(table, PERSON))):
            if has_pages or len(table.distinct(table.find(name))[0]) <= len(table) / 2:
                return _gathered(table, name, answer, items)
    return table


def _named(table: Table, patterns: Sequence[str]) -> Iterator[str]:
    return (name for it in patterns for name in table.columns if re.fullmatch(it, name_key(name)))


def _gathered(table: Table, person: str, answer: str, items: Sequence[str]) -> Table:
    names, owners = table.distinct(table.find(person))
    answers, clashes = defaultdict[str, dict[int, str]](dict), {}
    for row, question, given in _answers(table, answer):
        if given and answers[question].setdefault(owners[row], given) != given:
            # A task's repeated trials do no harm, and a draft asks about text among ratings.
            answers[question][owners[row]], clashes[question] = "two answers", names[owners[row]]
    if not answers:
        return table
    for question, name in clashes.items():
        if question in items or len(clashes) == len(answers):
            raise InputError(
                f"In {table.name}, {person} {shown(name)} has different answers to "
                f"{shown(question)}. Keep one, or give each wave's or page's items their own names."
            )
    note = f"Gathered the rows into {counted(len(names), 'respondent')}, by {shown(person)}."
    first = np.unique(owners, return_index=True)[1]
    # A column that never changes within a person, such as the arm, is that person's.
    indices = (table.distinct(at)[1] for at in range(len(table.columns)))
    own = [at for at, index in enumerate(indices) if (index == index[first[owners]]).all()]
    rated = [[given.get(at, "") for at in range(len(names))] for given in answers.values()]
    origins = own + [table.find(answer)] * len(answers)
    wide = replace(
        table,
        header=Header([*(table.columns[at] for at in own), *answers]),
        cells=[table.cells[at].take(first) for at in own]
        + [pa.chunked_array([it]) for it in rated],
        writer=lambda keep, target: table.writer(keep[owners], target),
        codings=dict(enumerate(map(table.coding, origins))),
        notes=(*table.notes, note),
        numbers=None,
        empty=(),
    )
    unnamed = np.array([not name.strip() for name in names])
    return wide.without(unnamed, f"Skipped the rows that have no {shown(person)}.")


def _answers(table: Table, answer: str) -> Iterator[tuple[int, str, str]]:
    """Yield each answer's row, question and text."""

    def column(*names: str) -> list[str]:
        found = [table.text(name).to_pylist() for name in names if name in table]
        return found[0] if found else [""] * len(table)

    questions = column(*_named(table, QUESTION))
    keys, kinds = column("Key"), column("Response Type")
    # Gorilla gives a rating twice: as its label, and "quantised" as its number.
    numbered = {it for it, key in zip(questions, keys, strict=True) if key == "quantised"}
    for row, (question, given) in enumerate(zip(questions, column(answer), strict=True)):
        if given.startswith(PAGE):
            try:
                page = json.loads(given)
            except ValueError as error:
                raise InputError(f"{table.name}, row {table.rows[row]:,}: {error}.") from error
            yield from ((row, name, str(it)) for name, it in page.items() if it is not None)
        elif question and kinds[row] != "action":  # An action is a click that may be undone.
            spelled_out = question in numbered and keys[row] != "quantised"
            yield row, question, "" if spelled_out else given.strip()


def _with_merged_options(table: Table) -> Table:
    """Make one column of each question that SurveyMonkey spread over a column per option."""
    if not any((header := table.header).questions):
        return table
    columns: list[tuple[str, Sequence[str], str, pa.ChunkedArray]] = []
    parts = [aliases[1].rpartition(" - ") for aliases in header.aliases]
    runs = groupby(range(len(parts)), lambda at: (header.questions[at], parts[at][0]))
    for (question, statement), run in runs:
        own = list(run)
        if question and (chosen := _chosen(table, own)) is not None:
            labels = np.array(["", *(parts[at][2] for at in own)])[chosen]
            name, grid = (f"{question} - {statement}", question) if statement else (question, "")
            columns.append((name, [statement], grid, pa.chunked_array([labels])))
        else:
            columns += [
                (header.names[at], header.aliases[at], question, table.cells[at]) for at in own
            ]
    names, aliases, questions, cells = zip(*columns, strict=True)
    return replace(table, header=Header(names, aliases, questions), cells=cells)


def _chosen(table: Table, positions: list[int]) -> Ints | None:
    """Return each row's filled column, from 1, if each has one mark and nobody ticked two."""
    if len(positions) < 2 or any(len(set(table.distinct(at)[0]) - {""}) > 1 for at in positions):
        return None
    ticked = np.array([table.text(at).to_numpy() != "" for at in positions])
    return np.arange(1, len(positions) + 1) @ ticked if ticked.sum(axis=0).max() == 1 else None
