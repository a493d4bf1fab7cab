"""Running a user's function of NumPy arrays on symbols, to see what it computes."""

import operator
from collections.abc import Callable
from numbers import Real
from typing import NoReturn

import numpy as np
import sympy as sp

from mixbias.bias.rational import RationalArray
from mixbias.populations.numbers import Array, Number, fraction
from mixbias.statistics.linear import NotAlgebraicError

Operation = Callable[[Number, Number], Number]


def _forward(operation: Operation) -> Operation:
    def method(term: Term, other: Number) -> Number:
        # NumPy takes over arithmetic with an array, and comes back with each entry.
        return NotImplemented if np.ndim(other) else Term(operation(term.value, _value(other)))

    return method


def _backward(operation: Operation) -> Operation:
    return _forward(lambda own, other: operation(other, own))


class Term:
    """A SymPy expression that refuses to be compared, so that no branch is taken unseen."""

    def __init__(self, value: sp.Expr) -> None:
        self.value = value

    __add__ = __radd__ = _forward(operator.add)
    __mul__ = __rmul__ = _forward(operator.mul)
    __sub__, __rsub__ = _forward(operator.sub), _backward(operator.sub)
    __truediv__, __rtruediv__ = _forward(operator.truediv), _backward(operator.truediv)
    __pow__ = _forward(operator.pow)

    def __neg__(self) -> Term:
        return Term(-self.value)

    def __pos__(self) -> Term:
        return self

    def sqrt(self) -> Term:
        """What `np.sqrt` calls."""
        return Term(sp.sqrt(self.value))

    def __bool__(self) -> NoReturn:
        raise NotAlgebraicError

    def __eq__(self, other: object) -> NoReturn:
        raise NotAlgebraicError


def _value(number: Number) -> sp.Expr:
    if isinstance(number, np.ndarray) and number.size == 1:
        number = number.item()
    if isinstance(number, Term):
        return number.value
    if not isinstance(number, Real):
        raise NotAlgebraicError
    # A quotient such as k / (k - 1) arrives as a float, and means the fraction.
    simple = fraction(number).limit_denominator(10_000)
    return sp.Rational(simple if float(simple) == number else fraction(number))


def traced(function: Operation, mean: Array, cov: Array) -> sp.Expr:
    """Return `function(mean, cov)` for arrays of symbols."""
    wrap: Number = np.frompyfunc(Term, 1, 1)
    return _value(function(*(wrap(each).view(RationalArray) for each in (mean, cov))))
