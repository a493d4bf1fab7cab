"""What the posterior detector returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats, Seed
from mixbias.detect.bayes.evidence import FEWEST_ANSWERS, Evidence
from mixbias.detect.bayes.kinds import HABITS
from mixbias.detect.bayes.rules import Rule
from mixbias.errors import checked_count


@dataclass(frozen=True, repr=False, eq=False)
class PosteriorResult:
    """Who answered at random, and how sure that is.

    Attributes
    ----------
    probability : (rows,)
        Of being random. It is 0 for a row with too few answers to judge.
    pvalues : (rows,)
        Exact for any responder who is exchangeable within point-scales. Large is suspicious.
    share, share_interval
        The random share of the rows that could be judged, and its 95% interval.
    """

    probability: Floats
    pvalues: Floats
    share: float
    share_interval: tuple[float, float]
    rule: Rule
    _evidence: Evidence

    @property
    def caveat(self) -> str:
        """Why the sample cannot tell random rows from honest ones; empty if it can."""
        return self._evidence.verdict.caveat

    @property
    def conclusive(self) -> bool:
        """False when the questionnaire is too short or too uniform to tell."""
        return not self.caveat

    @cached_property
    def flagged(self) -> Bools:
        return self.rule.flag(self.probability, self.pvalues) & self.judged

    @property
    def judged(self) -> Bools:
        """The rows with enough answers to judge. The others are never flagged."""
        return self._evidence.judged

    @property
    def expected_honest_flagged(self) -> float:
        return float((1 - self.probability[self.flagged]).sum())

    @property
    def expected_random_missed(self) -> float:
        return float(self.probability[~self.flagged].sum())

    @cached_property
    def reasons(self) -> NDArray[np.object_]:
        """Why each row is flagged or spared, in words."""
        reasons = np.empty(len(self.probability), dtype=object)
        reasons[:] = "The answers fit the honest pattern."
        reasons[self.pvalues >= 0.05] = (
            "The answers are plausible, though their order shows little."
        )
        reasons[self.probability > 0.2] = "The answers could be honest or random."
        reasons[self.probability > 0.5] = "The answers look random, but not enough for this rule."
        reasons[self.flagged] = "The answers fit the other rows no better than when shuffled."
        likely = self.flagged & (self.probability > 0.5)
        habits = np.array([f"The answers look {habit}." for habit in HABITS], dtype=object)
        reasons[likely] = habits[self._evidence.likeliest_kinds()[likely]]
        reasons[~self.judged] = f"Not judged: fewer than {FEWEST_ANSWERS} answers."
        return reasons

    def decide(self, *, false_flags: float | None = None, sensitivity: float | None = None) -> Self:
        """The same result under another rule; see `posterior` for the rules."""
        return replace(self, rule=Rule(false_flags, sensitivity))

    def draws(self, count: int, rng: Seed = None) -> Floats:
        """(count, rows) plausible truths, 1.0 for random and 0.0 for honest.

        They vary with the shares, the honest model's misfit and each row's own doubt.
        `share_interval` is the middle 95% of their shares.
        """
        count = checked_count(count, "count")
        truths = self._evidence.truths(count, np.random.default_rng(rng))
        return np.fromiter(truths, np.dtype((float, self.judged.shape)), count)

    def __repr__(self) -> str:
        low, high = self.share_interval
        share = f"About {self.share:.1%} answered at random (95% interval {low:.1%} to {high:.1%})."
        if self.caveat:
            share = f"The random share may be anywhere from {low:.0%} to {high:.0%}."
        lines = [
            share,
            f"Flagged: {self.flagged.sum():,} of {len(self.flagged):,} rows, for {self.rule}.",
            f"Expected errors: {self.expected_honest_flagged:,.1f} honest rows flagged, "
            f"{self.expected_random_missed:,.1f} random rows missed.",
        ]
        return "\n".join([self.caveat, *lines]).strip()
