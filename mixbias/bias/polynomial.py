"""Exact polynomials in the share p, and their signs between 0 and 1."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from math import comb, lcm

from mixbias.populations.numbers import Ball, Number, sign

# Stretches of one sign, in order: (where it starts, the sign).
Runs = list[tuple[Fraction, int]]
# Halvings after which two roots count as one double root: they lie within 1e-77 of each other.
DEEPEST = 256


@dataclass(frozen=True)
class Polynomial:
    """The sum of `terms[k] p^k (1 - p)^(n - k)`.

    In this basis the first and last terms are the values at 0 and 1, and there are no more
    roots between them than the terms have changes of sign.
    """

    terms: tuple[Number, ...]

    def __call__(self, p: Number) -> Number:
        n = len(self.terms) - 1
        return sum(term * p**k * (1 - p) ** (n - k) for k, term in enumerate(self.terms))

    def derivative(self) -> Polynomial:
        n = len(self.terms) - 1
        pairs = enumerate(pairwise(self.terms))
        return Polynomial(tuple((k + 1) * b - (n - k) * a for k, (a, b) in pairs) or (0,))

    def __add__(self, other: Number) -> Polynomial:
        short, long = sorted((self.terms, _terms(other)), key=len)
        while len(short) < len(long):
            short = tuple(a + b for a, b in pairwise((0, *short, 0)))
        return Polynomial(tuple(a + b for a, b in zip(short, long, strict=True)))

    def __mul__(self, other: Number) -> Polynomial:
        factor = _terms(other)
        terms = [0] * (len(self.terms) + len(factor) - 1)
        for i, a in enumerate(self.terms):
            for j, b in enumerate(factor):
                if a and b:
                    terms[i + j] += a * b
        return Polynomial(tuple(terms))

    def __neg__(self) -> Polynomial:
        return Polynomial(tuple(-term for term in self.terms))

    def __sub__(self, other: Number) -> Polynomial:
        return self.__add__(-other)

    def __abs__(self) -> Polynomial:
        """A bound on the absolute value between 0 and 1, which lets a Ball hold a polynomial."""
        return Polynomial(tuple(map(abs, self.terms)))

    __radd__ = __add__
    __rmul__ = __mul__

    def runs(self, *, located: bool = True) -> Runs:
        """The signs on (0, 1). If `located`, each change is found to the precision of a float.

        >>> Polynomial((1, -3)).runs()
        [(Fraction(0, 1), 1), (Fraction(1, 4), -1)]
        """
        n = len(self.terms) - 1
        control = [Fraction(term) / comb(n, k) for k, term in enumerate(self.terms)]
        scale = lcm(*(value.denominator for value in control))
        return merged(list(_runs([int(value * scale) for value in control], 0, 0, located)))


SHARE = Ball(Polynomial((0, 1)), Polynomial((0,)))


def _terms(value: Number) -> tuple[Number, ...]:
    return value.terms if isinstance(value, Polynomial) else (value,)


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


def term_balls(ball: Ball) -> list[Ball]:
    """Each term of a Ball of polynomials, with its own radius."""
    zero = Polynomial((0,)) * ball.middle + Polynomial((0,)) * ball.radius
    return list(map(Ball, (zero + ball.middle).terms, (zero + ball.radius).terms))


def bounded_runs(terms: list[Ball]) -> tuple[Runs, bool]:
    """The signs of a polynomial with errors in its terms, and whether the errors could alter them.

    In doubt, what cannot be told from a boundary is put on it: a term is zero, two roots are one.
    """

    def extremes(terms: list[Ball]) -> tuple[list[Polynomial], bool]:
        bounds = [Polynomial(tuple(t.middle + way * t.radius for t in terms)) for way in (-1, 1)]
        low, high = ([each for _, each in bound.runs(located=False)] for bound in bounds)
        return bounds if len(low) <= len(high) else bounds[::-1], low == high

    _, sure = extremes(terms)
    if not sure:
        terms = [Ball(Fraction(0)) if term.straddles else term for term in terms]
        (plainest, _), agree = extremes(terms)
        if not agree:
            return plainest.runs(), False
    return Polynomial(tuple(term.middle for term in terms)).runs(), sure
