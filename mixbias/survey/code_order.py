"""The order of a scale's codes in which its items agree best."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.survey.sampling import sampled_rows

# More codes than this come from a slider, whose order is not in doubt.
MOST_LIKERT_POINTS = 12
# What moving one code, and another order in all, must add to the items' mean correlation.
LEAST_STEP, DOUBTFUL_GAIN, CLEAR_GAIN = 0.005, 0.01, 0.05
LEAST_AGREEMENT = 0.1


@dataclass(frozen=True)
class Reordering:
    """The `order` of answers in which items agree best, and how much that says against theirs."""

    order: Ints
    is_doubtful: bool
    is_clear: bool


def reordering(answers: Floats, reverse: Bools) -> Reordering | None:
    """Search the orders of one scale's answers (rows, items), of which some are reverse-worded.

    People give neighbouring answers to similar items, so items agree best in the true order.
    """
    answers = np.asfortranarray(answers[sampled_rows(*answers.shape)])  # Quicker with few items.
    codes = np.flatnonzero(np.bincount(answers[answers > 0].astype(np.intp)))
    if len(reverse) < 2 or not 3 <= len(codes) <= MOST_LIKERT_POINTS:
        return None
    answers[_jumps_between_ends(answers, codes, reverse)] = np.nan
    keyed, raw, within = _indicator_covariances(answers, codes, reverse)

    def agreement(orders: Ints) -> Floats:
        """The items' mean correlation when each code scores its place in an order."""
        scores = np.argsort(orders)
        variance = np.vecdot(scores @ within, scores).clip(1e-9)
        return np.asarray(np.vecdot(scores @ keyed, scores) / variance)

    best = given = np.arange(len(codes))
    while True:
        moves = best[_single_moves(len(codes))]
        if agreement(moves).max() <= agreement(best) + LEAST_STEP:
            break
        best = moves[agreement(moves).argmax()]
    best = min(best, best[::-1], key=_inversions)

    reached, style = float(agreement(best)), _style_agreement(raw, within)
    gain = reached - max(float(agreement(given)), 0)
    pairs_answered = np.count_nonzero(answers > 0) * (len(reverse) - 1) / 2
    error = float(1 / np.sqrt(max(pairs_answered, 1)))
    is_doubtful = gain > DOUBTFUL_GAIN + error / 2 and reached > style
    is_clear = min(gain, reached - max(style, LEAST_AGREEMENT)) > CLEAR_GAIN + 3 * error
    return Reordering(codes[best], is_doubtful, is_clear)


def _jumps_between_ends(answers: Floats, codes: Ints, reverse: Bools) -> Bools:
    """Which rows use both ends and nothing else, and so make the ends look like neighbours."""
    low, high = answers == codes[0], answers == codes[-1]
    both = np.where(reverse, high, low).any(axis=1) & np.where(reverse, low, high).any(axis=1)
    return np.asarray(both & (low | high | np.isnan(answers)).all(axis=1))


def _indicator_covariances(
    answers: Floats, codes: Ints, reverse: Bools
) -> tuple[Floats, Floats, Floats]:
    """Cross-products (codes, codes) of the codes' indicators, summed over all pairs of items.

    They are those between two keyed items, between two raw ones, and within one item.
    """
    chosen = (codes[:, None, None] == answers.T).astype(float)  # (codes, items, rows)
    answered, counts = chosen.sum(axis=0), chosen.sum(axis=2)
    shares = counts / counts.sum(axis=0).clip(1)
    own = np.diag(counts.sum(axis=1)) - counts @ shares.T
    keyed, raw = (
        signs @ chosen - (shares * signs) @ answered
        for signs in (np.where(reverse, -1.0, 1.0), np.ones(len(reverse)))
    )
    return keyed @ keyed.T - own, raw @ raw.T - own, (len(reverse) - 1) * own


def _style_agreement(between: Floats, within: Floats) -> float:
    """The best mean correlation when each code scores as its mirror image does.

    Such scores measure only a liking for the ends or the middle, which any order may pick up.
    """
    same = np.eye(len(within))
    mirrored = (same + same[::-1])[1 : (len(within) + 1) // 2]
    ratio = np.linalg.pinv(mirrored @ within @ mirrored.T) @ mirrored @ between @ mirrored.T
    return float(np.linalg.eigvals(ratio).real.max())


def _inversions(order: Ints) -> int:
    return int(np.triu(order[:, None] > order).sum())


@cache
def _single_moves(count: int) -> Ints:
    """Return (orders, count): each order of 0..count - 1 in which one of them has moved."""
    start = np.arange(count)
    moved = [np.insert(np.delete(start, old), new, old) for old, new in permutations(start, 2)]
    return np.unique(moved, axis=0)
