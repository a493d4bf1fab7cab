"""Checks that a codebook and its data agree. Clear evidence stops a run; less makes a note."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.errors import InputError
from mixbias.survey.codebook import Codebook, Scale
from mixbias.survey.evidence import (
    MOST_LIKERT_POINTS,
    Correlations,
    is_cyclic,
    is_straight,
    reordering,
    sampled_rows,
)
from mixbias.survey.spelling import listed, shown
from mixbias.survey.table import Coding
from mixbias.survey.vocabulary import is_no_answer, is_out_of_order

# Standard errors beyond which a correlation is not chance, however many items are checked.
CLEAR, SUSPECT = 4.0, 3.0
# Correlations weaker than these arise from agreeing with everything, or from a weak scale.
LEAST_FOR_GROUP, LEAST_FOR_ITEM, LEAST_LEAD, SHARE_OF_USUAL = 0.15, 0.25, 0.05, 0.6
# An unused code is no accident when the codes on both sides are each used this often.
BUSY = 12
LEVELS_FIX = (
    "Replace range with levels = [the codes from lowest to highest answer], and list under "
    "missing any code that is no answer. Listing the codes in their present order confirms it."
)


def check_answers(answers: Floats, used: dict[str, set[int]], book: Codebook) -> Iterator[str]:
    """Yield notes, or stop. `used` holds each column's item, and the answers given to it."""
    column = {item: at for at, item in enumerate(used)}
    points = np.array([book.groups_of[item][0].points for item in used])
    sample = answers[sampled_rows(*answers.shape)]
    sample = sample[~is_cyclic(sample)]
    layout = [
        (np.array([column[item] for item in it.items]), np.isin(it.items, it.reverse))
        for it in book.groups
    ]
    if book.check_keying and len(varied := sample[~is_straight(sample, points)]):
        yield from _keying(varied / points, layout[: len(book.scales)], book)
    for scale, (own, turned) in zip(book.groups, layout, strict=True):
        given = set().union(*(used[item] for item in scale.items))
        yield from _unused(scale, sample[:, own], sorted(given))
        yield from _order(scale, sample[:, own], turned)


def check_stated_order(item: str, scale: Scale, declared: Coding, is_draft: bool) -> None:
    """Stop if a file's own labels contradict a range, or an old draft guessed an order of codes."""
    codes = [level[0] for level in scale.levels if isinstance(level[0], int | float)]
    if is_draft and len(set(np.diff(codes).round(9))) > 1 and not declared.labels:
        raise InputError(
            f"The codebook is a draft, and its order of the codes of {shown(item)}, "
            f"{listed(codes)}, is a guess that the answers cannot settle. Take the order from the "
            "questionnaire or an export with labels, then delete the `draft` line."
        )
    labels = {code: declared.answers[code] for code in codes if code in declared.answers}
    ends = [labels.get(code, "") for code in scale.range or ()]
    if scale.range and (is_out_of_order(list(labels.values())) or any(map(is_no_answer, ends))):
        meanings = ", ".join(f"{shown(code)} = {shown(text)}" for code, text in labels.items())
        raise InputError(
            f"The file labels the codes of {shown(item)} as {meanings}, which is not a run of "
            f"answers from one end of {shown(scale.name)} to the other. {LEVELS_FIX}"
        )


def _unused(scale: Scale, answers: Floats, given: list[int]) -> Iterator[str]:
    is_slider = len(given) > MOST_LIKERT_POINTS  # Its answers skip values.
    # People who shun the middle leave a hole that moves no answer's mirror image.
    if scale.range and not is_slider and given != [scale.points + 1 - it for it in given[::-1]]:
        for low, high in pairwise(given):
            hole = [level[0] for level in scale.levels[low : high - 1]]
            if min((answers == it).sum() for it in (low, high)) * min(len(hole), 2) >= BUSY:
                raise InputError(
                    f"The range of {shown(scale.name)} has a hole: nobody gave {listed(hole)}, "
                    "though the codes on both sides are common. Survey platforms number an option "
                    f"that was added later out of order, as in 1, 6, 2, 3, 4. {LEVELS_FIX}"
                )
    offered = (1, scale.points) if is_slider else range(1, scale.points + 1)
    if unused := [scale.levels[it - 1][0] for it in offered if it not in given]:
        yield (
            f"Nobody chose {listed(unused)} in {shown(scale.name)}. Check that the questionnaire "
            f"offered these {scale.points} options, in this order: reversing and detection rely on "
            "it."
        )


