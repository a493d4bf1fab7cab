"""What every statistic can do."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.limits import LIMITS
from mixbias.populations.checks import checked_positions, checked_rows, checked_weights
from mixbias.populations.numbers import Number
from mixbias.populations.population import UndefinedError


class Statistic(ABC):
    """A number that describes a population, and its estimator from weighted rows.

    Attributes
    ----------
    title : str
        Its name in a sentence.
    columns : tuple of int or None
        The items that it reads, in order, from the rows that answer all of them. None means every
        item, and then each covariance comes from the rows that answer both of its items.
    fewest_items : int
        With fewer items it is undefined.
    undefined_when : str
        Completes "It is undefined when ...".
    has_direction : bool
        Whether its sign is only the direction of a relation, so that its size is the strength.
    highest : float
        No population has a higher value, though pairwise covariances of few rows can.
    tolerance : float
        The relative numerical error of a value.
    """

    title: str
    columns: tuple[int, ...] | None = None
    fewest_items: int = 1
    undefined_when: str = "an item's variance is zero"
    has_direction: bool = False
    highest: float = np.inf
    tolerance: float = 1e-12

    @abstractmethod
    def of_rows(self, rows: Floats, weights: Floats) -> Floats:
        """The value under each of `weights` (rows, weightings), or NaN; `rows` has `columns`."""

    def estimate(self, rows: Number, weights: Number = None) -> float:
        """The statistic of a sample.

        Parameters
        ----------
        rows : array or DataFrame (rows, items)
            NaN marks a gap. Reverse-keyed items must be reversed already.
        weights : array (rows,), optional
            How much each row counts. Only their ratios matter.

        Returns
        -------
        float
            If the sample has no such statistic, `UndefinedError` says why.
        """
        table = checked_rows(rows)
        given = np.ones(len(table))
        if weights is not None:
            given = checked_weights(weights, len(table), "rows").astype(float)
        (value,) = self._of_table(table, given[:, None])
        if np.isnan(value):
            gaps = " With gaps, too few rows may answer the same items."
            raise self.undefined("in this sample", gaps if np.isnan(table).any() else "")
        return float(value)

    def estimates(self, rows: Number, weights: Number) -> Floats:
        """The statistic of a sample under many weightings, such as bootstrap counts, at once.

        Parameters
        ----------
        rows : array or DataFrame (rows, items)
        weights : array (rows, weightings)

        Returns
        -------
        array (weightings,)
            NaN where the statistic is undefined.
        """
        table, given = checked_rows(rows), np.asarray(weights, dtype=float)
        if given.ndim != 2 or len(given) != len(table) or not given.size:
            raise InputError(
                f"Give weights of shape ({len(table)}, weightings), not {given.shape}."
            )
        if not (given.min() >= 0 and given.max() < np.inf):
            raise InputError("Every weight must be a finite number of at least 0.")
        return self._of_table(table, given)

    def _of_table(self, table: Floats, weights: Floats) -> Floats:
        self.check_items(table.shape[1])
        self.check_rows(table)
        if caveat := self.caveat(table.shape[1]):
            warnings.warn(caveat, stacklevel=3)
        return self.of_rows(table if self.columns is None else table[:, self.columns], weights)

    def check_items(self, items: int) -> None:
        """Refuse a population or table that lacks the items that the statistic reads."""
        if self.columns is not None:
            checked_positions(self.columns, items)
        if items < self.fewest_items:
            raise UndefinedError(
                f"{self.subject} is undefined: it needs at least {self.fewest_items} items, and "
                f"there {'is' if items == 1 else 'are'} {items}."
            )

    def check_rows(self, rows: Floats) -> None:  # noqa: B027
        """Refuse rows for which the statistic cannot be trusted under different weights."""

    def caveat(self, items: int) -> str:
        """What must be said beside the value for so many items, if anything."""
        return ""

    def undefined(self, where: str, more: str = "") -> UndefinedError:
        return UndefinedError(
            f"{self.subject} is undefined {where}. That happens when {self.undefined_when}.{more}"
        )

    @property
    def subject(self) -> str:
        """The title at the start of a sentence."""
        return self.title[0].upper() + self.title[1:]

    def __str__(self) -> str:
        return self.title

    def __repr__(self) -> str:
        return f"<{self.title}{'' if self.columns is None else f' of items {list(self.columns)}'}>"


@dataclass(frozen=True, repr=False)
class OfColumns:
    """For a statistic that is chosen by the positions of the items that it reads."""

    columns: tuple[int, ...] | None


def positions(*given: Iterable[int]) -> tuple[int, ...]:
    """Distinct positions of items, checked before the number of items is known."""
    try:
        joined = [position for part in given for position in part]
    except TypeError:
        raise InputError(f"Give items as a list of positions, not {given[-1]!r}.") from None
    return tuple(checked_positions(joined, LIMITS["items"]))


def complete_rows(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The rows without a gap, and their weights."""
    gaps = np.isnan(rows).any(axis=1)
    return (rows[~gaps], weights[~gaps]) if gaps.any() else (rows, weights)
