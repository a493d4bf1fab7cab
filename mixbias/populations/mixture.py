"""Populations made from others."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations import formulas
from mixbias.populations.checks import checked_points, checked_positions, checked_weights
from mixbias.populations.numbers import Ball, Number, fraction, fractions
from mixbias.populations.pieces import Pieces
from mixbias.populations.population import Population, RationalPopulation, check_population


class Mixture(RationalPopulation):
    """Each respondent comes from one of the `components`, with chances in proportion to `weights`.

    >>> from mixbias.populations import StraightLining, Uniform
    >>> Mixture([Uniform(5, items=2), StraightLining(5, items=2)], [20, 5]).cov
    array([[2. , 0.4],
           [0.4, 2. ]])
    """

    def __init__(self, components: Iterable[Population], weights: Number) -> None:
        self.components = tuple(components)
        for component in self.components:
            check_population(component, "Each component")
        sizes = [component.items for component in self.components]
        if len(set(sizes)) != 1:
            raise InputError(f"Give components with the same number of items, not {sizes}.")
        self.items = sizes[0]
        given = fractions(checked_weights(weights, len(sizes), "components"))
        self._shares = given / given.sum()
        self._parts = [part for part in zip(self._shares, self.components, strict=True) if part[0]]

    @property
    def weights(self) -> Floats:
        """The components' shares, which sum to 1."""
        return np.array(self._shares, dtype=float)

    def pieces(self) -> Pieces:
        return [(share * w, piece) for share, part in self._parts for w, piece in part.pieces()]

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        so_far, first = self._parts[0]
        mean, cov = first.moments(exact=exact)
        # Observation 6: mix each component into the mixture of those before it.
        for share, part in self._parts[1:]:
            so_far += share
            p = Ball.of(np.array([share / so_far]), exact=exact)[0]
            other_mean, other_cov = part.moments(exact=exact)
            gap = mean - other_mean
            cov = formulas.mixed_covariance(p, cov, other_cov, gap[:, None] * gap)
            mean = formulas.mixed_mean(p, mean, other_mean)
        return mean, cov

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        source = rng.choice(len(self._parts), size=n, p=[float(w) for w, _ in self._parts])
        rows = np.empty((n, self.items))
        for index, (_, part) in enumerate(self._parts):
            chosen = np.flatnonzero(source == index)
            rows[chosen] = part.sample(len(chosen), rng=rng)
        return rows

    def _select(self, chosen: list[int]) -> Mixture:
        shares, parts = zip(*self._parts, strict=True)
        return Mixture([part.select(chosen) for part in parts], shares)

    def complete(self) -> Mixture:
        shares, parts = zip(*self._parts, strict=True)
        whole = tuple(part.complete() for part in parts)
        return self if whole == parts else Mixture(whole, shares)

    def _details(self) -> str:
        return f"{list(self.components)}, weights={self.weights.round(6).tolist()}"


class Reversed(RationalPopulation):
    """A population after reverse keying `items` (positions, counting from 0).

    The scale has `points` options counting up from `low`; `points` is one number, or one for
    each of the population's items.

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
