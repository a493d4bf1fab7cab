"""The bias curve of any statistic, and shorthands for the four best known."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from mixbias import statistics
from mixbias.bias.curve import BiasCurve
from mixbias.bias.moments import moment_solution
from mixbias.bias.pooled import pooled_solution, pools_rows
from mixbias.bias.rank_curves import rank_solution, spearman_by_cubature
from mixbias.bias.shape import Solution
from mixbias.errors import InputError
from mixbias.populations.empirical import Empirical
from mixbias.populations.numbers import Number
from mixbias.populations.population import Population, check_population
from mixbias.statistics import MomentStatistic, RankCorrelation, Statistic, as_statistic


def bias_of(
    statistic: Statistic | Callable[[Number, Number], Number],
    valid: Population,
    contaminant: Population,
) -> BiasCurve:
    """The bias of a statistic T at every share p: T((1 - p) valid + p contaminant) - T(valid).

    Parameters
    ----------
    statistic : Statistic or function
        One from `mixbias.statistics`, or your own function of `(mean, cov)`. For `Empirical`
        populations it may be a function of `(rows, weights)`.
    valid, contaminant : Population
        With the same items. Reverse-keyed items must be reversed already.

    Returns
    -------
    BiasCurve
        It is `exact` for ranks and for rational functions of the moments, and otherwise numerical.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. Master's thesis, Georgia Southern University.

    Examples
    --------
    >>> from mixbias.populations import Normal
    >>> valid, contaminant = Normal([0, 0], [[1, 0.5], [0.5, 1]]), Normal([2, 2], np.eye(2))
    >>> bias_of(lambda mean, cov: cov[0, 1] / cov[1, 1], valid, contaminant)
    BiasCurve('the statistic', case='4', pattern='+-', roots=(0.75,))
    """
    statistic = as_statistic(statistic)
    _check(statistic, valid, contaminant)
    sides = _read_by(statistic, valid), _read_by(statistic, contaminant)
    if pools_rows(*sides) or not isinstance(statistic, MomentStatistic | RankCorrelation):
        return _curve(statistic, sides, pooled_solution(statistic, *sides))
    if statistic.columns is not None:
        sides = sides[0].complete(), sides[1].complete()
    if isinstance(statistic, MomentStatistic):
        solution = moment_solution(statistic, *sides)
    else:
        solution = rank_solution(statistic, *sides)
    return _curve(statistic, sides, solution)


def alpha_bias(valid: Population, contaminant: Population) -> BiasCurve:
    """The bias of Cronbach's alpha at every share p.

    It has the sign of a p^2 + b p, where a = c_V G - v_V H and b = v_V c_C - c_V v_C - a. Here v
    and c are a population's average variance and covariance. G is the average square of the items'
    gaps in mean, and H the average product of two different items' gaps.

    Parameters
    ----------
    valid, contaminant : Population
        With the same items. Reverse-keyed items must be reversed already.

    Returns
    -------
    BiasCurve
        Its `case` is one of the five of Theorem 2.1.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. Master's thesis, Georgia Southern University.

    Examples
    --------
    >>> from mixbias.populations import Normal, Uniform
    >>> print(alpha_bias(Normal.from_summaries(10, mean=2, var=1, cov=0.3), Uniform(5, items=10)))
    Cronbach's alpha is 0.811 in the valid population. The contaminant raises it at shares below
    14.3%, and lowers it above that (case 4). At shares up to 30%, it rises by at most 0.00228
    (at 6.72%) and falls by at most 0.0169 (at 30%).
    """
    return bias_of(statistics.alpha, valid, contaminant)


def pearson_bias(
    valid: Population, contaminant: Population, *, items: tuple[int, int] | None = None
) -> BiasCurve:
    """The bias of Pearson's r at every share p.

    The mixture's r is that of the covariances (1 - p) S_V + p S_C + p (1 - p) d d', where d is the
    gap in means.

    Parameters
    ----------
    valid, contaminant : Population
        With the same items.
    items : (int, int), optional
        The positions of the two items, if there are more than two.

    Returns
    -------
    BiasCurve

    Examples
    --------
    >>> from mixbias.populations import Normal
    >>> independent = [[1, 0], [0, 1]]
    >>> pearson_bias(Normal([0, 0], independent), Normal([2, 2], independent)).largest
    Extreme(p=0.5, bias=0.5)
    """
    return bias_of(statistics.pearson(*_two(valid, items)), valid, contaminant)


def kendall_bias(
    valid: Population, contaminant: Population, *, items: tuple[int, int] | None = None
) -> BiasCurve:
    """The bias of Kendall's tau-b at every share p.

    Without ties, the mixture's tau is (1 - p)^2 t_V + 2 p (1 - p) t_VC + p^2 t_C. Here t_VC is
    P(concordant) - P(discordant) for one respondent from each population.

    Parameters
    ----------
    valid, contaminant : Population
        With the same items.
    items : (int, int), optional
        The positions of the two items, if there are more than two.

    Returns
    -------
    BiasCurve

    Examples
    --------
    >>> from mixbias.populations import StraightLining, Uniform
    >>> kendall_bias(StraightLining(5, items=2), Uniform(5, items=2)).pattern
    '-'
    """
    return bias_of(statistics.kendall(*_two(valid, items)), valid, contaminant)


def spearman_bias(
    valid: Population,
    contaminant: Population,
    *,
    items: tuple[int, int] | None = None,
    method: Literal["auto", "cubature"] = "auto",
) -> BiasCurve:
    """The bias of Spearman's rho at every share p.

    Without ties it is a p^3 + b p^2 + c p (Theorem 3.2). With ties, rho is that of the midranks.

    Parameters
    ----------
    valid, contaminant : Population
        With the same items.
    items : (int, int), optional
        The positions of the two items, if there are more than two.
    method : "auto" or "cubature"
        "auto" takes a closed form where there is one. "cubature" integrates the thesis's formulas,
        and raises `ConvergenceError` rather than return an unconverged number.

    Returns
    -------
    BiasCurve
        Without ties, its `coefficients` are (a, b, c).

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. Master's thesis, Georgia Southern University.

    Examples
    --------
    >>> from mixbias.bias import thesis
    >>> spearman_bias(*thesis.SPEARMAN_SETS["6"].normals())
    BiasCurve("Spearman's rho", case='6', pattern='-+-', roots=(0.420597, 0.794232))
    """
    if method not in ("auto", "cubature"):
        raise InputError(f'The method must be "auto" or "cubature", not {method!r}.')
    statistic = statistics.spearman(*_two(valid, items))
    if method == "auto":
        return bias_of(statistic, valid, contaminant)
    _check(statistic, valid, contaminant)
    sides = _read_by(statistic, valid), _read_by(statistic, contaminant)
    return _curve(statistic, sides, spearman_by_cubature(statistic, *sides))


def _check(statistic: Statistic, valid: Population, contaminant: Population) -> None:
    check_population(valid, "valid")
    check_population(contaminant, "contaminant")
    if valid.items != contaminant.items:
        raise InputError(
            f"The populations need the same items. The valid one has {valid.items} and the "
            f"contaminant {contaminant.items}."
        )
    statistic.check_items(valid.items)
    if isinstance(valid, Empirical) and isinstance(contaminant, Empirical):
        first, second = valid.names, contaminant.names
        if first != second and set(first) == set(second):
            raise InputError(
                "The two tables have the same columns in different orders, and items are matched "
                "by position. Reorder one, as in contaminant[valid.columns]."
            )


def _read_by(statistic: Statistic, population: Population) -> Population:
    return population if statistic.columns is None else population.select(statistic.columns)


def _two(valid: Population, items: tuple[int, int] | None) -> tuple[int, int]:
    check_population(valid, "valid")
    if items is None and valid.items == 2:
        return 0, 1
    if items is None or np.shape(items) != (2,):
        raise InputError(
            f"A correlation is between two items, and there are {valid.items}. "
            "Choose two by position, as in items=(0, 1)."
        )
    return items


def _curve(
    statistic: Statistic, sides: tuple[Population, Population], solution: Solution
) -> BiasCurve:
    shape, signs, coefficients = solution
    return BiasCurve(statistic, *sides, signs.case, signs.pattern, signs.roots, coefficients, shape)
