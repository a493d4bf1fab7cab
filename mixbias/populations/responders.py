"""Respondents who do not read the items. Answers are coded 1..points.

`points` is one number, with `items`, or one number per item.
"""

from abc import abstractmethod
from fractions import Fraction
from itertools import pairwise
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.ball import Ball
from mixbias.populations.checks import checked_points, checked_share, checked_weights
from mixbias.populations.empirical import Empirical
from mixbias.populations.numbers import Array, Number
from mixbias.populations.pieces import Atoms, Pieces
from mixbias.populations.population import RationalPopulation


def _on_options(cells: Array) -> Atoms:
    """A table of odds for each pair of options."""
    return Atoms(np.indices(cells.shape).reshape(2, -1).T.astype(float) + 1, cells.ravel())


class IndependentResponder(RationalPopulation):
    """Answers each item without regard to the others."""

    def __init__(self, points: ArrayLike, items: int | None = None) -> None:
        self.points = checked_points(points, items)
        self.items = len(self.points)

    @abstractmethod
    def odds(self, points: int) -> Array:
        """Python integers in proportion to the chances of the options."""

    def answer_range(self) -> tuple[Floats, Floats]:
        return np.ones(self.items), self.points.astype(float)

    def pieces(self) -> Pieces:
        return [(Fraction(1), _on_options(np.outer(*map(self.odds, self.points.tolist()))))]

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        scales, places = np.unique(self.points, return_inverse=True)
        found = np.empty((2, len(scales)), dtype=object)
        for at, points in enumerate(scales.tolist()):
            odds, options = self.odds(points), np.arange(1, points + 1).astype(object)
            mean, square = (Fraction(odds @ options**power, odds.sum()) for power in (1, 2))
            found[:, at] = mean, square - mean * mean
        moments = Ball.of(found, exact=exact)[:, places]
        return moments[0], Ball(np.diag(moments.middle[1]), np.diag(moments.radius[1]))

    def _details(self) -> str:
        return f"points={sorted(set(self.points.tolist()))}, items={self.items}"


class Uniform(IndependentResponder):
    """Responders who pick every option with the same probability, item by item.

    An item has the mean (k + 1) / 2 and the variance (k^2 - 1) / 12.

    Parameters
    ----------
    points : int or list of int
        The number of options k, for all items or for each. Answers are coded 1 to k.
    items : int, optional
        How many items there are, if `points` is one number.

    Examples
    --------
    >>> Uniform([5, 7]).cov
    array([[2., 0.],
           [0., 4.]])
    """

    def odds(self, points: int) -> Array:
        return np.ones(points, dtype=object)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        return np.floor(rng.random((n, self.items)) * self.points) + 1

    def _select(self, chosen: list[int]) -> Uniform:
        return Uniform(self.points[chosen])


class Binomial(IndependentResponder):
    """Responders who answer 1 plus the heads in k - 1 coin flips, and so favour the middle.

    An item has the mean 1 + (k - 1) q and the variance (k - 1) q (1 - q).

    Parameters
    ----------
    points : int or list of int
        The number of options k, for all items or for each. Answers are coded 1 to k.
    items : int, optional
        How many items there are, if `points` is one number.
    chance : float
        The probability q of heads.

    Examples
    --------
    >>> Binomial(5, items=2).mean
    array([3., 3.])
    """

    def __init__(self, points: ArrayLike, items: int | None = None, *, chance: Number = 0.5):
        super().__init__(points, items)
        self.chance = checked_share(chance, "chance")

    def odds(self, points: int) -> Array:
        heads, tails = self.chance.numerator, self.chance.denominator - self.chance.numerator
        flips = points - 1
        odds = [comb(flips, k) * heads**k * tails ** (flips - k) for k in range(points)]
        return np.array(odds, dtype=object)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        heads = rng.binomial(self.points - 1, float(self.chance), (n, self.items))
        return np.asarray(heads + 1, dtype=float)

    def _select(self, chosen: list[int]) -> Binomial:
        return Binomial(self.points[chosen], chance=self.chance)


