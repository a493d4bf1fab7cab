"""The bias of a statistic of means and covariances: by algebra where it can be, else by values."""

from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias.algebraic import AlgebraicShape
from mixbias.bias.cases import QUADRATIC
from mixbias.bias.exact import Attempt, by_signs, by_table, decided
from mixbias.bias.numerical import NumericalShape
from mixbias.bias.polynomial import Polynomial, mixed, power_balls, term_ball
from mixbias.bias.rational import ONE, RationalArray, RationalFunction
from mixbias.bias.shape import Solution
from mixbias.populations.formulas import mixed_covariance, mixed_mean
from mixbias.populations.numbers import Array, Ball, Number
from mixbias.populations.population import Population
from mixbias.statistics import MomentFunction, MomentStatistic, RatioStatistic
from mixbias.statistics.formulas import Ratio
from mixbias.statistics.linear import NotAlgebraicError
from mixbias.statistics.moments import CELLS_PER_BATCH
from mixbias.threads import batches

# Outside these, the products in a covariance may have overflowed or underflowed.
SAFE_SIZES = 1e-140, 1e140
# Each covariance of the user's function becomes a polynomial, which takes a second for this many.
MOST_EXACT_ITEMS = 120
PROBES = np.array([0, 0.137, 0.618])


def moment_solution(
    statistic: MomentStatistic, valid: Population, contaminant: Population
) -> Solution:
    """Solve the curve of the valid population and the contaminant, both cut to `columns`."""
    sides = valid, contaminant
    for side in sides:
        statistic.check_moments(side.mean, side.cov)
    values = partial(_values, statistic, *sides)
    try:
        if isinstance(statistic, RatioStatistic):
            solution = decided(statistic, partial(_of_ratio, statistic, sides))
            if solution.shape(PROBES[0]) > statistic.highest + 1e-9:
                raise statistic.undefined("in the valid population", " Few rows share items.")
            return solution
        if isinstance(statistic, MomentFunction) and np.isfinite(values(PROBES[:1])):
            solution = decided(statistic, partial(_of_function, statistic, sides))
            # A function that catches errors or tests types may have treated polynomials otherwise.
            if np.allclose(solution.shape(PROBES), values(PROBES), rtol=1e-6, atol=1e-12):
                return solution
    except NotAlgebraicError:
        pass
    if np.isnan(values(PROBES[:1])):
        raise statistic.undefined("in the valid population")
    return NumericalShape(values, statistic.tolerance, _noise(statistic, *sides)).solution()


def _values(
    statistic: MomentStatistic, valid: Population, contaminant: Population, p: Floats
) -> Floats:
    mean_v, mean_c = valid.mean[:, None], contaminant.mean[:, None]
    cov_v, cov_c, gap = valid.cov[..., None], contaminant.cov[..., None], mean_v - mean_c
    values = np.empty(len(p))
    for some in batches(len(p), valid.items**2, CELLS_PER_BATCH):
        cov = mixed_covariance(p[some], cov_v, cov_c, gap * gap[:, None])
        values[some] = statistic.of_moments(mixed_mean(p[some], mean_v, mean_c), cov)
    return values


def _noise(statistic: MomentStatistic, valid: Population, contaminant: Population) -> float:
    """How far the statistic moves when the valid moments move by both populations' error bounds."""
    mean, cov = (
        Ball(own.middle, own.radius + other.radius)[..., None]
        for own, other in zip(valid.float_moments, contaminant.float_moments, strict=True)
    )
    diagonal = np.eye(valid.items)
    ways = np.stack([0 * diagonal, 0 * diagonal + 1, 1 - 2 * diagonal], axis=-1)
    values = statistic.of_moments(
        mean.middle + mean.radius * ways[0], cov.middle + cov.radius * ways
    )
    return float(np.nanmax(np.abs(values - values[0])))


