"""The codebook: which columns are items, how they are coded, and which scales they form.

The classes are the file's format. msgspec checks keys and types, and each class checks the rest.
"""

from collections import Counter
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta, Struct, convert
from msgspec.structs import force_setattr

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.spelling import listed, shown, suggestion, value_key

# Version 2 only adds keys, so one reader serves both.
FORMAT_VERSION = 2
type Code = bool | int | float | str
type Codes = tuple[Code, ...]
type SomeCodes = Annotated[Codes, Meta(min_length=1)]


class Section(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """A table of the codebook, in which a misspelt key is an error."""


class Scale(Section, frozen=True):
    """Items that share their options: a `[scales.NAME]` or `[unscored.NAME]` of the codebook.

    Attributes
    ----------
    items, reverse : tuple of str
        The items' columns, and those of the reverse-worded ones.
    range : (int, int) or None
        The lowest and highest code, unless the levels were listed.
    levels : tuple of tuples
        Each option's spellings, from the lowest option to the highest.
    missing : tuple
        The codes that mean no answer, with those at the top of the codebook.
    """

    name: str
    items: Annotated[tuple[str, ...], Meta(min_length=1)]
    range: tuple[int, int] | None = None
    levels: tuple[SomeCodes, ...] = ()
    reverse: tuple[str, ...] = ()
    missing: Codes = ()

    def __post_init__(self) -> None:
        if bool(self.range) == bool(self.levels):
            raise InputError(
                "Give either range = [lowest, highest] or levels = [the codes or labels from "
                "lowest to highest], and not both."
            )
        if self.range:
            low, high = self.range
            if low >= high:
                raise InputError("Give range the lowest code, then the highest, or list levels.")
            check_limit("scale points", high - low + 1)
            force_setattr(self, "levels", tuple((code,) for code in range(low, high + 1)))
        check_limit("scale points", self.points)
        if self.points < 2 or "" in self.coding:
            raise InputError("Give at least two levels, and no empty level: that is a gap.")
        codes = [value_key(code) for level in self.levels for code in level]
        for key, values in (("items", self.items), ("reverse", self.reverse), ("levels", codes)):
            if repeats := [value for value, count in Counter(values).items() if count > 1]:
                raise InputError(f"It has {listed(repeats)} twice in {key}. List each once.")
        if strays := [item for item in self.reverse if item not in self.items]:
            raise InputError(
                f"It reverses {shown(strays[0])}, which is not among its items."
                + (suggestion(strays[0], self.items) or " Add it there, or remove it from reverse.")
            )
        if both := [code for code in self.missing if value_key(code) in self.coding]:
            raise InputError(
                f"It has {listed(both)} both as an answer and as a missing code. Change its range "
                "or levels, or put `missing` under only the scales where the code means a gap."
            )

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        # A copy is checked again, so it must not get both a range and the levels made from it.
        levels = () if self.range else self.levels
        return type(self), (self.name, self.items, self.range, levels, self.reverse, self.missing)

    @property
    def points(self) -> int:
        """The number of response options."""
        return len(self.levels)

    @property
    def origin(self) -> int | None:
        """The lowest code of a range, or None if the levels were listed."""
        return self.range[0] if self.range else None

    @property
    def is_reversed(self) -> Bools:
        """Which of the items are reverse-worded."""
        return np.array([item in self.reverse for item in self.items])

    @cached_property
    def coding(self) -> dict[str | float, int]:
        """The answer, 1..points, that each `value_key` stands for."""
        levels = enumerate(self.levels, start=1)
        return {value_key(code): answer for answer, level in levels for code in level}


class Exclude(Section, frozen=True):
    """The user's own rules for excluding people."""

    duplicate_ids: bool = False
    unfinished: bool = False
    seconds_below: Annotated[float, Meta(gt=0)] | None = None
    failed_checks: Annotated[int, Meta(ge=1)] | None = None
    longstring: Annotated[int, Meta(ge=2)] | None = None


class Screening(Section, frozen=True):
    """The columns that tell how people answered, with each attention check's passing answers.

    `exclude` holds the rules of `Exclude` that are switched on, in their written order.
    """

    seconds: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    group: str | None = None
    checks: dict[str, Codes] = {}
    exclude: dict[str, Any] = {}

    def __post_init__(self) -> None:
        rules = convert(self.exclude, Exclude, strict=False)
        switched_on = {rule: limit for rule in self.exclude if (limit := getattr(rules, rule))}
        force_setattr(self, "exclude", switched_on)
        if empty := [name for name, passing in self.checks.items() if not passing]:
            raise InputError(f"List the answers that pass the check {shown(empty[0])}, as in [3].")
        if rules.seconds_below and not self.seconds:
            raise InputError("It has seconds_below. Name the seconds under [screening].")
        if (rules.failed_checks or 0) > len(self.checks):
            raise InputError(f"Lower failed_checks: [screening.checks] lists {len(self.checks)}.")


class Analyses(Section, frozen=True):
    """The user's own models and comparisons, and the missing codes of their other columns."""

    models: tuple[str, ...] = ()
    compare: tuple[str, ...] = ()
    missing: dict[str, Codes] = {}

    def __post_init__(self) -> None:
        for model in self.models:
            sides = [side.strip() for side in model.split("~")]
            if len(sides) != 2 or "" in sides:
                raise InputError(
                    f"The model {shown(model)} needs an outcome, a ~ and its predictors, "
                    'as in "accuracy ~ mania + age".'
                )


class Codebook(Section, frozen=True):
    """A checked codebook, as `read_codebook` returns it.

    Attributes
    ----------
    scales, unscored : dict of Scale
        The scales, and the groups of items that serve only for detection.
    screening, analyses
        Those tables of the file. Every other key of the file is an attribute too.
    """

    scales: dict[str, Scale] = {}
    unscored: dict[str, Scale] = {}
    missing: Codes = ()
    id: str | None = None
    already_reversed: bool | tuple[str, ...] = False
    check_keying: bool = True
    header_rows: Annotated[int, Meta(ge=1, le=10)] | None = None
    sheet: str | None = None
    encoding: str | None = None
    confirm: tuple[str, ...] = ()
    draft: bool = False
    screening: Screening = Screening()
    analyses: Analyses = Analyses()

    def __post_init__(self) -> None:
        if not self.groups and not self.confirm:
            raise InputError(
                "It names no items. Add a [scales.NAME] table with items and range, or draft a "
                "codebook with `mixbias init FILE`."
            )
        check_limit("items", len(self.items))
        if "duplicate_ids" in self.screening.exclude and self.id is None:
            raise InputError('It has duplicate_ids. Add id = "COLUMN" at the top of the file.')
        if strays := self.stored_reversed.difference(self.items):
            raise InputError(f"already_reversed names {listed(sorted(strays))}: not an item.")
        if self.already_reversed and not self.stored_reversed:
            raise InputError("It has already_reversed, but no scale has a reverse list. Add them.")
        for item, (first, *others) in self.groups_of.items():
            for other in others:
                both = f"The item {shown(item)} is in {listed([first.name, other.name])}"
                if other.coding != first.coding:
                    raise InputError(f"{both}, whose ranges or levels differ. Give both the same.")
                reversed_once = (item in first.reverse) != (item in other.reverse)
                if reversed_once and self.already_reversed is True:
                    raise InputError(
                        f"{both}, but reversed in only one, so already_reversed = true is "
                        "ambiguous. List the columns stored reversed, as already_reversed = [...]."
                    )

    @property
    def groups(self) -> list[Scale]:
        """The scales, then the unscored groups."""
        return [*self.scales.values(), *self.unscored.values()]

    @cached_property
    def groups_of(self) -> dict[str, list[Scale]]:
        """The groups that each item is in."""
        found: dict[str, list[Scale]] = {}
        for group in self.groups:
            for item in group.items:
                found.setdefault(item, []).append(group)
        return found

    @property
    def items(self) -> list[str]:
        """Every item, once."""
        return list(self.groups_of)

    @cached_property
    def stored_reversed(self) -> set[str]:
        """The items that the file holds reverse-scored."""
        if self.already_reversed is True:
            return {item for group in self.groups for item in group.reverse}
        return set(self.already_reversed or ())
