"""How far a sample can tell random rows from honest ones, and the mixture that it supports."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.kinds import DISTINCTIVE, HONEST, MODELS, NATURAL, SHUFFLED
from mixbias.detect.bayes.mixture import DOUBT, Mixture, fit_shares
from mixbias.detect.bayes.scenarios import ONLY_HONEST, Scenarios, hiding_room

FEWEST_ROWS = 10
FEWEST_HONEST = 30  # a model learnt from fewer rows mistakes its own errors for randomness
# On fewer answers than this, a group of real people can match any kind of random responder.
SHORT = 9.5
MOST_ROOM = 0.4  # the most of the honest rows that a conclusive sample lets a kind hide among
PATTERN, PATTERN_PER_ROW = 8.0, 0.5  # the gain in log likelihood that shows an honest order
APART, APART_PER_ROW = 3.0, 1.5  # and that shows two groups where order shows nothing
# The honest model takes in a little of the random rows, which flatters doubtful ones. This factor
# on its chances undoes that, as measured on real and simulated populations. The scenarios do
# without it, because they allow for the same thing in their own way.
CALIBRATION = 0.8

FEW_ROWS = "The sample is too short to tell: too few rows have enough answers."
TOO_UNIFORM = (
    "The questionnaire is too short or too uniform to tell, or too few rows are honest to learn "
    "from. Only plainly random rows are found, and many more may be random."
)
NO_PATTERN = (
    "The questionnaire is too short or too uniform to tell, or everyone answered at random: "
    "no honest pattern was found to compare the rows with."
)


@dataclass(frozen=True)
class Verdict:
    """The best shares of the models, and other plausible ones.

    `stand_in` (models,) is the blend of models that counts as honest, usually the first alone.
    """

    caveat: str
    stand_in: Floats
    shares: Floats
    scenarios: Scenarios

    @classmethod
    def reach(cls, chances: Floats, answers: float, rng: np.random.Generator) -> Self:
        """Judge a sample from its rows' chances and their mean number of answers."""
        if len(chances) < FEWEST_ROWS:
            return cls.blank(FEW_ROWS)
        best = Mixture.proven(chances)
        honest, room = best.shares[HONEST] * len(chances), hiding_room(best)
        orderless = Mixture.fit(chances * (MODELS != HONEST))
        ordered = best.gain_over(orderless) > PATTERN + PATTERN_PER_ROW * honest
        if ordered and answers > SHORT and honest > FEWEST_HONEST and room.max() < MOST_ROOM:
            shares = fit_shares(chances, best.admitted, tilts=CALIBRATION**ONLY_HONEST)
            return cls("", ONLY_HONEST, shares, Scenarios.draw(best, room, answers, rng))

        best, stand_in = _cautious(chances, DISTINCTIVE & (answers > SHORT))
        apart = best.gain_over(Mixture.fit(chances * DISTINCTIVE, DISTINCTIVE))
        minority = min(best.shares[HONEST], 1 - best.shares[HONEST]) * len(chances)
        if not ordered and apart < APART + APART_PER_ROW * minority:
            return cls.blank(NO_PATTERN)
        scenarios = Scenarios.draw(best, ONLY_HONEST, answers, rng)
        return cls(TOO_UNIFORM, stand_in, best.shares, scenarios)

    @classmethod
    def blank(cls, caveat: str) -> Self:
        """No evidence at all: every row is as likely random as not."""
        even = np.isin(MODELS, (HONEST, SHUFFLED)) / 2
        return cls(caveat, (MODELS == SHUFFLED) * 1.0, even, Scenarios.any_share(even))


def blend(chances: Floats, stand_in: Floats) -> Floats:
    """Chances with the honest model's replaced by its stand-in's."""
    return np.column_stack([chances @ stand_in, chances[:, SHUFFLED:]])


def _cautious(chances: Floats, suspects: Bools) -> tuple[Mixture, Floats]:
    """The mixture in which every natural way of answering counts as honest, and their blend."""
    free = Mixture.fit(chances, NATURAL | suspects)
    for kind in MODELS[suspects]:
        free = free.simplified(kind, NATURAL)
    stand_in = free.shares * NATURAL / free.shares[NATURAL].sum()
    found = suspects & free.admitted & (free.shares * len(chances) > DOUBT)
    return Mixture.fit(blend(chances, stand_in), found | (MODELS == HONEST)), stand_in
