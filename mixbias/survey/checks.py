"""Checks that a codebook and its data agree. Clear evidence stops a run; less makes a note."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.survey.code_order import MOST_LIKERT_POINTS, reordering
from mixbias.survey.codebook import Codebook, Scale
from mixbias.survey.keying import check_keying
from mixbias.survey.sampling import is_cyclic, sampled_rows
from mixbias.survey.spelling import listed, shown
from mixbias.survey.table import Coding
from mixbias.survey.vocabulary import is_no_answer, is_out_of_order

# An unused code is no accident when the codes on both sides are each used this often.
COMMON_CODE = 12
LEVELS_FIX = (
    "Replace range with levels = [the codes from lowest to highest answer], and list under "
    "missing any code that is no answer. Listing the codes in their present order confirms it."
)


def check_answers(answers: Floats, items: Sequence[str], book: Codebook) -> Iterator[str]:
    """Yield notes on the raw answers (rows, items), or stop."""
    column = {item: at for at, item in enumerate(items)}
    sample = np.asfortranarray(answers[sampled_rows(*answers.shape)])  # Quicker with few items.
    unsampled = np.flatnonzero(np.isnan(sample).all(axis=0)).tolist()
    empty = [items[at] for at in unsampled if np.isnan(answers[:, at]).all()]
    if len(empty) == len(items):
        raise InputError("The survey has no answer to any of the codebook's items.")
    if empty:
        yield f"Nobody answered {listed(empty)}."
    sample = sample[~is_cyclic(sample)]
    if book.check_keying and book.scales:
        yield from check_keying(sample, items, book)
    for scale in book.groups:
        own = [column[item] for item in scale.items]
        given = _given(sample[:, own])
        if len(given) < scale.points:
            yield from _unused(scale, sample[:, own], _given(answers[:, own]))
        yield from _order(scale, sample[:, own])


def _given(answers: Floats) -> list[int]:
    return list(map(int, np.flatnonzero(np.bincount(answers[answers > 0].astype(np.intp)))))


def check_stated_order(item: str, scale: Scale, declared: Coding, is_draft: bool) -> None:
    """Stop if a file's own labels contradict a range, or an old draft guessed an order of codes."""
    codes = [level[0] for level in scale.levels if isinstance(level[0], int | float)]
    if is_draft and not declared.labels and len(set(np.diff(codes).round(9))) > 1:
        raise InputError(
            f"The codebook is a draft, and its order of the codes of {shown(item)}, "
            f"{listed(codes)}, is a guess that the answers cannot settle. Take the order from the "
            "questionnaire or an export with labels, then delete the `draft` line."
        )
    labels = {code: declared.answers[code] for code in codes if code in declared.answers}
    if not scale.range or not labels:
        return
    ends = [labels.get(code, "") for code in scale.range]
    if is_out_of_order(list(labels.values())) or any(map(is_no_answer, ends)):
        meanings = ", ".join(f"{shown(code)} = {shown(text)}" for code, text in labels.items())
        raise InputError(
            f"The file labels the codes of {shown(item)} as {meanings}, which is not a run of "
            f"answers from one end of {shown(scale.name)} to the other. {LEVELS_FIX}"
        )


def _unused(scale: Scale, answers: Floats, given: list[int]) -> Iterator[str]:
    is_slider = len(given) > MOST_LIKERT_POINTS  # Its answers skip values.
    # People who shun the middle leave a hole that moves no answer's mirror image.
    is_symmetric = given == [scale.points + 1 - answer for answer in reversed(given)]
    if scale.range and not is_slider and not is_symmetric:
        for low, high in pairwise(given):
            hole = [level[0] for level in scale.levels[low : high - 1]]
            beside = min((answers == low).sum(), (answers == high).sum())
            if hole and beside >= (COMMON_CODE if len(hole) == 1 else COMMON_CODE / 2):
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


def _order(scale: Scale, answers: Floats) -> Iterator[str]:
    if (best := reordering(answers, scale.is_reversed)) and best.is_clear:
        finding = (
            f"The codes of {shown(scale.name)} look out of order: the items agree much better in "
            f"the order {listed(scale.levels[at - 1][0] for at in best.order)}. "
            "Check them against the questionnaire."
        )
        if scale.range:
            raise InputError(f"{finding} {LEVELS_FIX}")
        yield finding
