"""Finding the header among a file's first rows: under title lines, and one to three rows deep."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from mixbias.survey.spelling import name_key, value_key

type Row = Sequence[str]

ROWS_SEARCHED = 100
# Qualtrics' own columns, and what it writes beneath their names.
QUALTRICS = {
    ("startdate", "start date"),
    ("enddate", "end date"),
    ("recordeddate", "recorded date"),
    ("responseid", "response id"),
    ("status", "response type"),
    ("ipaddress", "ip address"),
    ("duration in seconds", "duration in seconds"),
    ("progress", "progress"),
    ("v1", "responseid"),
}
# What SurveyMonkey writes beneath a question that has no parts.
NO_PART = {"response", "open-ended response"}


@dataclass(frozen=True)
class Hints:
    """What the caller knows about a file."""

    expected: Sequence[str] = ()
    header_rows: int | None = None
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Header:
    """Each column's name and the other names that it answers to.

    The data starts at row `end`. A column's `question` is shared by the parts of one grid.
    """

    names: Sequence[str]
    aliases: Sequence[Row] = ()
    questions: Sequence[str] = ()
    end: int = 0
    matches: int = 0
    notes: tuple[str, ...] = ()


def find_header(rows: Sequence[Row], hints: Hints) -> Header:
    """Return the header of a table whose first rows, none of them blank, are `rows`."""
    rows = [[cell.strip() for cell in row] for row in rows]
    expected = set(map(name_key, hints.expected))
    matches = [len(expected.intersection(map(name_key, set(row)))) for row in rows]
    start = _first_full_row(rows)
    # A single name may be a cell of a file with a row for each answer.
    if max(matches) >= (2 if len(expected) > 1 else 1):
        start = matches.index(max(matches))
    # The names may have been found in the lower row of a platform's header.
    for above in range(start):
        pair = rows[above], rows[above + 1]
        if _is_surveymonkey(*pair) or _is_qualtrics(*pair):
            start = above
            break
    top, below = rows[start], rows[start + 1 :]
    depth, notes = hints.header_rows, []
    if depth is None:
        depth = 1 + _platform_rows(top, below)
        if depth == 1 and below and _is_wording(below[0], below[1:]):
            depth = 2
            notes.append(
                "The row under the column names holds wording that no other row has, "
                "so it was read as part of the header."
            )
    second = below[0] if depth > 1 and below else []
    columns = list(zip_longest(top, second, fillvalue=""))
    if second and _is_surveymonkey(top, second):
        names, aliases, questions = _question_parts(columns)
    else:
        names, aliases = [name for name, _ in columns], [[text] for _, text in columns]
        questions = [""] * len(names)
    return Header(names, aliases, questions, start + depth, max(matches), tuple(notes))


def _first_full_row(rows: Sequence[Row]) -> int:
    """Title lines fill few cells. A header fills nearly all, bar one over row numbers."""
    filled = [1 + sum(map(bool, row[1:])) for row in rows]
    return next(index for index, count in enumerate(filled) if count >= 0.75 * max(filled))


def _platform_rows(top: Row, below: Sequence[Row]) -> int:
    """Return how many of the rows under the names are a survey platform's header."""
    for depth, row in enumerate(below[:2], start=1):
        if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row):
            return depth
    return int(bool(below) and (_is_qualtrics(top, below[0]) or _is_surveymonkey(top, below[0])))


def _is_qualtrics(top: Row, second: Row) -> bool:
    pairs = set(zip(map(name_key, top), map(name_key, second), strict=False))
    return bool(pairs & QUALTRICS)


def _is_surveymonkey(top: Row, second: Row) -> bool:
    if not top[0] or second[0]:
        return False
    parts = [part for question, part in zip_longest(top, second) if part and not question]
    if name_key(top[0]).replace(" ", "") == "respondentid" and parts:
        return True
    return sum(map(bool, top)) > 1 and any(cell.casefold() in NO_PART for cell in second)


def _is_wording(second: Row, body: Sequence[Row]) -> bool:
    """Whether a row has a new text over each column of numbers or labels, as no respondent has."""
    texts, answers = [], {cell for row in body for cell in row}
    for cell, *column in zip_longest(second, *body, fillvalue=""):
        given = [value for value in column if value not in ("", "NA")]
        numeric = all(isinstance(value_key(value), float) for value in set(given))
        if given and (numeric or len(set(given)) <= len(given) / 3):
            if cell and cell in answers:
                return False
            texts.append(cell)
    worded = all(sum(map(str.isalpha, text)) > 1 for text in texts)
    return worded and len(set(texts)) >= max(3, 0.75 * len(texts))


def _question_parts(
    columns: Sequence[tuple[str, str]],
) -> tuple[list[str], list[list[str]], list[str]]:
    """Name each column by its part ("Tea"), or "question - part" if parts repeat."""
    repeats = Counter(part for _, part in columns)
    names, aliases, questions = [], [], []
    question = ""
    for top, part in columns:
        question = top or question
        whole = f"{question} - {part}"
        if not part or part.casefold() in NO_PART:
            names.append(top)
            questions.append("")
        else:
            names.append(part if repeats[part] == 1 else whole)
            questions.append(question)
        aliases.append([top, part, whole])
    return names, aliases, questions
