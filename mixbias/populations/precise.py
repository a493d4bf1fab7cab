"""The bivariate normal distribution function to any precision, by Plackett's identity."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from threading import Lock

from mixbias.populations.gaussian import FAR
from mixbias.populations.numbers import Number, sign

VERY_FAR = 150  # Tails this far out count as zero at any precision: their Fractions are too long.
MPMATH = Lock()  # Its working precision is global, and batches run in threads.


@dataclass(frozen=True)
class SignedSquare:
    """The number sign(square) sqrt(|square|), which keeps standardized arguments exact."""

    square: Fraction

    def __float__(self) -> float:
        return sign(self.square) * math.sqrt(min(abs(self.square), Fraction(FAR) ** 2))

    def __mul__(self, other: SignedSquare) -> SignedSquare:
        return SignedSquare(self.square * other.square)

    def __truediv__(self, other: SignedSquare) -> SignedSquare:
        return SignedSquare(self.square / other.square)

    def __rtruediv__(self, value: Fraction) -> SignedSquare:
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
