"""From the chances of each row under every model to the probability that it is random.

`chances` is always (rows, models), with the models in the order that `kinds` gives.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.kinds import DISTINCTIVE, HONEST, MODELS, SHUFFLED, UNIFORM

EVERY_MODEL = MODELS >= 0
STEPS = 40
# Kinds can coincide, as uniform and binomial do on binary items: the plainest gets a head start.
START = np.select([MODELS == HONEST, MODELS == UNIFORM, DISTINCTIVE], [0.5, 0.2, 0.05], 0.015)
DOUBT = 2.0  # rows that a kind must explain before its share grows
# The share that every kind keeps, so that a lone blatant row is still found.
RARE = np.where(DISTINCTIVE, 6e-4, 2e-4)
PROOF, PROOF_PER_ROW = 2.0, 0.3  # the gain in log likelihood that admits a kind


def scaled(log_chances: Floats) -> Floats:
    """Chances (rows, models), each row divided by its largest."""
    chances: Floats = np.exp((log_chances - log_chances.max(axis=1, keepdims=True)).clip(-200))
    return chances


def fit_shares(
    chances: Floats, admitted: Bools, counts: Floats | float = 1.0, tilts: Floats | float = 1.0
) -> Floats:
    """Shares (..., models) by EM, under a prior that favours few kinds.

    Rows count `counts` (..., rows) times, and chances are multiplied by `tilts` (..., models).
    """
    shares: Floats = START
    # The prior comes in slowly: at once, it would starve alike kinds that split a few rows.
    for doubt in np.linspace(0, 2 * DOUBT, STEPS).clip(max=DOUBT):
        tilted = shares * tilts
        rows = tilted * ((counts / (tilted @ chances.T)) @ chances)
        rows[..., HONEST] += 2 * doubt
        rows = np.maximum(rows - doubt, 0) * admitted + RARE * len(chances)
        shares = rows / rows.sum(axis=-1, keepdims=True)
    return shares * tilts


def probability(chances: Floats, shares: Floats) -> Floats:
    """(rows,) probabilities of being random."""
    random: Floats = chances[:, SHUFFLED:] @ shares[SHUFFLED:]
    return random / (random + chances[:, HONEST] * float(shares[HONEST]))


@dataclass(frozen=True)
class Mixture:
    """Shares (models,) fitted to chances (rows, models), with only `admitted` models free."""

    chances: Floats
    admitted: Bools
    shares: Floats

    @classmethod
    def fit(cls, chances: Floats, admitted: Bools = EVERY_MODEL) -> Self:
        return cls(chances, admitted, fit_shares(chances, admitted))

    @classmethod
    def proven(cls, chances: Floats) -> Self:
        """The mixture of the kinds whose rows are shown not to be honest.

        A group of honest people may favour the same options, as at the floor of a symptom scale.
        So a kind must beat its honest twin, which uses those options in an order that fits the
        items. A distinctive kind has no twin, and must beat the honest model.
        """
        twins = chances[:, [HONEST]] / np.where(DISTINCTIVE, chances, chances[:, [SHUFFLED]])
        mixture = cls.fit(chances)
        while True:
            claims = mixture.claims()
            gains = -np.log((1 - claims + claims * twins).clip(1e-12)).sum(axis=0)
            rows = claims.sum(axis=0)
            failing = mixture.admitted & (rows > DOUBT) & ~convincing(gains, rows)
            failing[HONEST] = False
            if not failing.any():
                return mixture.simplified(SHUFFLED, MODELS == HONEST)
            mixture = cls.fit(chances, mixture.admitted & ~failing)

    def simplified(self, kind: int, honest: Bools) -> Self:
        """The mixture without a kind, if the others explain its rows nearly as well.

        The bar rises with the rows that would pass to the models that count as `honest`.
        """
        if self.shares[kind] * len(self.chances) <= DOUBT:
            return self
        without = self.fit(self.chances, self.admitted & (kind != MODELS))
        rows = (without.shares - self.shares)[honest].sum().clip(0) * len(self.chances)
        return self if convincing(np.array(self.gain_over(without)), rows) else without

    def claims(self) -> Floats:
        """(rows, models) probabilities that each model gave each row."""
        return self.chances * self.shares / (self.chances @ self.shares)[:, None]

    def gain_over(self, other: "Mixture") -> float:
        """How much higher the log likelihood is than that of another mixture of the same rows."""
        return float(np.log(self.chances @ self.shares / (other.chances @ other.shares)).sum())


def convincing(gains: Floats, rows: Floats) -> Bools:
    """Whether gains in log likelihood are more than misfit would give on so many rows."""
    return gains > PROOF + PROOF_PER_ROW * rows
