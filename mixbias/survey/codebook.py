"""The codebook: which columns are items, how they are coded, and which scales they form."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from mixbias.survey.spelling import value_key

Code: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Scale:
    """Items that share their response options.

    `levels` runs from lowest to highest, and holds each level's spellings. `origin` is the lowest
    code if the levels were given as a range, and None if they were listed.
    """

    name: str
    items: tuple[str, ...]
    levels: tuple[tuple[Code, ...], ...]
    origin: int | None
    reverse: tuple[str, ...]
    missing: tuple[Code, ...]

    @property
    def points(self) -> int:
        """The number of response options."""
        return len(self.levels)

    @cached_property
    def coding(self) -> dict[str | float, int]:
        """The answer, 1..points, that each `value_key` stands for."""
        levels = enumerate(self.levels, start=1)
        return {value_key(code): answer for answer, level in levels for code in level}


@dataclass(frozen=True)
class Screening:
    """The columns that tell how people answered, and the user's own rules for excluding them.

    `checks` holds each attention check's passing answers. `exclude` holds the rules that are
    switched on, in the order in which they were written.
    """

    seconds: tuple[str, ...]
    order: tuple[str, ...]
    group: str | None
    checks: Mapping[str, tuple[Code, ...]]
    exclude: Mapping[str, float]


@dataclass(frozen=True)
class Analyses:
    """The user's own models and comparisons, and the missing codes of their other columns."""

    models: tuple[str, ...]
    compare: tuple[str, ...]
    missing: Mapping[str, tuple[Code, ...]]


@dataclass(frozen=True)
class Codebook:
    """A checked codebook. `unscored` holds the groups of items that belong to no scale.

    `confirm` holds a draft's open questions.
    """

    scales: Mapping[str, Scale]
    unscored: Mapping[str, Scale]
    id: str | None
    already_reversed: tuple[str, ...]
    check_keying: bool
    draft: bool
    header_rows: int | None
    sheet: str | None
    encoding: str | None
    missing: tuple[Code, ...]
    confirm: tuple[str, ...]
    screening: Screening
    analyses: Analyses

    @property
    def groups(self) -> list[Scale]:
        """The scales, then the unscored groups."""
        return [*self.scales.values(), *self.unscored.values()]

    @property
    def items(self) -> list[str]:
        """Every item, once."""
        return list(dict.fromkeys(item for group in self.groups for item in group.items))
