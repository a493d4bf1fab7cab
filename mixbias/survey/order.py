"""The order of answer codes, as the answers themselves show it.

People who give one answer tend to give its neighbours to similar items. So items agree much more
when their codes are scored in the true order than in a false one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from mixbias.arrays import Floats, Ints

# More codes than this come from a slider, whose order is not in doubt.
MOST_LIKERT_POINTS = 12
# A new order must raise the items' mean correlation by this much, more with few rows or items.
LEAST_GAIN, CHANCE_GAIN, LEAST_AGREEMENT = 0.05, 1.0, 0.2
# A misplaced code meets a far code nearly as often as chance has it, and a near one clearly less.
USUAL_MEETING, FAR_OVER_NEAR, STANDARD_ERRORS = 0.7, 1.3, 2.5


@dataclass(frozen=True)
class Meetings:
    """How often the used `codes` meet in one row, summed over pairs of items.

    `chance` is the count for independent items, and `excess` what is seen beyond it. `within` is
    the same excess for each item with itself. Each answer is in about `partners` pairs.
    """

    codes: Ints
    excess: Floats
    chance: Floats
    within: Floats
    rows: int
    partners: float

    def agreement(self, order: Ints) -> float:
        """Return the items' mean correlation when the codes are scored in this order."""
        scores = np.argsort(order)
        return float(scores @ self.excess @ scores) / max(
            float(scores @ self.within @ scores), 1e-9
        )

    def style(self) -> float:
        """Return the most agreement that a liking for the ends or for the middle can give."""
        alone = np.eye(len(self.codes))
        mirrored = (alone + alone[::-1])[1 : (len(alone) + 1) // 2]
        excess, within = (mirrored @ it @ mirrored.T for it in (self.excess, self.within))
        return float(np.linalg.eigvals(np.linalg.pinv(within) @ excess).real.max())

    def luck(self) -> float:
        """Return the most agreement that any scoring of unrelated items is likely to reach."""
        # The edge of a random matrix's eigenvalues, and three standard errors more.
        return float((np.sqrt(2 * len(self.codes)) + 3) / np.sqrt(max(self.chance.sum() / 2, 1)))

    def best_order(self, fixed: int = 0) -> Ints:
        """Move one code at a time, bar the first `fixed`, while that helps.

        Of the order's two directions, return the one nearer to the codes' own.
        """
        best = np.arange(len(self.codes))
        while True:
            moved = max(_moves(best, fixed), key=self.agreement)
            if self.agreement(moved) <= self.agreement(best) + 0.005:
                return min(best, best[::-1], key=_inversions)
            best = moved

    def has_misplaced_code(self) -> bool:
        """Whether a code goes with a far code more than with a nearer one on the same side.

        A liking for extremes pairs mirror-image codes, and one for the midpoint keeps it from
        its neighbours, so neither counts.
        """
        chance = np.maximum(self.chance, 1e-9)
        lift, variance = 1 + self.excess / chance, self.partners / chance
        last = len(self.codes) - 1
        return any(
            lift[code, far] > max(USUAL_MEETING, FAR_OVER_NEAR * lift[code, near])
            and lift[code, far] - lift[code, near]
            > STANDARD_ERRORS * np.sqrt(variance[code, far] + variance[code, near])
            for code, near, far in permutations(range(last + 1), 3)
            if (code < near < far or far < near < code) and last not in (code + far, 2 * near)
        )


def meetings(blocks: Sequence[Floats]) -> Meetings | None:
    """Count meetings within blocks (rows, items) of items keyed alike, if there is enough to."""
    blocks = [block for block in blocks if block.shape[1] > 1]
    given = [np.unique(block[~np.isnan(block)]) for block in blocks]
    codes = np.unique(np.concatenate([[], *given])).astype(np.intp)
    if not 2 <= len(codes) <= MOST_LIKERT_POINTS:
        return None
    excess, chance, within = np.zeros((3, len(codes), len(codes)))
    for block in blocks:
        all_centred, all_expected = np.zeros((2, len(block), len(codes)))
        for column in block.T:
            seen, chosen = ~np.isnan(column), column[:, None] == codes
            expected = np.outer(seen, chosen.sum(axis=0) / max(seen.sum(), 1))
            centred = chosen - expected
            excess += centred.T @ all_centred
            chance += expected.T @ all_expected
            within += (block.shape[1] - 1) * centred.T @ centred
            all_centred += centred
            all_expected += expected
    rows = max(int(((~np.isnan(block)).sum(axis=1) > 1).sum()) for block in blocks)
    partners = max(block.shape[1] for block in blocks) - 1
    return Meetings(codes, excess + excess.T, chance + chance.T, within, max(rows, 1), partners)


def better_order(blocks: Sequence[Floats]) -> Ints | None:
    """Return the used codes in the order that the answers clearly prefer, if not their own."""
    met = meetings(blocks)
    if met is None or not met.has_misplaced_code():
        return None
    best = met.best_order()
    chance = CHANCE_GAIN * (1 + 2 / met.partners**2) / np.sqrt(met.rows)
    gainful = met.agreement(np.sort(best)) + LEAST_GAIN + chance
    clear = met.agreement(best) > max(gainful, met.style(), met.luck(), LEAST_AGREEMENT)
    return met.codes[best] if clear and _replicates(blocks, len(best)) else None


def _replicates(blocks: Sequence[Floats], codes: int) -> bool:
    """Whether the order that either half of the rows prefers also helps the other half."""
    both = (meetings([block[start::2] for block in blocks]) for start in (0, 1))
    halves = [half for half in both if half and len(half.codes) == codes]
    return len(halves) == 2 and all(
        other.agreement(half.best_order()) > other.agreement(np.arange(codes)) + LEAST_GAIN / 2
        for half, other in permutations(halves)
    )


def _moves(order: Ints, fixed: int) -> Iterator[Ints]:
    for source, target in permutations(range(len(order)), 2):
        if order[source] >= fixed:
            yield np.insert(np.delete(order, source), target, order[source])


def _inversions(order: Ints) -> int:
    return int(np.triu(order[:, None] > order).sum())
