"""What a bias curve needs to know of a statistic as a function of the share p."""

from typing import NamedTuple, Protocol

from mixbias.arrays import Floats
from mixbias.bias.cases import Classification


class Shape(Protocol):
    """A statistic of the mixture, known by algebra if `exact` and otherwise by its values."""

    @property
    def exact(self) -> bool: ...

    @property
    def poles(self) -> tuple[float, ...]:
        """The shares near which it grows without limit, short of 1."""

    def __call__(self, p: Floats) -> Floats:
        """The statistic, or NaN where it is undefined."""

    def error(self, p: Floats) -> Floats:
        """The size of its numerical error."""

    def knots(self) -> list[float]:
        """Shares in [0, 1), from 0 up, between which it only rises or only falls."""

    def limit_at_one(self) -> float:
        """What it tends to as p nears 1, even if it is undefined there."""


class Solution(NamedTuple):
    """A shape with its signs, and the coefficients of its sign polynomial if it has one."""

    shape: Shape
    signs: Classification
    coefficients: tuple[float, ...] | None = None
