"""What every population can do."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Seed
from mixbias.errors import InputError, checked_count
from mixbias.limits import check_limit
from mixbias.populations.ball import Ball
from mixbias.populations.checks import checked_positions, checked_shares
from mixbias.populations.pieces import Pieces, continuous_mixture, quantiles


class UndefinedError(InputError):
    """The statistic does not exist here, most often because a variance is zero."""


class Population(ABC):
    """A distribution of answers to some items: the base class of every population.

    Attributes
    ----------
    items : int
        How many items there are. Their positions count from 0.
    mean : array (items,)
    cov : array (items, items)
    """

    items: int

    @property
    def mean(self) -> Floats:
        """Each item's mean, shape (items,)."""
        return np.array(self.float_moments[0].middle)

    @property
    def cov(self) -> Floats:
        """The covariances, shape (items, items). For observed rows the divisor is n."""
        return np.array(self.float_moments[1].middle)

    def sample(self, n: int, *, rng: Seed = None) -> Floats:
        """Draw respondents independently.

        Parameters
        ----------
        n : int
            How many.
        rng : int or numpy.random.Generator, optional
            The seed or source of the random numbers.

        Returns
        -------
        array (n, items)
        """
        n = checked_count(n, "n", least=0)
        check_limit("rows", n)
        return self._draw(n, np.random.default_rng(rng))

    def pair(self, first: int, second: int) -> Population:
        """The joint distribution of two items, among those who answered both.

        Parameters
        ----------
        first, second : int
            The items' positions.

        Returns
        -------
        Population
        """
        return self.select([first, second]).complete()

    def select(self, items: ArrayLike) -> Population:
        """The joint distribution of some of the items.

        Parameters
        ----------
        items : list of int
            Their positions, in the order wanted.

        Returns
        -------
        Population
        """
        chosen = checked_positions(items, self.items)
        if not chosen:
            raise InputError("Select at least one item.")
        return self if chosen == list(range(self.items)) else self._select(chosen)

    def complete(self) -> Population:
        """Those who answer every item."""
        return self

    def answer_range(self) -> tuple[Floats, Floats] | None:
        """Each item's lowest and highest answer, where the population states them."""
        return None

    def copula(self, u: ArrayLike, v: ArrayLike) -> Floats:
        """The copula of two continuous items: C(u, v) = H(F^-1(u), G^-1(v)).

        H is the joint CDF and F and G are its margins. For a mixture this is the thesis's
        Lemma 3.2.1.

        Parameters
        ----------
        u, v : float or array
            From 0 to 1.

        Returns
        -------
        array
        """
        whole = continuous_mixture(self.pieces()) if self.items == 2 else None
        if whole is None:
            raise InputError(
                "A copula needs two continuous items: with ties it is not unique. "
                "Choose two items of a Normal, or of a mixture of them, with .pair(i, j)."
            )
        levels = np.broadcast_arrays(checked_shares(u, "u"), checked_shares(v, "v"))
        point = map(quantiles, whole.margin_cdfs, levels, whole.knots, strict=True)
        lowest = np.maximum(levels[0] + levels[1] - 1, 0)
        found: Floats = np.minimum(np.maximum(whole.cdf(*point), lowest), np.minimum(*levels))
        return found

    def moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        """The means and covariances with error bounds, in floats or else in Fractions."""
        return self._exact_moments() if exact else self.float_moments

    @cached_property
    def float_moments(self) -> tuple[Ball, Ball]:
        with np.errstate(over="ignore", invalid="ignore"):
            return self._float_moments()

    @abstractmethod
    def pieces(self) -> Pieces:
        """A population of two items as a mixture of the pieces that rank statistics read."""

    @abstractmethod
    def _float_moments(self) -> tuple[Ball, Ball]: ...

    def _exact_moments(self) -> tuple[Ball, Ball]:
        """Moments that are found numerically cannot be made exact, and keep their bounds."""
        mean, cov = self.float_moments
        return mean.rational(), cov.rational()

    @abstractmethod
    def _draw(self, n: int, rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def _select(self, chosen: list[int]) -> Population: ...

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._details()})"

    def _details(self) -> str:
        return f"items={self.items}"


class RationalPopulation(Population):
    """A population whose moments come from the same arithmetic in floats and in Fractions."""

    @abstractmethod
    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]: ...

    def _float_moments(self) -> tuple[Ball, Ball]:
        return self._moments(exact=False)

    def _exact_moments(self) -> tuple[Ball, Ball]:
        return self._moments(exact=True)


def check_population(given: object, role: str) -> None:
    """Refuse anything but a Population, such as a bare table of rows."""
    if not isinstance(given, Population):
        raise InputError(
            f"{role} must be a population, not {type(given).__name__}. "
            "Wrap rows of answers as Empirical(rows)."
        )
