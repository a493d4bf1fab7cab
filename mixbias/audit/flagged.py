"""The flagged rows as the report shows them: by reason, with their answers beside typical ones."""

from collections.abc import Iterator
from itertools import groupby
from math import isnan
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.audit.analysis import Analysis
from mixbias.audit.printing import sentence
from mixbias.audit.scores import shift

MOST_ROWS, MOST_ANSWERS = 1000, 100_000
LINE = 30  # characters, which fit on a phone


class Line(NamedTuple):
    """Some neighbouring items: their columns, the width of an answer, and the typical answers."""

    title: str
    columns: Ints
    shift: int
    width: int
    typical: str = ""

    def cells(self, answers: Floats) -> list[str]:
        values = (answers[self.columns] + self.shift).tolist()
        return [("\u00b7" if isnan(it) else f"{it:.0f}").rjust(self.width) for it in values]

    def html(self, answers: Floats, late: Bools) -> str:
        """A row's answers, with those after giving up underlined. They hold no user's text."""
        cells = zip(self.cells(answers), late[self.columns].tolist(), strict=True)
        return "".join(f"<u>{cell}</u>" if under else cell for cell, under in cells)


class FlaggedRow(NamedTuple):
    row: int
    id: str
    probability: float
    pattern: str
    evidence: str
    lines: list[tuple[Line, str]]


def flagged_rows(audit: Analysis) -> list[FlaggedRow]:
    survey, detection = audit.survey, audit.detection
    most = min(MOST_ROWS, MOST_ANSWERS // len(survey.items))
    places = np.flatnonzero(detection.flagged)[:most]
    lines = list(_lines(audit)) if len(places) else []
    rows, numbers = [], survey.rows
    for place in places:
        pattern, _, evidence = detection.reasons[place].removesuffix(".").partition("; ")
        answers, late = survey.answers[place], audit.weighting.scores.after_onset[place]
        rows.append(
            FlaggedRow(
                numbers[place],
                survey.ids[place] if survey.ids else "",
                detection.probability[place],
                pattern,
                sentence(evidence),
                [(line, line.html(answers, late)) for line in lines],
            )
        )
    return rows


def _lines(audit: Analysis) -> Iterator[Line]:
    """A typical answer is the median of the rows that are not flagged."""
    survey = audit.survey
    kept = np.sort(survey.answers[~audit.detection.flagged], axis=0)
    middle = np.isfinite(kept).sum(axis=0) // 2
    typical = np.vstack([kept, np.full(len(middle), np.nan)])[middle, np.arange(len(middle))]
    # Lines follow the file's order, in which runs and zigzags show.
    owners = {item: group for group in survey.codebook.groups for item in group.items}
    groups = [owners[item] for item in survey.items]
    in_blocks = len(list(groupby(groups))) == len({group.name for group in groups})
    kinds = [(it.name + ": " if in_blocks else "", it.points, shift(it)) for it in groups]
    for (title, points, added), run in groupby(range(len(kinds)), kinds.__getitem__):
        columns = np.array(list(run))
        width = 1 + max(len(str(end + added)) for end in (1, points))
        for start in range(0, len(columns), step := max(1, LINE // width)):
            some = columns[start : start + step]
            ends = dict.fromkeys(survey.items[column] for column in some[[0, -1]])
            line = Line(title + " to ".join(ends), some, added, width)
            yield line._replace(typical="".join(line.cells(typical)))
