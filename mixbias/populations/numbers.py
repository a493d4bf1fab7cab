"""The exact values of the numbers that users give."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixbias.errors import InputError

# Whatever has + - * /: a float, an array, a Fraction, a Ball, a polynomial, a SymPy or z3 term.
type Number = Any
# Floats, or Python integers and Fractions held as objects.
type Array = NDArray[Any]

TYPED_DIGITS = 12
SMALLEST_EXPONENT = -330


def fraction(value: Number) -> Fraction:
    """The exact value of a number or of its text.

    A float that prints in at most 12 digits was typed, and means that decimal. Any other float
    was computed, and means its binary value.

    >>> fraction(0.1), fraction("1/3"), fraction(2.0**-60) * 2**60
    (Fraction(1, 10), Fraction(1, 3), Fraction(1, 1))
    """
    return Fraction(*_ratio(value))


def _ratio(value: Number) -> tuple[int, int]:
    try:
        if isinstance(value, float) or not isinstance(value, str | Decimal | Rational):
            number = float(value)
            typed = f"{number:.{TYPED_DIGITS}g}"
            return (Decimal(typed) if float(typed) == number else number).as_integer_ratio()
        if isinstance(value, Rational) or "/" in str(value):
            exact = Fraction(value)
            float(exact)  # Raises OverflowError.
            return int(exact.numerator), int(exact.denominator)
        decimal = Decimal(value)
        if math.isinf(decimal) or (decimal and decimal.adjusted() < SMALLEST_EXPONENT):
            raise OverflowError
        return decimal.as_integer_ratio()
    except ArithmeticError, TypeError, ValueError:
        raise InputError(f"{str(value)!r} is not a finite number.") from None


def fractions(values: Array) -> Array:
    """`fraction` of each entry."""
    distinct, places = _distinct_ratios(values)
    exact: Array = np.array([Fraction(*ratio) for ratio in distinct], dtype=object)[places]
    return exact


def integers(values: Array) -> tuple[Array, int]:
    """The exact entries as integers over one denominator, which makes long sums quick."""
    if values.dtype == float and np.abs(values).max(initial=0) < 1e6:
        # Short decimals, the usual case, need no Fractions.
        for power in 10 ** np.arange(TYPED_DIGITS - 5):
            scaled = np.round(values * power)
            if (scaled / power == values).all():
                return scaled.astype(np.int64).astype(object), int(power)
    distinct, places = _distinct_ratios(values)
    denominator = math.lcm(*{below for _, below in distinct})
    whole = [above * (denominator // below) for above, below in distinct]
    return np.array(whole, dtype=object)[places], denominator


def _distinct_ratios(values: Array) -> tuple[list[tuple[int, int]], Array]:
    distinct, places = np.unique(values, return_inverse=True)
    return list(map(_ratio, distinct.tolist())), places.reshape(values.shape)


def nearest_float(value: Fraction) -> float:
    """Like `float`, but infinite rather than an error when the value is too large."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def sign(value: Number) -> int:
    """-1, 0 or 1."""
    return int(value > 0) - int(value < 0)
