"""What a block's answers say against its items, keying and options, as questions for the user."""

from collections.abc import Iterator

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.survey.code_order import MOST_LIKERT_POINTS, reordering
from mixbias.survey.correlations import Correlations
from mixbias.survey.draft.columns import Column
from mixbias.survey.draft.item_fit import end_z, misordered_items
from mixbias.survey.draft.names import SELDOM_ITEMS
from mixbias.survey.draft.options import ResponseOptions
from mixbias.survey.spelling import counted, listed, shown

# An item belongs to its scale beyond doubt if it correlates this much with the rest, by this many
# standard errors. Reversing it takes more.
BELONGS_R, BELONGS_Z = 0.15, 2.0
REVERSED_R, REVERSED_Z = 0.25, 4.0
# With fewer rows, items may agree perfectly, or not at all, by chance.
ENOUGH_ROWS = 30
# Nearly everyone gives one answer to an attention check, and far fewer do to its neighbours.
CHECK_SHARE, NEIGHBOURS_SHARE = 0.75, 0.6
# A code in fewer cells than this moves the items' agreement too little for `reordering` to see.
RARE_SHARE, END_Z = 0.05, 2.5


def suspected_checks(columns: list[Column], pairs: Correlations) -> list[Column]:
    """Return the columns of a block that are answered as attention checks are."""
    shares = np.array([column.mode.share for column in columns])
    if np.median(shares) > NEIGHBOURS_SHARE or len(columns) < 3 or pairs.n.mean() < ENOUGH_ROWS:
        return []
    # Those who fail a check give any answer, but an item's answers thin out from the commonest.
    others = [sorted(column.answers.values())[:-1] for column in columns]
    flat = np.array([len(counts) > 2 and max(counts) < 0.4 * sum(counts) for counts in others])
    unrelated = pairs.item_rest(pairs.minority())[0] < 0.3
    return [columns[at] for at in np.flatnonzero((shares > CHECK_SHARE) & (flat | unrelated))]


def keying(columns: list[Column], pairs: Correlations, stem: str) -> tuple[Bools, str]:
    """Return the items that seem reversed, and the reason for doubt, if there is any."""
    against = pairs.minority()
    r, z = pairs.item_rest(against)
    belongs = (r > BELONGS_R) & (z > BELONGS_Z)
    certain = np.where(against, (r > REVERSED_R) & (z > REVERSED_Z), belongs)
    if pairs.factors() > 1:
        return against & certain.all(), "The items seem to measure several things."
    if not certain.all():
        names = (columns[at].name for at in np.flatnonzero(~certain))
        return against & belongs, f"The answers leave {listed(names, 6)} in doubt."
    if against.mean() == 0.5:
        return against, "Half of the items run against the others."
    if SELDOM_ITEMS.fullmatch(stem.strip(" #")):
        return against, "The names suggest something other than ratings."
    return against, "" if stem else "These columns are only neighbours."


def option_doubts(
    columns: list[Column], options: ResponseOptions, answers: Floats, reverse: Bools, keyed: bool
) -> Iterator[str]:
    """Yield doubts about options whose wording the file does not give, the gravest first.

    `keyed` says whether `reverse` is beyond doubt.
    """
    points = len(options.levels)
    if options.stated or points > MOST_LIKERT_POINTS or not (answers > 0).any():
        return
    if (best := reordering(answers, reverse)) and best.is_doubtful:
        order = listed(options.levels[code - 1] for code in best.order)
        yield f"The items agree better as {order}. Are all the codes answers, in this order?"
    # Questionnaires code "don't know" as 0, or just above the highest option.
    ends = [(points, 1), (1, -1)] if options.levels[0] == 0 else [(points, 1)]
    for code, sign in ends:
        key = options.levels[code - 1]
        is_rare = (answers == code).sum() < RARE_SHARE * (answers > 0).sum()
        if points == 2 or not is_rare or any(key in column.labels for column in columns):
            continue
        if sign * end_z(answers, reverse, code) < END_Z:
            cells = counted(sum(column.counts[key] for column in columns), "cell")
            yield (
                f"The code {shown(key)} is in only {cells}, from people whose other answers are "
                "not clearly at that end. Is it an option, and not a missing code?"
            )
    if keyed and (misordered := misordered_items(answers, reverse, points)).any():
        names = listed((columns[at].name for at in np.flatnonzero(misordered)), 6)
        yield f"Higher codes of {names} can go with lower scores. Are they in order?"
    if short := [column.name for column in columns if _stops_short(column, options)]:
        yield f"Nobody gave the highest code to {listed(short, 6)}. Was it offered there too?"


def _stops_short(column: Column, options: ResponseOptions) -> bool:
    """Answers pile up at an item's true end, but thin out towards an end that was not reached."""
    if not column.is_numeric or (top := column.codes[-1]) not in options.levels[:-1]:
        return False
    return column.counts[top] >= max(10, column.counts.total() / 10, column.counts[top - 1] / 2)
