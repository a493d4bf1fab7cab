"""Rank correlations, with ties."""

from abc import abstractmethod

import numpy as np

from mixbias.arrays import Floats
from mixbias.populations.pieces import Margin
from mixbias.statistics.statistic import OfColumns, Statistic, complete_rows, positions
from mixbias.statistics.tallies import discordant_weight, doubled_midranks
from mixbias.threads import batches

CELLS_PER_BATCH = 2**20
# With less than this share of its pairs untied, an item is constant up to rounding.
NOISE = 1e-13


class RankCorrelation(OfColumns, Statistic):
    """A correlation that depends only on the order of two items' answers."""

    has_direction = True

    @abstractmethod
    def of_cells(self, shares: Floats, first: Margin, second: Margin) -> Floats:
        """From the `shares` (cells, weightings) of each distinct pair of answers, in order."""

    @np.errstate(all="ignore")
    def of_rows(self, rows: Floats, weights: Floats) -> Floats:
        rows, weights = complete_rows(rows, weights)
        values = np.full(weights.shape[1], np.nan)
        if not len(rows):
            return values
        for some in batches(len(values), len(rows), CELLS_PER_BATCH):
            # Complex numbers sort by their real parts, and then by their imaginary ones.
            cells = Margin.of(rows[:, 0] + 1j * rows[:, 1], weights[:, some])
            shares = cells.weights / cells.weights.sum(axis=0)
            margins = (Margin.of(part, shares) for part in (cells.values.real, cells.values.imag))
            values[some] = self.of_cells(shares, *margins)
        return values


class Spearman(RankCorrelation):
    title = "Spearman's rho"

    def of_cells(self, shares: Floats, first: Margin, second: Margin) -> Floats:
        x, y = ((doubled_midranks(it, it.values) - 1)[it.places] for it in (first, second))
        products: Floats = np.einsum("cw,cw,cw->w", shares, x, y)
        return 3 * products / _spread(first, second, draws=3)


class Kendall(RankCorrelation):
    title = "Kendall's tau-b"

    def of_cells(self, shares: Floats, first: Margin, second: Margin) -> Floats:
        both, one, other = ((x * x).sum(axis=0) for x in (shares, first.weights, second.weights))
        untied = 1 - one - other + both
        concordance = untied - 2 * discordant_weight(second.places, shares, shares)
        return np.asarray(concordance / _spread(first, second, draws=2))


def _spread(first: Margin, second: Margin, draws: int) -> Floats:
    """The geometric mean of the two items' chances that so many draws are not all equal."""
    untied = np.array([1 - (it.weights**draws).sum(axis=0) for it in (first, second)])
    spread: Floats = np.where(untied.min(axis=0) > NOISE, np.sqrt(untied.prod(axis=0)), np.nan)
    return spread


def spearman(first: int = 0, second: int = 1) -> Spearman:
    """Spearman's rho: Pearson's r of two items' ranks, with tied answers sharing their mean rank.

    Parameters
    ----------
    first, second : int
        The items' positions, counting from 0.

    Returns
    -------
    Statistic

    References
    ----------
    Spearman, C. (1904). The proof and measurement of association between two things. American
    Journal of Psychology, 15, 72-101.
    """
    return Spearman(positions([first, second]))


def kendall(first: int = 0, second: int = 1) -> Kendall:
    """Kendall's tau-b: (P(concordant) - P(discordant)) / sqrt((1 - t_x) (1 - t_y)).

    The probabilities are for two respondents, and t is the probability that they tie on an item.

    Parameters
    ----------
    first, second : int
        The items' positions, counting from 0.

    Returns
    -------
    Statistic

    References
    ----------
    Kendall, M. G. (1945). The treatment of ties in ranking problems. Biometrika, 33, 239-251.
    """
    return Kendall(positions([first, second]))
