"""From the chances of each row under every model to the probability that it is random.

Column 0 is always the honest model, column 1 its shuffles, and the others are the named kinds.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Floats

DOUBT = 1.0  # rows that a kind must explain before its share grows
RARE = 0.002  # the share that all kinds keep together, so that a lone blatant row is still found
STEPS = 40
SCENARIOS = 400
MISFIT = 0.15
BENEATH = 0.9


def scaled(log_chances: Floats) -> Floats:
    """Chances (rows, models), each row divided by its largest."""
    chances: Floats = np.exp((log_chances - log_chances.max(axis=1, keepdims=True)).clip(-200))
    return chances


def fit_shares(chances: Floats, counts: Floats, tilts: Floats) -> Floats:
    """(scenarios, models) shares by EM, under a prior that favours few kinds.

    A scenario counts each row `counts` times and multiplies each model's chances by `tilts`.
    """
    kinds = chances.shape[1] - 1
    shares = np.tile(np.r_[0.5, np.full(kinds, 0.5 / kinds)], (len(counts), 1))
    for _ in range(STEPS):
        tilted = shares * tilts
        rows = tilted * ((counts / (tilted @ chances.T)) @ chances)
        rows[:, 0] += DOUBT
        rows[:, 1:] = (rows[:, 1:] - DOUBT).clip(0) + RARE * len(chances) / kinds
        shares = rows / rows.sum(axis=1, keepdims=True)
    return shares * tilts


def best_shares(chances: Floats) -> Floats:
    """(models,) shares that fit the rows best."""
    shares: Floats = fit_shares(chances, np.ones((1, len(chances))), np.ones(1))[0]
    return shares


def probability(chances: Floats, shares: Floats) -> Floats:
    """(rows,) probabilities of being random."""
    random = chances[:, 1:] @ shares[1:]
    return random / (random + chances[:, 0] * shares[0])


@dataclass(frozen=True)
class Scenarios:
    """Plausible states of the mixture, each with its shares (models,) and a hidden part.

    The honest model is learnt from the sample, so it may have absorbed random rows that resemble
    honest ones. `hidden` (kinds,) is the share of it that a scenario hands back to each kind.
    """

    shares: Floats
    hidden: Floats

    @classmethod
    def draw(cls, chances: Floats, rng: np.random.Generator) -> Self:
        rows, models = chances.shape
        counts = rng.standard_exponential((SCENARIOS, rows))
        tilts = np.ones((SCENARIOS, models))
        tilts[:, 0] = np.exp(rng.normal(0, MISFIT, SCENARIOS))
        hidden = np.zeros((SCENARIOS, models - 1))
        room = _room(chances)
        hidden[:, room.argmax()] = room.max() * rng.uniform(-1, 1, SCENARIOS).clip(0)
        return cls(fit_shares(chances, counts, tilts), hidden)

    def probability(self, chances: Floats, scenario: int) -> Floats:
        seen = probability(chances, self.shares[scenario])
        absorbed = np.minimum(chances[:, 1:] @ self.hidden[scenario] / chances[:, 0], 1)
        return seen + (1 - seen) * absorbed


def _room(chances: Floats) -> Floats:
    """The largest share of each kind that lies almost wholly beneath the honest model."""
    density = chances / (chances @ best_shares(chances))[:, None]
    shares = np.geomspace(1e-3, 1, 31)
    beneath = [np.minimum(share * density[:, 1:], density[:, :1]).mean(axis=0) for share in shares]
    fitting = np.array(beneath) >= BENEATH * shares[:, None]
    room: Floats = (fitting * shares[:, None]).max(axis=0)
    return room