def _moments(sides: tuple[Population, ...], exact: bool) -> list[tuple[Ball, Ball]]:
    both = [side.moments(exact=exact) for side in sides]
    for mean, cov in [] if exact else both:
        sizes = np.abs(np.append(mean.middle, np.diag(cov.middle)))
        if not ((sizes == 0) | ((sizes > SAFE_SIZES[0]) & (sizes < SAFE_SIZES[1]))).all():
            raise FloatingPointError
    return both


def _polynomials(sides: tuple[Population, ...], exact: bool) -> tuple[Array, Array]:
    """The mixture's means and covariances, as arrays of polynomials in p with error bounds."""
    (mean_v, cov_v), (mean_c, cov_c) = _moments(sides, exact)
    items, gap = len(mean_v), mean_v - mean_c
    # Exact products keep the gaps' matrix of rank one, and so a determinant's degree low.
    gaps = [gap[i].rational() for i in range(items)]
    mean, cov = np.empty(items, dtype=object), np.empty((items, items), dtype=object)
    for i, j in combinations_with_replacement(range(items), 2):
        cov[i, j] = cov[j, i] = mixed(cov_v[i, j], cov_c[i, j], gaps[i] * gaps[j])
    for i in range(items):
        means = mean_v[i], mean_c[i]
        mean[i] = Ball(
            Polynomial.of(it.middle for it in means), Polynomial.of(it.radius for it in means)
        )
    return mean, cov


def _of_ratio(statistic: RatioStatistic, sides: tuple[Population, ...], exact: bool) -> Attempt:
    if statistic.linear:
        # A linear form of the mixture's covariances is the same mixture of three numbers.
        (mean_v, cov_v), (mean_c, cov_c) = _moments(sides, exact)
        gap = mean_v - mean_c
        forms = [statistic.ratio(None, cov) for cov in (cov_v, cov_c, gap[:, None] * gap)]
        ratio = Ratio._make(map(mixed, *forms))
    else:
        ratio = Ratio(*(ONE * part for part in statistic.ratio(*_polynomials(sides, exact))))
    shape = AlgebraicShape(ratio, statistic.rooted)
    if statistic.rooted:
        return by_signs(shape)
    return _by_sign_polynomial(shape, statistic.sign_factor(sides[0].items))


def _of_function(statistic: MomentFunction, sides: tuple[Population, ...], exact: bool) -> Attempt:
    if sides[0].items > MOST_EXACT_ITEMS:
        raise NotAlgebraicError
    convert: Number = np.frompyfunc(RationalFunction.of, 1, 1)
    moments = [convert(each).view(RationalArray) for each in _polynomials(sides, exact)]
    try:
        value = RationalFunction.of(statistic.function(*moments))
    except Exception as error:  # It works on floats, so what fails is the kind of number.
        raise NotAlgebraicError from error
    top, bottom = value.ratio()
    if bottom.middle.terms[0] < 0:
        top, bottom = -top, -bottom
    divisors = [factor.middle for factor, power in value.powers.items() if power < 0]
    poles = {float(at) for divisor in divisors for at, _ in divisor.runs()[1:]}
    # A denominator that is zero at p = 1, up to its error, has no pole just short of it.
    if term_ball(bottom, -1).straddles:
        poles = {pole for pole in poles if pole < 1 - 1e-9}
    return _by_sign_polynomial(AlgebraicShape(Ratio(top, bottom), False, tuple(sorted(poles))), 1)


def _by_sign_polynomial(shape: AlgebraicShape, factor: int) -> Attempt:
    polynomial = shape.sign_polynomial() * Fraction(1, factor)
    _, b, *higher = power_balls(polynomial)
    dropped = []
    while len(higher) > 1 and not higher[-1].settled:
        dropped.append(higher.pop())
    if shape.poles:
        return by_signs(shape)
    if len(higher) > 1:
        return by_signs(shape, tuple(each.settled for each in (*higher[::-1], b)))
    # The value at p = 1 is known more closely than the sum of the coefficients.
    a = term_ball(polynomial, -1) - b if higher else Ball(0)
    found = by_table(shape, QUADRATIC, (a, b))
    return found._replace(sure=found.sure and not any(each.straddles for each in dropped))