def _order(scale: Scale, answers: Floats, turned: Bools) -> Iterator[str]:
    if (best := reordering(answers, turned)) and best.is_clear:
        finding = (
            f"The codes of {shown(scale.name)} look out of order: the items agree much better in "
            f"the order {listed(scale.levels[at - 1][0] for at in best.order)}. "
            "Check them against the questionnaire."
        )
        if scale.range:
            raise InputError(f"{finding} {LEVELS_FIX}")
        yield finding


def _keying(answers: Floats, layout: list[tuple[Ints, Bools]], book: Codebook) -> Iterator[str]:
    if not layout:
        return
    # Random rows make items agree too, so an agreement counts only if it lasts without them.
    every, steady = Correlations.of(answers), Correlations.of(_steadier_half(answers, layout))
    found = []
    for scale, (own, turned) in zip(book.scales.values(), layout, strict=True):
        # Whatever makes unrelated items agree, such as a favourite answer, also lifts these.
        outside = np.delete(every.r[own], own, axis=1)
        background = max(outside.mean(), 0) if outside.size else 0
        pairs, names = every.among(own), np.array(scale.items, object)
        if (wrong := _not_reversed(pairs, steady.among(own), turned, background)).any():
            found.append(
                f"In {shown(scale.name)}, the raw answers to {listed(names[wrong])} (listed under "
                "reverse) correlate positively with the other items "
                f"(r = {pairs.mean(wrong, ~turned):.2f})."
            )
        elif len(own) > 1:
            r, z = pairs.item_rest(turned)
            if against := list(names[(r < -LEAST_FOR_GROUP) & (z < -SUSPECT)]):
                yield (
                    f"As keyed, {listed(against)} correlate{'s' * (len(against) == 1)} negatively "
                    f"with the rest of {shown(scale.name)}. Check its reverse list, and whether "
                    "the file was already reverse-scored."
                )
    cause = (
        "If the file holds raw answers after all, remove already_reversed."
        if book.already_reversed
        else "If the file was already reverse-scored, add already_reversed = true at the top of "
        "the codebook (or a list of those items), since random rows would otherwise look honest."
    )
    if found:
        raise InputError(
            "\n".join([*found, cause]) + " If the items are not reverse-worded, take them out of "
            "reverse. If the codebook is right as it stands, add check_keying = false at its top."
        )


def _steadier_half(answers: Floats, layout: list[tuple[Ints, Bools]]) -> Floats:
    """Return the rows that vary least among items of one direction: that favours no keying."""
    given = np.ma.masked_invalid(answers)
    centred = given - given.mean(axis=0)
    sides = [centred[:, own[turned == way]] for own, turned in layout for way in set(turned)]
    residuals = np.ma.hstack([side - side.mean(axis=1, keepdims=True) for side in sides])
    spread = residuals.var(axis=1).filled(np.inf)
    return np.asarray(answers[spread <= np.median(spread)])


def _not_reversed(
    pairs: Correlations, steady: Correlations, turned: Bools, background: float
) -> Bools:
    """Return the reversed items that clearly go with the others, all together or one by one."""
    wrong = np.zeros_like(turned)
    if turned.any() and not turned.all():
        alone = np.eye(len(turned), dtype=bool)
        alike = pairs.r[np.equal.outer(turned, turned) & ~alone]
        usual = SHARE_OF_USUAL * alike.mean() if alike.size else 0
        for group in (turned, *alone[turned]):
            least = LEAST_FOR_GROUP if group.sum() > 1 else LEAST_FOR_ITEM
            enough = max(least + background / 2, background + LEAST_LEAD, usual)
            strong = pairs.mean(group, ~turned) >= enough
            lasts = steady.mean(group, ~turned) >= least
            wrong |= group & (strong and lasts and pairs.z(group, ~turned) > CLEAR)
    return wrong
