"""The bivariate normal distribution function, in floats.

By Plackett's identity the CDF is Phi(h) Phi(k) plus an `excess`, the integral of the density at
(h, k) over correlations from 0 to r.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats

FAR = 40.0  # Standard deviations past which a tail is zero in floats.
GAUSS_RULE = np.polynomial.legendre.leggauss(9)
# For even integrands: Owen's T up to a slope of 3/4, and up to 1.
EVEN_RULE, LONG_RULE = (np.array(np.polynomial.legendre.leggauss(2 * n))[:, n:] for n in (8, 12))
GAUSS_RULE_REACH = 0.6  # Up to this |r| the rules are as exact as floats are.
PERFECT = 1 - 2.0**-51  # A computed correlation this close to 1 is 1.
# The strongest correlation for which Mehler's series is used, and what may be left out of it.
SERIES_REACH, SERIES_REST = 0.95, 1e-17


def ndtr(z: ArrayLike) -> Floats:
    """The standard normal distribution function."""
    return np.asarray(_ndtr()(np.asarray(z, dtype=float)))


@cache
def _ndtr() -> Callable[[Floats], ArrayLike]:
    try:
        from scipy.special import ndtr
    except ImportError:  # A browser's Python has no SciPy.
        return np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2, otypes=[float])
    return ndtr


def normal_cdf(h: ArrayLike, k: ArrayLike, r: ArrayLike) -> Floats:
    """P(X < h, Y < k) for standard normals with correlation r.

    >>> float(normal_cdf(0, 0, 0.5).round(15))  # 1/4 + arcsin(1/2) / (2 pi)
    0.333333333333333
    """
    return np.asarray(ndtr(h) * ndtr(k) + excess(h, k, r))


def excess(h: ArrayLike, k: ArrayLike, r: ArrayLike) -> Floats:
    """`normal_cdf` less what it would be under independence, to within `cdf_error(r)`."""
    first, second, rho = np.broadcast_arrays(
        np.clip(h, -FAR, FAR), np.clip(k, -FAR, FAR), np.clip(r, -1.0, 1.0)
    )
    shape = rho.shape
    first, second, rho = first.ravel(), second.ravel(), rho.ravel()
    if first.any() and second.any():
        result = _by_gauss_rule(first, second, rho)
    else:
        result = _on_an_axis(first + second, rho)
    strong = np.flatnonzero(np.abs(rho) > GAUSS_RULE_REACH)
    if strong.size:
        result[strong] = _by_owens_t(first[strong], second[strong], rho[strong])
    return result.reshape(shape)


def cdf_error(r: ArrayLike) -> Floats:
    """A bound on the error of `normal_cdf`. Near |r| = 1 the rounding of r itself dominates."""
    return np.asarray(2e-15 / np.sqrt(np.maximum(1 - np.asarray(r) ** 2, 1e-16)))


def mehler_terms(z: Floats, strongest: float) -> Iterator[Floats]:
    """t_1(z), t_2(z), ... of Mehler's series, in which `excess` is the sum of r^n t_n(h) t_n(k).

    There are enough of them for correlations up to `strongest` in size. Since h and k are apart,
    a sum over every pair of them costs only a sum over each.
    """
    # The density times a normalized Hermite polynomial, by their recurrence.
    before, hermite = np.zeros_like(z), np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    for n in range(1, int(math.log(SERIES_REST) / math.log(max(strongest, 0.01))) + 1):
        yield hermite / math.sqrt(n)
        before, hermite = hermite, (z * hermite - math.sqrt(n - 1) * before) / math.sqrt(n)


def _by_gauss_rule(h: Floats, k: Floats, r: Floats) -> Floats:
    # In t, where the correlation is 2t / (1 + t^2), the integrand needs no root and no sine.
    end = r / (1 + np.sqrt(1 - r * r))
    cross, squares = 2 * h * k, (h * h + k * k) / 2
    total = np.zeros_like(end)
    for node, weight in zip(*GAUSS_RULE, strict=True):
        t = end * ((1 + node) / 2)
        wide = t * t
        narrow = 1 - wide
        wide += 1
        t *= cross
        t -= squares * wide
        t *= wide
        narrow *= narrow
        t /= narrow
        np.exp(t, out=t)
        t /= wide
        t *= weight
        total += t
    return np.asarray(total * end / (2 * np.pi))


def _on_an_axis(k: Floats, r: Floats) -> Floats:
    # With h = 0 the excess is Owen's T(k, slope), whose integrand takes half the arithmetic.
    slope = r / np.sqrt(np.maximum(1 - r * r, 1 - GAUSS_RULE_REACH**2))
    return _owens_t_up_to_one(k, slope, EVEN_RULE)


def _owens_t_up_to_one(k: Floats, slope: Floats, rule: Floats) -> Floats:
    square, decay = slope * slope, k * k / -2
    total, steeper = np.zeros_like(slope), decay * square
    for node, weight in rule.T:
        height, width = steeper * node**2, square * (node**2 / weight)
        np.exp(height, out=height)
        width += 1 / weight
        height /= width
        total += height
    return np.asarray(total * np.exp(decay) * slope / (2 * np.pi))


def _owens_t(h: Floats, slope: Floats) -> Floats:
    # A slope above 1 follows from its reciprocal, by Owen's identity.
    steep = np.flatnonzero(np.abs(slope) > 1)
    near, reduced = np.abs(h), slope.copy()
    tail = ndtr(-near[steep])
    near[steep], reduced[steep] = np.minimum(np.abs(h * slope)[steep], FAR), 1 / slope[steep]
    result, far_tail = _owens_t_up_to_one(near, reduced, LONG_RULE), ndtr(-near[steep])
    result[steep] = (
        np.sign(slope[steep]) * ((tail + far_tail) / 2 - tail * far_tail) - result[steep]
    )
    return result


def _by_owens_t(h: Floats, k: Floats, r: Floats) -> Floats:
    # Owen's formula divides by h, k and sqrt(1 - r^2). Its limits at zero are reached by nudging.
    nudge = 1e-100
    h, k = np.where(np.abs(h) < nudge, nudge, h), np.where(np.abs(k) < nudge, nudge, k)
    r = np.where(np.abs(r) >= PERFECT, np.sign(r), r)
    spread = np.maximum(np.sqrt((1 - r) * (1 + r)), nudge)
    wedges = _owens_t(h, (k - r * h) / (h * spread)) + _owens_t(k, (h - r * k) / (k * spread))
    below_h, below_k = ndtr(h), ndtr(k)
    return np.asarray((below_h + below_k - (h * k < 0)) / 2 - wedges - below_h * below_k)
