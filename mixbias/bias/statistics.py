"""The bias curves of the four statistics.

Each is first tried in floats with error bounds. Only if a bound leaves its pattern or case in
doubt is it worked again, in exact arithmetic or with more digits.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from mixbias.bias import formulas, ranks
from mixbias.bias.cases import CUBIC, QUADRATIC, Classification, Table, settled
from mixbias.bias.curve import BiasCurve
from mixbias.bias.formulas import Ratio, Summaries
from mixbias.bias.integrals import thesis_integrals
from mixbias.bias.polynomial import SHARE
from mixbias.bias.shape import Shape
from mixbias.bias.spearman_sets import classify_normal_pair
from mixbias.errors import InputError
from mixbias.populations.numbers import LOOSEST_BOUND, Ball, nearest_float
from mixbias.populations.pieces import Atoms, Bell, Smooth
from mixbias.populations.population import Population, UndefinedError, check_population

ALPHA, PEARSON = "Cronbach's alpha", "Pearson's r"
SPEARMAN, KENDALL = "Spearman's rho", "Kendall's tau-b"
# Outside these, the products in a covariance may have overflowed or underflowed.
SAFE_SIZES = 1e-140, 1e140
# A variance found numerically, with a larger relative error than this, gives no usable statistic.
LOOSEST_VARIANCE = Fraction(1, 100)


class Attempt(NamedTuple):
    """A curve worked at one precision, and whether that was enough."""

    shape: Shape
    found: Classification
    coefficients: tuple[Fraction, ...] | None
    sure: bool


def alpha_bias(valid: Population, contaminant: Population) -> BiasCurve:
    """The bias of Cronbach's alpha (Theorem 2.1). Reverse-keyed items must be reversed already.

    >>> from mixbias.populations import Normal, Uniform
    >>> print(alpha_bias(Normal.from_summaries(10, mean=2, var=1, cov=0.3), Uniform(5, items=10)))
    Cronbach's alpha is 0.811 in the valid population. The contaminant raises it at shares below
    14.3%, and lowers it above that (case 4). The largest bias is -0.811, at 100%.
    """
    _check(valid, contaminant)
    items = valid.items

    def attempt(exact: bool) -> Attempt:
        (mean_v, cov_v), (mean_c, cov_c) = (_moments(each, exact) for each in (valid, contaminant))
        gap, diagonal = mean_v - mean_c, np.diag_indices(items)
        sums = [(cov[diagonal].sum(), cov.sum()) for cov in (cov_v, cov_c)]
        averages = [x for pair in sums for x in formulas.averages(items, *map(Ball.rational, pair))]
        gaps = formulas.gap_averages(items, gap.sum().rational(), (gap * gap).sum().rational())
        summaries = Summaries._make([*averages, *gaps])
        shape = Shape(formulas.mixed_alpha(SHARE, items, summaries), rooted=False)
        return _by_table(shape, QUADRATIC, formulas.alpha_coefficients(summaries))

    return _curve(ALPHA, valid, contaminant, attempt)


def pearson_bias(
    valid: Population, contaminant: Population, *, items: tuple[int, int] | None = None
) -> BiasCurve:
    """The bias of Pearson's r. With more than two items, `items` gives the positions of two.

    >>> from mixbias.populations import Normal
    >>> independent = [[1, 0], [0, 1]]
    >>> pearson_bias(Normal([0, 0], independent), Normal([2, 2], independent)).largest
    Extreme(p=0.5, bias=0.5)
    """
    valid, contaminant = _pairs(valid, contaminant, items)

    def attempt(exact: bool) -> Attempt:
        (mean_v, cov_v), (mean_c, cov_c) = (
            map(Ball.rational, _moments(each, exact)) for each in (valid, contaminant)
        )
        gap = mean_v - mean_c
        return _by_signs(formulas.mixed_pearson(SHARE, cov_v, cov_c, [gap[0], gap[1]]))

    return _curve(PEARSON, valid, contaminant, attempt)


def kendall_bias(
    valid: Population, contaminant: Population, *, items: tuple[int, int] | None = None
) -> BiasCurve:
    """The bias of Kendall's tau-b. With more than two items, `items` gives the positions of two.

    >>> from mixbias.populations import StraightLining, Uniform
    >>> kendall_bias(StraightLining(5, items=2), Uniform(5, items=2)).pattern
    '-'
    """
    valid, contaminant = _pairs(valid, contaminant, items)
    sides = valid.pieces(), contaminant.pieces()

    def attempt(exact: bool) -> Attempt:
        return _by_signs(formulas.mixed_kendall(SHARE, *ranks.kendall_tables(sides, exact)))

    return _curve(KENDALL, valid, contaminant, attempt)


def spearman_bias(
    valid: Population,
    contaminant: Population,
    *,
    items: tuple[int, int] | None = None,
    method: Literal["auto", "cubature"] = "auto",
) -> BiasCurve:
    """The bias of Spearman's rho: Theorem 3.2's cubic without ties, and by midranks with them.

    "auto" takes a closed form where there is one. "cubature" integrates the thesis's formulas,
    and raises `ConvergenceError` rather than return an unconverged number. With more than two
    items, `items` gives the positions of two.

    >>> from mixbias.bias import thesis
    >>> spearman_bias(*thesis.SPEARMAN_SETS["6"].normals())
    BiasCurve("Spearman's rho", case='6', pattern='-+-', roots=(0.420597, 0.794232))
    """
    if method not in ("auto", "cubature"):
        raise InputError(f'The method must be "auto" or "cubature", not {method!r}.')
    valid, contaminant = _pairs(valid, contaminant, items)
    sides = valid.pieces(), contaminant.pieces()
    pieces = [piece for side in sides for _, piece in side]
    tied = any(isinstance(piece, Atoms) for piece in pieces)
    if tied:
        if method == "cubature":
            raise InputError(
                "Cubature needs marginal densities, which tied answers do not have. "
                'Use method="auto".'
            )
    elif method == "cubature" or any(isinstance(piece, Smooth) for piece in pieces):
        rho, *coefficients = thesis_integrals(*sides)
        found = _by_table(_cubic(rho, *coefficients), CUBIC, tuple(coefficients))
        return _curve(SPEARMAN, valid, contaminant, lambda exact: found)
    elif len(bells := [piece for piece in pieces if isinstance(piece, Bell)]) == 2:
        (rho, *coefficients), case = classify_normal_pair(*bells)
        middles = tuple(ball.middle for ball in coefficients)
        found = Attempt(_cubic(rho, *coefficients), case, middles, sure=True)
        return _curve(SPEARMAN, valid, contaminant, lambda exact: found)

    def attempt(exact: bool) -> Attempt:
        q, ties = ranks.spearman_tables(sides, exact)
        ratio = formulas.mixed_spearman(SHARE, q, ties)
        if tied:
            return _by_signs(ratio)
        return _by_table(Shape(ratio, rooted=True), CUBIC, formulas.spearman_coefficients(q))

    return _curve(SPEARMAN, valid, contaminant, attempt)


def _check(valid: Population, contaminant: Population) -> None:
    check_population(valid, "valid")
    check_population(contaminant, "contaminant")
    if valid.items != contaminant.items or valid.items < 2:
        raise InputError(
            "The populations need the same items, at least two. The valid one has "
            f"{valid.items} and the contaminant {contaminant.items}."
        )


def _pairs(
    valid: Population, contaminant: Population, items: tuple[int, int] | None
) -> tuple[Population, Population]:
    _check(valid, contaminant)
    if items is None and valid.items == 2:
        items = (0, 1)
    if items is None or np.shape(items) != (2,):
        raise InputError(
            f"A correlation is between two items, and there are {valid.items}. "
            "Choose two by position, as in items=(0, 1)."
        )
    return valid.pair(*items), contaminant.pair(*items)


def _moments(population: Population, exact: bool) -> tuple[Ball, Ball]:
    mean, cov = population.moments(exact=exact)
    if not exact:
        sizes = np.abs(np.append(mean.middle, np.diag(cov.middle)))
        if not ((sizes == 0) | ((sizes > SAFE_SIZES[0]) & (sizes < SAFE_SIZES[1]))).all():
            raise FloatingPointError
    return mean, cov


def _cubic(rho: Ball, a: Ball, b: Ball, c: Ball) -> Shape:
    return Shape(Ratio(SHARE * (SHARE * (SHARE * a + b) + c) + rho, Ball(1)), rooted=True)


def _by_table(shape: Shape, table: Table, coefficients: tuple[Ball, ...]) -> Attempt:
    balls = table.polynomials(*coefficients)
    exact = settled(balls)
    sure = not any(ball.straddles for ball in balls.values())
    return Attempt(shape, table.classify(*exact), exact, sure)


def _by_signs(ratio: Ratio) -> Attempt:
    shape = Shape(ratio, rooted=True)
    found, sure = shape.classification()
    return Attempt(shape, found, None, sure)


def _curve(
    statistic: str, valid: Population, contaminant: Population, attempt: Callable[[bool], Attempt]
) -> BiasCurve:
    try:
        shape, found, coefficients, sure = attempt(False)
        bottom = shape.terms.bottom
        sure = sure and bottom[0].settled > 0 and not bottom[-1].straddles and shape.fits_floats
        sure = sure and shape.error(np.array([0, 0.5])).max() < LOOSEST_BOUND
    except FloatingPointError:
        sure = False
    if not sure:
        shape, found, coefficients, _ = attempt(True)
    _check_defined(statistic, shape)
    floats = None if coefficients is None else tuple(map(nearest_float, coefficients))
    return BiasCurve(
        statistic, valid, contaminant, found.case, found.pattern, found.roots, floats, shape
    )


def _check_defined(statistic: str, shape: Shape) -> None:
    first, last = shape.terms.bottom[0].settled, shape.terms.bottom[-1].settled
    what = "total score" if statistic == ALPHA else "answers to one of the items"
    if first <= 0 or last < 0:
        raise UndefinedError(
            f"{statistic} is undefined: the variance of the {what} in the "
            f"{'valid population' if first <= 0 else 'contaminant'} is "
            f"{'zero' if first == 0 else 'negative, as pairwise covariances of few rows can be'}."
        )
    if shape.terms.bottom[0].radius > LOOSEST_VARIANCE * first:
        raise UndefinedError(
            f"{statistic} cannot be computed: the variance of the {what} in the valid population "
            "is all but zero."
        )
    if not shape.fits_floats:
        raise InputError(
            f"{statistic} cannot be computed: the populations' means or variances are too many "
            "orders of magnitude apart. Check that both are in the same units."
        )
