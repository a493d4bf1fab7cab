"""A normal model of answers, with a covariance that stays usable on few rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.copies import FOLDS
from mixbias.detect.bayes.layout import GAP, Codes, Layout
from mixbias.detect.submatrices import Submatrices
from mixbias.threads import batches

PRIOR_ROWS = 4.0  # of unrelated answers, added to every mean, variance and option count
PRIOR_VARIANCE = 0.4
SHRINKAGE = 6.0  # the factor model counts as this many rows per item
LEAST_NOISE = 0.05  # the share of an item's variance that no factor explains


@dataclass(frozen=True)
class Normal:
    """Moments of answers scaled to [-1, 1], and how often each option is chosen."""

    mean: Floats
    covariance: Floats
    whitening: Floats  # lower triangular, so an item is predicted from those before it
    log_shares: list[Floats]  # per point-scale, (options, items)

    @classmethod
    def cross_fit(cls, layout: Layout, codes: Codes, folds: Ints, weights: Floats) -> list[Self]:
        """For each fold, the model of the weighted rows of all other folds."""
        positions, answered = layout.positions(codes), (codes != GAP).astype(float)
        outside = weights[:, None] * (folds[:, None] != np.arange(FOLDS))
        counts = [scale.chosen(codes.T) @ outside.astype(np.float32) for scale in layout.scales]
        models = []
        for fold in range(FOLDS):
            mean, covariance = _moments(positions, answered, outside[:, fold])
            root = np.linalg.cholesky(covariance)
            whitening = solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False)
            log_shares = []
            for scale, count in zip(layout.scales, counts, strict=True):
                offsets = scale.positions[:, None] - mean[scale.columns]
                bell = np.exp(-(offsets**2) / (2 * covariance.diagonal()[scale.columns] + 0.1))
                log_shares.append(_log_shares(count[..., fold].astype(float), bell))
            models.append(cls(mean, covariance, whitening, log_shares))
        return models

    @cached_property
    def precision(self) -> Floats:
        return self.whitening.T @ self.whitening

    def forecast(self, rows: Floats, gaps: Bools) -> tuple[Floats, Floats]:
        """Each answer's mean and variance given the answers before it.

        `rows` is (rows, versions, items), and a row's versions share its gaps (rows, items).
        """
        centred = (rows - self.mean) * ~gaps[:, None]
        surprises = centred @ self.whitening.T
        spreads = np.tile(1 / self.whitening.diagonal(), (len(rows), 1))
        incomplete = np.flatnonzero(gaps.any(axis=1))
        most = (~gaps[incomplete]).sum(axis=1).max(initial=0)
        for batch in batches(len(incomplete), (most + rows.shape[1]) ** 2):
            # Rows bordering a covariance come out of its Cholesky factor whitened.
            gapped = incomplete[batch]
            answered = Submatrices.of(~gaps[gapped])
            width = answered.items.shape[1]
            bordered = np.tile(1e30 * np.eye(width + rows.shape[1]), (len(gapped), 1, 1))
            bordered[:, :width, :width] = answered.cut(self.covariance)
            bordered[:, width:, :width] = answered.pick(centred[gapped].mT).mT
            roots = np.linalg.cholesky(bordered)
            surprises[gapped] = 0
            surprises[gapped[:, None], :, answered.items] = roots[:, width:, :width].mT
            spreads[gapped[:, None], answered.items] = roots.diagonal(axis1=1, axis2=2)[:, :width]
        return rows - surprises * spreads[:, None], spreads**2

    def distances(self, arrangements: Floats, gaps: Bools) -> Floats:
        """Squared Mahalanobis distances (rows, k) over the answered items of (rows, items, k)."""
        centred = arrangements - self.mean[:, None]
        if gaps.mean() > 0.5:
            # With few answers, their own covariance is the smaller matrix to invert.
            white = Submatrices.of(~gaps).whiten(self.covariance, centred)
            return _products(white, white)
        pulls = self.precision @ centred
        distances = _products(centred, pulls)
        if (gapped := gaps.any(axis=1)).any():
            # A Schur complement takes the gaps out.
            white = Submatrices.of(gaps[gapped]).whiten(self.precision, pulls[gapped])
            distances[gapped] -= _products(white, white)
        return distances


def _products(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("rik,rik->rk", first, second)
    return products


def _moments(positions: Floats, answered: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted means and pairwise covariances, shrunk."""
    roots = np.sqrt(weights)[:, None] * answered
    pairs = roots.T @ roots
    mean = weights @ positions / (pairs.diagonal() + PRIOR_ROWS / 2)
    centred = (positions - mean) * roots
    scatter = centred.T @ centred + PRIOR_ROWS * PRIOR_VARIANCE * np.eye(len(mean))
    covariance = scatter / (pairs + PRIOR_ROWS)
    scaling = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    return mean, _shrunk(covariance / scaling, float(pairs.mean()) + 1) * scaling


def _shrunk(correlation: Floats, rows: float) -> Floats:
    """Pull correlations toward the factors that stand out from sampling noise."""
    values, vectors = np.linalg.eigh(correlation)
    values = values.clip(0)
    ratio, noise = len(values) / rows, 1.0
    for _ in range(4):
        factors = values > noise * (1 + ratio**0.5) ** 2  # the edge of the Marchenko-Pastur law
        noise = max(values[~factors].mean(), LEAST_NOISE) if not factors.all() else noise

    # In the spiked model, sampling inflates a factor's eigenvalue and tilts its direction.
    seen = values[factors] / noise
    middle = (seen + 1 - ratio) / 2
    excess = np.maximum(middle + np.sqrt(np.maximum(middle**2 - seen, 0)) - 1, ratio**0.5)
    overlap = (1 - ratio / excess**2) / (1 + ratio / excess)
    target = vectors[:, factors] * (noise * excess * overlap) @ vectors[:, factors].T
    np.fill_diagonal(target, np.maximum(1, target.diagonal() + LEAST_NOISE))

    pull = SHRINKAGE * ratio / (1 + SHRINKAGE * ratio)
    shrunk: Floats = (1 - pull) * (vectors * values) @ vectors.T + pull * target
    return shrunk


def _log_shares(counts: Floats, bell: Floats) -> Floats:
    """Option counts (options, items), smoothed by a bell and by the other items' counts."""
    prior = bell * np.sqrt(counts.sum(axis=1, keepdims=True) + 1)
    smoothed = counts + PRIOR_ROWS * len(counts) * prior / prior.sum(axis=0)
    log_shares: Floats = np.log(smoothed / smoothed.sum(axis=0))
    return log_shares
