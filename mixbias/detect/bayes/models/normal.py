"""A normal model of answers, with a covariance that stays usable on few rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dtrtri

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.data.rows import FOLDS
from mixbias.detect.submatrices import Submatrices
from mixbias.threads import batches

SHRINKAGE = 20.0  # the factor model counts as this many rows per item; see detect/constants.py
LEAST_NOISE = 0.05  # the share of an item's variance that no factor explains


class Moments(NamedTuple):
    mean: Floats
    covariance: Floats  # pairwise
    pairs: Floats  # (items, items) each one's number of rows

    @property
    def correlations(self) -> Floats:
        """With 0 on the diagonal."""
        deviations = np.sqrt(self.covariance.diagonal())
        correlations: Floats = self.covariance / np.outer(deviations, deviations)
        np.fill_diagonal(correlations, 0)
        return correlations


@dataclass(frozen=True)
class ShrunkNormal:
    """Moments of answers scored from -1 to 1."""

    mean: Floats
    covariance: Floats

    @classmethod
    def of(cls, moments: Moments) -> Self:
        return cls(moments.mean, _shrunk(moments.covariance, moments.pairs))

    @classmethod
    def cross_fit(cls, scores: Floats, gaps: Bools, folds: Ints, weights: Floats) -> list[Self]:
        """For each fold, the model of the weighted rows of all other folds."""
        members = (folds == fold for fold in range(FOLDS + 1))
        sums = np.array([_sums(scores[rows], gaps[rows], weights[rows]) for rows in members])
        return [cls.of(_moments(it)) for it in sums.sum(axis=0) - sums[:FOLDS]]

    def reordered(self, items: Ints) -> Self:
        return type(self)(self.mean[items], self.covariance[np.ix_(items, items)])

    @cached_property
    def root(self) -> Floats:
        return np.asarray(np.linalg.cholesky(self.covariance), dtype=float)

    @cached_property
    def whitening(self) -> Floats:
        inverse: Floats = dtrtri(self.root, lower=True)[0]
        return inverse

    @cached_property
    def precision(self) -> Floats:
        precision: Floats = self.whitening.T @ self.whitening
        return precision

    def innovations(
        self, scores: Floats, gaps: Bools, scales: Ints, sequence: Ints | None = None
    ) -> Floats:
        """Three arrays (rows, items) about each answer given those before it, with 0 in the gaps.

        They are its surprise in standard deviations, that standard deviation, and how far a
        surprise of one moves the expected total of the items on the same point-scale. `sequence`
        gives each row its own order of items.
        """
        centred, found = (scores - self.mean) * ~gaps, np.zeros((3, *scores.shape))
        usual = ~gaps.any(axis=1) & (sequence is None)
        if usual.any():
            found[0, usual] = centred[usual] @ self.whitening.T
            found[1, usual] = self.root.diagonal()
            found[2, usual] = (self.root * (scales[:, None] == scales)).sum(axis=0)
        if usual.all():
            return found
        others = np.flatnonzero(~usual)
        most = int((~gaps[others]).sum(axis=1).max())
        for batch in batches(len(others), (most + 1) ** 2):
            rows = others[batch]
            answered = Submatrices.of(~gaps[rows], None if sequence is None else sequence[rows])
            own, width = scales[answered.items], answered.items.shape[1]
            # A row that borders a covariance comes out of its Cholesky factor whitened.
            bordered = np.full((len(rows), width + 1, width + 1), 1e30)
            bordered[:, :width, :width] = answered.cut(self.covariance)
            bordered[:, width, :width] = np.take_along_axis(centred[rows], answered.items, axis=1)
            roots = np.linalg.cholesky(bordered)[..., :width]
            totals = (own[:, None] == np.arange(scales.max() + 1)[:, None]) @ roots[:, :width]
            reach = np.take_along_axis(totals, own[:, None], axis=1)[:, 0]
            parts = np.array([roots[:, width], roots.diagonal(axis1=1, axis2=2), reach])
            found[:, rows[:, None], answered.items] = parts * answered.real
        return found

    def log_density(self, scores: Floats, gaps: Bools) -> Floats:
        """Of each row's answered items."""
        surprise, spread, _ = self.innovations(scores, gaps, np.zeros(len(self.mean), np.intp))
        logs: Floats = -(surprise**2 / 2 + np.log(np.sqrt(2 * np.pi) * spread + gaps)).sum(axis=1)
        return logs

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


def pairwise_moments(scores: Floats, gaps: Bools, weights: Floats) -> Moments:
    return _moments(_sums(scores, gaps, weights))


def _products(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("rik,rik->rk", first, second)
    return products


def _sums(scores: Floats, gaps: Bools, weights: Floats) -> Floats:
    """Weighted sums of 1, x and x y over the rows that answer each pair of items."""
    answered = 1.0 - gaps
    values = scores * answered
    weighted = values.T * weights
    return np.array([answered.T * weights @ answered, weighted @ answered, weighted @ values])


def _moments(sums: Floats) -> Moments:
    """The moments of the summed rows and one more of coin tosses."""
    pairs, totals, products = sums
    mean = totals.diagonal() / (pairs.diagonal() + 1)
    scatter = products - totals * mean - totals.T * mean[:, None] + pairs * np.outer(mean, mean)
    return Moments(mean, (scatter + np.eye(len(mean))) / (pairs + 1), pairs + 1)


def _shrunk(covariance: Floats, pairs: Floats) -> Floats:
    """Pull correlations toward the factors that stand out from sampling noise."""
    scaling = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    # Items that few were asked, as in a branch, would otherwise bring their noise to all forecasts.
    rows = pairs.mean()
    trust = np.minimum(1, (1 + len(pairs) / rows) / (1 + len(pairs) / pairs))
    np.fill_diagonal(trust, 1)
    values, vectors = np.linalg.eigh(trust * covariance / scaling)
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
    shrunk: Floats = ((1 - pull) * (vectors * values) @ vectors.T + pull * target) * scaling
    return shrunk
