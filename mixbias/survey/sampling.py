"""The rows on which a codebook is checked or drafted: enough of them, and none in a pattern."""

import numpy as np

from mixbias.arrays import Bools, Floats, Ints

# More rows or answers than these change no verdict.
ROWS_SAMPLED, ANSWERS_SAMPLED = 5_000, 1_000_000
SAME_ANSWER_SHARE, LONGEST_CYCLE, FEWEST_REPEATS = 0.8, 12, 4
# Honest people often repeat fewer answers, and without them items would seem to disagree.
FEWEST_STRAIGHT = 6


def sampled_rows(count: int, items: int = 1) -> Ints:
    """Return the indices of enough rows, spread evenly."""
    size = min(count, ROWS_SAMPLED, ANSWERS_SAMPLED // items)
    return np.linspace(0, count - 1, size).astype(np.intp)


def is_straight(answers: Floats, points: Ints) -> Bools:
    """Which rows repeat one answer, and so make items agree whatever they ask."""
    same = np.zeros(len(answers))
    for count in set(points):
        block = np.sort(answers[:, points == count], axis=1)
        # An answer given more than half of the time is the median.
        middle = (~np.isnan(block)).sum(axis=1, keepdims=True) // 2
        same += (block == np.take_along_axis(block, middle, axis=1)).sum(axis=1)
    answered = (~np.isnan(answers)).sum(axis=1)
    return np.asarray((answered >= FEWEST_STRAIGHT) & (same >= SAME_ANSWER_SHARE * answered))


def is_cyclic(answers: Floats) -> Bools:
    """Which rows zigzag or climb in a cycle, and so make items agree by their positions."""
    cyclic, answered = np.zeros(len(answers), bool), ~np.isnan(answers)
    for lag in range(2, LONGEST_CYCLE + 1):
        compared = answered[:, lag:] & answered[:, :-lag]
        changes = compared & (answers[:, lag:] != answers[:, :-lag])
        repeating = np.flatnonzero(~changes.any(axis=1))
        cyclic[repeating] |= compared[repeating].sum(axis=1) >= FEWEST_REPEATS
    return cyclic
