"""McFadden's conditional logit: the choice of an option, tilted by a weighted sum of terms."""

from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats
from mixbias.detect.bayes.data.layout import Singles

TOLERANCE = 0.5  # Newton's method stops when a step gains less log likelihood than this


class Choices(NamedTuple):
    """Arrays (options, items, rows). An option's probability is `shares * exp(eta)`, normalized."""

    chosen: Singles
    shares: Singles  # the probabilities of a blind choice
    terms: Singles  # (terms, options, items, rows), whose weighted sum is eta

    def log_ratios(self, coefficients: Floats, powers: tuple[float, ...] = (1.0,)) -> Singles:
        """(powers, items, rows) each choice's log probability less a blind one's; 0 in a gap."""
        eta = self._eta(coefficients)
        own = np.einsum("oir,oir->ir", eta, self.chosen)
        totals = (np.einsum("oir,oir->ir", self.shares, np.exp(power * eta)) for power in powers)
        return np.array([p * own - np.log(total) for p, total in zip(powers, totals, strict=True)])

    def fit(self, coefficients: Floats, weights: Floats, prior_mean: Floats | float = 0) -> Floats:
        """The posterior mode under a normal prior with unit variance, with rows weighted."""

        def objective(trial: Floats) -> float:
            log_prior = -((trial - prior_mean) ** 2).sum() / 2
            return float(self.log_ratios(trial)[0].sum(axis=0) @ weights + log_prior)

        best, gain = objective(coefficients), np.inf
        while gain > TOLERANCE:
            step, gain = self._newton_step(coefficients, weights, prior_mean), 0.0
            for trial in (coefficients + step / 2**halvings for halvings in range(8)):
                if (value := objective(trial)) > best:
                    coefficients, best, gain = trial, value, value - best
                    break
        return coefficients

    def _newton_step(
        self, coefficients: Floats, weights: Floats, prior_mean: Floats | float
    ) -> Floats:
        count = len(coefficients)
        probabilities = self.shares * np.exp(self._eta(coefficients))
        probabilities /= probabilities.sum(axis=0)
        cells = self.chosen.sum(axis=0) * weights.astype(np.float32)
        centred = self.terms - np.einsum("toir,oir->tir", self.terms, probabilities)[:, None]
        slope = centred.reshape(count, -1) @ (self.chosen * cells).ravel()
        slope = slope + prior_mean - coefficients
        centred *= np.sqrt(probabilities * cells)
        root = centred.reshape(count, -1)
        step: Floats = np.linalg.solve(root @ root.T + np.eye(count), slope)
        return step

    def _eta(self, coefficients: Floats) -> Singles:
        eta = np.tensordot(coefficients.astype(np.float32), self.terms, 1)
        eta *= self.chosen.sum(axis=0)
        # The best possible option is 0, and the floor keeps single precision from underflowing.
        eta -= (eta - np.float32(1e30) * (self.shares == 0)).max(axis=0)
        clipped: Singles = eta.clip(-30, 0, out=eta)
        return clipped


def onward(values: Singles) -> Singles:
    """Sums over each item and the later ones, of (..., items, rows)."""
    sums = values.copy()
    for item in range(values.shape[-2] - 2, -1, -1):  # faster than cumsum, which is not vectorized
        sums[..., item, :] += sums[..., item + 1, :]
    return sums
