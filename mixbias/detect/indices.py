"""The classic indices of careless responding, defined as in R's careless package.

Each takes rows by items, with NaN for gaps, and returns one number per row: NaN where the index is
undefined. None has a cutoff that holds across questionnaires.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError, check_share
from mixbias.populations.checks import checked_rows
from mixbias.populations.covariance import PairSums, weighted_moments
from mixbias.threads import batches

CELLS_PER_BLOCK = 2**15


def longstring(answers: ArrayLike) -> Ints:
    """The longest run of one answer; a gap ends a run. **High** is suspicious.

    >>> longstring([[1, 2, 2, 2, 3], [4, 4, np.nan, 4, 4]])
    array([3, 2])
    """
    table = checked_rows(answers)
    run = np.ones(len(table), dtype=np.intp)
    longest = run.copy()
    for repeats in (table[:, 1:] == table[:, :-1]).T:
        run = run * repeats + 1
        np.maximum(longest, run, out=longest)
    return longest


def irv(answers: ArrayLike) -> Floats:
    """The standard deviation of a row's answers.

    **Low** suggests straight-lining, and **high** random answers.
    """

    def of_block(block: Floats) -> Floats:
        deviations, count = _deviations(block)
        return np.sqrt(_ratio(np.vecdot(deviations, deviations), count - 1))

    return _by_block(of_block, checked_rows(answers))


def evenodd(keyed: ArrayLike, scales: Sequence[ArrayLike]) -> Floats:
    """Minus the split-half reliability of a row's scale scores. **High** is suspicious.

    `keyed` has its reverse-worded items reversed, and `scales` lists each scale's columns.
    """
    table = checked_rows(keyed)
    if len(scales) < 2:
        raise InputError(f"Even-odd consistency needs at least two scales, not {len(scales)}.")
    groups = [np.asarray(scale) for scale in scales]
    for columns in groups:
        if columns.ndim != 1 or not np.isin(columns, range(table.shape[1])).all():
            raise InputError(f"A scale lists columns from 0 to {table.shape[1] - 1}: {columns}.")
    odd, even = (
        np.column_stack([_mean(table[:, columns[half::2].astype(int)]) for columns in groups])
        for half in (0, 1)
    )
    # Spearman-Brown is at most -1 from here down, and careless stops at -1.
    halves = np.maximum(_row_correlation(odd, even), -1 / 3)
    return _ratio(-2 * halves, 1 + halves)


def synonyms(answers: ArrayLike, *, cutoff: float = 0.6) -> Floats:
    """A row's correlation over item pairs that correlate above `cutoff`. **Low** is suspicious.

    It needs three answered pairs. Where careless would swap pairs at random, we give NaN.
    """
    return _pair_consistency(answers, cutoff, sign=1)


def antonyms(answers: ArrayLike, *, cutoff: float = 0.6) -> Floats:
    """As `synonyms`, over pairs that correlate below -`cutoff`. **High** is suspicious."""
    return _pair_consistency(answers, cutoff, sign=-1)


def mahalanobis_squared(answers: ArrayLike) -> Floats:
    """Squared distance from the item means, under pairwise covariances. **High** is suspicious.

    The row is part of its own reference, and a gap counts as the item's mean.
    """
    table = checked_rows(answers)
    mean, covariance = (part[..., 0] for part in weighted_moments(table, np.ones((len(table), 1))))
    unbiased = np.nan_to_num(covariance) * len(table) / max(len(table) - 1, 1)
    precision = np.linalg.pinv(unbiased, hermitian=True)

    def of_block(block: Floats) -> Floats:
        deviations, count = _zero_filled(block - mean)
        return np.where(count > 0, np.vecdot(deviations @ precision, deviations), np.nan)

    return _by_block(of_block, table)


def person_total(answers: ArrayLike) -> Floats:
    """A row's correlation with the other rows' item means. **Low** is suspicious."""
    table = checked_rows(answers)
    totals, answers_given = _item_totals(table)
    share = _ratio(np.ones(len(totals)), answers_given - 1)
    return _by_block(lambda block: _row_correlation(block, (totals - block) * share), table)


def _pair_consistency(answers: ArrayLike, cutoff: float, sign: int) -> Floats:
    check_share(cutoff, "cutoff")
    table = checked_rows(answers)
    later, earlier = np.nonzero(np.tril(sign * _correlations(table) > cutoff, k=-1))
    return _by_block(
        lambda block: _row_correlation(block[:, later], block[:, earlier], least=3),
        table,
        width=len(later),
    )


def _correlations(table: Floats) -> Floats:
    """As R's pairwise correlations, which take the two variances from the pair's rows too."""
    gaps = np.isnan(table)
    shifted, ones = np.nan_to_num(table - np.fmin.reduce(table)), np.ones((len(table), 1))
    sums, squares = PairSums.of(shifted, gaps, ones), PairSums.of(shifted**2, gaps, ones).values
    cross = sums.weight * sums.products - sums.values * sums.values.swapaxes(0, 1)
    spreads = sums.weight * squares - sums.values**2
    return _ratio(cross, np.sqrt(np.abs(spreads * spreads.swapaxes(0, 1))))[..., 0]


def _item_totals(table: Floats) -> tuple[Floats, Floats]:
    """Each item's sum and number of answers."""
    totals, counts = np.ones(len(table)) @ table, np.full(table.shape[1], float(len(table)))
    if np.isnan(totals).any():
        return np.nansum(table, axis=0), counts - np.isnan(table).sum(axis=0)
    return totals, counts


def _row_correlation(first: Floats, second: Floats, least: int = 2) -> Floats:
    """Each row's correlation over the columns that both tables have."""
    (x, count), (y, other_count) = _deviations(first), _deviations(second)
    if (gapped := np.minimum(count, other_count) < first.shape[1]).any():
        unpaired = 0 * (first[gapped] + second[gapped])
        x[gapped], count[gapped] = _deviations(first[gapped] + unpaired)
        y[gapped] = _deviations(second[gapped] + unpaired)[0]
    squares = np.array([np.vecdot(x, x), np.vecdot(y, y)])
    defined = (squares > 1e-20).all(axis=0) & (count >= least)
    return _ratio(np.vecdot(x, y), np.sqrt(squares.prod(axis=0)) * defined).clip(-1, 1)


def _deviations(table: Floats) -> tuple[Floats, Floats]:
    """Each answer minus its row's mean, with 0 for a gap; and each row's number of answers."""
    return _zero_filled(table - _mean(table)[:, None])


def _mean(table: Floats) -> Floats:
    totals, count = table @ np.ones(table.shape[1]), np.full(len(table), float(table.shape[1]))
    if (gapped := np.isnan(totals)).any():
        filled, count[gapped] = _zero_filled(table[gapped])
        totals[gapped] = filled.sum(axis=1)
    return _ratio(totals, count)


def _zero_filled(table: Floats) -> tuple[Floats, Floats]:
    """The table, changed in place to have 0 in its gaps; and each row's number of answers."""
    count, gaps = np.full(len(table), float(table.shape[1])), np.isnan(table)
    if gaps.any():
        table[gaps] = 0
        count -= gaps.sum(axis=1)
    return table, count


def _by_block(index: Callable[[Floats], Floats], table: Floats, width: int = 0) -> Floats:
    """An index of every row, from blocks of rows that stay in the cache."""
    blocks = batches(len(table), max(width, table.shape[1]), CELLS_PER_BLOCK)
    return np.concatenate([index(table[rows]) for rows in blocks])


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
