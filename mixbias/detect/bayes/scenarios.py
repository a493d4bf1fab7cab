"""Plausible states of the mixture, which carry its uncertainty to the share and to the audit.

The constants are set so that the share's interval covers on simulated populations.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Floats
from mixbias.detect.bayes.kinds import HONEST, MODELS
from mixbias.detect.bayes.mixture import Mixture, fit_shares, probability

SCENARIOS = 400
# The spread of a common error in the honest model's log chances, and its growth on few rows.
MISFIT, SMALL_MISFIT = 0.25, 2.0
BENEATH = 0.85  # how much of a kind must lie beneath the honest model to be able to hide there
UNSEEN = 0.015  # the share of the rows that look honest which may be random without a trace
LOOKALIKES = 0.3  # and of those that look random which may be honest, on ten answers

ONLY_HONEST = (MODELS == HONEST) * 1.0


@dataclass(frozen=True)
class Scenarios:
    """Shares (scenarios, models), and what each scenario supposes that the fit got wrong.

    The honest model is learnt from the sample, so it may have absorbed random rows that resemble
    honest ones: `hidden` (scenarios, models) is how much of it belongs to each kind. Or it may have
    lost honest rows that resemble random ones: `lost` (scenarios,) is their share of the latter.
    """

    shares: Floats
    hidden: Floats
    lost: Floats

    @classmethod
    def draw(cls, best: Mixture, room: Floats, answers: float, rng: np.random.Generator) -> Self:
        """Refit under a Bayesian bootstrap of the rows, with the honest model a little off."""
        counts = rng.standard_exponential((SCENARIOS, len(best.chances)))
        misfit = MISFIT + SMALL_MISFIT / np.sqrt(1 + best.shares[HONEST] * len(best.chances))
        tilts = np.exp(np.outer(rng.normal(0, misfit, SCENARIOS), ONLY_HONEST))
        lean = rng.uniform(-1, 1, SCENARIOS)
        return cls(
            fit_shares(best.chances, best.admitted, counts, tilts),
            np.outer(lean.clip(0), room + UNSEEN * ONLY_HONEST),
            (-lean).clip(0) * min(1, LOOKALIKES * (10 / answers) ** 3),
        )

    @classmethod
    def any_share(cls, shares: Floats) -> Self:
        """Scenarios that run evenly from nobody random to everybody."""
        lean = np.linspace(-1, 1, SCENARIOS)
        hidden = np.outer(lean.clip(0), ONLY_HONEST)
        return cls(np.tile(shares, (SCENARIOS, 1)), hidden, (-lean).clip(0))

    def probability(self, chances: Floats, scenario: int) -> Floats:
        """Each row's probability of being random in one scenario."""
        seen = probability(chances, self.shares[scenario])
        absorbed = np.minimum(chances @ self.hidden[scenario] / chances[:, HONEST], 1)
        plausible: Floats = seen * (1 - self.lost[scenario]) + (1 - seen) * absorbed
        return plausible


def hiding_room(mixture: Mixture) -> Floats:
    """(models,) the share of the honest model that the best-hidden kind could make up."""
    density = mixture.chances / (mixture.chances @ mixture.shares)[:, None]
    shares = np.geomspace(1e-3, 1, 31)
    beneath = [np.minimum(share * density, density[:, [HONEST]]).mean(axis=0) for share in shares]
    fitting = (np.array(beneath) >= BENEATH * shares[:, None]) & (MODELS != HONEST)
    room: Floats = (fitting * shares[:, None]).max(axis=0)
    return np.where(room.argmax() == MODELS, room, 0.0)
