"""Which kinds of random responder a sample shows: stepwise selection by penalized likelihood."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.inference.mixture import Likelihoods, Shares

LEAST_SHARE = 0.001  # of a kind that is not admitted, so that a lone blatant row is still found
DECISIVE = 100  # Jeffreys' name for a Bayes factor of this size
# The honest model is never exact, so splitting off a share w of n honest rows gains up to about
# this times n w (1 - w) in log likelihood. A fitted habit can seek out where it fits worst.
# detect/constants.py measures both.
MISFIT, HABIT_MISFIT = 0.2, 0.5
SETTLED = 0.005  # a fit has converged when a round moves the rows' probabilities less, on average
MOST_ROUNDS = 30


def penalty(rows: int) -> float:
    """The gain in log likelihood at which Schwarz's Bayes factor for one share is decisive."""
    return float(np.log(DECISIVE) + np.log(rows) / 2)


def allowance(misfit: Floats | float, rows: int, share: Floats | float) -> Floats | float:
    """The gain in log likelihood that splitting off a share of the rows may owe to misfit."""
    return misfit * rows * share * (1 - share)


@dataclass(frozen=True)
class Selection:
    """A mixture's shares, of which only the `admitted` kinds' are estimated."""

    least: Floats  # (kinds,) each one's least share; 0 if the questionnaire cannot show it
    penalties: Floats  # for admitting each
    misfits: Floats  # the further penalty, as a multiple of n w (1 - w)
    admitted: Bools
    shares: Shares
    score: float = -np.inf  # the log likelihood less the penalties

    def held(self, kinds: Floats, admitted: Bools | None = None) -> Floats:
        """Kinds' shares, at the least share if not admitted and at least that if so."""
        free = self.admitted if admitted is None else admitted
        fixed = self.least * ~free
        shares = np.maximum(kinds, self.least) * free
        room = 1 - 2 * self.least.sum()
        held: Floats = fixed + shares / np.maximum(1, shares.sum(axis=-1, keepdims=True) / room)
        return held

    def without(self, kinds: Bools) -> Self:
        admitted = self.admitted & ~kinds
        shares = self.shares._replace(kinds=self.held(self.shares.kinds, admitted))
        return replace(self, admitted=admitted, shares=shares)

    def closed(self) -> Self:
        """With no kind admitted, and each priced out of returning."""
        return replace(self.without(self.admitted), penalties=self.penalties + 1e9)

    def refitted(self, likelihoods: Likelihoods) -> Self:
        return replace(self, shares=likelihoods.maximize(self.shares, self.held)[1])

    def stepwise(self, likelihoods: Likelihoods) -> Self:
        """Admit or drop one kind at a time, for as long as that raises the score."""
        toggles = np.eye(len(self.least) + 1, len(self.least), -1, dtype=bool)
        toggles = toggles[np.r_[True, self.least > 0]]
        selection = self
        for _ in toggles:
            selection, best = selection._best_of(toggles, likelihoods)
            if best == 0:
                break
        return selection

    def _best_of(self, toggles: Bools, likelihoods: Likelihoods) -> tuple[Self, int]:
        kinds = self.shares.kinds
        admitted = self.admitted & ((kinds - self.least) * len(likelihoods) > 0.5)
        trials = admitted ^ toggles
        starts = self.held(np.where(trials & ~admitted, (1 - kinds.sum()) / 10, kinds), trials)
        values, shares = likelihoods.maximize(
            self.shares.with_kinds(starts), lambda kinds: self.held(kinds, trials)
        )
        allowances = allowance(self.misfits, len(likelihoods), likelihoods.expected(shares.kinds))
        scores = values - (trials * (self.penalties + allowances)).sum(axis=1)
        best = int(scores.argmax())
        chosen = replace(self, admitted=trials[best], shares=shares.pick(best), score=scores[best])
        return chosen, best
