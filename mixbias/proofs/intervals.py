"""Normal probabilities as intervals that are sure to hold the true value.

This is independent of the library's own routines: it sums series in outward-rounded arithmetic
and adds a bound on what each series leaves out.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, islice
from math import ceil, log

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext, ivmpf

TOLERANCE = 1e-15

# A context of our own leaves mpmath's global precision alone.
context = MPIntervalContext()
context.prec = 160


def enclosed(number: sp.Rational | int) -> ivmpf:
    """Return an interval around an exact number."""
    return context.mpf(int(number.numerator)) / int(number.denominator)


def certain_sign(interval: ivmpf) -> int:
    """Return the sign that all of an interval has, or raise if it has none."""
    if interval.a > 0 or interval.b < 0 or interval.a == interval.b:
        return int(interval.a > 0) - int(interval.b < 0)
    raise ArithmeticError(f"The sign of {interval} is not certain.")


@cache
def normal_cdf(x: ivmpf) -> ivmpf:
    """Enclose P(X <= x) for a standard normal X.

    >>> 0.84134474606854 < normal_cdf(enclosed(1)) < 0.84134474606855
    True
    """
    square = x**2
    total = term = x * _density(x)
    for odd in count(3, 2):
        # Once terms at least halve, the rest sum to less than the last one.
        if 2 * square.b < odd and abs(term).b < TOLERANCE:
            break
        term *= square / odd
        total += term
    return 0.5 + total + _either_way(abs(term))


@cache
def bivariate_cdf(x: ivmpf, y: ivmpf, rho: ivmpf) -> ivmpf:
    """Enclose P(X <= x, Y <= y) for standard normal X and Y with correlation `rho`."""
    return normal_cdf(x) * normal_cdf(y) + step_covariance([x], [y], rho)


def step_covariance(first: Sequence[ivmpf], second: Sequence[ivmpf], rho: ivmpf) -> ivmpf:
    """Enclose the covariance of how many cuts in `first` X exceeds, and in `second` Y does.

    X and Y are standard normal with correlation `rho`. In Mehler's series the n-th term is rho^n
    times the two counts' n-th Hermite coefficients. For one cut the squares of these sum to a
    variance of at most 1/4, so by Cauchy-Schwarz the terms after N sum to at most
    |rho|^(N + 1) / 4 for each pair of cuts.
    """
    size = float(abs(rho).b)
    terms = ceil(log(TOLERANCE) / log(size)) if size else 0
    total, weight = context.zero, context.one
    series = zip(count(1), _hermite_sums(first), _hermite_sums(second), strict=False)
    for n, left, right in islice(series, terms):
        weight *= rho / n
        total += weight * left * right
    return total + _either_way(abs(rho) ** (terms + 1) * len(first) * len(second) / 4)


def _hermite_sums(cuts: Sequence[ivmpf]) -> Iterator[ivmpf]:
    """Yield the sum over cuts x of density(x) He_n(x), for n = 0, 1, ..."""
    before, now = [context.zero] * len(cuts), [_density(x) for x in cuts]
    for n in count():
        yield sum(now[1:], now[0])
        before, now = now, [x * h - n * g for x, h, g in zip(cuts, now, before, strict=True)]


def _density(x: ivmpf) -> ivmpf:
    return context.exp(-(x**2) / 2) / context.sqrt(2 * context.pi)


def _either_way(bound: ivmpf) -> ivmpf:
    return bound * context.mpf([-1, 1])
