"""Ball arithmetic: numbers that carry a bound on their error."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from mixbias.populations.numbers import Array, Number, fractions

# The relative error granted to a float: its own, and the rounding of a short formula after it.
ROUNDING = 2.0**-47
# Bounds are worst cases, far above the usual error. A curve with a looser one is worked again.
LOOSEST_BOUND = 1e-7


@dataclass(frozen=True, slots=True)
class Ball:
    """A number, or an array of them, known to lie within `radius` of `middle`.

    Arithmetic carries the radius along, so a formula that is fed Balls bounds its own error.

    >>> Ball(10, 1) * Ball(3, 0) - 30
    Ball(middle=0, radius=3)
    """

    middle: Number
    radius: Number = 0
    __array_ufunc__ = None  # Makes an array on the left defer to the methods below.

    @classmethod
    def of(cls, values: Array, *, exact: bool = False) -> Ball:
        """Given numbers, either as Fractions or as floats with room for their rounding."""
        if exact:
            return cls(fractions(values), np.zeros(values.shape, dtype=object))
        floats = np.asarray(values, dtype=float)
        return cls(floats, ROUNDING * np.abs(floats))

    def rational(self) -> Ball:
        """The same ball in Fractions, on which further arithmetic adds no error."""
        convert = np.frompyfunc(Fraction, 1, 1)
        return Ball(convert(self.middle), convert(self.radius))

    @property
    def straddles(self) -> Number:
        """Whether one ball's error leaves its sign in doubt."""
        return bool(self.radius) and abs(self.middle) <= self.radius

    @property
    def settled(self) -> Number:
        """One ball's middle, or zero if it cannot be told from zero."""
        return 0 * self.middle if self.straddles else self.middle

    def sum(self, axis: tuple[int, ...] | None = None) -> Ball:
        """In Fractions, as is `trace`, so that the formula that follows adds no error."""
        return Ball(self.middle.sum(axis), self.radius.sum(axis)).rational()

    def trace(self) -> Ball:
        return self[np.diag_indices(len(self))].sum()

    def __len__(self) -> int:
        return len(self.middle)

    def __getitem__(self, index: Any) -> Ball:
        return Ball(self.middle[index], self.radius[index])

    def __neg__(self) -> Ball:
        return Ball(-self.middle, self.radius)

    def __add__(self, other: Number) -> Ball:
        if isinstance(other, Ball):
            return Ball(self.middle + other.middle, self.radius + other.radius)
        return Ball(self.middle + other, self.radius)

    def __sub__(self, other: Number) -> Ball:
        return self.__add__(-other)

    def __rsub__(self, other: Number) -> Ball:
        return (-self).__add__(other)

    def __mul__(self, other: Number) -> Ball:
        if isinstance(other, Ball):
            radius = abs(self.middle) * other.radius + self.radius * (
                abs(other.middle) + other.radius
            )
            return Ball(self.middle * other.middle, radius)
        return Ball(self.middle * other, self.radius * abs(other))

    def __truediv__(self, exact: Number) -> Ball:
        return Ball(self.middle / exact, self.radius / abs(exact))

    __radd__ = __add__
    __rmul__ = __mul__
