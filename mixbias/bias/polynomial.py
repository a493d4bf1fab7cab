"""Exact polynomials in the share p, and their signs between 0 and 1."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from math import comb, lcm
from operator import add, neg

import numpy as np

from mixbias.arrays import Floats
from mixbias.populations.numbers import Number, sign

# Stretches of one sign, in order: (where it starts, the sign).
Runs = list[tuple[Fraction, int]]
# Halvings after which two roots count as one double root: they lie within 1e-77 of each other.
DEEPEST = 256
BITS = 56


@dataclass(slots=True, unsafe_hash=True)  # Never changed, but `frozen` would double its cost.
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
        n = self.degree
        terms = (each * p**k * (1 - p) ** (n - k) for k, each in enumerate(self.numerators))
        return sum(terms, Fraction(0)) / self.denominator

    def derivative(self) -> Polynomial:
        n, pairs = self.degree, enumerate(pairwise(self.numerators))
        numerators = tuple((k + 1) * b - (n - k) * a for k, (a, b) in pairs)
        return Polynomial(numerators or (0,), self.denominator)

    def __add__(self, other: Number) -> Polynomial:
        other = as_polynomial(other)
        common = lcm(self.denominator, other.denominator)
        extra = len(other.numerators) - len(self.numerators)
        short, long = (self, other) if extra > 0 else (other, self)
        raised, one, two = short.numerators, common // short.denominator, common // long.denominator
        for _ in range(abs(extra)):
            raised = tuple(map(add, (0, *raised), (*raised, 0), strict=True))
        pairs = zip(raised, long.numerators, strict=True)
        return Polynomial(tuple([a * one + b * two for a, b in pairs]), common)

    def __mul__(self, other: Number) -> Polynomial:
        other = as_polynomial(other)
        numerators = [0] * (len(self.numerators) + len(other.numerators) - 1)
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


def as_polynomial(value: Number) -> Polynomial:
    """A polynomial as it is, or an exact number as a constant one."""
    if type(value) is Polynomial:
        return value
    above, below = value.as_integer_ratio()
    return Polynomial((above,), below)


def evaluated(terms: Sequence[float], p: Floats) -> Floats:
    """The polynomial with these terms, in floats."""
    total, power, rest = np.full(np.shape(p), terms[0]), np.ones(np.shape(p)), 1 - p
    for term in terms[1:]:
        power *= p
        total *= rest
        total += term * power
    return total


def _runs(control: list[int], start: int, depth: int, located: bool) -> Iterator[Runs]:
    """Halve [start, start + 1] / 2^depth until Descartes' rule settles each part."""
    signs = [each for each, _ in groupby(sign(value) for value in control if value)] or [0]
    if len(signs) == 1:
        yield [(Fraction(start, 2**depth), signs[0])]
        return
    # Away from 0, so many more bits give a root its full relative precision.
    if (len(signs) == 2 and (start or not located)) or depth == DEEPEST:
        offset = _root(control, signs[0]) if located and len(signs) == 2 else 1 << BITS - 1
        change = Fraction((start << BITS) + offset, 2 ** (depth + BITS))
        yield [(Fraction(start, 2**depth), signs[0]), (change, signs[-1])]
        return
    # De Casteljau's algorithm, scaled to stay in integers.
    left, right = [], []
    while control:
        left.append(control[0] << len(control) - 1)
        right.append(control[-1] << len(control) - 1)
        control = [a + b for a, b in pairwise(control)]
    yield from _runs(left, 2 * start, depth + 1, located)
    yield from _runs(right[::-1], 2 * start + 1, depth + 1, located)


def _root(control: list[int], first: int) -> int:
    """The only root in a part that starts with the sign `first`, in 2^-BITS of its width."""
    n, powers = len(control) - 1, []
    for k in range(n + 1):
        powers.append(first * comb(n, k) * control[0] << BITS * (n - k))
        control = [b - a for a, b in pairwise(control)]
    while not powers[-1]:
        powers.pop()
    powers.reverse()
    offset = 0
    for bit in reversed(range(BITS)):
        trial, value = offset | 1 << bit, 0
        for power in powers:
            value = value * trial + power
        if value >= 0:
            offset = trial
    return offset


def merged(parts: list[Runs]) -> Runs:
    """Join lists of runs, and neighbours of the same sign."""
    runs = (run for part in parts for run in part)
    return [next(same) for _, same in groupby(runs, key=lambda run: run[1])]
