"""How often people use each option: latent classes of Dirichlet-multinomial counts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.data.layout import Codes, Layout

LEVELS, SPREADS = 3, 2  # the classes start as low, middle and high rows, each narrow or wide
CLASSES = LEVELS * SPREADS
HALF = 0.5  # Jeffreys' prior: half a row in every cell


@dataclass(frozen=True)
class Counts:
    """Each row's count of every option, and of every point-scale's answers.

    A class's parameters are a column of `dirichlet`, (options of all point-scales, classes).
    """

    layout: Layout
    table: Ints  # (rows, options + point-scales)
    indicators: csr_array  # the same, with a column for each value that a count can take

    @classmethod
    def of(cls, layout: Layout, codes: Codes) -> Self:
        each = [scale.counts(codes) for scale in layout.scales]
        table = np.column_stack([*each, *(counts.sum(axis=1) for counts in each)])
        (rows, width), values = table.shape, layout.scales[0].columns.stop + 1
        cells = (table + values * np.arange(width)).ravel()
        parts = np.ones(table.size), cells, np.arange(rows + 1) * width
        return cls(layout, table, csr_array(parts, shape=(rows, width * values)))

    def log_likelihoods(self, dirichlet: Floats) -> Floats:
        """(classes, rows) log probabilities of the answers, in one blind order."""
        factors = np.log(self._rising(dirichlet))
        factors[len(dirichlet) :] *= -1
        logs = np.zeros((len(factors), factors.shape[1] + 1, CLASSES))
        factors.cumsum(axis=1, out=logs[:, 1:])
        return np.ascontiguousarray((self.indicators @ logs.reshape(-1, CLASSES)).T)

    def refitted(self, dirichlet: Floats, resp: Floats, steps: int = 5) -> Floats:
        """Minka's fixed-point steps, for memberships (classes, rows).

        The prior is half a row that uses each option, and keeps a parameter near or below the
        number of items.
        """
        exactly = (self.indicators.T @ resp.T).reshape(self.table.shape[1], -1, CLASSES)
        above = exactly[:, :0:-1].cumsum(axis=1)[:, ::-1]
        options = [scale.options for scale in self.layout.scales]
        for _ in range(steps):
            sums = (above / self._rising(dirichlet)).sum(axis=1)
            totals = sums[len(dirichlet) :].repeat(options, axis=0) + HALF / above.shape[1]
            dirichlet = (dirichlet * sums[: len(dirichlet)] + HALF) / totals
        return dirichlet

    def start(self, weights: Floats) -> Floats:
        """Classes of rows with a like level and spread on the largest point-scale."""
        largest = self.layout.scales[0]
        counts = self.table[:, : largest.options]
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        level = shares @ largest.scores
        spread = shares @ largest.scores**2 - level**2
        resp = np.zeros((LEVELS, SPREADS, len(weights)))
        for low, alike in enumerate(np.array_split(np.argsort(level, kind="stable"), LEVELS)):
            by_spread = alike[np.argsort(spread[alike], kind="stable")]
            for narrow, rows in enumerate(np.array_split(by_spread, SPREADS)):
                resp[low, narrow, rows] = weights[rows]
        flat = np.ones((self.table.shape[1] - len(self.layout.scales), CLASSES))
        return self.refitted(flat, resp.reshape(CLASSES, -1), steps=15)

    def _rising(self, dirichlet: Floats) -> Floats:
        """(options + point-scales, items, classes) parameters and their totals, plus 0, 1, 2..."""
        starts = np.cumsum([0] + [scale.options for scale in self.layout.scales[:-1]])
        both = np.concatenate([dirichlet, np.add.reduceat(dirichlet, starts)])
        rising: Floats = both[:, None] + np.arange(self.layout.scales[0].columns.stop)[:, None]
        return rising
