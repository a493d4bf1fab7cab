"""Populations that are a list of rows with weights."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.errors import InputError
from mixbias.populations.ball import ROUNDING, Ball
from mixbias.populations.checks import checked_numbers, checked_rows, checked_weights
from mixbias.populations.covariance import PairSums, weighted_moments
from mixbias.populations.numbers import Number, integers
from mixbias.populations.pieces import Atoms, Pieces
from mixbias.populations.population import RationalPopulation, UndefinedError


class Empirical(RationalPopulation):
    """Observed rows, taken as the whole population, so that covariances have the divisor n.

    Parameters
    ----------
    rows : array or DataFrame (rows, items)
        NaN marks a gap. Each covariance then comes from the rows that answer both of its items.
    weights : array (rows,), optional
        How much each row counts. Only their ratios matter.

    Examples
    --------
    >>> Empirical([[1, 2], [3, 6], [5, float("nan")]], weights=[1, 1, 2]).mean
    array([3.5, 4. ])
    """

    is_sample = True  # Whether the rows are people, rather than the outcomes of a model.

    def __init__(self, rows: Number, weights: Number = None) -> None:
        self.rows = checked_rows(rows).copy()
        self.rows.flags.writeable = False
        given = np.ones(len(self.rows)) if weights is None else weights
        self._given = checked_weights(given, len(self.rows), "rows")
        counted = slice(None) if self._given.all() else self._given > 0
        self._rows, self._weights = self.rows[counted], self._given[counted]
        self.items = self.rows.shape[1]
        self.names = list(getattr(rows, "columns", ()))

    @cached_property
    def shares(self) -> Floats:
        """Each row's weight, as a share of their sum."""
        weights = np.asarray(self._given / self._given.max(), dtype=float)
        return np.asarray(weights / weights.sum())

    def complete(self) -> Empirical:
        whole = ~np.isnan(self._rows).any(axis=1)
        if not whole.any():
            raise UndefinedError("The statistic is undefined: no row answers all of its items.")
        return self if whole.all() else Empirical(self._rows[whole], self._weights[whole])

    def answer_range(self) -> tuple[Floats, Floats] | None:
        if (self._rows % 1 > 0).any():  # Continuous scores have no scale to keep within.
            return None
        return np.fmin.reduce(self._rows), np.fmax.reduce(self._rows)

    def pieces(self) -> Pieces:
        whole = self.complete()
        return [(Fraction(1), Atoms(whole._rows, whole._weights))]

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        return self._in_integers() if exact else self._in_floats()

    def _in_floats(self) -> tuple[Ball, Ball]:
        weights, gaps = self._float_weights(), np.isnan(self._rows)
        mean, cov = (each[..., 0] for each in weighted_moments(self._rows, weights[:, None]))
        answered = weights.sum() + np.zeros((self.items, self.items))
        if gaps.any():
            answered = (~gaps.T * weights) @ ~gaps
            self._check_answered((answered > 0) & ~np.isnan(cov))
        # A pair's mean square is at most the item's whole sum of squares over the pair's weight.
        spread = np.sqrt(np.diag(cov) * np.diag(answered))[:, None] / np.sqrt(answered)
        drift = (ROUNDING + len(weights) * 2.0**-52) * spread + ROUNDING * np.abs(mean)[:, None]
        return Ball(mean, np.diag(drift)), Ball(cov, drift * spread.T + spread * drift.T)

    def _in_integers(self) -> tuple[Ball, Ball]:
        gaps = np.isnan(self._rows)
        whole, denominator = integers(np.where(gaps, 0, self._rows))
        weights = integers(self._weights)[0][:, None]
        overall = 1 - Fraction((weights * weights).sum(), weights.sum() ** 2)
        if (int(np.abs(whole).max()) + 1) ** 2 * (weights * weights).sum() < 2**53:
            # Floats hold such sums exactly, and BLAS finds them far sooner.
            whole, weights = whole.astype(float), weights.astype(float)
        found = PairSums.of(whole, gaps, weights)
        sums = PairSums._make(x if x is None else Ball(x).rational().middle for x in found)
        if sums.squared_weight is not None:
            self._check_answered((sums.weight**2 > sums.squared_weight)[..., 0])
        mean, cov = (each[..., 0] for each in sums.moments(np.array(overall)))
        return Ball(mean / denominator, 0 * mean), Ball(cov / denominator**2, 0 * cov)

    def _float_weights(self) -> Floats:
        return np.asarray(self._weights / self._weights.max(), dtype=float)

    def _check_answered(self, enough: Bools) -> None:
        if self.items > 1 and not enough.all():
            alone = np.flatnonzero(np.isnan(self._rows).all(axis=0))
            first, second = np.argwhere(~enough & ~np.eye(self.items, dtype=bool))[0] + 1
            what = f"item {alone[0] + 1}" if alone.size else f"both items {first} and {second}"
            raise UndefinedError(
                f"A covariance is undefined: there are answers to {what} (counting from 1) in "
                "fewer than two rows."
            )

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        weights = self._float_weights()
        chances = None if weights.min() == 1 else weights / weights.sum()
        return self._rows[rng.choice(len(weights), size=n, p=chances)]

    def _select(self, chosen: list[int]) -> Empirical:
        some = Empirical(self.rows[:, chosen], self._given)
        some.is_sample = self.is_sample
        return some

    def _details(self) -> str:
        return f"rows={len(self._rows)}, items={self.items}"


class ProbabilityTable(Empirical):
    """A joint distribution of answers, given as a table.

    Parameters
    ----------
    table : array
        Probabilities or counts, with one axis for each item. It is divided by its sum.
    levels : list of lists, optional
        The answers that each axis stands for. By default they are 1, 2, ...

    Examples
    --------
    >>> ProbabilityTable([[0.4, 0.1], [0.1, 0.4]]).cov.round(2)
    array([[0.25, 0.15],
           [0.15, 0.25]])
    """

    is_sample = False

    def __init__(self, table: Number, levels: Number = None) -> None:
        cells = checked_numbers(table, "table")
        if not cells.ndim or not cells.size or cells.min() < 0 or cells.max() == 0:
            raise InputError("The table needs one axis per item and probabilities or counts >= 0.")
        if levels is None:
            levels = [range(1, size + 1) for size in cells.shape]
        given = levels if isinstance(levels, Iterable) else ()
        axes = [checked_numbers(each, "levels").astype(float) for each in given]
        if [axis.shape for axis in axes] != [(size,) for size in cells.shape]:
            raise InputError(f"Give one list of levels per item, of lengths {cells.shape}.")
        rows = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        super().__init__(rows.reshape(-1, cells.ndim), cells.ravel())
