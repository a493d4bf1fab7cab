"""The classic indices of careless responding, defined as in R's careless package.

Each takes rows by items, with NaN for gaps, and returns one number per row: NaN where the index is
undefined. None has a cutoff that holds across questionnaires.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError, check_share
from mixbias.populations.checks import checked_rows

PAIR_CELLS_PER_BLOCK = 2**20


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
    table = checked_rows(answers)
    deviations = _deviations(table)
    count = np.count_nonzero(~np.isnan(table), axis=1)
    return np.sqrt(_ratio(np.vecdot(deviations, deviations), count - 1.0))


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
    deviations = _deviations(table.T).T
    precision = np.linalg.pinv(np.nan_to_num(_pairwise(table)[0]), hermitian=True)
    distances = np.vecdot(deviations @ precision, deviations)
    return np.where(np.isnan(table).all(axis=1), np.nan, distances)


def person_total(answers: ArrayLike) -> Floats:
    """A row's correlation with the other rows' item means. **Low** is suspicious."""
    table = checked_rows(answers)
    others = np.count_nonzero(~np.isnan(table), axis=0) - 1.0
    return _row_correlation(table, _ratio(np.nansum(table, axis=0) - table, others))


def _pair_consistency(answers: ArrayLike, cutoff: float, sign: int) -> Floats:
    check_share(cutoff, "cutoff")
    table = checked_rows(answers)
    later, earlier = np.nonzero(np.tril(sign * _pairwise(table)[1] > cutoff, k=-1))
    parts = np.array_split(table, len(table) * len(later) // PAIR_CELLS_PER_BLOCK + 1)
    return np.concatenate([_row_correlation(p[:, later], p[:, earlier], least=3) for p in parts])


def _pairwise(table: Floats) -> tuple[Floats, Floats]:
    """Covariances and correlations, each from the rows that answered both items."""
    answered = np.isfinite(table).astype(float)
    shifted = np.nan_to_num(table - np.fmin.reduce(table))
    count, sums = answered.T @ answered, shifted.T @ answered
    cross = count * (shifted.T @ shifted) - sums * sums.T
    squares = count * (np.square(shifted).T @ answered) - sums**2
    return _ratio(cross, count * (count - 1)), _ratio(cross, np.sqrt(np.abs(squares * squares.T)))


def _row_correlation(first: Floats, second: Floats, least: int = 2) -> Floats:
    unpaired = np.isnan(first) | np.isnan(second)
    x, y = (_deviations(np.where(unpaired, np.nan, part)) for part in (first, second))
    squares = np.array([np.vecdot(x, x), np.vecdot(y, y)])
    defined = (squares > 1e-20).all(axis=0) & (np.count_nonzero(~unpaired, axis=1) >= least)
    return _ratio(np.vecdot(x, y), np.sqrt(squares.prod(axis=0)) * defined).clip(-1, 1)


def _deviations(table: Floats) -> Floats:
    """Each answer minus its row's mean; 0 for a gap."""
    return np.nan_to_num(table - _mean(table)[:, None])


def _mean(table: Floats) -> Floats:
    return _ratio(np.nansum(table, axis=1), np.isfinite(table).sum(axis=1, dtype=float))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
