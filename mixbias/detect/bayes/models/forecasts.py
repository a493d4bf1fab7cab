"""What honest people in the other folds lead us to expect of each answer of a row."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.data.layout import GAP, Singles
from mixbias.detect.bayes.data.rows import FOLDS, Rows
from mixbias.detect.bayes.models.normal import ShrunkNormal


class Forecast(NamedTuple):
    """One point-scale's answers, as arrays (items, rows) or (options, items, rows)."""

    chosen: Singles
    answer: Singles
    log_shares: Singles
    surprise: Singles  # these three are `ShrunkNormal.innovations`
    spread: Singles
    reach: Singles
    mean: Singles
    variance: Singles


@dataclass(frozen=True)
class Forecaster:
    """For each fold, a normal model that reads the items in the order `items`."""

    normals: list[ShrunkNormal]
    items: Ints
    offsets: Floats  # (folds, groups, items) how a group's means differ from everyone's
    log_shares: list[Singles]  # per point-scale, (options, items, folds)

    @classmethod
    def fit(cls, rows: Rows, weights: Floats, groups: int) -> Self:
        scores, gaps = rows.layout.scores(rows.codes), rows.codes == GAP
        offsets = _group_offsets(rows, scores, weights, groups)
        residuals = scores - offsets[rows.folds, rows.groups]
        teaches = rows.held_out[:, None] != np.arange(FOLDS)
        outside = (weights[:, None] * teaches).astype(np.float32)
        return cls(
            ShrunkNormal.cross_fit(residuals, gaps, rows.held_out, weights),
            np.arange(scores.shape[1]),
            offsets,
            [_log_shares(scale.chosen(rows.codes) @ outside) for scale in rows.layout.scales],
        )

    def reading(self, items: Ints) -> Self:
        """The same models, with the items read in another order."""
        moves = np.argsort(self.items)[items]
        return replace(self, normals=[it.reordered(moves) for it in self.normals], items=items)

    def forecast(self, rows: Rows, sequence: Ints | None = None) -> list[Forecast]:
        """One for each point-scale, with the items in their columns however they were read."""
        layout, places = rows.layout, np.argsort(self.items)
        scores, offsets = layout.scores(rows.codes), self.offsets[rows.folds, rows.groups]
        residuals, gaps = (scores - offsets)[:, self.items], rows.codes[:, self.items] == GAP
        found = np.empty((5, *scores.shape), dtype=np.float32)
        for fold in np.unique(rows.folds):
            own, normal = rows.folds == fold, self.normals[fold]
            found[:3, own] = normal.innovations(
                residuals[own],
                gaps[own],
                layout.scale_of[self.items],
                None if sequence is None else places[sequence[own]],
            )
            found[3, own], found[4, own] = normal.mean, normal.covariance.diagonal()
        found = found.mT.take(places, axis=1)
        found[3] += offsets.T
        return [
            Forecast(
                scale.chosen(rows.codes),
                np.ascontiguousarray(scores.T[scale.columns], dtype=np.float32),
                log_shares.take(rows.folds, axis=-1),
                *found[:, scale.columns],
            )
            for scale, log_shares in zip(layout.scales, self.log_shares, strict=True)
        ]


def _group_offsets(rows: Rows, scores: Floats, weights: Floats, groups: int) -> Floats:
    """Each group's means less everyone's, outside each fold, shrunk by James and Stein's rule."""
    cells = rows.held_out * groups + rows.groups, np.arange(len(rows))
    summing = csr_array((weights, cells), shape=((FOLDS + 1) * groups, len(rows)))
    inside = np.array([summing @ it for it in (1.0 * (rows.codes != GAP), scores, scores**2)])
    inside = inside.reshape(3, FOLDS + 1, groups, -1)
    outside = inside.sum(axis=1, keepdims=True) - inside[:, :FOLDS]
    everyone = outside.sum(axis=2, keepdims=True)
    mean, square = everyone[1:] / (everyone[0] + 1e-9)
    counts = outside[0] + 1e-9
    gaps = (outside[1] - outside[0] * mean) / counts
    noise = ((square - mean**2) * (outside[0] > 0)).sum(axis=-1, keepdims=True)
    signal = (counts * gaps**2).sum(axis=-1, keepdims=True)
    offsets: Floats = gaps * (1 - noise / (signal + 1e-9)).clip(0, 1)
    return offsets


def _log_shares(counts: Singles) -> Singles:
    """Option counts (options, items, folds), smoothed by a row per option of all items' shares."""
    pooled = counts.sum(axis=1, keepdims=True) + 1
    smoothed = counts + len(counts) * pooled / pooled.sum(axis=0)
    log_shares: Singles = np.log(smoothed / smoothed.sum(axis=0))
    return log_shares
