"""Rational functions of the share, to pass through the user's own formula."""

from collections.abc import Callable
from functools import cached_property
from math import prod
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from mixbias.bias.polynomial_balls import ONE
from mixbias.populations.ball import Ball
from mixbias.populations.numbers import Array, Number, fraction
from mixbias.statistics.formulas import Ratio
from mixbias.statistics.linear import NotAlgebraicError, cramer

HIGHEST_DEGREE = 60


class RationalFunction:
    """A product of whole powers of polynomials. Kept apart, equal factors cancel.

    Whatever is not + - * / or a whole power raises a TypeError, comparisons included.
    """

    def __init__(self, powers: dict[Ball, int]) -> None:
        self.powers = {factor: power for factor, power in powers.items() if power}
        if sum(abs(n) * it.middle.degree for it, n in self.powers.items()) > 2 * HIGHEST_DEGREE:
            raise NotAlgebraicError

    @staticmethod
    def of(value: Number) -> RationalFunction:
        if isinstance(value, np.ndarray) and value.size == 1:
            value = value.item()
        if isinstance(value, RationalFunction):
            return value
        if not isinstance(value, Ball | Real):
            raise NotAlgebraicError
        return RationalFunction({value if isinstance(value, Ball) else ONE * fraction(value): 1})

    def ratio(self) -> Ratio:
        """The numerator and the denominator, multiplied out."""
        above = (factor for factor, power in self.powers.items() for _ in range(power))
        below = (factor for factor, power in self.powers.items() for _ in range(-power))
        return Ratio(prod(above, start=ONE), prod(below, start=ONE))

    def _sum(self, other: RationalFunction) -> RationalFunction:
        if list(self.powers.values()) == list(other.powers.values()) == [1]:
            (first,), (second,) = self.powers, other.powers  # Two plain polynomials, as most are.
            return RationalFunction({first + second: 1})
        factors = self.powers | other.powers
        common = RationalFunction(
            {it: min(self.powers.get(it, 0), other.powers.get(it, 0)) for it in factors}
        )
        first, second = (each._product(common, -1).ratio().top for each in (self, other))
        return common._product(RationalFunction({first + second: 1}))

    def _product(self, other: RationalFunction, power: int = 1) -> RationalFunction:
        changed = {it: self.powers.get(it, 0) + power * n for it, n in other.powers.items()}
        return RationalFunction(self.powers | changed)

    def _with(self, other: Number, operation: Callable[[RationalFunction], Number]) -> Number:
        """Leaves arithmetic with an array to NumPy, which comes back with each entry."""
        is_array = isinstance(other, np.ndarray) and other.ndim
        return NotImplemented if is_array else operation(self.of(other))

    def __add__(self, other: Number) -> Number:
        return self._with(other, self._sum)

    def __sub__(self, other: Number) -> Number:
        return self._with(other, lambda it: self._sum(-it))

    def __rsub__(self, other: Number) -> Number:
        return self._with(other, (-self)._sum)

    def __mul__(self, other: Number) -> Number:
        return self._with(other, self._product)

    def __truediv__(self, other: Number) -> Number:
        return self._with(other, lambda it: self._product(it, -1))

    def __rtruediv__(self, other: Number) -> Number:
        return self._with(other, lambda it: it._product(self, -1))

    def __neg__(self) -> RationalFunction:
        return self._product(self.of(-1))

    def __pos__(self) -> RationalFunction:
        return self

    def __pow__(self, power: Number) -> RationalFunction:
        if power != int(power):
            raise NotAlgebraicError
        return RationalFunction({})._product(self, int(power))

    def __bool__(self) -> NoReturn:
        raise NotAlgebraicError

    def __eq__(self, other: object) -> NoReturn:
        raise NotAlgebraicError

    __radd__ = __add__
    __rmul__ = __mul__


class MomentSum(RationalFunction):
    """A sum of the entries of one array of moments, which becomes a polynomial only when needed.

    Most statistics begin by adding up many covariances, and NumPy adds those far sooner than
    polynomials can be added. `terms` is one flat position, or a pair of such terms.
    """

    def __init__(self, total: Callable[[list[int]], Ball], terms: Any) -> None:
        self.total, self.terms = total, terms

    @cached_property
    def powers(self) -> dict[Ball, int]:  # type: ignore[override]
        positions, pending = [], [self.terms]
        while pending:
            term = pending.pop()
            if type(term) is tuple:
                pending += term
            else:
                positions.append(term)
        return {self.total(positions): 1}

    def __add__(self, other: Number) -> Number:
        if type(other) is MomentSum and other.total is self.total:
            return MomentSum(self.total, (self.terms, other.terms))
        return super().__add__(other)


def moment_array(total: Callable[[list[int]], Ball], shape: tuple[int, ...]) -> RationalArray:
    """An array of moments, given the `total` of its entries at any flat positions."""
    entries = np.fromiter((MomentSum(total, at) for at in range(prod(shape))), object)
    return entries.reshape(shape).view(RationalArray)


class RationalArray(np.ndarray[Any, Any]):
    """An array of rational functions, for which `np.linalg` has `solve`, `inv` and `det`."""

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.linalg.det:
            return _solved(args[0], np.zeros(len(args[0])))[1]
        if function is np.linalg.solve or function is np.linalg.inv:
            right = np.asarray(args[1]) if len(args) > 1 else np.eye(len(args[0]))
            columns = [_solved(args[0], each) for each in right.reshape(len(right), -1).T]
            solution = np.transpose([unknowns / divisor for unknowns, divisor in columns])
            return solution.reshape(right.shape).view(RationalArray)
        return super().__array_function__(function, types, args, kwargs)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if not array.ndim else array.view(RationalArray)


def _solved(matrix: Array, right: Array) -> tuple[Array, Number]:
    entries = np.asarray(matrix, dtype=object)
    return (right, entries[0, 0]) if len(entries) == 1 else cramer(entries, right.astype(object))
