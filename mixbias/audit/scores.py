"""A survey as it is analysed: keyed answers in the codebook's units, scores and other columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats, Ints
from mixbias.errors import InputError
from mixbias.survey import Scale, Survey
from mixbias.survey.spelling import name_key, shown, suggestion

# The columns of scored.csv that are not the survey's.
RESERVED = ("row", "id", "weight", "excluded", "reason")


def scale_score(keyed: Floats) -> Floats:
    """The mean of a row's keyed answers, if it has at least half of them."""
    answered = np.isfinite(keyed).sum(axis=1)
    enough = 2 * answered >= keyed.shape[1]
    return np.where(enough, np.nansum(keyed, axis=1) / np.maximum(answered, 1), np.nan)


def shift(scale: Scale) -> int:
    """What to add to an answer of 1..points to give it in the codebook's range."""
    return 0 if scale.origin is None else scale.origin - 1


def level_order(level: Any) -> Any:
    """The key that sorts a column's values as R does: text alphabetically, in any letter case."""
    return level.casefold() if isinstance(level, str) else level


@dataclass(frozen=True, eq=False)
class Scores:
    """A row for each respondent, and then a second one for each who gave up part-way.

    The second lacks the answers that `after_onset` (respondents, items) marks. So the sample as
    observed and as corrected are two weightings of one table.
    """

    survey: Survey
    after_onset: Bools

    @cached_property
    def respondent(self) -> Ints:
        """For each row, the respondent whose it is."""
        return np.append(np.arange(len(self.survey)), np.flatnonzero(self.after_onset.any(axis=1)))

    @cached_property
    def corrected_rows(self) -> Ints:
        """For each respondent, the row that the correction reads."""
        rows = np.arange(len(self.survey))
        rows[self.respondent[len(rows) :]] = np.arange(len(rows), len(self.respondent))
        return rows

    @cached_property
    def answers(self) -> Floats:
        whole, gave_up = self.survey.answers, self.respondent[len(self.survey) :]
        early = np.where(self.after_onset[gave_up], np.nan, whole[gave_up])
        return np.vstack([whole, early]) if len(early) else whole

    def keyed(self, scale: str) -> Floats:
        return self.survey.keyed(scale, self.answers) + shift(self.survey.scales[scale])

    @cached_property
    def of_scales(self) -> dict[str, Floats]:
        return {name: scale_score(self.keyed(name)) for name in self.survey.scales}

    def items(self) -> Iterator[tuple[str, Floats]]:
        """Each item as keyed. One that two scales key differently comes twice."""
        survey, seen = self.survey, set()
        for group in survey.codebook.groups:
            for item in group.items:
                if (key := (item, item in group.reverse)) not in seen:
                    seen.add(key)
                    answers = self.answers[:, survey.items.index(item)]
                    keyed = group.points + 1 - answers if item in group.reverse else answers
                    yield item, keyed + shift(group)

    def own_name(self, name: str) -> str | None:
        """The codebook's spelling of a scale or item, or None for another column."""
        names = [*self.survey.scales, *self.survey.items]
        if name in names:
            return name
        if name in self.survey.table.columns:
            return None
        return next((each for each in names if name_key(each) == name_key(name)), None)

    def variable(self, name: str) -> NDArray[Any]:
        """A scale's score, a keyed item or another column: numbers, or text with "" for a gap."""
        if (own := self.own_name(name)) is None:
            if name not in self.survey.table:
                near = suggestion(name, [*self.survey.scales, *self.survey.table.columns])
                raise InputError(f"There is no scale or column {shown(name)}.{near}")
            return self.survey.variable(name)[self.respondent]
        if own in self.of_scales:
            return self.of_scales[own]
        return next(answers for item, answers in self.items() if item == own)

    def table(self, others: Iterable[str]) -> pd.DataFrame:
        """The items, the scores and `others`. A name that is taken gets .1 after it, as in R."""
        scales = self.survey.scales
        # An item that is a scale by itself, under its own name, is listed once.
        items = [
            (name, answers)
            for name, answers in self.items()
            if name not in scales or scales[name].items != (name,)
        ]
        rest = [(it, self.variable(it)) for it in dict.fromkeys(others) if not self.own_name(it)]
        taken = set(RESERVED)
        scores, items, rest = (
            [(_untaken(name, taken), values) for name, values in part]
            for part in (self.of_scales.items(), items, rest)
        )
        return pd.DataFrame(dict(items + scores + rest)).replace({"": None})


def _untaken(name: str, taken: set[str]) -> str:
    free, count = name, 0
    while free in taken:
        count += 1
        free = f"{name}.{count}"
    taken.add(free)
    return free
