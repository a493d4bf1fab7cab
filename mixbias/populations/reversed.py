"""A population after reverse keying."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.ball import Ball
from mixbias.populations.checks import checked_points, checked_positions
from mixbias.populations.numbers import fraction
from mixbias.populations.pieces import Pieces
from mixbias.populations.population import Population, RationalPopulation, check_population


class Reversed(RationalPopulation):
    """A population after reverse keying: an answer x becomes low + high - x.

    Parameters
    ----------
    population : Population
    items : list of int
        The positions of the reverse-keyed items, counting from 0.
    points : int or list of int
        The number of options, for all of the population's items or for each.
    low : float
        The lowest option. The highest is low + points - 1.

    Examples
    --------
    >>> from mixbias.populations import Empirical
    >>> Reversed(Empirical([[1, 1, 2]]), [1, 2], points=5).mean
    array([1., 5., 4.])
    """

    def __init__(
        self, population: Population, items: ArrayLike, *, points: ArrayLike, low: float = 1
    ) -> None:
        check_population(population, "What is reversed")
        self.population, self.items, self.low = population, population.items, fraction(low)
        self.reversed = checked_positions(items, self.items)
        self.points = checked_points(points, self.items)
        # An answer x becomes pivot + sign * x.
        self._signs, self._pivots = np.ones(self.items, int), np.full(self.items, Fraction(0))
        for item in self.reversed:
            self._signs[item], self._pivots[item] = -1, 2 * self.low + int(self.points[item]) - 1
        self._check_scale()

    def _check_scale(self) -> None:
        """Reversing on the wrong scale would shift the item's mean without a word."""
        if (known := self.population.answer_range()) is None:
            return
        for item in self.reversed:
            lowest, highest, top = known[0][item], known[1][item], self._pivots[item] - self.low
            if lowest < float(self.low) - 1e-9 or highest > float(top) + 1e-9:
                raise InputError(
                    f"Item {item} has answers from {lowest:g} to {highest:g}, outside the scale "
                    f"from {float(self.low):g} to {float(top):g}. Set `points` and `low` to match."
                )

    def pieces(self) -> Pieces:
        pieces = self.population.pieces()
        for item in self.reversed:
            pieces = [(share, piece.reflected(item, self._pivots[item])) for share, piece in pieces]
        return pieces

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        mean, cov = self.population.moments(exact=exact)
        pivots = Ball.of(self._pivots, exact=exact)
        return pivots + mean * self._signs, cov * np.outer(self._signs, self._signs)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        rows = self.population.sample(n, rng=rng)
        return np.asarray(self._pivots.astype(float) + self._signs * rows)

    def _select(self, chosen: list[int]) -> Reversed:
        flipped = [at for at, item in enumerate(chosen) if item in self.reversed]
        some = self.population.select(chosen)
        return Reversed(some, flipped, points=self.points[chosen], low=float(self.low))

    def complete(self) -> Reversed:
        whole = self.population.complete()
        return Reversed(whole, self.reversed, points=self.points, low=float(self.low))

    def _details(self) -> str:
        return f"{self.population}, items={self.reversed}"
