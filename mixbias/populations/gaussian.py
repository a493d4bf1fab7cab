"""The bivariate normal distribution function, quickly in floats and slowly to any precision.

Both rest on Plackett's identity: the CDF is Phi(h) Phi(k) plus an `excess`, the integral of the
density at (h, k) over correlations from 0 to r.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats
from mixbias.populations.numbers import Number, sign

try:
    from scipy.special import ndtr as _ndtr
except ImportError:  # A browser's Python has no SciPy.
    _ndtr = np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2, otypes=[float])  # type: ignore[assignment]

FAR = 40.0  # Standard deviations past which a tail is zero in floats.
VERY_FAR = 150  # Tails this far out count as zero at any precision: their Fractions are too long.
GAUSS_RULE = np.polynomial.legendre.leggauss(9)
# For even integrands: Owen's T up to a slope of 3/4, and up to 1.
EVEN_RULE, LONG_RULE = (np.array(np.polynomial.legendre.leggauss(2 * n))[:, n:] for n in (8, 12))
GAUSS_RULE_REACH = 0.6  # Up to this |r| the rules are as exact as floats are.
PERFECT = 1 - 2.0**-51  # A computed correlation this close to 1 is 1.
MPMATH = Lock()  # Its working precision is global, and batches run in threads.


def ndtr(z: ArrayLike) -> Floats:
    """The standard normal distribution function."""
    return np.asarray(_ndtr(np.asarray(z, dtype=float)))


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
    return np.asarray(2e-15 / np.sqrt(np.maximum(1 - np.square(r), 1e-16)))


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
    return _gentle_owens_t(k, slope, EVEN_RULE)


def _gentle_owens_t(k: Floats, slope: Floats, rule: Floats) -> Floats:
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
    near, gentle = np.abs(h), slope.copy()
    tail = ndtr(-near[steep])
    near[steep], gentle[steep] = np.minimum(np.abs(h * slope)[steep], FAR), 1 / slope[steep]
    result, far_tail = _gentle_owens_t(near, gentle, LONG_RULE), ndtr(-near[steep])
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


@dataclass(frozen=True)
class SignedSquare:
    """The number sign(square) sqrt(|square|), which keeps standardized arguments exact."""

    square: Fraction

    def __float__(self) -> float:
        return sign(self.square) * math.sqrt(min(abs(self.square), Fraction(FAR) ** 2))

    def __mul__(self, other: "SignedSquare") -> "SignedSquare":
        return SignedSquare(self.square * other.square)

    def __truediv__(self, other: "SignedSquare") -> "SignedSquare":
        return SignedSquare(self.square / other.square)

    def __rtruediv__(self, value: Fraction) -> "SignedSquare":
        return SignedSquare(value * abs(value) / self.square)


def precise_cdf(h: SignedSquare, k: SignedSquare, r: SignedSquare, digits: int) -> Fraction:
    """`normal_cdf` to `digits`. Arguments that are equal by symmetry give exactly equal terms."""
    low, high = sorted((abs(h.square), abs(k.square)))
    turn = sign(h.square) * sign(k.square) or sign(r.square) or 1
    with MPMATH:
        product = _precise_margin(h.square, digits) * _precise_margin(k.square, digits)
        return product + turn * _precise_excess(low, high, turn * r.square, digits)


def _precise_margin(square: Fraction, digits: int) -> Fraction:
    import mpmath

    with mpmath.workdps(digits):
        tail = _as_fraction(mpmath.ncdf(-abs(_root(square))))
    return 1 - tail if square > 0 else tail


@lru_cache(maxsize=4096)
def _precise_excess(low: Fraction, high: Fraction, r_square: Fraction, digits: int) -> Fraction:
    import mpmath

    with mpmath.workdps(digits):
        h, k = _root(low), _root(high)
        end = mpmath.asin(_root(max(Fraction(-1), min(Fraction(1), r_square))))
        if not k or not end:
            return _as_fraction(end / (2 * mpmath.pi))

        def exponent(angle: Number) -> Number:
            cosine, sine = mpmath.cos_sin(angle)
            return -(((h - k * sine) / cosine) ** 2) / 2

        # Dividing by the integrand's peak turns mpmath's absolute tolerance into a relative one.
        peak = max(0, min(end, mpmath.asin(h / k)))
        top = exponent(peak) if peak in (0, end) and abs(r_square) < 1 else 0
        area = mpmath.quad(lambda angle: mpmath.exp(exponent(angle) - top), [0, peak, end])
        return _as_fraction(area * mpmath.exp(top - k * k / 2) / (2 * mpmath.pi))


def _root(square: Fraction) -> Number:
    import mpmath

    size = min(abs(square), Fraction(VERY_FAR**2))
    return sign(square) * mpmath.sqrt(mpmath.mpf(size.numerator) / size.denominator)


def _as_fraction(value: Number) -> Fraction:
    mantissa, exponent = value.man_exp
    if exponent < -(VERY_FAR**2) / 2:
        return Fraction(0)
    return sign(value) * abs(int(mantissa)) * Fraction(2) ** int(exponent)
