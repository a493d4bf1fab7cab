"""Exact polynomials in the share p, and their signs between 0 and 1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from math import comb, lcm
from operator import add, neg

from mixbias.populations.numbers import Ball, Number, sign

# Stretches of one sign, in order: (where it starts, the sign).
Runs = list[tuple[Fraction, int]]
# Halvings after which two roots count as one double root: they lie within 1e-77 of each other.
DEEPEST = 256


@dataclass(frozen=True, slots=True)
class Polynomial:
    """The sum of `terms[k] p^k (1 - p)^(n - k)`, whose terms are `numerators` over a `denominator`.

    In this basis the first and last terms are the values at 0 and 1, and there are no more
    roots between them than the terms have changes of sign.
    """

    numerators: tuple[int, ...]
    denominator: int = 1

    @classmethod
    def of(cls, terms: Iterable[Fraction]) -> Polynomial:
        ratios = [term.as_integer_ratio() for term in terms]
        common = lcm(*(below for _, below in ratios))
        return cls(tuple(above * (common // below) for above, below in ratios), common)

    @property
    def terms(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(each, self.denominator) for each in self.numerators)

    @property
    def degree(self) -> int:
        """n, which the true degree may fall short of."""
        return len(self.numerators) - 1

    def __call__(self, p: Fraction) -> Fraction:
        return Fraction(evaluated(self.numerators, p)) / self.denominator

    def derivative(self) -> Polynomial:
        n, pairs = self.degree, enumerate(pairwise(self.numerators))
        numerators = tuple((k + 1) * b - (n - k) * a for k, (a, b) in pairs)
        return Polynomial(numerators or (0,), self.denominator)

    def __add__(self, other: Number) -> Polynomial:
        other = _polynomial(other)
        common = lcm(self.denominator, other.denominator)
        short, long = (self, other) if self.degree < other.degree else (other, self)
        raised, one, two = short.numerators, common // short.denominator, common // long.denominator
        for _ in range(long.degree - short.degree):
            raised = tuple(map(add, (0, *raised), (*raised, 0)))
        pairs = zip(raised, long.numerators, strict=True)
        return Polynomial(tuple([a * one + b * two for a, b in pairs]), common)

    def __mul__(self, other: Number) -> Polynomial:
        other = _polynomial(other)
        numerators = [0] * (self.degree + len(other.numerators))
        for i, a in enumerate(self.numerators):
            if a:
                for j, b in enumerate(other.numerators, start=i):
                    numerators[j] += a * b
        return Polynomial(tuple(numerators), self.denominator * other.denominator)

    def __neg__(self) -> Polynomial:
        return Polynomial(tuple(map(neg, self.numerators)), self.denominator)

    def __sub__(self, other: Number) -> Polynomial:
        return self.__add__(-other)

    def __abs__(self) -> Polynomial:
        """A bound on the absolute value between 0 and 1, which lets a Ball hold a polynomial."""
        return Polynomial(tuple(map(abs, self.numerators)), self.denominator)

    __radd__ = __add__
    __rmul__ = __mul__

    def runs(self, *, located: bool = True) -> Runs:
        """The signs on (0, 1). If `located`, each change is found to the precision of a float.

        >>> Polynomial((1, -3)).runs()
        [(Fraction(0, 1), 1), (Fraction(1, 4), -1)]
        """
        counts = [comb(self.degree, k) for k in range(self.degree + 1)]
        scale = lcm(*counts)
        control = [each * (scale // n) for each, n in zip(self.numerators, counts, strict=True)]
        return merged(list(_runs(control, 0, 0, located)))


SHARE = Ball(Polynomial((0, 1)), Polynomial((0,)))


def evaluated(terms: Sequence[Number], p: Number) -> Number:
    """The polynomial with these terms, which may be floats, at a share or an array of them."""
    n = len(terms) - 1
    return sum(term * p**k * (1 - p) ** (n - k) for k, term in enumerate(terms))


def _polynomial(value: Number) -> Polynomial:
    if type(value) is Polynomial:
        return value
    above, below = value.as_integer_ratio()
    return Polynomial((above,), below)


def _runs(control: list[int], start: int, depth: int, located: bool) -> Iterator[Runs]:
    """Halve [start, start + 1] / 2^depth until Descartes' rule settles each part."""
    signs = [each for each, _ in groupby(sign(value) for value in control if value)] or [0]
    narrow = start >> 56 or not located
    if len(signs) == 1 or (len(signs) == 2 and narrow) or depth == DEEPEST:
        middle = Fraction(2 * start + 1, 2 ** (depth + 1))
        yield [(Fraction(start, 2**depth), signs[0]), (middle, signs[-1])]
        return
    # De Casteljau's algorithm, scaled to stay in integers.
    left, right = [], []
    while control:
        left.append(control[0] << len(control) - 1)
        right.append(control[-1] << len(control) - 1)
        control = [a + b for a, b in pairwise(control)]
    yield from _runs(left, 2 * start, depth + 1, located)
    yield from _runs(right[::-1], 2 * start + 1, depth + 1, located)


def merged(parts: list[Runs]) -> Runs:
    """Join lists of runs, and neighbours of the same sign."""
    runs = (run for part in parts for run in part)
    return [next(same) for _, same in groupby(runs, key=lambda run: run[1])]


def _aligned(ball: Ball) -> tuple[Polynomial, Polynomial]:
    """The middle and the radius of a Ball of polynomials, with as many terms each."""
    middle, radius = _polynomial(ball.middle), _polynomial(ball.radius)
    zero = Polynomial((0,) * (max(middle.degree, radius.degree) + 1))
    return zero + middle, zero + radius


def term_balls(ball: Ball) -> list[Ball]:
    """Each term of a Ball of polynomials, with its own radius."""
    middle, radius = _aligned(ball)
    return list(map(Ball, middle.terms, radius.terms))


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

    middle, radius = _aligned(ball + Polynomial((0, 0)))
    return list(map(Ball, powers(middle, -1), powers(radius, 1)))


def bounded_runs(terms: list[Ball]) -> tuple[Runs, bool]:
    """The signs of a polynomial with errors in its terms, and whether the errors could alter them.

    In doubt, what cannot be told from a boundary is put on it: a term is zero, two roots are one.
    """

    def extremes(terms: list[Ball]) -> tuple[list[Polynomial], bool]:
        bounds = [Polynomial.of(t.middle + way * t.radius for t in terms) for way in (-1, 1)]
        low, high = ([each for _, each in bound.runs(located=False)] for bound in bounds)
        return bounds if len(low) <= len(high) else bounds[::-1], low == high

    _, sure = extremes(terms)
    if not sure:
        terms = [Ball(Fraction(0)) if term.straddles else term for term in terms]
        (plainest, _), agree = extremes(terms)
        if not agree:
            return plainest.runs(), False
    return Polynomial.of(term.middle for term in terms).runs(), sure
