"""Exact permutation p-values: the rank of a row's Mahalanobis distance among its shuffles'."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import FOLDS, Rows
from mixbias.detect.bayes.models.normal import ShrunkNormal
from mixbias.detect.permutation.arrangements import Grid
from mixbias.threads import batches, in_threads

TIES = 1e-9  # rounding error must not rank equal arrangements


@dataclass(frozen=True)
class PermutationTest:
    """Its normal models know nothing of who is suspected, and its folds are drawn at random.

    So a row's order cannot reach the model that tests it, even through other rows' weights.
    """

    normals: list[ShrunkNormal]
    grid: Grid

    @classmethod
    def fit(
        cls, rows: Rows, folds: Ints, weights: Floats, permutations: int, rng: np.random.Generator
    ) -> Self:
        layout = rows.layout
        normals = ShrunkNormal.cross_fit(
            layout.scores(rows.codes), rows.codes == GAP, folds, weights
        )
        groups = [np.arange(len(layout.items))[scale.columns] for scale in layout.scales]
        return cls(normals, Grid.draw(groups, permutations, rng))

    def pvalues(self, rows: Rows, folds: Ints, workers: int) -> Floats:
        """The share of each row's arrangements, its own included, that fit at least as well."""
        pvalues, items = np.empty(len(rows)), rows.codes.shape[1]

        def rank(batch: Ints) -> None:
            codes = rows.codes[batch]
            arrangements = self.grid.listed(rows.layout.scores(codes), codes == GAP).values
            distances = self.normals[folds[batch[0]]].distances(arrangements, codes == GAP)
            own = distances[:, self.grid.own, None]
            pvalues[batch] = (distances <= own + TIES * (1 + own)).mean(axis=1)

        members = (np.flatnonzero(folds == fold) for fold in range(FOLDS))
        cells = items * max(self.grid.size, items)
        list(
            in_threads(
                rank, [it[cut] for it in members for cut in batches(len(it), cells)], workers
            )
        )
        return pvalues
