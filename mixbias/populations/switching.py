"""Respondents who start as one population and go on as another."""

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError, checked_count
from mixbias.populations.ball import Ball
from mixbias.populations.pieces import Pieces, independent
from mixbias.populations.population import Population, RationalPopulation, check_population


class Switching(RationalPopulation):
    """Partly careless respondents: as `first` up to some item, and from there on as `second`.

    The two parts of a respondent's answers are independent. So each item has the mean of its
    part's population, and the covariances are zero between the parts. For people who switch at
    different items, take a `Mixture` of several.

    Parameters
    ----------
    first, second : Population
        Each with all of the items.
    after : int
        How many items are answered as `first`.

    Examples
    --------
    >>> from mixbias.populations import StraightLining, Uniform
    >>> Switching(StraightLining(5, items=3), Uniform(5, items=3), after=2).cov
    array([[2., 2., 0.],
           [2., 2., 0.],
           [0., 0., 2.]])
    """

    def __init__(self, first: Population, second: Population, after: int) -> None:
        check_population(first, "first")
        check_population(second, "second")
        self.first, self.second, self.items = first, second, first.items
        if second.items != self.items or checked_count(after, "after", least=0) > self.items:
            raise InputError(
                "Give two populations with the same number of items, and `after` no higher than "
                f"it. They have {first.items} and {second.items}, and `after` is {after}."
            )
        self._early = np.arange(self.items) < after

    def pieces(self) -> Pieces:
        one, other = (self.first if early else self.second for early in self._early)
        if self._early[0] == self._early[1]:
            return one.pieces()
        return [(v * w, independent(x, y)) for v, x in one.pieces() for w, y in other.pieces()]

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        (mean, cov), (later_mean, later_cov) = (
            part.moments(exact=exact) for part in (self.first, self.second)
        )
        early, late = self._early.astype(int), (~self._early).astype(int)
        cov = cov * np.outer(early, early) + later_cov * np.outer(late, late)
        return mean * early + later_mean * late, cov

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        return np.where(self._early, self.first.sample(n, rng=rng), self.second.sample(n, rng=rng))

    def _select(self, chosen: list[int]) -> Switching:
        some = Switching(self.first.select(chosen), self.second.select(chosen), after=0)
        some._early = self._early[chosen]
        return some

    def _details(self) -> str:
        return f"{self.first}, {self.second}, after={self._early.sum()}"
