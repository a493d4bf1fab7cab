"""Polynomials in the share p with error bounds: Balls whose middle and radius are polynomials."""

from collections.abc import Iterable
from fractions import Fraction
from operator import mul

import numpy as np

from mixbias.bias.polynomial import Polynomial, Runs, as_polynomial
from mixbias.populations.ball import Ball
from mixbias.populations.formulas import mixed_covariance

ONE = Ball(Polynomial((1,)), Polynomial((0,)))
SHARE = Ball(Polynomial((0, 1)), Polynomial((0,)))


# Each term of a mixture's covariance, as multiples of its three parts.
_UNITS = (mixed_covariance(SHARE, *unit) for unit in np.eye(3, dtype=int).tolist())
_MIXING = list(zip(*(each.middle.numerators for each in _UNITS), strict=True))


def mixed(*parts: Ball) -> Ball:
    """`mixed_mean(SHARE, ...)` of two parts or `mixed_covariance` of three, but far quicker."""

    def polynomial(values: Iterable[Fraction]) -> Polynomial:
        whole = Polynomial.of(values)
        if len(parts) == 2:
            return whole
        terms = [sum(map(mul, whole.numerators, each, strict=True)) for each in _MIXING]
        return Polynomial(tuple(terms), whole.denominator)

    return Ball(polynomial(it.middle for it in parts), polynomial(it.radius for it in parts))


def aligned(ball: Ball) -> tuple[Polynomial, Polynomial]:
    """The middle and the radius of a Ball of polynomials, with as many terms each."""
    middle, radius = as_polynomial(ball.middle), as_polynomial(ball.radius)
    if middle.degree == radius.degree:
        return middle, radius
    zero = Polynomial((0,) * (max(middle.degree, radius.degree) + 1))
    return zero + middle, zero + radius


def term_ball(ball: Ball, index: int) -> Ball:
    """One term of a Ball of polynomials, with its radius. The first and last are its two ends."""
    return Ball(*(Fraction(it.numerators[index], it.denominator) for it in aligned(ball)))


def term_balls(ball: Ball) -> list[Ball]:
    """Each term of a Ball of polynomials, with its own radius."""
    middle, radius = aligned(ball)
    return list(map(Ball, middle.terms, radius.terms, strict=True))


def power_balls(ball: Ball) -> list[Ball]:
    """The coefficients of 1, p, p^2, ... in a Ball of polynomials that is zero at p = 0."""

    def powers(polynomial: Polynomial, way: int) -> list[Fraction]:
        coefficients = [0]
        for numerator in polynomial.numerators[1:]:
            coefficients = [
                a + way * b for a, b in zip([*coefficients, 0], [0, *coefficients], strict=True)
            ]
            coefficients[-1] += numerator
        return [Fraction(each, polynomial.denominator) for each in coefficients]

    middle, radius = aligned(ball + Polynomial((0, 0)))
    return list(map(Ball, powers(middle, -1), powers(radius, 1), strict=True))


def bounded_runs(ball: Ball) -> tuple[Runs, bool]:
    """The signs of a Ball of polynomials that is zero at p = 0, and whether they are beyond doubt.

    In doubt, what cannot be told from a boundary is put on it: a term is zero, two roots are one.
    """

    def extremes(middle: Polynomial, radius: Polynomial) -> tuple[Polynomial, bool]:
        """The bound that has fewer changes of sign, and whether the two have the same signs."""
        bounds = middle - radius, middle + radius
        low, high = ([each for _, each in bound.runs(located=False)] for bound in bounds)
        return bounds[len(low) > len(high)], low == high

    middle, radius = (Polynomial((0, *it.numerators[1:]), it.denominator) for it in aligned(ball))
    _, sure = extremes(middle, radius)
    if not sure:
        terms = [Ball(0) if it.straddles else it for it in term_balls(Ball(middle, radius))]
        middle = Polynomial.of(term.middle for term in terms)
        simplest, agree = extremes(middle, Polynomial.of(term.radius for term in terms))
        if not agree:
            return simplest.runs(), False
    return middle.runs(), sure
