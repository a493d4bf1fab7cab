"""Who is excluded: by the user's own rules in their order, and then by the detector."""

from collections.abc import Iterator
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


class Criterion(NamedTuple):
    """A rule's key in the codebook, what it says of a person, and whom it is true of."""

    rule: str
    description: str
    met: Bools


@dataclass(frozen=True, eq=False)
class Exclusions:
    """Who is excluded: by the user's own `rules` in their order, and then for being `flagged`."""

    survey: Survey
    rules: tuple[Criterion, ...]
    flagged: Bools

    @classmethod
    def of(cls, survey: Survey, flagged: Bools) -> Self:
        rules, remaining = [], np.ones(len(survey), dtype=bool)
        for rule, limit in survey.codebook.screening.exclude.items():
            rules.append(Criterion(rule, *_applied(rule, limit, survey, remaining)))
            remaining = remaining & ~rules[-1].met
        return cls(survey, tuple(rules), flagged)

    @property
    def steps(self) -> tuple[Criterion, ...]:
        return *self.rules, Criterion("flagged", "flagged as careless", self.flagged)

    @cached_property
    def met(self) -> Bools:
        """Whether each row meets each step's criterion: (rows, steps)."""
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
                "also_flagged": self.met[self.flagged].sum(axis=0),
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
        if limit := self.survey.codebook.screening.exclude.get("seconds_below"):
            seconds = np.asarray(self.survey.seconds)
            fast_on_record, fast = np.nansum(seconds, axis=1) < limit, _total(seconds) < limit
            if spared := int((fast_on_record & ~fast).sum()):
                yield (
                    f"The time rule spares {counted(spared, 'row')} with less than {limit:g} "
                    "seconds on record, as a missing time counts as that column's median."
                )


def _applied(rule: str, limit: float, survey: Survey, remaining: Bools) -> tuple[str, Bools]:
    """What a rule says of a person, and who meets it. The codebook has checked its columns."""
    match rule:
        case "duplicate_ids":  # Of the rows with one id, the first that is still in is kept.
            codes = np.where(remaining, _id_codes(survey), -1)
            return "repeated an earlier id", pd.Index(codes).duplicated() & (codes >= 0)
        case "unfinished":
            return "did not finish", np.asarray(survey.unfinished)
        case "seconds_below":
            return f"took less than {limit:g} seconds", _total(np.asarray(survey.seconds)) < limit
        case "failed_checks":
            failed = (np.asarray(survey.checks) == 1).sum(axis=1)
            return f"failed {limit:g} or more attention checks", failed >= limit
        case "longstring":
            longest = longstring(_as_shown(survey))
            return f"gave one answer {limit:g} or more times in a row", longest >= limit
    raise NotImplementedError(rule)


def _sets(codes: Ints) -> list[Ints]:
    """The positions that share each repeated code. A code of -1 is shared with nobody."""
    places = np.flatnonzero((codes >= 0) & (np.bincount(codes + 1)[codes + 1] > 1))
    places = places[np.argsort(codes[places], kind="stable")]
    sets = np.split(places, np.flatnonzero(np.diff(codes[places])) + 1) if len(places) else []
    return sorted(sets, key=lambda each: (-len(each), each[0]))


def _id_codes(survey: Survey) -> Ints:
    ids = pd.Series(survey.ids or [""] * len(survey)).str.strip()
    return pd.factorize(ids.mask(ids.isin(["", *EMPTY_MARKS])))[0]


def _total(seconds: Floats) -> Floats:
    """A timer that failed must not make anyone look fast, so a gap counts as the usual time."""
    pages = pd.DataFrame(seconds)
    total = pages.fillna(pages.median()).sum(axis=1)
    return total.where(pages.notna().any(axis=1)).to_numpy()


def _as_shown(survey: Survey) -> Floats:
    """Each row's answers in the order in which it saw the items."""
    if survey.positions is None:
        return survey.answers
    order = np.argsort(survey.positions, axis=1, kind="stable")
    return np.take_along_axis(survey.answers, order, axis=1)
