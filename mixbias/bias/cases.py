"""The thesis's cases, as decision tables on the signs of a few polynomials in the coefficients.

One set, a batch and the proofs all read these tables. The rules of a table are exhaustive and
never overlap. A root at 0 or 1, or a double root, is no change of sign.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.populations.ball import Ball
from mixbias.populations.numbers import Number, fraction, sign

NEGATIVE, ZERO, POSITIVE = (-1,), (0,), (1,)
AT_LEAST_ZERO = (0, 1)
IN_DOUBT = 2  # Stands for a sign that an error bound leaves open. No rule allows it.
NO_RULE = -1
# The first and last floats strictly between 0 and 1.
INSIDE = math.nextafter(0, 1), math.nextafter(1, 0)


class CaseRule(NamedTuple):
    """`case` and `pattern` hold when each polynomial named in `when` has one of its signs."""

    case: str | None
    pattern: str
    when: Mapping[str, tuple[int, ...]]

    def mirrored(self, case: str | None) -> CaseRule:
        """The rule for the negated curve, which has the same discriminant."""
        when = {
            name: signs if name == "discriminant" else tuple(-each for each in signs)
            for name, signs in self.when.items()
        }
        return CaseRule(case, self.pattern.translate(str.maketrans("+-", "-+")), when)


@dataclass(frozen=True)
class Classification:
    """The thesis's case (None if it has no name), the signs from p = 0 to 1, and their changes."""

    case: str | None
    pattern: str
    roots: tuple[float, ...]


@dataclass(frozen=True)
class CaseTable:
    """The rules for one degree of polynomial, and the function that names what they test."""

    polynomials: Callable[..., dict[str, Number]]
    rules: tuple[CaseRule, ...]

    @cached_property
    def _lookup(self) -> tuple[list[str], Ints]:
        names = sorted({name for rule in self.rules for name in rule.when})
        lookup = np.full((4,) * len(names), NO_RULE)
        for index, rule in enumerate(self.rules):
            lookup[np.ix_(*(rule.when.get(name, range(4)) for name in names))] = index
        return names, lookup

    def find(self, signs: Mapping[str, Number]) -> Number:
        """The index of the rule that the signs (or arrays of them) meet, or `NO_RULE`."""
        names, lookup = self._lookup
        return lookup[tuple(signs[name] for name in names)]

    def classify(self, *coefficients: Fraction) -> Classification:
        """Classify exact coefficients."""
        values = self.polynomials(*coefficients)
        rule = self.rules[self.find({name: sign(value) for name, value in values.items()})]
        size = max(map(abs, coefficients)) or 1
        a, b, c = (Fraction(0), *(value / size for value in coefficients))[-3:]
        scaled = np.array([a, b, c, cubic_polynomials(a, b, c)["discriminant"]], dtype=float)
        roots = crossings(*scaled, first=np.array(-1 if rule.pattern[0] == "-" else 1))
        changes = len(rule.pattern) - 1
        return Classification(rule.case, rule.pattern, tuple(roots[:changes].tolist()))


def settled(balls: Mapping[str, Ball]) -> tuple[Fraction, ...]:
    """Coefficients that lie on every boundary that their `polynomials` cannot be told from."""
    values = [Fraction(balls[name].settled) for name in "abc" if name in balls]
    if balls["total"].straddles:
        values[values.index(max(values, key=abs))] -= sum(values)
    if len(values) == 3 and all(values) and balls["discriminant"].straddles:
        a, b, _ = values
        return (a, b, b * b / (4 * a)) if sum(values) else (a, -2 * a, a)
    return tuple(values)


def quadratic_polynomials(a: Number, b: Number) -> dict[str, Number]:
    """What decides the case of a p^2 + b p. `total` is its value at p = 1."""
    return {"a": a, "b": b, "total": a + b}


def cubic_polynomials(a: Number, b: Number, c: Number) -> dict[str, Number]:
    """What decides the case of p (a p^2 + b p + c). `total` and `slope` are the factor's, at 1."""
    total, slope, discriminant = a + b + c, 2 * a + b, b * b - 4 * a * c
    return {"a": a, "b": b, "c": c, "total": total, "slope": slope, "discriminant": discriminant}


def _pair(
    case: str | None, mirror: str | None, pattern: str, **when: Sequence[int]
) -> list[CaseRule]:
    rule = CaseRule(case, pattern, {name: tuple(signs) for name, signs in when.items()})
    return [rule, rule.mirrored(mirror)]


