"""Populations given by their means and covariances."""

from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError, checked_count
from mixbias.limits import check_limit
from mixbias.populations.ball import Ball
from mixbias.populations.checks import check_covariance, checked_numbers
from mixbias.populations.numbers import Number, fraction
from mixbias.populations.pieces import NormalPair, Pieces
from mixbias.populations.population import RationalPopulation, UndefinedError


class Moments(RationalPopulation):
    """A population known only by its means and covariances.

    That is enough for every statistic but the rank correlations. It cannot be sampled.

    Parameters
    ----------
    mean : array (items,)
    cov : array (items, items)
        Symmetric and positive semidefinite. Fractions, and decimals such as 0.1, are taken exactly.

    Examples
    --------
    >>> Moments.from_summaries(3, mean=[1, 5], var=1, cov=0.8).mean
    array([1., 5., 1.])
    """

    def __init__(self, mean: Number, cov: Number) -> None:
        self._mean, self._cov = checked_numbers(mean, "mean"), checked_numbers(cov, "cov")
        self.items = self._mean.size
        if self._mean.ndim != 1 or not self.items or self._cov.shape != (self.items,) * 2:
            raise InputError(
                "Give one mean per item and an items-by-items cov, not shapes "
                f"{self._mean.shape} and {self._cov.shape}."
            )
        check_limit("items", self.items)
        check_covariance(self.cov)

    @classmethod
    def from_summaries(cls, items: int, mean: Number, var: Number, cov: Number) -> Self:
        """A population whose items share one variance and one covariance.

        Parameters
        ----------
        items : int
        mean : float or list of float
            A short list repeats along the items.
        var, cov : float
            The correlation cov / var must be from -1 / (items - 1) to 1.

        Returns
        -------
        Moments or Normal
        """
        items = checked_count(items, "items")
        check_limit("items", items)
        if np.ndim(var) or np.ndim(cov):
            raise InputError("Give one variance and one covariance, or build it from (mean, cov).")
        means, spread = checked_numbers(mean, "mean"), checked_numbers([var, cov], "[var, cov]")
        if means.ndim > 1 or not 0 < means.size <= items:
            raise InputError(f"Give one mean, or a list of at most {items}, not {mean!r}.")
        return cls(np.resize(means, items), np.where(np.eye(items), *spread[:, None]))

    def pieces(self) -> Pieces:
        raise self._lacks("A rank correlation")

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        return Ball.of(self._mean, exact=exact), Ball.of(self._cov, exact=exact)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        raise self._lacks("Sampling")

    def _select(self, chosen: list[int]) -> Self:
        return type(self)(self._mean[chosen], self._cov[np.ix_(chosen, chosen)])

    def _lacks(self, job: str) -> InputError:
        return InputError(
            f"{job} needs the joint distribution of the answers, and Moments has only means and "
            "covariances. Use Normal, Empirical or ProbabilityTable."
        )

    def _details(self) -> str:
        if self.items > 3:
            return super()._details()
        return f"mean={self.mean.tolist()}, cov={self.cov.tolist()}"


class Normal(Moments):
    """A multivariate normal population.

    Parameters
    ----------
    mean : array (items,)
    cov : array (items, items)
        Symmetric and positive semidefinite. Fractions, and decimals such as 0.1, are taken exactly.

    Examples
    --------
    >>> Normal(mean=[5, 3], cov=[[2, -1], [-1, 2]]).sample(4, rng=0).shape
    (4, 2)
    """

    def pieces(self) -> Pieces:
        (var1, cov), (_, var2) = self._cov
        if not (var1 and var2):
            raise UndefinedError(
                "A rank correlation is undefined for a Normal with zero variance. "
                "Give a contaminant that always answers alike as Empirical(rows)."
            )
        return [(Fraction(1), NormalPair(*map(fraction, (*self._mean, var1, var2, cov))))]

    @cached_property
    def _cov_root(self) -> Floats:
        # From the correlations' eigenvectors, which exist for any rank and in any units.
        sd = np.sqrt(np.diag(self.cov))
        unit = np.where(sd > 0, sd, 1)
        values, vectors = np.linalg.eigh(self.cov / np.outer(unit, unit))
        values[values < 1e-14 * self.items] = 0
        # The symmetric root is unique, so a seed gives the same rows under every LAPACK.
        return np.asarray((vectors * np.sqrt(values)) @ vectors.T * sd)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        rows: Floats = rng.standard_normal((n, self.items)) @ self._cov_root + self.mean
        return rows
