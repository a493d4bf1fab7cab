"""Do the items declared reversed run against the rest of their scale, as raw answers must?"""

from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.errors import InputError
from mixbias.survey.codebook import Codebook, Scale
from mixbias.survey.correlations import correlations, standard_errors, without_straight_lines
from mixbias.survey.spelling import listed, shown

# Standard errors beyond which a correlation is not chance, however many items are checked.
CLEAR, SUSPECT = 4.0, 3.0
# Correlations weaker than these arise from agreeing with everything, or from a weak scale.
LEAST_FOR_GROUP, LEAST_FOR_ITEM, LEAST_NEGATIVE = 0.15, 0.25, 0.1
LEAST_LEAD, SHARE_OF_USUAL = 0.05, 0.6


@dataclass(frozen=True)
class Contradiction:
    """Reversed items that go with their scale's other items, and by how much."""

    scale: Scale
    items: list[str]
    correlation: float

    def __str__(self) -> str:
        return (
            f"In {shown(self.scale.name)}, the raw answers to {listed(self.items)} (listed under "
            f"reverse) correlate positively with the other items (r = {self.correlation:.2f})."
        )


def check_keying(answers: Floats, points: Ints, items: list[str], book: Codebook) -> list[str]:
    """Stop if raw answers clearly contradict the `reverse` lists; note lesser doubts."""
    varied = without_straight_lines(answers, points)
    if not book.check_keying or not book.scales or not len(varied):
        return []
    column = {item: index for index, item in enumerate(items)}
    layout = [
        (np.array([column[item] for item in scale.items]), np.isin(scale.items, scale.reverse))
        for scale in book.scales.values()
    ]
    pairs, rows = correlations(varied)
    # Random rows make items agree too, so an agreement counts only if it lasts without them.
    lasting, _ = correlations(_steadier_half(varied / points, layout))
    found, notes = [], []
    for scale, (own, turned) in zip(book.scales.values(), layout, strict=True):
        inside = np.ix_(own, own)
        # Whatever makes unrelated items agree, such as a favourite answer, also lifts these.
        outside = np.delete(pairs[own], own, axis=1)
        background = max(outside.mean(), 0) if outside.size else 0
        contradiction = _contradiction(
            scale, pairs[inside], lasting[inside], rows[inside], turned, background
        )
        if contradiction:
            found.append(contradiction)
        else:
            notes += _doubts(scale, pairs[inside], rows[inside], turned)
    if found:
        raise InputError("\n".join([*map(str, found), _fix(book)]))
    return notes


def _steadier_half(answers: Floats, layout: list[tuple[Ints, Bools]]) -> Floats:
    """Return the rows that vary least among a scale's items of one direction.

    Items of opposite directions are not compared, so the choice favours neither keying.
    """
    given = np.ma.masked_invalid(answers)
    centred = given - given.mean(axis=0)
    sides = [centred[:, own[turned == way]] for own, turned in layout for way in set(turned)]
    residuals = np.ma.hstack([side - side.mean(axis=1, keepdims=True) for side in sides])
    spread = residuals.var(axis=1).filled(np.inf)
    steady: Bools = spread <= np.median(spread)
    return answers[steady]


def _contradiction(
    scale: Scale, pairs: Floats, lasting: Floats, rows: Floats, turned: Bools, background: float
) -> Contradiction | None:
    if turned.all() or not turned.any():
        return None
    alike = np.equal.outer(turned, turned) & ~np.eye(len(turned), dtype=bool)
    usual = pairs[alike].mean() if alike.any() else 0
    singles = [np.arange(len(turned)) == index for index in np.flatnonzero(turned)]

    def contradicts(group: Bools) -> bool:
        least = LEAST_FOR_GROUP if group.sum() > 1 else LEAST_FOR_ITEM
        between = np.ix_(group, ~turned)
        enough = max(least + background / 2, background + LEAST_LEAD, SHARE_OF_USUAL * usual)
        return bool(
            pairs[between].mean() >= enough
            and lasting[between].mean() >= least
            and standard_errors(pairs, rows, group, ~turned) > CLEAR
        )

    wrong = turned if contradicts(turned) else np.any([it & contradicts(it) for it in singles], 0)
    if not wrong.any():
        return None
    names = [item for item, bad in zip(scale.items, wrong, strict=True) if bad]
    return Contradiction(scale, names, pairs[np.ix_(wrong, ~turned)].mean())


def _doubts(scale: Scale, pairs: Floats, rows: Floats, turned: Bools) -> list[str]:
    signs = np.where(turned, -1, 1)
    keyed = pairs * np.outer(signs, signs)
    against = [
        item
        for item, alone in zip(scale.items, np.eye(len(signs), dtype=bool), strict=True)
        if len(signs) > 1
        and keyed[np.ix_(alone, ~alone)].mean() < -LEAST_NEGATIVE
        and standard_errors(keyed, rows, alone, ~alone) < -SUSPECT
    ]
    note = (
        f"As keyed, {listed(against)} correlate{'s' * (len(against) == 1)} negatively with the "
        f"rest of {shown(scale.name)}. Check its reverse list, and whether the file was already "
        "reverse-scored."
    )
    return [note] if against else []


def _fix(book: Codebook) -> str:
    cause = (
        "The codebook's already_reversed turned them round, so the file probably holds raw "
        "answers after all: remove already_reversed."
        if book.already_reversed
        else "If the file was already reverse-scored, add already_reversed = true at the top of "
        "the codebook (or a list of those items), since random rows would otherwise look honest."
    )
    return (
        f"{cause} If the items are not reverse-worded, take them out of reverse. "
        "If the codebook is right as it stands, add check_keying = false at its top."
    )
