"""Who is excluded: by the user's own rules in their order, and then by the detector."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect import longstring
from mixbias.survey import Survey
from mixbias.survey.spelling import counted
from mixbias.survey.table import EMPTY_MARKS

DETECTOR = "flagged"


class Criterion(NamedTuple):
    """A rule's key in the codebook, what it says of a person, and whom it is true of."""

    rule: str
    description: str
    met: Bools


@dataclass(frozen=True, eq=False)
class Exclusions:
    """The steps of exclusion, of which the detector's flag is the last."""

    survey: Survey
    steps: tuple[Criterion, ...]

    @classmethod
    def of(cls, survey: Survey, flagged: Bools) -> Self:
        steps, remaining = [], np.ones(len(survey), dtype=bool)
        for rule, limit in survey.codebook.screening.exclude.items():
            steps.append(Criterion(rule, *RULES[rule](survey, limit, remaining)))
            remaining = remaining & ~steps[-1].met
        return cls(survey, (*steps, Criterion(DETECTOR, "flagged as careless", flagged)))

    @cached_property
    def met(self) -> Bools:
        """(rows, steps)"""
        return np.column_stack([step.met for step in self.steps])

    @property
    def excluded(self) -> Bools:
        return np.asarray(self.met.any(axis=1))

    @property
    def ruled_out(self) -> Bools:
        """The rows that the user's own rules exclude."""
        return np.asarray(self.met[:, :-1].any(axis=1))

    @property
    def final(self) -> int:
        return int((~self.excluded).sum())

    @property
    def overlaps(self) -> pd.DataFrame:
        """How many rows meet both of two rules."""
        rules = [step.rule for step in self.steps]
        return pd.DataFrame(self.met.T @ self.met.astype(int), index=rules, columns=rules)

    @property
    def table(self) -> pd.DataFrame:
        """For each step: who met it, met no other, was also flagged, was removed, and remained."""
        remaining = (~np.logical_or.accumulate(self.met, axis=1)).sum(axis=0)
        return pd.DataFrame(
            {
                "rule": [step.rule for step in self.steps],
                "description": [step.description for step in self.steps],
                "met": self.met.sum(axis=0),
                "only": self.met[self.met.sum(axis=1) == 1].sum(axis=0),
                "also_flagged": self.met[self.met[:, -1]].sum(axis=0),
                "removed": -np.diff(remaining, prepend=len(self.met)),
                "remaining": remaining,
            }
        )

    @cached_property
    def repeated_ids(self) -> list[Ints]:
        """The sets of respondents who share an id, largest first."""
        return _sets(_id_codes(self.survey))

    @cached_property
    def identical_rows(self) -> list[Ints]:
        """The sets of respondents who gave the same answer to every item, largest first."""
        answers = np.nan_to_num(self.survey.answers).astype(np.int16, order="C")
        whole_rows = answers.view(np.dtype((np.void, 2 * answers.shape[1])))[:, 0]
        codes = np.unique(whole_rows, return_inverse=True)[1]
        return _sets(np.where(answers.any(axis=1), codes, -1))

    def notes(self) -> Iterator[str]:
        survey = self.survey
        if (limit := survey.codebook.screening.exclude.get("seconds_below")) is not None:
            recorded = np.nansum(_seconds(survey), axis=1)
            if spared := int(((recorded < limit) & ~(_total_seconds(survey) < limit)).sum()):
                yield (
                    f"The time rule spares {counted(spared, 'row')} with less than {limit:g} "
                    "seconds on record, as a missing time counts as that column's median."
                )


def _sets(codes: Ints) -> list[Ints]:
    """The positions that share each repeated code. A code of -1 is shared with nobody."""
    places = np.flatnonzero((codes >= 0) & (np.bincount(codes + 1)[codes + 1] > 1))
    places = places[np.argsort(codes[places], kind="stable")]
    sets = np.split(places, np.flatnonzero(np.diff(codes[places])) + 1) if len(places) else []
    return sorted(sets, key=lambda each: (-len(each), each[0]))


def _id_codes(survey: Survey) -> Ints:
    ids = pd.Series(survey.ids or [""] * len(survey)).str.strip()
    return pd.factorize(ids.mask(ids.isin(["", *EMPTY_MARKS])))[0]


def _seconds(survey: Survey) -> Floats:
    assert survey.seconds is not None
    return survey.seconds


def _total_seconds(survey: Survey) -> Floats:
    """A timer that failed must not make anyone look fast, so a gap counts as the usual time."""
    pages = pd.DataFrame(_seconds(survey))
    total = pages.fillna(pages.median()).sum(axis=1)
    return total.where(pages.notna().any(axis=1)).to_numpy()


def _duplicate_ids(survey: Survey, _: float, remaining: Bools) -> tuple[str, Bools]:
    """Of the rows with one id, the first that earlier rules left in is kept."""
    codes = np.where(remaining, _id_codes(survey), -1)
    return "repeated an earlier id", pd.Index(codes).duplicated() & (codes >= 0)


def _unfinished(survey: Survey, _: float, remaining: Bools) -> tuple[str, Bools]:
    return "did not finish", np.asarray(survey.unfinished)


def _seconds_below(survey: Survey, limit: float, remaining: Bools) -> tuple[str, Bools]:
    return f"took less than {limit:g} seconds", _total_seconds(survey) < limit


def _failed_checks(survey: Survey, limit: float, remaining: Bools) -> tuple[str, Bools]:
    failed = (np.asarray(survey.checks) == 1).sum(axis=1)
    return f"failed {limit:g} or more attention checks", failed >= limit


def _longstring(survey: Survey, limit: float, remaining: Bools) -> tuple[str, Bools]:
    answers = survey.answers
    if survey.positions is not None:
        shown = np.argsort(survey.positions, axis=1, kind="stable")
        answers = np.take_along_axis(answers, shown, axis=1)
    return f"gave one answer {limit:g} or more times in a row", longstring(answers) >= limit


RULES: dict[str, Callable[[Survey, float, Bools], tuple[str, Bools]]] = {
    "duplicate_ids": _duplicate_ids,
    "unfinished": _unfinished,
    "seconds_below": _seconds_below,
    "failed_checks": _failed_checks,
    "longstring": _longstring,
}
