"""Is a scale's range really its response options, each used and in order?"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError
from mixbias.survey.codebook import Codebook, Scale
from mixbias.survey.order import MOST_LIKERT_POINTS, better_order
from mixbias.survey.spelling import listed, shown
from mixbias.survey.table import Coding
from mixbias.survey.vocabulary import is_no_answer, is_out_of_order

# An unused code is no accident when the codes on both sides are each used this often.
# A wide hole needs fewer.
BUSY_NEIGHBOUR, BUSY_BESIDE_WIDE_HOLE = 12, 5
LEVELS_FIX = (
    "Replace range with levels = [the codes from lowest to highest answer], and list under "
    "missing any code that is no answer. Listing the codes in their present order confirms it."
)


def check_categories(
    answers: Floats, counts: dict[str, Ints], items: list[str], book: Codebook
) -> list[str]:
    """Stop on a range with a hole or a code out of order; note options that nobody chose.

    `counts` holds how often each item's answers 1..points were given in the whole file, of which
    `answers` is the part that serves as evidence.
    """

    def tally(members: set[str]) -> Ints:
        """A code that only other rows gave counts as used, but not as common."""
        whole: Ints = np.sum([counts[item] for item in members], axis=0)
        given = answers[:, [at for at, item in enumerate(items) if item in members]]
        found = np.bincount(given[given > 0].astype(np.intp) - 1, minlength=len(whole))
        # If every row is a pattern, its repeats count once.
        return np.maximum(found if found.any() else whole // len(members), whole > 0)

    alike = defaultdict(list)
    for group in book.groups:
        alike[group.levels, group.origin].append(group)
    notes = []
    for groups in alike.values():
        pooled = tally({item for group in groups for item in group.items})
        for group in groups:
            own = tally(set(group.items))
            _check_holes(group, own, pooled)
            notes += _unused(group, own)
            notes += _check_order([group], answers, items)
        if len(groups) > 1 and groups[0].origin is not None:
            _check_order(groups, answers, items)
    return notes


def check_drafted_order(item: str, scale: Scale, declared: Coding) -> None:
    """Stop a draft whose order of codes is a best fit to the answers, which can be wrong."""
    codes = [level[0] for level in scale.levels if isinstance(level[0], int | float)]
    steps = {round(later - earlier, 9) for earlier, later in pairwise(codes)}
    if len(codes) == scale.points and len(steps) > 1 and not declared.labels:
        raise InputError(
            f"The codebook is a draft, and its order of the codes of {shown(item)}, "
            f"{', '.join(map(shown, codes))}, is a guess that the answers cannot settle. Take the "
            "order from the questionnaire or an export with labels, then delete the `draft` line."
        )


def check_value_labels(item: str, scale: Scale, declared: Coding) -> None:
    """Stop if an SPSS or Stata file's own labels contradict a range."""
    if scale.origin is None:
        return
    labels = {
        code: declared.labels[code]
        for code in map(float, range(scale.origin, scale.origin + scale.points))
        if code in declared.labels and not declared.is_missing(code)
    }
    ends = (scale.origin, scale.origin + scale.points - 1)
    gaps = [code for code in ends if code in labels and is_no_answer(labels[code])]
    if is_out_of_order(list(labels.values())) or gaps:
        meanings = ", ".join(f"{shown(code)} = {shown(text)}" for code, text in labels.items())
        raise InputError(
            f"The file labels the codes of {shown(item)} as {meanings}, which is not a run of "
            f"answers from one end of {shown(scale.name)} to the other. {LEVELS_FIX}"
        )


def holes(counts: Ints) -> Ints:
    """Return the unused positions that lie between two busy ones."""
    used = np.flatnonzero(counts)
    if len(used) > MOST_LIKERT_POINTS:  # Answers on a slider skip values.
        return used[:0]
    found = [
        position
        for low, high in pairwise(used)
        for position in range(low + 1, high)
        if min(counts[low], counts[high])
        >= max(BUSY_NEIGHBOUR / np.sqrt(high - low - 1), BUSY_BESIDE_WIDE_HOLE)
    ]
    return np.array(found, np.intp)


def _check_holes(scale: Scale, own: Ints, pooled: Ints) -> None:
    if scale.origin is None:
        return
    # Scales too small to show a hole alone may show it together. People who shun the middle leave
    # a hole that is the same from both ends, which moves no answer's mirror image.
    lopsided = [holes(it) for it in (own, pooled) if ((it > 0) != (it > 0)[::-1]).any()]
    if unused := sorted({int(position) + scale.origin for it in lopsided for position in it}):
        raise InputError(
            f"The range of {shown(scale.name)} has a hole: nobody gave "
            f"{listed(unused)}, though the codes on both sides are common. Survey "
            "platforms number an option that was added later out of order, as in 1, 6, 2, 3, 4. "
            + LEVELS_FIX
        )


def _unused(scale: Scale, counts: Ints) -> list[str]:
    likert = np.count_nonzero(counts) <= MOST_LIKERT_POINTS
    unused = [
        scale.levels[at][0]
        for at in np.flatnonzero(counts == 0)
        if likert or at in (0, scale.points - 1)
    ]
    note = (
        f"Nobody chose {listed(unused)} in {shown(scale.name)}. Check that the questionnaire "
        f"offered these {scale.points} options, in this order: reversing and detection rely on it."
    )
    return [note] if unused else []


def _check_order(groups: list[Scale], answers: Floats, items: list[str]) -> list[str]:
    scale = groups[0]
    blocks = [
        answers[:, [items.index(it) for it in group.items if (it in group.reverse) == turned]]
        for group in groups
        for turned in (False, True)
    ]
    order = better_order(blocks)
    if order is None:
        return []
    finding = (
        f"The codes of {listed(group.name for group in groups)} look out of order: the items "
        f"agree much better in the order {listed(scale.levels[at - 1][0] for at in order)}. "
        "Check them against the questionnaire."
    )
    if scale.origin is None:
        return [finding]
    raise InputError(f"{finding} {LEVELS_FIX}")
