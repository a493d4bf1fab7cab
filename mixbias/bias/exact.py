"""Deciding an algebraic curve's signs beyond doubt.

Each curve is first tried in floats with error bounds. Only if a bound leaves its pattern or case
in doubt is it worked again, in exact arithmetic or with more digits.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mixbias.bias.algebraic import AlgebraicShape
from mixbias.bias.cases import CaseTable, Classification, settled
from mixbias.bias.shape import Solution
from mixbias.errors import InputError
from mixbias.populations.ball import LOOSEST_BOUND, Ball
from mixbias.populations.numbers import nearest_float
from mixbias.populations.population import UndefinedError
from mixbias.statistics import Statistic

# A variance found numerically, with a larger relative error than this, gives no usable statistic.
LOOSEST_VARIANCE = Fraction(1, 100)


class Attempt(NamedTuple):
    """A curve worked at one precision, and whether that was enough."""

    shape: AlgebraicShape
    signs: Classification
    coefficients: tuple[Fraction, ...] | None
    sure: bool


def by_table(shape: AlgebraicShape, table: CaseTable, coefficients: tuple[Ball, ...]) -> Attempt:
    """For a sign polynomial that the thesis has cases for."""
    balls = table.polynomials(*coefficients)
    exact = settled(balls)
    sure = not any(ball.straddles for ball in balls.values())
    return Attempt(shape, table.classify(*exact), exact, sure)


def by_signs(shape: AlgebraicShape, coefficients: tuple[Fraction, ...] | None = None) -> Attempt:
    """For any other."""
    signs, sure = shape.classification()
    return Attempt(shape, signs, coefficients, sure)


def decided(statistic: Statistic, attempt: Callable[[bool], Attempt]) -> Solution:
    """The first of `attempt(exact=False)` and `attempt(exact=True)` that leaves no doubt."""
    try:
        shape, signs, coefficients, sure = attempt(False)
        first, last = shape.start.bottom, shape.last_bottom
        sure = sure and first.settled > 0 and not last.straddles and shape.fits_floats
        if sure:
            shares = np.array([0, 0.5])
            sure = bool(
                (shape.error(shares) < LOOSEST_BOUND * np.fmax(1, abs(shape(shares)))).all()
            )
    except FloatingPointError:
        sure = False
    if not sure:
        shape, signs, coefficients, _ = attempt(True)
    _check_defined(statistic, shape)
    floats = None if coefficients is None else tuple(map(nearest_float, coefficients))
    return Solution(shape, signs, floats)


def _check_defined(statistic: Statistic, shape: AlgebraicShape) -> None:
    first, last = shape.start.bottom.settled, shape.last_bottom.settled
    if first == 0:
        raise statistic.undefined("in the valid population")
    if first < 0 or (last < 0 and not shape.poles):
        raise UndefinedError(
            f"{statistic.subject} is undefined: a variance in the "
            f"{'valid population' if first < 0 else 'contaminant'} is negative, as pairwise "
            "covariances of few rows can make it."
        )
    if shape.start.bottom.radius > LOOSEST_VARIANCE * first:
        raise UndefinedError(
            f"{statistic.subject} cannot be computed: in the valid population its denominator is "
            "all but zero."
        )
    if not shape.fits_floats:
        raise InputError(
            f"{statistic.subject} cannot be computed: the populations' means or variances are too "
            "many orders of magnitude apart. Check that both are in the same units."
        )
