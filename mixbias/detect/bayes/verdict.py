"""How far a sample can tell random rows from honest ones, and the mixtures it leaves plausible."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Floats
from mixbias.detect.bayes.kinds import DISTINCTIVE, HONEST, MODELS, NATURAL, SHUFFLED
from mixbias.detect.bayes.mixture import DOUBT, Mixture, fit_shares, probability

SCENARIOS = 400
# The spread of a common error in the honest model's log chances, and its growth on few rows.
# These two and UNSEEN are set so that intervals cover on simulated populations.
MISFIT, SMALL_MISFIT = 0.25, 2.0
UNSEEN = 0.015  # the most of the rows that look honest which may be random without a trace
BENEATH = 0.85  # how much of a kind must lie beneath the honest model to be able to hide there
PATTERN, PATTERN_PER_ROW = 8.0, 0.5  # the gain in log likelihood that shows an honest pattern
APART, APART_PER_ROW = 3.0, 1.5  # and that shows two groups where order shows nothing
FEWEST_ROWS = 10
ONLY_HONEST = (MODELS == HONEST) * 1.0

FEW_ROWS = "The sample is too short to tell: too few different rows have enough answers."
TOO_UNIFORM = (
    "The questionnaire is too short or too uniform to tell, or too few rows are honest: the order "
    "of the answers shows little. Only plainly random rows are found, and many more may be random."
)
NO_PATTERN = (
    "The questionnaire is too short or too uniform to tell, or everyone answered at random: "
    "no honest pattern was found to compare the rows with."
)


@dataclass(frozen=True)
class Verdict:
    """The best mixture and many plausible ones.

    `stand_in` (models,) is the blend of models that counts as honest, usually the first alone.
    The honest model is learnt from the sample, so it may have absorbed random rows that resemble
    honest ones: `hidden` is the share of it that each scenario hands back to each model.
    """

    caveat: str
    stand_in: Floats
    shares: Floats
    scenarios: Floats  # (SCENARIOS, models) shares
    hidden: Floats

    @classmethod
    def reach(cls, chances: Floats, rng: np.random.Generator) -> Self:
        """Judge a sample from the chances (rows, models) of its rows."""
        if len(chances) < FEWEST_ROWS:
            return cls.blank(FEW_ROWS)
        best = Mixture.proven(chances)
        orderless = Mixture.fit(chances * (MODELS != HONEST))
        honest_rows = best.shares[HONEST] * len(chances)
        if best.gain_over(orderless) > PATTERN + PATTERN_PER_ROW * honest_rows:
            return cls.around(best, ONLY_HONEST, _room(best) + UNSEEN * ONLY_HONEST, "", rng)

        # Order proves nothing, so any way of answering that comes naturally may be honest.
        free = Mixture.fit(chances, NATURAL | DISTINCTIVE)
        for kind in MODELS[DISTINCTIVE]:
            free = free.simplified(kind, NATURAL)
        stand_in = free.shares * NATURAL / free.shares[NATURAL].sum()
        found = DISTINCTIVE & free.admitted & (free.shares * len(chances) > DOUBT)
        best = Mixture.fit(blend(chances, stand_in), found | (MODELS == HONEST))
        all_random = Mixture.fit(chances * DISTINCTIVE, DISTINCTIVE)
        minority = min(best.shares[HONEST], 1 - best.shares[HONEST]) * len(chances)
        if best.gain_over(all_random) > APART + APART_PER_ROW * minority:
            return cls.around(best, stand_in, ONLY_HONEST, TOO_UNIFORM, rng)
        return cls.blank(NO_PATTERN)

    @classmethod
    def around(
        cls, best: Mixture, stand_in: Floats, room: Floats, caveat: str, rng: np.random.Generator
    ) -> Self:
        """Refit under a Bayesian bootstrap of the rows, with the honest model a little off."""
        counts = rng.standard_exponential((SCENARIOS, len(best.chances)))
        misfit = MISFIT + SMALL_MISFIT / np.sqrt(1 + best.shares[HONEST] * len(best.chances))
        tilts = np.exp(np.outer(rng.normal(0, misfit, SCENARIOS), ONLY_HONEST))
        scenarios = fit_shares(best.chances, best.admitted, counts, tilts)
        hidden = np.outer(rng.uniform(-1, 1, SCENARIOS).clip(0), room)
        return cls(caveat, stand_in, best.shares, scenarios, hidden)

    @classmethod
    def blank(cls, caveat: str) -> Self:
        """No evidence at all: honest rows are like shuffled ones, in any proportion."""
        share = np.linspace(0, 1, SCENARIOS)[:, None]
        scenarios = (1 - share) * (MODELS == HONEST) + share * (MODELS == SHUFFLED)
        even = (MODELS <= SHUFFLED) / 2
        return cls(caveat, (MODELS == SHUFFLED) * 1.0, even, scenarios, 0 * scenarios)

    def plausible(self, chances: Floats, scenario: int) -> Floats:
        """Each row's probability of being random in one scenario, from blended chances."""
        seen = probability(chances, self.scenarios[scenario])
        absorbed = np.minimum(chances @ self.hidden[scenario] / chances[:, HONEST], 1)
        return seen + (1 - seen) * absorbed


def blend(chances: Floats, stand_in: Floats) -> Floats:
    """Chances with the honest model's replaced by its stand-in's."""
    return np.column_stack([chances @ stand_in, chances[:, SHUFFLED:]])


def _room(mixture: Mixture) -> Floats:
    """(models,) the share of the honest model that the best-hidden kind could make up."""
    density = mixture.chances / (mixture.chances @ mixture.shares)[:, None]
    shares = np.geomspace(1e-3, 1, 31)
    beneath = [np.minimum(share * density, density[:, [HONEST]]).mean(axis=0) for share in shares]
    fitting = (np.array(beneath) >= BENEATH * shares[:, None]) & (MODELS != HONEST)
    room: Floats = (fitting * shares[:, None]).max(axis=0)
    return room * (room.argmax() == MODELS)
