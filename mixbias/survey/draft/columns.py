"""Columns with few values, of which some may be items."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Ints
from mixbias.survey.codebook import Code
from mixbias.survey.sampling import sampled_rows
from mixbias.survey.spelling import value_key
from mixbias.survey.table import Table
from mixbias.survey.variables import is_gap, is_sentinel
from mixbias.survey.vocabulary import is_no_answer

MOST_VALUES, MOST_LABELS = 210, 15
# With fewer answers beside the commonest, one column may follow from another by chance.
FEWEST_VARIED = 10


class Mode(NamedTuple):
    """The commonest answer, as the file spells it, and its share."""

    answer: Code
    share: float


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct cell's `value_key` ("" for a gap), and the sampled rows' `index` among them."""

    position: int
    name: str
    keys: list[str | float]
    index: Ints
    counts: Counter[str | float]
    spellings: dict[str | float, Code]
    labels: dict[str | float, str]

    @cached_property
    def answers(self) -> Counter[str | float]:
        """The counts without the labels that mean no answer, and codes such as -99."""
        return Counter({key: n for key, n in self.counts.items() if self._is_answer(key)})

    @cached_property
    def codes(self) -> list[float]:
        """The numbers that are given or labelled as answers."""
        keys = filter(self._is_answer, {*self.counts, *self.labels})
        return sorted(key for key in keys if isinstance(key, float))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the answers are numbers, bar the odd slip."""
        return sum(self.answers[code] for code in self.codes) >= 0.98 * self.answers.total()

    @property
    def mode(self) -> Mode:
        key, count = self.answers.most_common(1)[0]
        return Mode(self.spellings[key], count / self.answers.total())

    @cached_property
    def pattern(self) -> Ints:
        """For each sampled row, the first row with the same answer: the same for a recoding."""
        kinds = np.array([self.keys.index(it) if it in self.answers else -1 for it in self.keys])
        _, first, inverse = np.unique(kinds[self.index], return_index=True, return_inverse=True)
        return first[inverse]

    def _is_answer(self, key: str | float) -> bool:
        is_code = isinstance(key, float) and is_sentinel(key) and len(self.counts) <= MOST_LABELS
        return not is_code and not is_no_answer(self.labels.get(key, str(key)))


def read_column(table: Table, position: int) -> Column | None:
    """Return a column, unless it holds decimals, free text or no answers."""
    cells, index = table.distinct(position)
    if len(cells) > MOST_VALUES:
        return None
    declared = table.coding(position)
    keys = ["" if is_gap(cell, set(), declared) else value_key(cell) for cell in cells]
    counts, spellings = Counter[str | float](), dict[str | float, Code]()
    for key, cell, count in zip(keys, cells, np.bincount(index).tolist(), strict=True):
        if key != "":
            counts[key] += count
            spellings.setdefault(key, " ".join(cell.split()) if isinstance(key, str) else int(key))
    numbers = [key for key in counts if isinstance(key, float)]
    if len(counts) - len(numbers) > MOST_LABELS or any(number % 1 for number in numbers):
        return None
    name, sample = table.columns[position], index[sampled_rows(len(table))]
    column = Column(position, name, keys, sample, counts, spellings, declared.answers)
    return column if column.answers else None


def find_copies(columns: list[Column]) -> Iterator[int]:
    """Yield the columns that follow from one whose name they hold, or repeat an earlier one."""
    varied = [it for it in columns if it.answers.total() * (1 - it.mode.share) >= FEWEST_VARIED]
    seen = set()
    for column in varied:
        sources = (it for it in varied if it is not column and it.name in column.name)
        derived = any((column.pattern[it.pattern] == column.pattern).all() for it in sources)
        if derived or (len(column.answers) > 2 and column.pattern.tobytes() in seen):
            yield column.position
        else:
            seen.add(column.pattern.tobytes())
