"""Reliability coefficients that need no fitting: alpha and its relatives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.checks import checked_positions, checked_rows, checked_weights
from mixbias.populations.numbers import Number
from mixbias.statistics.formulas import Ratio, alpha_from_averages, averages
from mixbias.statistics.moments import NOISE, MomentStatistic, RatioStatistic, correlations
from mixbias.statistics.statistic import positions


class Reliability(MomentStatistic):
    """The share of a total score's variance that is not error, by some estimate."""

    fewest_items = 2
    highest = 1
    undefined_when = "the total score's variance is zero"


def total_variance(cov: Floats) -> Floats:
    """The variance of the items' sum, or NaN where it has none."""
    total = cov.sum(axis=(0, 1))
    return np.where(total > NOISE * cov.trace(), total, np.nan)


class Alpha(RatioStatistic, Reliability):
    """Cronbach's alpha: k c / (v + (k - 1) c), for k items of mean variance v and covariance c.

    References
    ----------
    Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests.
    Psychometrika, 16, 297-334.
    """

    title = "Cronbach's alpha"
    linear = True

    def ratio(self, mean: Number, cov: Number) -> Ratio:
        return _alpha(len(cov), cov.trace(), cov.sum(axis=(0, 1)))

    def sign_factor(self, items: int) -> int:
        return items


def _alpha(items: int, variance_sum: Number, total: Number) -> Ratio:
    return alpha_from_averages(items, *averages(items, variance_sum, total))


class StandardizedAlpha(Reliability):
    """Alpha of the items' correlations: k r / (1 + (k - 1) r), for a mean correlation r."""

    title = "standardized alpha"
    undefined_when = "the variance of an item or of the total score is zero"

    def formula(self, mean: Floats, cov: Floats) -> Floats:
        return alpha.formula(mean, correlations(cov))


class Lambda2(Reliability):
    """Guttman's lambda-2: (sum c + sqrt(k / (k - 1) sum c^2)) / var(total).

    The sums are over the covariances c between different items.

    References
    ----------
    Guttman, L. (1945). A basis for analyzing test-retest reliability. Psychometrika, 10, 255-282.
    """

    title = "Guttman's lambda-2"

    def formula(self, mean: Floats, cov: Floats) -> Floats:
        items = len(cov)
        between = cov[~np.eye(items, dtype=bool)] / total_variance(cov)
        squares = (between * between).sum(axis=0)
        return np.asarray(between.sum(axis=0) + np.sqrt(items / (items - 1) * squares))


@dataclass(frozen=True, repr=False)
class SplitHalf(RatioStatistic, Reliability):
    first: tuple[int, ...]
    title = "split-half reliability"
    linear = True

    def check_items(self, items: int) -> None:
        if not 0 < len(checked_positions(self.first, items)) < items:
            raise InputError(
                f"Each half needs an item, and `first` has {len(self.first)} of {items}."
            )

    def ratio(self, mean: Number, cov: Number) -> Ratio:
        first = np.isin(np.arange(len(cov)), self.first)
        between = cov[np.ix_(first, ~first)]
        return Ratio(4 * between.sum(axis=(0, 1)), cov.sum(axis=(0, 1)))


alpha, standardized_alpha, lambda2 = Alpha(), StandardizedAlpha(), Lambda2()


def split_half(first: Iterable[int]) -> SplitHalf:
    """The reliability from two halves A and B of a scale: 4 cov(A, B) / var(A + B).

    Parameters
    ----------
    first : list of int
        The positions of the items in one half. All the others are the second.

    Returns
    -------
    Statistic

    References
    ----------
    Rulon, P. J. (1939). A simplified procedure for determining the reliability of a test by
    split-halves. Harvard Educational Review, 9, 99-103.
    """
    return SplitHalf(positions(first))


@np.errstate(all="ignore")
def item_analysis(cov: Floats) -> tuple[Floats, Floats]:
    """Each item's correlation with the sum of the rest, and alpha without it: (items, ...) each."""
    variances, with_total = np.moveaxis(cov.diagonal(), -1, 0), cov.sum(axis=1)
    rest = with_total.sum(axis=0) - 2 * with_total + variances
    rest = np.where(rest > NOISE * cov.trace(), rest, np.nan)
    item_rest = (with_total - variances) / np.sqrt(variances * rest)
    without = np.divide(*_alpha(len(cov) - 1, cov.trace() - variances, rest))
    # Pairwise covariances of few rows can give values that no population has.
    item_rest[~(np.abs(item_rest) < 1 + 1e-9)] = np.nan
    without[~(without < 1 + 1e-9)] = np.nan
    return item_rest, without


def cronbach_alpha(
    rows: Number, *, missing: Literal["pairwise", "listwise"] = "pairwise", weights: Number = None
) -> float:
    """Cronbach's alpha of a sample: `alpha.estimate`, with a choice of how to treat gaps.

    It is k / (k - 1) (1 - sum of the k items' variances / variance of their total).

    Parameters
    ----------
    rows : array or DataFrame (rows, items)
        NaN marks a gap. Reverse-keyed items must be reversed already.
    missing : "pairwise" or "listwise"
        Take each covariance from the rows that answer both items, as R's psych does, or use only
        complete rows.
    weights : array (rows,), optional
        How much each row counts. Only their ratios matter.

    Returns
    -------
    float

    References
    ----------
    Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests.
    Psychometrika, 16, 297-334.

    Examples
    --------
    >>> round(cronbach_alpha([[1, 2], [2, 2], [4, 5], [5, 4]]), 3)
    0.911
    """
    if missing not in ("pairwise", "listwise"):
        raise InputError(f'missing must be "pairwise" or "listwise", not {missing!r}.')
    if missing == "listwise":
        rows = checked_rows(rows)
        complete = ~np.isnan(rows).any(axis=1)
        given = 1 if weights is None else checked_weights(weights, len(rows), "rows")
        weights = np.where(complete, given, 0)
        if np.count_nonzero(weights) < 2:
            raise alpha.undefined("in this sample", " Fewer than two rows are complete.")
    return alpha.estimate(rows, weights)
