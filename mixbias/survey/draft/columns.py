"""The columns that could be items, in blocks of like names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from mixbias.errors import InputError
from mixbias.survey.correlations import sampled_rows
from mixbias.survey.display_order import DISPLAY_ORDER
from mixbias.survey.spelling import name_key, value_key
from mixbias.survey.table import Coding, Table
from mixbias.survey.variables import is_gap, is_sentinel
from mixbias.survey.vocabulary import is_no_answer

MOST_VALUES, MOST_LABELS = 210, 15
# The patterns below take a time that grows with the square of a name's length.
LONGEST_NAME = 2_000
# Timers, free text, and REDCap's own columns and tick boxes.
NEVER_ITEMS = re.compile(
    r"\b(click|page submit|duration|seconds|latency|timing|timer|elapsed?|rt|text|comments?"
    r"|e ?mail|name|complete$|\d time$)\b|^(group )?time \d{3,}$"
)
CHECK_NAME = re.compile(r"\b(attention|attn|check|catch|imc|bogus|instructed|trap)\b")
POSITION_WORDS = ("position", "pos", "order")
TICK_BOX = re.compile(r"___\w+$")
# A numbered block may still be about one of these, as time_pressure_1 to time_pressure_5 are.
SELDOM_ITEMS = re.compile(
    r"\b(id|row|index|status|progress|finished|date|time|year|month|day|page|lastpage|seed|wave"
    r"|language|consent|screening|condition|group|arm|site|attention|check|flag|random|weight"
    r"|total|sum|mean|avg|score|age|gender|sex|race|ethnicity|edu|educ|education|income|marital"
    r"|married|religion|country|region|state|zip|urban|employment|occupation|children|hand"
    r"|orientation|voted|familysize|engnat|source|phone|address|ip)\b"
)
BRACKETED = re.compile(r"(.+?)\s*(?:\[.+\]| - .+)")
MARKED_REVERSED = re.compile(r"((?<=\d) ?| )(r|rev|reversed?|recoded?)$")
# What tells one item of a block from the next: a number, or a letter after a number.
COUNTER = re.compile(r"\d+|(?<=\d)[a-z]\b|(?<=\d )[a-z]\b")
WAVE = re.compile(r"(\b|(?<=\d))(t|w|wave|time) ?$")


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
    labels: dict[str | float, str]

    @cached_property
    def answers(self) -> Counter[str | float]:
        """The counts without the labels that mean no answer."""
        labels = self.spellings | self.labels
        return Counter({k: n for k, n in self.counts.items() if not is_no_answer(labels[k])})

    @cached_property
    def codes(self) -> list[float]:
        """The numbers that are given or labelled as answers, without those such as -99."""
        keys = {*self.answers, *(key for key, it in self.labels.items() if not is_no_answer(it))}
        return sorted(key for key in keys if isinstance(key, float) and not is_sentinel(key))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the answers are numbers, bar the odd slip."""
        numbers = sum(count for key, count in self.answers.items() if isinstance(key, float))
        return numbers >= 0.98 * self.answers.total()


@dataclass(frozen=True)
class Block:
    """Columns whose names share a `stem` ("" if none), and the like-named that are unusable."""

    stem: str
    columns: list[Column]
    unusable: list[str]


def find_blocks(table: Table) -> list[Block]:
    """Return the blocks, in the file's order. Neighbours without like names form one too."""
    names = {at: name for at, name in enumerate(table.columns) if _may_be_item(table, at)}
    templates = _templates(table, names)
    sizes = Counter(templates.values())
    groups = defaultdict(list)
    for position, name in names.items():
        template = templates[position] if sizes[templates[position]] > 1 else ""
        numbered = template and sizes[template] > 2 and re.search(r"\d", name)
        about_the_person = SELDOM_ITEMS.fullmatch(name_key(table.wording(position)))
        if not about_the_person and (numbered or not is_named(SELDOM_ITEMS, name)):
            groups[template].append(position)
    blocks = []
    for stem, positions in groups.items():
        found = {position: read_column(table, position) for position in positions}
        if stem:
            unusable = [names[position] for position, column in found.items() if column is None]
            blocks.append(Block(stem, list(filter(None, found.values())), unusable))
        else:
            blocks += [
                Block("", run, []) for run in _runs(table, list(filter(None, found.values())))
            ]
    return sorted((it for it in blocks if it.columns), key=lambda it: it.columns[0].position)


def is_named(pattern: re.Pattern[str], name: str) -> bool:
    """Whether a short name has one of the words. A whole question may mention anything."""
    words = name_key(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", name))
    return len(name.split()) <= 3 and bool(pattern.search(words))


def read_column(table: Table, position: int) -> Column | None:
    """Return a column, unless it holds decimals, free text or no answers."""
    try:
        values, index = table.distinct(position)
    except InputError:  # A task's trials, in a file with a row for each answer.
        return None
    if len(values) > MOST_VALUES:
        return None
    declared = table.codings.get(position, Coding())
    keys = ["" if is_gap(value, set(), declared) else value_key(value) for value in values]
    counts: Counter[str | float] = Counter()
    spellings: dict[str | float, str] = {}
    for key, value, count in zip(keys, values, np.bincount(index).tolist(), strict=True):
        if key != "":
            counts[key] += count
            spellings.setdefault(key, " ".join(value.split()))
    words = sum(isinstance(key, str) for key in counts)
    if words > MOST_LABELS or any(isinstance(key, float) and key % 1 for key in counts):
        return None
    labels = {key: it for key, it in declared.labels.items() if not declared.is_missing(key)}
    sample = index[sampled_rows(len(table))]
    column = Column(position, table.columns[position], keys, sample, counts, spellings, labels)
    return column if column.answers else None


def _may_be_item(table: Table, position: int) -> bool:
    name = table.columns[position]
    if not 0 < len(name) <= LONGEST_NAME or table.positions(name) != [position]:
        return False
    item, _, suffix = name.rpartition("_")
    if suffix.lower() in POSITION_WORDS and item in table:
        return False
    return not (is_named(NEVER_ITEMS, name) or TICK_BOX.search(name) or DISPLAY_ORDER.match(name))


def _templates(table: Table, names: dict[int, str]) -> dict[int, str]:
    """Return each name with # for its counter. Of two counters, neighbours differ in the item's."""
    options = {position: list(_options(table, position)) for position in names}
    sizes = Counter(it for templates in options.values() for it in templates)
    neighbours = Counter(
        it for at, templates in options.items() for it in templates if it in options.get(at + 1, ())
    )
    return {
        position: max(templates, key=lambda it: (neighbours[it] > 1, sizes[it]), default="")
        for position, templates in options.items()
    }


def _options(table: Table, position: int) -> Iterator[str]:
    name = table.columns[position]
    key = MARKED_REVERSED.sub("", name_key(name))
    if table.header.questions and table.header.questions[position]:
        yield table.header.questions[position]
    elif match := BRACKETED.fullmatch(name):
        yield match[1]
    elif counters := list(COUNTER.finditer(key)) * (len(name.split()) <= 3):
        others = [it for it in counters if not WAVE.search(key, 0, it.start())]
        for counter in reversed(others or counters):
            yield f"{key[: counter.start()]}#{key[counter.end() :]}"
    elif match := re.fullmatch(r"(\S+?)[_.]\S+", name):
        yield name_key(match[1])


def _runs(table: Table, columns: list[Column]) -> Iterator[list[Column]]:
    ranks = np.cumsum(list(map(bool, table.columns)))
    for _, run in groupby(enumerate(columns), lambda it: ranks[it[1].position] - it[0]):
        yield [column for _, column in run]
