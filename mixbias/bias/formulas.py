"""Every formula behind the bias curves, once, in arithmetic that accepts any kind of number.

Users' floats, arrays and fractions go through these functions, and so do the proofs' symbols.
`p` is the contaminant's share. In a nested list, index 0 is the valid population and 1 the
contaminant. Equation numbers are those of Camper (2019).
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from mixbias.populations.formulas import mixed_covariance, mixed_mean
from mixbias.populations.numbers import Number
from mixbias.statistics.formulas import Ratio as Ratio
from mixbias.statistics.formulas import alpha_from_averages as alpha_from_averages
from mixbias.statistics.formulas import averages as averages

Root = Callable[[Number], Number]


class Summaries(NamedTuple):
    """All that alpha needs of two populations. Each field is an average over items or pairs."""

    var_v: Number
    cov_v: Number
    var_c: Number
    cov_c: Number
    gap_square: Number
    gap_product: Number


def gap_averages(items: Number, gap_sum: Number, square_sum: Number) -> tuple[Number, Number]:
    """`gap_square` and `gap_product`, from sums over the items' differences in mean."""
    return averages(items, square_sum, gap_sum * gap_sum)


def mixed_alpha(p: Number, items: Number, s: Summaries) -> Ratio:
    """Cronbach's alpha of the mixture."""
    var = mixed_covariance(p, s.var_v, s.var_c, s.gap_square)
    cov = mixed_covariance(p, s.cov_v, s.cov_c, s.gap_product)
    return alpha_from_averages(items, var, cov)


def alpha_coefficients(s: Summaries) -> tuple[Number, Number]:
    """(a, b) such that a p^2 + b p has the sign of alpha's bias (2.5, 2.6).

    >>> alpha_coefficients(Summaries(1, 0, 1, 0, gap_square=4, gap_product=4))
    (-4, 4)
    """
    a = s.cov_v * s.gap_square - s.var_v * s.gap_product
    return a, s.var_v * s.cov_c - s.cov_v * s.var_c - a


def over_draws(p: Number, table: Number) -> Number:
    """The mean of `table[i][j]...` when each index is 1 with chance `p`, independently."""
    if not isinstance(table, list | tuple):
        return table
    return mixed_mean(p, over_draws(p, table[0]), over_draws(p, table[1]))


def mixed_spearman(p: Number, q: Number, ties: Sequence[Number] = (0, 0)) -> Ratio:
    """Spearman's rho of the mixture, with midranks.

    `q[i][j][k]` is P(X1 < Y, X2 < Z), with (X1, X2) from population i, Y from j's first margin
    and Z from k's second; a tie counts half in each comparison. `ties[m][i][j][k]` is the chance
    that three draws of variable m, from i, j and k, are all equal.
    """
    untied = [1 - over_draws(p, table) for table in ties]
    return Ratio(12 * over_draws(p, q) - 3, untied[0] * untied[1])


def mixed_kendall(p: Number, q: Number, ties: Sequence[Number] = (0, 0)) -> Ratio:
    """Kendall's tau-b of the mixture.

    `q[i][j]` is P(X1 < Y1, X2 < Y2), with X from population i and Y from j; a tie counts half in
    each comparison. `ties[m][i][j]` is the chance that two draws of variable m are equal.
    """
    untied = [1 - over_draws(p, table) for table in ties]
    return Ratio(4 * over_draws(p, q) - 1, untied[0] * untied[1])


def spearman_coefficients(q: Number) -> tuple[Number, Number, Number]:
    """(a, b, c) such that Spearman's bias without ties is a p^3 + b p^2 + c p."""
    # Sums of q by how many of the three draws come from the contaminant.
    none, one, two, three = (
        sum(q[i][j][k] for i, j, k in product((0, 1), repeat=3) if i + j + k == count)
        for count in range(4)
    )
    return 12 * (three - two + one - none), 12 * (two - 2 * one + 3 * none), 12 * (one - 3 * none)


def spearman_integrands(
    cdf_v: Number, cdf_c: Number, pdfs_v: Sequence[Number], pdfs_c: Sequence[Number]
) -> tuple[Number, Number, Number]:
    """What Theorem 3.2 integrates over the plane for a, b and c.

    The arguments are the joint CDFs, and the pairs of marginal densities, at one point.
    """
    first, second = pdfs_c[0] - pdfs_v[0], pdfs_c[1] - pdfs_v[1]
    # Lemma 3.2.3: the mixture's marginal densities multiply to this quadratic in p.
    square = first * second
    linear = pdfs_v[1] * first + pdfs_v[0] * second
    constant = pdfs_v[0] * pdfs_v[1]
    gap = cdf_c - cdf_v
    return (
        12 * gap * square,
        12 * (gap * linear + cdf_v * square),
        12 * (gap * constant + cdf_v * linear),
    )


def normal_arguments(
    gaps: Sequence[Number], variances: Sequence[Number], cov: Number, sqrt: Root = np.sqrt
) -> tuple[Number, Number, Number]:
    """(h, k, r) such that P(X1 < Y, X2 < Z) is the standard bivariate normal CDF there.

    For normal X independent of normal (Y, Z): `gaps` are the means of Y - X1 and Z - X2,
    `variances` are their variances, and `cov` is their covariance.
    """
    first, second = sqrt(variances[0]), sqrt(variances[1])
    return gaps[0] / first, gaps[1] / second, cov / (first * second)


def spearman_arguments(
    own: Sequence[Number], first: Sequence[Number], second: Sequence[Number], sqrt: Root = np.sqrt
) -> tuple[Number, Number, Number]:
    """`normal_arguments` of q[i][j][k]. Each population is (mean1, mean2, var1, var2, cov)."""
    gaps = first[0] - own[0], second[1] - own[1]
    return normal_arguments(gaps, (own[2] + first[2], own[3] + second[3]), own[4], sqrt)


def kendall_arguments(
    own: Sequence[Number], other: Sequence[Number], sqrt: Root = np.sqrt
) -> tuple[Number, Number, Number]:
    """`normal_arguments` of q[i][j]. Each population is (mean1, mean2, var1, var2, cov)."""
    gaps = other[0] - own[0], other[1] - own[1]
    return normal_arguments(gaps, (own[2] + other[2], own[3] + other[3]), own[4] + other[4], sqrt)


def level_gap(statistic: Ratio, level: Ratio) -> Number:
    """Has the sign of `statistic - level`, for two plain ratios with positive bottoms."""
    return statistic.top * level.bottom - statistic.bottom * level.top


def slope_sign(statistic: Ratio, derivative: Ratio, rooted: bool) -> Number:
    """Has the sign of the statistic's slope, given the derivatives of its top and its bottom."""
    power = 2 if rooted else 1
    return power * derivative.top * statistic.bottom - statistic.top * derivative.bottom


def squared(correlation: Ratio) -> Ratio:
    """A correlation's square, as a plain ratio."""
    return Ratio(correlation.top * correlation.top, correlation.bottom)
