"""What the order of a row's answers shows: the row beside its own rearrangements."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.layout import GAP, Codes, Layout
from mixbias.detect.bayes.normal import Normal
from mixbias.detect.permutation.arrangements import Grid
from mixbias.detect.shuffling import skip_gaps
from mixbias.threads import batches

TAIL = 20.0  # degrees of freedom: some honest people stray much further than others
TEMPER = 0.8  # a t density overstates what order shows, because answers are discrete
TIES = 1e-9  # rounding error must not rank equal arrangements


@dataclass(frozen=True)
class Order:
    """Squared distances (rows, arrangements) from the honest mean; `grid.own` is as answered."""

    codes: Codes
    folds: Ints
    grid: Grid
    distances: Floats

    @classmethod
    def measure(
        cls, layout: Layout, normals: list[Normal], codes: Codes, folds: Ints, grid: Grid
    ) -> Self:
        distances = np.empty((len(codes), grid.size))
        for fold in np.unique(folds):
            members = np.flatnonzero(folds == fold)
            for batch in batches(len(members), codes.shape[1] * max(grid.size, codes.shape[1])):
                rows = codes[members[batch]]
                arrangements = grid.listed(layout.positions(rows), rows == GAP).values
                distances[members[batch]] = normals[fold].distances(arrangements, rows == GAP)
        return cls(codes, folds, grid, distances)

    def pvalues(self) -> Floats:
        """The share of arrangements, the row's own included, that fit at least as well as it."""
        own = self.distances[:, self.grid.own, None]
        pvalues: Floats = (self.distances <= own + TIES * (1 + own)).mean(axis=1)
        return pvalues

    def fits(self) -> Floats:
        """Each arrangement's rough chance among honest people, as a share of the row's total."""
        power = TEMPER * (TAIL + (self.codes != GAP).sum(axis=1, keepdims=True)) / 2
        logs = -power * np.log(TAIL + self.distances)
        fits: Floats = np.exp((logs - logs.max(axis=1, keepdims=True)).clip(-500))
        fits /= fits.sum(axis=1, keepdims=True)
        return fits

    def log_coherence(self) -> Floats:
        """A rough log Bayes factor for honest over shuffled."""
        return np.log(self.fits()[:, self.grid.own] * self.grid.size)

    def sample(self, rivals: int, marks: Floats) -> tuple[Codes, Floats]:
        """Versions (rows, 1 + rivals, items) of each row, its own first, and their log weights.

        The weighted sum of the versions' chances estimates the mean chance of all arrangements.
        A few that fit well carry nearly all of that mean, so the rivals are sampled by their
        rough fit, at even steps from a uniform random mark per row, which leaves the estimate
        unbiased. Without rivals it is only as good as the rough fit.
        """
        if not rivals:
            return self.codes[:, None], -self.log_coherence()[:, None]
        fits = self.fits()
        fits[:, self.grid.own] = 0
        ranked = np.argsort(-fits, axis=1)
        totals = np.take_along_axis(fits, ranked, axis=1).cumsum(axis=1)
        stops = (np.arange(rivals) + marks[:, None]) / rivals * totals[:, -1:]
        drawn = np.take_along_axis(ranked, (totals[:, None] < stops[..., None]).sum(axis=2), axis=1)
        counts = totals[:, -1:] / (rivals * np.take_along_axis(fits, drawn, axis=1))
        versions = np.concatenate([self.codes[:, None], self._rearranged(drawn)], axis=1)
        return versions, np.log(np.insert(counts, 0, 1, axis=1) / self.grid.size)

    def _rearranged(self, cells: Ints) -> Codes:
        """(rows, cells, items) codes in each row's own choice of the grid's cells."""
        gaps, width = self.codes == GAP, len(self.grid.first)
        rows = np.arange(len(cells))[:, None]
        once = self.codes[rows[..., None], skip_gaps(self.grid.first, gaps)[rows, cells % width]]
        sources = skip_gaps(self.grid.second, gaps)[rows, cells // width]
        return np.take_along_axis(once, sources, axis=2)