QUADRATIC = CaseTable(
    quadratic_polynomials,
    (
        CaseRule("1", "0", {"b": ZERO, "total": ZERO}),
        *_pair("2", "3", "+", b=POSITIVE, total=AT_LEAST_ZERO),
        *_pair("2", "3", "+", b=ZERO, total=POSITIVE),
        *_pair("4", "5", "+-", b=POSITIVE, total=NEGATIVE),
    ),
)

_UPWARD = {"a": POSITIVE, "c": POSITIVE}
_TWO_ROOTS = _UPWARD | {"discriminant": POSITIVE}
CUBIC = CaseTable(
    cubic_polynomials,
    (
        *_pair("1a", "2a", "+", **_UPWARD, discriminant=NEGATIVE),
        *_pair("1b", "2b", "+", **_TWO_ROOTS, total=AT_LEAST_ZERO, slope=NEGATIVE),
        *_pair("1c", "2c", "+", **_TWO_ROOTS, b=POSITIVE),
        *_pair("1d", "2d", "+", a=NEGATIVE, c=POSITIVE, total=AT_LEAST_ZERO),
        *_pair("3a", "4a", "+-", **_UPWARD, total=NEGATIVE),
        *_pair("3a", "4a", "+-", **_UPWARD, total=ZERO, slope=POSITIVE),
        *_pair("3b", "4b", "+-", a=NEGATIVE, c=POSITIVE, total=NEGATIVE),
        *_pair("5", "6", "+-+", **_TWO_ROOTS, b=NEGATIVE, total=POSITIVE, slope=POSITIVE),
        # The thesis names no case for a double root, for a = 0 or for c = 0.
        *_pair(None, None, "+", **_UPWARD, discriminant=ZERO),
        *_pair(None, None, "+", a=ZERO, c=POSITIVE, total=AT_LEAST_ZERO),
        *_pair(None, None, "+-", a=ZERO, c=POSITIVE, total=NEGATIVE),
        *(CaseRule(None, rule.pattern, {"c": ZERO, **rule.when}) for rule in QUADRATIC.rules),
    ),
)


def crossings(a: Floats, b: Floats, c: Floats, discriminant: Floats, *, first: Ints) -> Floats:
    """Where a p^2 + b p + c leaves the sign `first` and where it returns, shape (2, ...).

    Only as many entries mean anything as the pattern has changes of sign.
    """
    root = np.multiply.outer([1, -1], first) * np.sqrt(np.maximum(discriminant, 0))
    with np.errstate(all="ignore"):
        # Of a root's two forms, take the one that does not subtract nearly equal numbers.
        roots = np.where(root * b < 0, 2 * c / (root - b), -(root + b) / (2 * a))
    return np.asarray(np.clip(roots, *INSIDE))


def classify_quadratic(a: Number, b: Number) -> Classification:
    """The case of alpha's sign polynomial a p^2 + b p (Theorem 2.1), in exact arithmetic.

    Parameters
    ----------
    a, b : float, Fraction or str
        A float such as 0.1 means that decimal.

    Returns
    -------
    Classification
        The `case`, the `pattern` of signs from p = 0 to 1, and the `roots` where they change.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. Master's thesis, Georgia Southern University.

    Examples
    --------
    >>> classify_quadratic(-4, 1)
    Classification(case='4', pattern='+-', roots=(0.25,))
    """
    return QUADRATIC.classify(fraction(a), fraction(b))


def classify_cubic(a: Number, b: Number, c: Number) -> Classification:
    """The case of Spearman's bias a p^3 + b p^2 + c p (section 3.3), in exact arithmetic.

    Parameters
    ----------
    a, b, c : float, Fraction or str
        A float such as 0.1 means that decimal.

    Returns
    -------
    Classification
        The `case`, the `pattern` of signs from p = 0 to 1, and the `roots` where they change.
        The case is None if a = 0, if c = 0 or for a double root, which the thesis does not name.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. Master's thesis, Georgia Southern University.

    Examples
    --------
    >>> classify_cubic(1, "-3/4", "1/8")
    Classification(case='5', pattern='+-+', roots=(0.25, 0.5))
    >>> classify_cubic(0.1, 0.2, -0.3)
    Classification(case='2d', pattern='-', roots=())
    """
    return CUBIC.classify(fraction(a), fraction(b), fraction(c))