class Favourite(RationalPopulation):
    """Responders who each have favourite options of their own.

    Each draws probabilities for the options from a flat Dirichlet distribution, once for each
    number of options. Two answers with the same k options then correlate 1 / (k + 1).

    Parameters
    ----------
    points : int or list of int
        The number of options k, for all items or for each. Answers are coded 1 to k.
    items : int, optional
        How many items there are, if `points` is one number.

    Examples
    --------
    >>> Favourite(3, items=2).cov * 6
    array([[4., 1.],
           [1., 4.]])
    """

    def __init__(self, points: ArrayLike, items: int | None = None) -> None:
        self._uniform = Uniform(points, items)
        self.points, self.items = self._uniform.points, self._uniform.items

    def answer_range(self) -> tuple[Floats, Floats]:
        return np.ones(self.items), self.points.astype(float)

    def pieces(self) -> Pieces:
        first, second = self.points.tolist()
        if first != second:
            return self._uniform.pieces()
        return [(Fraction(1), _on_options(1 + np.eye(first, dtype=int).astype(object)))]

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        mean, cov = self._uniform.moments(exact=exact)
        # The variance is (k^2 - 1) / 12, and so the covariance (k - 1) / 12.
        shared = (self.points == self.points[:, None]) * (1 - np.eye(self.items, dtype=int))
        return mean, cov + Ball.of(shared * (self.points - 1.0), exact=exact) / 12

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        rows = np.empty((n, self.items))
        for points in np.unique(self.points):
            columns = np.flatnonzero(self.points == points)
            cumulative = rng.dirichlet(np.ones(points), n).cumsum(axis=1)
            levels, answers = rng.random((n, len(columns))), np.ones((n, len(columns)), np.int16)
            for bound in cumulative.T[:-1]:
                answers += levels > bound[:, None]
            rows[:, columns] = answers
        return rows

    def _select(self, chosen: list[int]) -> Favourite:
        return Favourite(self.points[chosen])

    def _details(self) -> str:
        return self._uniform._details()


class StraightLining(Empirical):
    """Responders who pick one option and give it to every item.

    Where items differ in their number of options, they keep the same relative position.

    Parameters
    ----------
    points : int or list of int
        The number of options k, for all items or for each. Answers are coded 1 to k.
    items : int, optional
        How many items there are, if `points` is one number.
    weights : list of float, optional
        How often each option is picked. By default all are equally common.

    Examples
    --------
    >>> StraightLining(5, items=3, weights=[0, 0, 0, 1, 0]).sample(1)
    array([[4., 4., 4.]])
    """

    is_sample = False

    def __init__(self, points: ArrayLike, items: int | None = None, *, weights: Number = None):
        counts = checked_points(points, items)
        scales = set(counts.tolist())
        cuts = sorted({Fraction(k, scale) for scale in scales for k in range(scale + 1)})
        rows = [counts * cut.numerator // cut.denominator + 1 for cut in cuts[:-1]]
        if weights is None:
            weights = [right - left for left, right in pairwise(cuts)]
        elif len(scales) > 1:
            raise InputError("Weights for the options need every item on the same point-scale.")
        super().__init__(rows, checked_weights(weights, len(rows), "options"))


class Alternating(Empirical):
    """Responders who zigzag between the lowest and the highest option.

    Parameters
    ----------
    points : int or list of int
        The number of options k, for all items or for each. Answers are coded 1 to k.
    items : int, optional
        How many items there are, if `points` is one number.
    start_high : float
        The share of them who start with the highest.

    Examples
    --------
    >>> Alternating(5, items=4).mean
    array([1., 5., 1., 5.])
    """

    is_sample = False

    def __init__(self, points: ArrayLike, items: int | None = None, *, start_high: Number = 0):
        counts = checked_points(points, items)
        share = checked_share(start_high, "start_high")
        second = np.arange(len(counts)) % 2
        rows = [np.where(second, counts, 1), np.where(second, 1, counts)]
        super().__init__(rows, [1 - share, share])
