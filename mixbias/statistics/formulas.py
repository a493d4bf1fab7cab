"""Alpha's formulas, in arithmetic that accepts any kind of number, numbered as in the thesis."""

from typing import NamedTuple

from mixbias.populations.numbers import Number


class Ratio(NamedTuple):
    """The statistic `top / bottom`, or `top / sqrt(bottom)` for a correlation."""

    top: Number
    bottom: Number


def alpha_from_averages(items: Number, var: Number, cov: Number) -> Ratio:
    """Cronbach's alpha from the average variance and the average covariance (2.2)."""
    return Ratio(items * cov, (items - 1) * cov + var)


def averages(items: Number, diagonal_sum: Number, whole_sum: Number) -> tuple[Number, Number]:
    """The average entry on, and off, the diagonal of an items-by-items matrix."""
    return diagonal_sum / items, (whole_sum - diagonal_sum) / (items * (items - 1))
