"""Quick correlations for checking and drafting codebooks."""

import numpy as np

from mixbias.arrays import Bools, Floats, Ints

# More rows or answers than these change no check's verdict.
ROWS_SAMPLED, ANSWERS_SAMPLED = 10_000, 3_000_000
SAME_ANSWER_SHARE = 0.8
LONGEST_CYCLE, FEWEST_REPEATS = 12, 4


def sampled_rows(count: int, items: int = 1) -> Ints:
    """Return the indices of enough rows for the checks, spread evenly."""
    size = min(count, ROWS_SAMPLED, ANSWERS_SAMPLED // items)
    return np.linspace(0, count - 1, size).astype(np.intp)


def without_straight_lines(answers: Floats, points: Ints) -> Floats:
    """Drop the rows that repeat one answer, which make all items agree whatever they ask."""
    same = np.zeros(len(answers))
    for count in np.unique(points):
        block = np.sort(answers[:, points == count], axis=1)
        # An answer given more than half of the time is the median.
        middle = (~np.isnan(block)).sum(axis=1, keepdims=True) // 2
        same += (block == np.take_along_axis(block, middle, axis=1)).sum(axis=1)
    varied: Bools = same < SAME_ANSWER_SHARE * (~np.isnan(answers)).sum(axis=1)
    return answers[varied]


def without_patterns(answers: Floats) -> Floats:
    """Drop the rows that zigzag or climb in a cycle, which make items agree by their positions."""
    patterned = np.zeros(len(answers), bool)
    steps = np.diff(answers)
    for values, lag in [(steps, 1), *((answers, lag) for lag in range(2, LONGEST_CYCLE + 1))]:
        change = values[:, lag:] - values[:, :-lag]
        compared = (~np.isnan(change)).sum(axis=1)
        patterned |= (compared >= FEWEST_REPEATS) & ((change == 0).sum(axis=1) == compared)
    return answers[~patterned]


def correlations(answers: Floats) -> tuple[Floats, Floats]:
    """Return pairwise correlations (items, items), 0 where undefined, and the rows behind each."""
    seen = ~np.isnan(answers)
    present, filled = seen.astype(float), np.where(seen, answers, 0)
    rows = present.T @ present
    sums = filled.T @ present
    spread = rows * (filled.T**2 @ present) - sums**2
    scale = np.sqrt(np.maximum(spread * spread.T, 0))
    products = rows * (filled.T @ filled) - sums * sums.T
    return np.divide(products, scale, out=np.zeros_like(scale), where=scale > 1e-9), rows


def standard_errors(pairs: Floats, rows: Floats, first: Bools, second: Bools) -> float:
    """Return Fisher's z of the correlation between two sums of items, in standard errors."""
    between = np.ix_(first, second)
    variances = [max(pairs[np.ix_(it, it)].sum(), it.sum()) for it in (first, second)]
    correlation = np.clip(pairs[between].sum() / np.sqrt(np.prod(variances)), -0.99, 0.99)
    return float(np.arctanh(correlation) * np.sqrt(max(rows[between].mean() - 3, 0)))
