"""Means, correlations and the statistics of a linear model."""

from collections.abc import Iterable

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.numbers import Number
from mixbias.statistics.formulas import Ratio
from mixbias.statistics.linear import solve
from mixbias.statistics.moments import RatioStatistic
from mixbias.statistics.statistic import OfColumns, positions

COLLINEAR = "a variance is zero, or one predictor is a combination of the others"


class Mean(OfColumns, RatioStatistic):
    title = "the mean"
    undefined_when = "nobody answers the item"

    def ratio(self, mean: Number, cov: Number) -> Ratio:
        return Ratio(mean[0], 1)


class Pearson(OfColumns, RatioStatistic):
    title = "Pearson's r"
    rooted = has_direction = True

    def ratio(self, mean: Number, cov: Number) -> Ratio:
        return Ratio(cov[0, 1], cov[0, 0] * cov[1, 1])


class Slope(OfColumns, RatioStatistic):
    title = "the slope"
    has_direction = True
    undefined_when = COLLINEAR

    @property
    def linear(self) -> bool:  # type: ignore[override]
        return len(self.columns or ()) == 2

    def ratio(self, mean: Number, cov: Number) -> Ratio:
        slopes, divisor = solve(cov[1:, 1:], cov[1:, 0])
        return Ratio(slopes[0], divisor)


class RSquared(OfColumns, RatioStatistic):
    title = "R squared"
    undefined_when = COLLINEAR

    def ratio(self, mean: Number, cov: Number) -> Ratio:
        slopes, divisor = solve(cov[1:, 1:], cov[1:, 0])
        return Ratio((slopes * cov[1:, 0]).sum(axis=0), divisor * cov[0, 0])


class CohensD(OfColumns, RatioStatistic):
    title = "Cohen's d"
    rooted = has_direction = True
    undefined_when = "a group is empty, or the variance within the groups is zero"

    def ratio(self, mean: Number, cov: Number) -> Ratio:
        # The difference is c / var(group), and the variance within is var(y) - c^2 / var(group).
        return Ratio(cov[0, 1], cov[1, 1] * (cov[0, 0] * cov[1, 1] - cov[0, 1] * cov[0, 1]))

    def check_moments(self, mean: Floats, cov: Floats) -> None:
        if (np.abs(cov[1, 1] - mean[1] * (1 - mean[1])) > 1e-9).any():
            raise InputError("Cohen's d needs a group item that is 0 or 1. Recode it so.")


def mean(item: int) -> Mean:
    """The mean of one item.

    Parameters
    ----------
    item : int
        Its position, counting from 0.

    Returns
    -------
    Statistic
    """
    return Mean(positions([item]))


def pearson(first: int = 0, second: int = 1) -> Pearson:
    """Pearson's r of two items: cov(x, y) / sqrt(var(x) var(y)).

    Parameters
    ----------
    first, second : int
        The items' positions, counting from 0.

    Returns
    -------
    Statistic
    """
    return Pearson(positions([first, second]))


def slope(y: int, x: int, controls: Iterable[int] = ()) -> Slope:
    """The least-squares coefficient of x: the first entry of cov(X)^-1 cov(X, y).

    Parameters
    ----------
    y, x : int
        The positions of the outcome and the predictor, counting from 0.
    controls : list of int
        The other predictors in X. The model also has an intercept.

    Returns
    -------
    Statistic

    Examples
    --------
    >>> slope(y=0, x=1).estimate([[1, 0], [3, 1], [5, 2]])
    2.0
    """
    return Slope(positions([y, x], controls))


def r_squared(y: int, xs: Iterable[int]) -> RSquared:
    """The share of variance that least squares explains: cov(y, X) cov(X)^-1 cov(X, y) / var(y).

    Parameters
    ----------
    y : int
        The position of the outcome, counting from 0.
    xs : list of int
        The predictors X. The model also has an intercept.

    Returns
    -------
    Statistic
    """
    columns = positions([y], xs)
    if len(columns) < 2:
        raise InputError("R squared needs at least one predictor in `xs`.")
    return RSquared(columns)


def cohens_d(y: int, group: int) -> CohensD:
    """The mean of group 1 less that of group 0, over the pooled SD within the groups.

    That is d = (m_1 - m_0) / sqrt(q v_1 + (1 - q) v_0), where group 1 has the share q.
    The pooled variance has the divisor n, as in R's psych. For the form with n - 2, multiply d
    by sqrt((n - 2) / n).

    Parameters
    ----------
    y, group : int
        The positions of the outcome and of an item that is 0 or 1.

    Returns
    -------
    Statistic

    References
    ----------
    Cohen, J. (1988). Statistical power analysis for the behavioral sciences (2nd ed.). Erlbaum.
    """
    return CohensD(positions([y, group]))
