"""A normal population whose answers are rounded to a scale."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError
from mixbias.populations.ball import ROUNDING, Ball
from mixbias.populations.checks import checked_points, checked_positions
from mixbias.populations.gaussian import (
    FAR,
    PERFECT,
    SERIES_REACH,
    cdf_error,
    excess,
    mehler_terms,
    ndtr,
)
from mixbias.populations.normal import Normal
from mixbias.populations.numbers import fraction
from mixbias.populations.pieces import Atoms, Pieces
from mixbias.populations.population import Population

CELLS_PER_STEP = 2**15


class Rounded(Population):
    """Normal answers, rounded to the nearest option of a response scale.

    A normal x becomes min(max(round(x), low), low + points - 1). The moments and the cell
    probabilities are computed, not simulated.

    Parameters
    ----------
    normal : Normal
        The answers before rounding.
    points : int or list of int
        The number of options, for all items or for each.
    low : float
        The lowest option.

    Examples
    --------
    >>> binary = Rounded(Normal([0.5, 0.5], [[1, 0.5], [0.5, 1]]), 2, low=0)
    >>> binary.probabilities().round(4)
    array([[0.3333, 0.1667],
           [0.1667, 0.3333]])
    """

    def __init__(self, normal: Normal, points: ArrayLike, *, low: float = 1) -> None:
        if not isinstance(normal, Normal):
            raise InputError(f"Rounded takes a Normal, not {type(normal).__name__}.")
        self.normal, self.items, self.low = normal, normal.items, float(fraction(low))
        self.points = checked_points(points, self.items)
        sd = np.sqrt(np.diag(normal.cov))
        unit = np.where(sd > 0, sd, 1e-100)
        self._correlations = normal.cov / np.outer(unit, unit)
        # The standard scores at which each answer steps up, padded out to the longest scale.
        steps = np.arange(1, self.points.max())
        scores = (self.low + steps - 0.5 - normal.mean[:, None]) / unit[:, None]
        scores[(scores == 0) & (sd == 0)[:, None]] = -FAR
        self._cuts = np.where(steps < self.points[:, None], np.clip(scores, -FAR, FAR), FAR)

    def probabilities(self, first: int = 0, second: int = 1) -> Floats:
        """The probability of each pair of answers to two items.

        Parameters
        ----------
        first, second : int
            The items' positions.

        Returns
        -------
        array (points of the first, points of the second)
        """
        pair = self._select(checked_positions([first, second], self.items))
        h, k = pair._cuts
        extra = np.pad(excess(h[:, None], k, pair._correlations[0, 1]), 1)
        cells = np.outer(*pair._marginal_probabilities()) + np.diff(np.diff(extra, axis=0), axis=1)
        return np.asarray(np.maximum(cells, 0)[: pair.points[0], : pair.points[1]])

    def answer_range(self) -> tuple[Floats, Floats]:
        return np.full(self.items, self.low), np.asarray(self.points + self.low - 1, float)

    def pieces(self) -> Pieces:
        cells = self.probabilities()
        options = np.indices(cells.shape).reshape(2, -1).T.astype(float) + self.low
        return [(Fraction(1), Atoms(options, cells.ravel(), cells.size * self._error()))]

    def _marginal_probabilities(self) -> Floats:
        return np.diff(ndtr(self._cuts), prepend=0, append=1)

    def _error(self) -> float:
        """A bound on the error of one probability."""
        sizes = np.abs(self._correlations)
        return float(cdf_error(sizes[sizes < PERFECT].max(initial=0)))

    def _float_moments(self) -> tuple[Ball, Ball]:
        probabilities = self._marginal_probabilities()
        options = np.arange(probabilities.shape[1])
        mean = probabilities @ options
        cov = np.zeros((self.items, self.items))
        cov[np.triu_indices(self.items, 1)] = self._covariances()
        cov += cov.T + np.diag((probabilities * (options - mean[:, None]) ** 2).sum(axis=1))
        error = len(options) * self._error()
        return (
            Ball(mean + self.low, np.full(self.items, error + ROUNDING * abs(self.low))),
            Ball(cov, np.full(cov.shape, len(options) * error)),
        )

    def _covariances(self) -> Floats:
        """Of each pair of items, in the order of the upper triangle."""
        i, j = np.triu_indices(self.items, 1)
        weak = np.abs(self._correlations[i, j]) <= SERIES_REACH
        found = np.empty(len(i))
        found[weak] = self._by_series(i[weak], j[weak])
        found[~weak] = self._by_steps(i[~weak], j[~weak])
        return found

    def _by_series(self, i: Ints, j: Ints) -> Floats:
        """Hoeffding's sum of `excess` over two items' steps, by Mehler's series."""
        r = self._correlations[i, j]
        power, total = np.ones_like(r), np.zeros_like(r)
        for terms in mehler_terms(self._cuts, np.abs(r).max(initial=0)):
            sums = terms.sum(axis=1)
            power *= r
            total += power * sums[i] * sums[j]
        return np.asarray(total)

    def _by_steps(self, i: Ints, j: Ints) -> Floats:
        """The same sum term by term, once for each distinct pair of items."""
        cuts, kinds = np.unique(self._cuts, axis=0, return_inverse=True)
        # A complex key sorts far sooner than rows do.
        keys = kinds[i] * len(cuts) + kinds[j] + 1j * self._correlations[i, j]
        distinct, places = np.unique(keys, return_inverse=True)
        first, second = np.divmod(distinct.real.astype(int), len(cuts))
        sums = np.empty(len(distinct))
        step = max(1, CELLS_PER_STEP // cuts.shape[1] ** 2)
        for start in range(0, len(distinct), step):
            some = slice(start, start + step)
            h, k = cuts[first[some], :, None], cuts[second[some], None, :]
            sums[some] = excess(h, k, distinct.imag[some, None, None]).sum(axis=(1, 2))
        return sums[places]

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        steps = np.floor(self.normal.sample(n, rng=rng) - self.low + 0.5)
        return np.asarray(np.clip(steps, 0, self.points - 1) + self.low)

    def _select(self, chosen: list[int]) -> Rounded:
        return Rounded(self.normal._select(chosen), self.points[chosen], low=self.low)

    def _details(self) -> str:
        return f"{self.normal}, points={sorted(set(self.points.tolist()))}, low={self.low:g}"
