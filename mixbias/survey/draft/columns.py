"""Which columns could be items, and which belong together."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mixbias.survey.coding import EMPTY_MARKS
from mixbias.survey.correlations import sampled_rows
from mixbias.survey.order import MOST_LIKERT_POINTS
from mixbias.survey.spelling import name_key, value_key
from mixbias.survey.table import Coding, Table
from mixbias.survey.vocabulary import is_no_answer

MOST_SLIDER_VALUES = 210
# The patterns below take a time that grows with the square of a name's length.
LONGEST_NAME = 2_000
NEVER_ITEMS = re.compile(
    r"\b(click|page submit|duration|seconds|latency|timing|timer|elapsed?|rt|text|comments?"
    r"|e ?mail|name|complete$)\b"
)
# REDCap's column for one box of a "tick all that apply" question.
TICK_BOX = re.compile(r"___\w+$")
# A numbered block may still be about one of these, as time_pressure_1 to time_pressure_5 are.
SELDOM_ITEMS = re.compile(
    r"\b(id|row|index|status|progress|finished|date|time|year|month|day|page|lastpage|seed|wave"
    r"|language|consent|screening|condition|group|order|attention|check|catch|flag|random|weight"
    r"|total|sum|mean|avg|score|age|gender|sex|race|ethnicity|edu|educ|education|income|marital"
    r"|married|religion|country|region|state|zip|urban|employment|occupation|children|hand"
    r"|orientation|voted|familysize|engnat|source|phone|address|ip)\b"
)
# A name's last number, what follows it, and a mark for reversal: Q12A, bfi_3r, Grid[SQ004].
NUMBERED = re.compile(r"(.*?)\d+ ?(?:r|rev|reversed?|([a-z]{0,4}))")
BRACKETED = re.compile(r"(.+?)\s*(?:\[.+\]| - .+)")
MARKED_REVERSED = re.compile(r"(\d ?| )(r|rev|reversed?|recoded?)$")
USUAL_MISSING = re.compile(r"-\d+|[789]|(\d)\1+|9+[5678]")


@dataclass(frozen=True, eq=False)
class Column:
    """A column with few values, each known by its `value_key`.

    `keys` holds each distinct cell's key ("" for a gap) and `index` the sampled rows' cells.
    """

    position: int
    name: str
    keys: list[str | float]
    index: NDArray[np.int32]
    counts: Counter[str | float]
    spellings: dict[str | float, str]
    declared: Coding

    def label(self, key: str | float) -> str:
        """Return the file's label for a code, or the cell's own text."""
        return self.declared.labels.get(key) or self.spellings[key]

    @cached_property
    def answers(self) -> Counter[str | float]:
        """The counts without values that look like no answer."""
        counts = Counter({k: n for k, n in self.counts.items() if not is_no_answer(self.label(k))})
        far = far_codes(counts)
        return Counter({key: count for key, count in counts.items() if key not in far})

    @property
    def is_numeric(self) -> bool:
        """Whether the answers are numbers, bar the odd slip."""
        answers = self.answers
        numbers = sum(count for key, count in answers.items() if isinstance(key, float))
        return numbers >= 0.98 * answers.total()


def far_codes(counts: Counter[str | float]) -> set[float]:
    """Return the numbers that lie apart from the rest, as codes for missing answers do."""
    codes = sorted(key for key in counts if isinstance(key, float))
    far = set()
    for end in (0, -1):
        for size in range(min(4, len(codes) - 2), 0, -1):
            outer, rest = (
                (codes[:size], codes[size:]) if end == 0 else (codes[-size:], codes[:-size])
            )
            gap, width = abs(rest[end] - outer[-1 - end]), rest[-1] - rest[0]
            step = width / (len(rest) - 1)
            usual = all(USUAL_MISSING.fullmatch(f"{code:g}") for code in outer)
            rare = sum(counts[code] for code in outer) < 0.01 * counts.total()
            if (usual and gap >= 2 * step and (width < 20 or gap > 20)) or (rare and gap > width):
                far.update(outer)
                codes = rest
                break
    return far


def stems(table: Table) -> dict[tuple[str, str], list[Column]]:
    """Return likely items by the start and end that their names share; ("", "") for none."""
    rows = sampled_rows(len(table))
    found = defaultdict(list)
    for position, name in enumerate(table.columns):
        usable = 0 < len(name) <= LONGEST_NAME and table.positions(name) == [position]
        usable = usable and not _named(NEVER_ITEMS, name) and not TICK_BOX.search(name)
        if usable and (column := _column(table, position, rows)):
            found[_stem(table, position)].append(column)
    result = defaultdict(list)
    for stem, columns in found.items():
        for column in columns:
            wording = table.header.aliases[column.position][0] if table.header.aliases else ""
            numbered = len(columns) > 2 and re.search(r"\d", column.name)
            doubtful = _named(SELDOM_ITEMS, column.name) and not numbered
            if not doubtful and not SELDOM_ITEMS.fullmatch(name_key(wording)):
                result[stem if len(columns) > 1 else ("", "")].append(column)
    return result


def id_column(table: Table) -> str | None:
    """Return the first column that is named like an identifier and never repeats."""
    for position, name in enumerate(table.columns):
        named = re.fullmatch(
            r"((response|respondent|participant|subject|case) ?)?id", name_key(name)
        )
        if named and len(table.distinct(position)[0]) == len(table):
            return name
    return None


def _named(pattern: re.Pattern[str], name: str) -> bool:
    """Whether a short name has one of the words. A whole question may mention anything."""
    words = name_key(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", name))
    return len(name.split()) <= 3 and bool(pattern.search(words))


def _column(table: Table, position: int, rows: NDArray[np.intp]) -> Column | None:
    values, index = table.distinct(position)
    if len(values) > MOST_SLIDER_VALUES:
        return None
    declared = table.codings.get(position, Coding())
    keys = ["" if value.strip() in EMPTY_MARKS else value_key(value) for value in values]
    keys = ["" if declared.is_missing(key) else key for key in keys]
    counts: Counter[str | float] = Counter()
    spellings: dict[str | float, str] = {}
    for key, value, count in zip(keys, values, np.bincount(index).tolist(), strict=True):
        if key != "":
            counts[key] += count
            spellings.setdefault(key, " ".join(value.split()))
    words = sum(isinstance(key, str) for key in counts)
    if words > MOST_LIKERT_POINTS + 3 or any(isinstance(it, float) and it % 1 for it in counts):
        return None
    column = Column(
        position, table.columns[position], keys, index[rows], counts, spellings, declared
    )
    return column if len(column.answers) > 1 else None


def _stem(table: Table, position: int) -> tuple[str, str]:
    name = table.columns[position]
    if table.header.questions and table.header.questions[position]:
        return table.header.questions[position], ""
    if match := BRACKETED.fullmatch(name):
        return match[1], ""
    key = name_key(name)
    if " " not in name.strip() or len(key.split()) <= 3:
        if match := NUMBERED.fullmatch(key):
            return match[1].strip() or "items", match[2] or ""
        if match := re.fullmatch(r"(.+?)[_.].+", name):
            return name_key(match[1]), ""
    return "", ""
