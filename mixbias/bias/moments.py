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
from mixbias.bias.polynomial_balls import ONE, mixed, power_balls, term_ball
from mixbias.bias.rational import RationalFunction, moment_array
from mixbias.bias.shape import Solution
from mixbias.populations.ball import Ball
from mixbias.populations.formulas import mixed_covariance, mixed_mean
from mixbias.populations.numbers import Array
from mixbias.populations.population import Population
from mixbias.statistics import MomentFunction, MomentStatistic, RatioStatistic
from mixbias.statistics.formulas import Ratio
from mixbias.statistics.linear import NotAlgebraicError
from mixbias.statistics.moments import CELLS_PER_BATCH
from mixbias.threads import batches

# Outside these, the products in a covariance may have overflowed or underflowed.
SAFE_SIZES = 1e-140, 1e140
# The user's function may make a polynomial of each covariance, which takes a second for this many.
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
            if solution.shape(np.asarray(PROBES[0])) > statistic.highest + 1e-9:
                raise statistic.undefined("in the valid population", " Few rows share items.")
            return solution
        if isinstance(statistic, MomentFunction) and np.isfinite((probed := values(PROBES))[0]):
            solution = decided(statistic, partial(_of_function, statistic, sides))
            # A function that catches errors or tests types may have treated polynomials otherwise.
            if np.allclose(solution.shape(PROBES), probed, rtol=1e-6, atol=1e-12):
                return solution
    except NotAlgebraicError:
        pass
    baseline, *moved = _perturbed(statistic, *sides)
    if np.isnan(baseline):
        raise statistic.undefined("in the valid population")
    noise = float(np.nanmax(np.abs(np.array([baseline, *moved]) - baseline)))
    return NumericalShape(values, statistic.tolerance, noise).solution()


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


def _perturbed(statistic: MomentStatistic, valid: Population, contaminant: Population) -> Floats:
    """The valid statistic, and then with its moments moved by both populations' error bounds."""
    mean, cov = (
        Ball(own.middle, own.radius + other.radius)[..., None]
        for own, other in zip(valid.float_moments, contaminant.float_moments, strict=True)
    )
    # Nothing moves; everything rises; the variances fall while the covariances rise.
    ones = np.ones((valid.items, valid.items))
    ways = np.stack([0 * ones, ones, ones - 2 * np.eye(valid.items)], axis=-1)
    return statistic.of_moments(mean.middle + mean.radius * ways[0], cov.middle + cov.radius * ways)


def _mixed_parts(sides: tuple[Population, ...], exact: bool) -> tuple[list[Ball], list[Ball]]:
    """The two populations' means; and their covariances, with the products of the gaps in mean."""
    (mean_v, cov_v), (mean_c, cov_c) = (side.moments(exact=exact) for side in sides)
    if not exact:
        entries = [mean_v.middle, mean_c.middle, cov_v.middle.diagonal(), cov_c.middle.diagonal()]
        sizes = np.abs(entries)
        if not ((sizes == 0) | ((sizes > SAFE_SIZES[0]) & (sizes < SAFE_SIZES[1]))).all():
            raise FloatingPointError
    gap = mean_v - mean_c
    return [mean_v, mean_c], [cov_v, cov_c, gap[:, None] * gap]


def _total(parts: list[Ball], positions: list[int]) -> Ball:
    """The mixture's means or covariances at some flat positions, summed, as a polynomial in p."""
    at = np.array(positions)
    return mixed(*(Ball(it.middle.take(at).sum(), it.radius.take(at).sum()) for it in parts))


def _polynomials(means: list[Ball], covs: list[Ball]) -> tuple[Array, Array]:
    """The mixture's means and covariances, as arrays of polynomials in p with error bounds."""
    items = len(means[0])
    mean, cov = np.empty(items, dtype=object), np.empty((items, items), dtype=object)
    for i in range(items):
        mean[i] = mixed(*(part[i] for part in means))
    for i, j in combinations_with_replacement(range(items), 2):
        cov[i, j] = cov[j, i] = mixed(*(part[i, j] for part in covs))
    return mean, cov


def _of_ratio(statistic: RatioStatistic, sides: tuple[Population, ...], exact: bool) -> Attempt:
    means, covs = _mixed_parts(sides, exact)
    if statistic.linear:
        # A linear form of the mixture's covariances is the same mixture of three numbers.
        ratio = Ratio._make(map(mixed, *(statistic.ratio(None, cov) for cov in covs), strict=True))
    else:
        ratio = Ratio(*(ONE * part for part in statistic.ratio(*_polynomials(means, covs))))
    shape = AlgebraicShape(ratio, statistic.rooted)
    if statistic.rooted:
        return by_signs(shape)
    return _by_sign_polynomial(shape, statistic.sign_factor(sides[0].items))


def _of_function(statistic: MomentFunction, sides: tuple[Population, ...], exact: bool) -> Attempt:
    if sides[0].items > MOST_EXACT_ITEMS:
        raise NotAlgebraicError
    both = _mixed_parts(sides, exact)
    moments = [moment_array(partial(_total, parts), parts[0].middle.shape) for parts in both]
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
