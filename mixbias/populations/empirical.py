"""Populations that are a list of rows with weights."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.errors import InputError
from mixbias.populations.checks import checked_numbers, checked_rows, checked_weights
from mixbias.populations.numbers import ROUNDING, Array, Ball, Number, integers
from mixbias.populations.pieces import Atoms, Pieces
from mixbias.populations.population import RationalPopulation, UndefinedError


class PairSums(NamedTuple):
    """Weighted sums (items, items) over the rows that answer both items: of 1, x_i, x_i x_j."""

    weight: Array
    values: Array
    products: Array

    @classmethod
    def of(cls, values: Array, present: Bools, weights: Array) -> PairSums:
        """`values` must be zero where they are not `present`."""
        weighted = values.T * weights
        if present.all():
            everyone = np.ones((values.shape[1],) * 2, dtype=values.dtype)
            sums = weighted.sum(axis=1)[:, None] * everyone
            return cls(weights.sum() * everyone, sums, weighted @ values)
        answered = present.astype(np.int8).astype(values.dtype)
        return cls((answered.T * weights) @ answered, weighted @ answered, weighted @ values)

    def moments(self) -> tuple[Array, Array]:
        """Each item's mean, and each pair's covariance about the pair's own means."""
        means = self.values / self.weight
        return np.diag(means), self.products / self.weight - means * means.T


class Empirical(RationalPopulation):
    """Observed rows, optionally weighted, taken as the whole population.

    NaN marks a missing answer. Covariances are then pairwise, and a correlation uses the rows
    that answer both of its items.

    >>> Empirical([[1, 2], [3, 6], [5, float("nan")]], weights=[1, 1, 2]).mean
    array([3.5, 4. ])
    """

    def __init__(self, rows: Number, weights: Number = None) -> None:
        table = checked_rows(rows)
        given = np.ones(len(table)) if weights is None else weights
        checked = checked_weights(given, len(table), "rows")
        self._rows, self._weights = table[checked > 0], checked[checked > 0]
        self.items = table.shape[1]

    def pieces(self) -> Pieces:
        complete = self._pair([0, 1]) if np.isnan(self._rows).any() else self
        return [(Fraction(1), Atoms(complete._rows, complete._weights))]

    def sample_covariance(self) -> Floats:
        """Pairwise covariances with Bessel's correction, for the effective number of rows."""
        present, weights = ~np.isnan(self._rows), self._float_weights()
        count, squares = ((present.T * w) @ present for w in (weights, weights * weights))
        self._check_answered(count * count > squares * (1 + ROUNDING), "fewer than two rows")
        return np.asarray(self.cov * count * count / (count * count - squares))

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        present = ~np.isnan(self._rows)
        values = np.where(present, self._rows, 0)
        return self._in_integers(values, present) if exact else self._in_floats(values, present)

    def _in_floats(self, values: Floats, present: Bools) -> tuple[Ball, Ball]:
        weights = self._float_weights()
        # Centring on an actual answer leaves a constant item exactly zero, and integers whole.
        rough = weights @ values / np.maximum(weights @ present, np.finfo(float).tiny)
        nearest = np.where(present, np.abs(values - rough), np.inf).argmin(axis=0)
        centre = values[nearest, np.arange(self.items)]
        values = (values - centre) * present
        sums = PairSums.of(values, present, weights)
        self._check_answered(sums.weight > 0, "no row")
        mean, cov = sums.moments()
        spread = np.sqrt(np.diag(sums.products))[:, None] / np.sqrt(sums.weight)
        drift = (ROUNDING + len(values) * 2.0**-52) * spread + ROUNDING * np.abs(centre)[:, None]
        return Ball(mean + centre, np.diag(drift)), Ball(cov, drift * spread.T + spread * drift.T)

    def _in_integers(self, values: Floats, present: Bools) -> tuple[Ball, Ball]:
        (whole, denominator), (weights, _) = integers(values), integers(self._weights)
        if (int(np.abs(whole).max()) + 1) ** 2 * weights.sum() < 2**53:
            # Floats hold such sums exactly, and BLAS finds them far sooner.
            whole, weights = whole.astype(float), weights.astype(float)
        sums = PairSums(*(Ball(x).rational().middle for x in PairSums.of(whole, present, weights)))
        self._check_answered(sums.weight > 0, "no row")
        mean, cov = sums.moments()
        return Ball(mean / denominator, 0 * mean), Ball(cov / denominator**2, 0 * cov)

    def _float_weights(self) -> Floats:
        return np.asarray(self._weights / self._weights.max(), dtype=float)

    def _check_answered(self, enough: Bools, how_few: str) -> None:
        if not enough.all():
            alone = np.flatnonzero(~np.diag(enough))
            first, second = np.argwhere(~enough)[0] + 1
            what = f"item {alone[0] + 1}" if alone.size else f"both items {first} and {second}"
            raise UndefinedError(
                f"A covariance is undefined: there are answers to {what} (counting from 1) in "
                f"{how_few}."
            )

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        weights = self._float_weights()
        chances = None if weights.min() == 1 else weights / weights.sum()
        return self._rows[rng.choice(len(weights), size=n, p=chances)]

    def _pair(self, both: list[int]) -> Empirical:
        rows = self._rows[:, both]
        complete = ~(np.isnan(rows[:, 0]) | np.isnan(rows[:, 1]))
        if not complete.any():
            raise UndefinedError("A correlation is undefined: no row answers both items.")
        return Empirical(rows[complete], self._weights[complete])

    def _details(self) -> str:
        return f"rows={len(self._rows)}, items={self.items}"


class ProbabilityTable(Empirical):
    """A joint distribution with one axis per item. Counts will do: the table is normalized.

    `levels` gives each item's values, by default 1, 2, ...

    >>> ProbabilityTable([[0.4, 0.1], [0.1, 0.4]]).cov.round(2)
    array([[0.25, 0.15],
           [0.15, 0.25]])
    """

    def __init__(self, table: Number, levels: Number = None) -> None:
        cells = checked_numbers(table, "table")
        if not cells.ndim or not cells.size or cells.min() < 0 or cells.max() == 0:
            raise InputError("The table needs one axis per item and probabilities or counts >= 0.")
        if levels is None:
            levels = [range(1, size + 1) for size in cells.shape]
        axes = [checked_numbers(each, "levels").astype(float) for each in levels]
        if [axis.shape for axis in axes] != [(size,) for size in cells.shape]:
            raise InputError(f"Give one list of levels per item, of lengths {cells.shape}.")
        rows = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        super().__init__(rows.reshape(-1, cells.ndim), cells.ravel())
