"""The classic indices of careless responding, defined as in R's careless package.

Each takes rows by items, with NaN for gaps, and returns one number per row: NaN where the index is
undefined. None has a cutoff that holds across questionnaires.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints
from mixbias.detect.rowwise import centred, ratio, row_correlation
from mixbias.detect.submatrices import whitening_of
from mixbias.errors import InputError, check_share
from mixbias.populations.checks import checked_rows
from mixbias.populations.covariance import PairSums, weighted_moments
from mixbias.threads import batches

CELLS_PER_BLOCK = 2**16
NOISE = 1e-12  # a variance below this share of its usual size is rounding error


def longstring(answers: ArrayLike) -> Ints:
    """The longest run of one answer in each row. **High** is suspicious.

    Parameters
    ----------
    answers : (rows, items)
        Not reversed, and in the order in which they were asked. A gap (NaN) ends a run.

    Returns
    -------
    (rows,) integers
        From 1 to the number of items. An empty row has 1.

    References
    ----------
    Johnson, J. A. (2005). Ascertaining the validity of individual protocols from Web-based
    personality inventories. Journal of Research in Personality, 39, 103-129.

    Examples
    --------
    >>> longstring([[1, 2, 2, 2, 3], [4, 4, np.nan, 4, 4]])
    array([3, 2])
    """
    table = checked_rows(answers)
    run = np.ones(len(table), dtype=np.int16)
    longest = run.copy()
    for repeats in (table[:, 1:] == table[:, :-1]).T:
        run *= repeats
        run += 1
        np.maximum(longest, run, out=longest)
    return longest.astype(np.intp)


def irv(answers: ArrayLike) -> Floats:
    """Intra-individual response variability: the standard deviation of each row's answers.

    For k answers x it is sqrt(sum((x - mean(x))^2) / (k - 1)). **Low** suggests straight-lining,
    and **high** random answers.

    Parameters
    ----------
    answers : (rows, items)
        Not reversed; NaN is a missing answer.

    Returns
    -------
    (rows,)
        NaN for a row with fewer than two answers.

    References
    ----------
    Dunn, A. M., Heggestad, E. D., Shanock, L. R., & Theilgard, N. (2018). Intra-individual response
    variability as an indicator of insufficient effort responding. Journal of Business and
    Psychology, 33, 105-121.
    """

    def of_block(block: Floats) -> Floats:
        (deviations,), _, count = centred(block)
        return np.sqrt(ratio(np.vecdot(deviations, deviations), count - 1))

    return _by_block(of_block, checked_rows(answers))


def evenodd(keyed: ArrayLike, scales: Sequence[ArrayLike]) -> Floats:
    """Even-odd inconsistency: minus each row's split-half reliability. **High** is suspicious.

    Each scale gives a row two scores, the means of its odd and of its even items. With r the
    correlation of those scores across the scales, the index is -2r / (1 + r), and at most 1.

    Parameters
    ----------
    keyed : (rows, items)
        Answers with the reverse-worded items reversed; NaN is a missing answer.
    scales : sequence of lists
        Each scale's columns, counting from 0. With only two scales, the index is always 1 or -1.

    Returns
    -------
    (rows,)
        NaN for a row whose odd or even scores are all the same.

    References
    ----------
    Meade, A. W., & Craig, S. B. (2012). Identifying careless responses in survey data.
    Psychological Methods, 17, 437-455.
    """
    table = checked_rows(keyed)
    items = table.shape[1]
    if len(scales) < 2:
        raise InputError(f"Even-odd consistency needs at least two scales, not {len(scales)}.")
    halves = np.zeros((2, items, len(scales)))
    for scale, columns in enumerate(map(np.asarray, scales)):
        if columns.ndim != 1 or columns.dtype == bool or not set(columns) <= set(range(items)):
            raise InputError(f"A scale lists columns from 0 to {items - 1}: {columns}.")
        for half in (0, 1):
            halves[half, :, scale] = np.bincount(columns[half::2].astype(int), minlength=items)

    def of_block(block: Floats) -> Floats:
        gaps = np.isnan(block)
        if gaps.any():
            return row_correlation(*ratio(np.where(gaps, 0, block) @ halves, ~gaps @ halves))
        return row_correlation(*ratio(block @ halves, halves.sum(axis=1, keepdims=True)))

    # The reliability is -1 at this correlation, and careless lets it go no lower.
    correlation = np.maximum(_by_block(of_block, table), -1 / 3)
    return ratio(-2 * correlation, 1 + correlation)


def synonyms(answers: ArrayLike, *, cutoff: float = 0.6) -> Floats:
    """Psychometric synonyms: how alike each row answers similar items. **Low** is suspicious.

    Take the pairs of items that correlate above `cutoff` in the sample. The index is the row's
    correlation, across those pairs, between its answers to the first item and to the second.

    Parameters
    ----------
    answers : (rows, items)
        Not reversed; NaN is a missing answer.
    cutoff : float, default 0.6
        The correlation, from 0 to 1, that a pair must exceed.

    Returns
    -------
    (rows,)
        NaN for a row with fewer than three answered pairs, or with one answer to all the first
        items or to all the second. There, careless would swap pairs at random.

    References
    ----------
    Meade, A. W., & Craig, S. B. (2012). Identifying careless responses in survey data.
    Psychological Methods, 17, 437-455.
    """
    return _pair_consistency(answers, cutoff, sign=1)


def antonyms(answers: ArrayLike, *, cutoff: float = 0.6) -> Floats:
    """Psychometric antonyms: how alike each row answers opposite items. **High** is suspicious.

    It is `synonyms` for the pairs of items that correlate below -`cutoff`.

    Parameters
    ----------
    answers : (rows, items)
        Not reversed; NaN is a missing answer.
    cutoff : float, default 0.6
        The size of the correlation, from 0 to 1, that a pair must exceed.

    Returns
    -------
    (rows,)
        NaN in the same cases as for `synonyms`.

    References
    ----------
    Meade, A. W., & Craig, S. B. (2012). Identifying careless responses in survey data.
    Psychological Methods, 17, 437-455.
    """
    return _pair_consistency(answers, cutoff, sign=-1)


def mahalanobis_squared(answers: ArrayLike) -> Floats:
    """Each row's squared Mahalanobis distance from the item means. **High** is suspicious.

    It is (x - m)' inverse(S) (x - m), with the means m and the pairwise covariances S of all the
    rows, this one included. A gap counts as the item's mean. With many gaps, pairwise covariances
    can contradict each other and give negative distances; S is then taken from the rows so filled.
    A singular S gives way to its pseudo-inverse.

    Parameters
    ----------
    answers : (rows, items)
        NaN is a missing answer.

    Returns
    -------
    (rows,)
        NaN for an empty row.

    References
    ----------
    Meade, A. W., & Craig, S. B. (2012). Identifying careless responses in survey data.
    Psychological Methods, 17, 437-455.
    """
    table = checked_rows(answers)
    mean, covariance = (part[..., 0] for part in weighted_moments(table, np.ones((len(table), 1))))
    divisor = max(len(table) - 1, 1)
    whitening = _whitening(np.nan_to_num(covariance) * len(table) / divisor)
    if whitening is None:
        filled = np.nan_to_num(table - mean) * (np.diag(covariance) > 0)
        whitening = _whitening(filled.T @ filled / divisor)
        assert whitening is not None

    def of_block(block: Floats) -> Floats:
        deviations = block - mean
        gaps = np.isnan(deviations)
        if gaps.any():
            deviations[gaps] = 0
            deviations[gaps.all(axis=1)] = np.nan
        white = deviations @ whitening.T
        distances: Floats = np.vecdot(white, white)
        return distances

    return _by_block(of_block, table)


def person_total(answers: ArrayLike) -> Floats:
    """Each row's correlation with the other rows' item means. **Low** is suspicious.

    For item j with n_j answers that total T_j, the others' mean is (T_j - x_j) / (n_j - 1).

    Parameters
    ----------
    answers : (rows, items)
        Not reversed; NaN is a missing answer.

    Returns
    -------
    (rows,)
        NaN for a row whose answers, or whose items' means, are all the same.

    References
    ----------
    Curran, P. G. (2016). Methods for the detection of carelessly invalid responses in survey data.
    Journal of Experimental Social Psychology, 66, 4-19.
    """
    table = checked_rows(answers)
    totals, counts = _item_totals(table)
    # Measured from the grand mean, an answer is x and the others' mean is y = a - b x. So every sum
    # that the correlation needs is a weighted sum of 1, x or x^2 over the row's answers.
    shared = counts > 1
    grand_mean = totals.sum() / max(counts.sum(), 1)
    origin = np.where(shared, grand_mean, np.nan)  # an item that nobody else answered is a gap
    b = shared / np.maximum(counts - 1, 1)
    a, one = b * (totals - counts * grand_mean), np.ones(len(b))
    constant = np.array([one, a, a * a])
    linear = np.array([one, b, a, a * b])
    quadratic = np.array([one, b, b * b])

    def sums_of(block: Floats) -> Floats:
        x = block - origin
        gaps = np.isnan(x)
        if gaps.any():
            x[gaps] = 0
            over_answers = constant @ ~gaps.T
        else:
            over_answers = np.outer(constant.sum(axis=1), np.ones(len(x)))
        return np.vstack([over_answers, linear @ x.T, quadratic @ np.square(x, out=x).T])

    n, s_a, s_aa, s_x, s_bx, s_ax, s_abx, s_xx, s_bxx, s_bbxx = _by_block(sums_of, table)
    s_y, s_yy, s_xy = s_a - s_bx, s_aa - 2 * s_abx + s_bbxx, s_ax - s_bxx
    x_spread, y_spread = n * s_xx - s_x**2, n * s_yy - s_y**2
    varies = (x_spread > NOISE * n * s_xx) & (y_spread > NOISE * n * (s_aa + s_bbxx))
    spread = np.sqrt(np.where(varies, x_spread * y_spread, np.nan))
    correlation: Floats = np.clip((n * s_xy - s_x * s_y) / spread, -1, 1)
    return correlation


def _pair_consistency(answers: ArrayLike, cutoff: float, sign: int) -> Floats:
    check_share(cutoff, "cutoff")
    table = checked_rows(answers)
    later, earlier = np.nonzero(np.tril(sign * _correlations(table) > cutoff, k=-1))
    if len(later) < 3:
        return np.full(len(table), np.nan)
    return _by_block(
        lambda block: row_correlation(block.take(later, 1), block.take(earlier, 1), least=3),
        table,
        width=len(later),
    )


def _correlations(table: Floats) -> Floats:
    """As R's pairwise correlations, which take the two variances from the pair's rows too."""
    gaps, ones = np.isnan(table), np.ones((len(table), 1))
    shifted = table - np.fmin.reduce(table)
    shifted[gaps] = 0
    sums = PairSums.of(shifted, gaps, ones)
    squares = sums.products.diagonal().T[:, None]
    if gaps.any():
        partial = gaps.any(axis=1)
        squares = squares - (np.square(shifted[partial]).T @ gaps[partial])[..., None]
    cross = sums.weight * sums.products - sums.values * sums.values.swapaxes(0, 1)
    spreads = sums.weight * squares - sums.values**2
    return ratio(cross, np.sqrt(np.abs(spreads * spreads.swapaxes(0, 1))))[..., 0]


def _whitening(covariance: Floats) -> Floats | None:
    """W such that W'W is the (pseudo-)inverse, or None if an eigenvalue is negative."""
    try:
        whitening = whitening_of(covariance)
        if (NOISE * np.diag(covariance) * np.diag(whitening) ** 2 < 1).all():
            return whitening
    except np.linalg.LinAlgError:
        pass
    values, vectors = np.linalg.eigh(covariance)
    noise = NOISE * values[-1]
    if values[0] < -noise:
        return None
    pseudo: Floats = np.transpose(vectors / np.sqrt(np.where(values > noise, values, np.inf)))
    return pseudo


def _item_totals(table: Floats) -> tuple[Floats, Floats]:
    """Each item's sum and number of answers."""
    totals, counts = np.zeros(table.shape[1]), np.full(table.shape[1], float(len(table)))
    for rows in batches(len(table), table.shape[1], CELLS_PER_BLOCK):
        block = table[rows]
        ones = np.ones(len(block))
        sums = ones @ block
        if np.isnan(sums).any():
            gaps = np.isnan(block)
            sums = ones @ np.where(gaps, 0, block)
            counts -= ones @ gaps
        totals += sums
    return totals, counts


def _by_block(index: Callable[[Floats], Floats], table: Floats, width: int = 0) -> Floats:
    """An index of every row, from blocks of rows that stay in the cache."""
    blocks = batches(len(table), max(width, table.shape[1]), CELLS_PER_BLOCK)
    return np.concatenate([index(table[rows]) for rows in blocks], axis=-1)
