"""What the posterior detector returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats, Seed
from mixbias.detect.bayes.data.sample import Sample
from mixbias.detect.bayes.inference.caveats import FEW_ROWS
from mixbias.detect.bayes.inference.posterior import Posterior
from mixbias.detect.bayes.models.kinds import HABITS
from mixbias.detect.bayes.reasons import Findings, Texts, reasons
from mixbias.detect.bayes.rules import Rule
from mixbias.errors import checked_count

GAVE_UP = "honest at first and random after that"
FALSE_ONSETS = 0.01  # the most honest rows, as a share, that are expected to get an onset
INATTENTIVE = "plausible, but the other evidence shows inattention"


class CheckRates(NamedTuple):
    """Each attention check's share of failures, as arrays (checks,)."""

    everyone: Floats
    attentive: Floats
    careless: Floats


@dataclass(frozen=True, repr=False, eq=False)
class PosteriorResult:
    """Who answered carelessly, and how sure that is.

    Attributes
    ----------
    probability : (rows,)
        Of being careless, throughout or from some item on. It is 0 for a row with too few answers
        to judge, and at least one half for every other row of a sample that cannot tell.
    pvalues : (rows,)
        Exact for any responder who is exchangeable within point-scales. Large is suspicious.
    onset : (rows,)
        For a row more likely careless than not, how many items it answered before turning random:
        0 if it never paid attention. NaN for the other rows, and for the least sure of those who
        gave up if more than 1% of honest rows would otherwise be expected to get an onset.
    weights : (rows,)
        The probability that a row's answers are honest: those before its onset, if it gave up.
    judged : (rows,)
        The rows with enough answers to judge. The others are never flagged.
    share, share_interval
        The careless share of the judged rows, and its 95% interval.
    caveat : str
        Why the sample cannot tell careless rows from honest ones; empty if it can.
    """

    probability: Floats
    pvalues: Floats
    onset: Floats
    weights: Floats
    judged: Bools
    share: float
    share_interval: tuple[float, float]
    caveat: str
    rule: Rule
    _sample: Sample
    _posterior: Posterior | None

    @classmethod
    def of(
        cls, sample: Sample, judged: Bools, posterior: Posterior | None, pvalues: Floats, rule: Rule
    ) -> Self:
        probability, kept = np.zeros((2, len(judged)))
        onset = np.full(len(judged), np.nan)
        caveat, low, high = FEW_ROWS, 0.0, 1.0
        if posterior:
            caveat, (low, high) = posterior.caveat, posterior.evidence.interval(posterior.draws)
            careless = posterior.evidence.probability(posterior.best)
            quitting = posterior.evidence.quitting(posterior.best)
            part_way = (careless > 0.5) & (quitting > careless / 2)
            gave_up = part_way & _surest(np.where(part_way, 1 - careless, 1), (1 - careless).sum())
            rows = np.flatnonzero(judged)[gave_up]
            probability[judged], kept[rows] = careless, quitting[gave_up]
            onset[judged] = np.where((careless > 0.5) & ~part_way, 0, np.nan)
            before = sample.answered_before(rows)
            onset[rows] = before[np.arange(len(rows)), posterior.onsets[gave_up]]
        if caveat:
            low, high = min(low, float(np.mean(probability > 0.5))), 1.0
            probability = np.maximum(probability, judged / 2)
        share = float(probability.sum() / max(1, int(judged.sum())))
        return cls(
            probability=probability,
            pvalues=pvalues,
            onset=onset,
            weights=np.minimum(1 - probability + kept, 1),
            judged=judged,
            share=share,
            share_interval=(min(low, share), max(high, share)),
            caveat=caveat,
            rule=rule,
            _sample=sample,
            _posterior=posterior,
        )

    @property
    def conclusive(self) -> bool:
        """False when the sample cannot tell careless rows from honest ones."""
        return not self.caveat

    @property
    def converged(self) -> bool:
        """Whether the model's fit converged. If not, the result is not conclusive."""
        return self._posterior is not None and self._posterior.converged

    @property
    def scope(self) -> str:
        """What the share leaves out, and what to add to see more. Empty with attention checks."""
        if np.isfinite(self._sample.checks).any():
            return ""
        used, lacking = "answers alone", "attention checks or response times"
        if (self._sample.seconds > 0).any():
            used, lacking = "answers and times", "attention checks"
        return f"This counts only what {used} can show; add {lacking} to see more."

    @cached_property
    def flagged(self) -> Bools:
        return self.rule.flag(self.probability, self.pvalues) & self.judged

    @property
    def expected_honest_flagged(self) -> float:
        """NaN when the sample cannot tell."""
        return np.nan if self.caveat else float((1 - self.probability[self.flagged]).sum())

    @property
    def expected_random_missed(self) -> float:
        """NaN when the sample cannot tell."""
        return np.nan if self.caveat else float(self.probability[~self.flagged].sum())

    @cached_property
    def reasons(self) -> NDArray[np.object_]:
        """Why each row is flagged or spared, in words."""
        rows = self.probability, self.pvalues, self.flagged, self.judged, self.onset
        return reasons(Findings(*rows, self._habits(), self.conclusive), self._sample)

    @property
    def after_onset(self) -> Bools:
        """(rows, items) the answers that people gave after they had given up part-way."""
        after, rows = np.zeros(self._sample.answers.shape, bool), np.flatnonzero(self.onset > 0)
        after[rows] = self._sample.answered_before(rows) >= self.onset[rows, None]
        return after

    @property
    def attentive(self) -> Floats:
        """(items,) the share of judged rows still attentive at their first, second... answer."""
        items, rows = len(self._sample.points), self.onset > 0
        if self.caveat:
            return np.full(items, np.nan)
        kept = (self.weights - 1 + self.probability)[rows]
        lost = np.bincount(self.onset[rows].astype(np.intp), kept, items).cumsum()
        shares: Floats = (self.weights[self.judged].sum() - lost) / self.judged.sum()
        return shares

    @property
    def check_rates(self) -> CheckRates:
        """How often each check is failed: by everyone, by attentive people and by careless ones."""
        checks = self._sample.checks[self.judged]
        careless = np.where(self.caveat == "", 1 - self.weights[self.judged], np.nan)
        weights = np.array([np.ones(len(checks)), 1 - careless, careless])
        seen = weights @ np.isfinite(checks)
        # A rate is given only where it rests on one person at least.
        return CheckRates(*weights @ (checks == 1) / np.where(seen >= 1, seen, np.nan))

    @property
    def flagged_by_group(self) -> dict[str, float]:
        """The share of each group's rows that is flagged; empty without groups."""
        groups = self._sample.groups
        shares = np.bincount(groups, self.flagged) / np.bincount(groups)
        return dict(zip(self._sample.labels.tolist(), shares.tolist(), strict=False))

    def decide(self, *, false_flags: float | None = None, sensitivity: float | None = None) -> Self:
        """The same result under another rule; see `posterior` for the rules."""
        return replace(self, rule=Rule(false_flags, sensitivity))

    def draws(self, count: int, rng: Seed = None) -> Floats:
        """(count, rows) plausible truths, 1.0 for careless and 0.0 for honest.

        They vary with the model's own uncertainty and with each row's. `share_interval` is the
        middle 95% of their shares.
        """
        count, rng = checked_count(count, "count"), np.random.default_rng(rng)
        draws = np.zeros((count, len(self.judged)))
        if self._posterior is None or self.caveat:
            anything = rng.random(draws.shape) < rng.random((count, 1))
            return (anything & self.judged | (self.probability > 0.5)).astype(float)
        truths = self._posterior.evidence.truths(self._posterior.draws, count, rng)
        for place, truth in zip(rng.permutation(count), truths, strict=True):
            draws[place, self.judged] = truth
        return draws

    def _habits(self) -> Texts:
        habits = np.full(len(self.judged), "", dtype=object)
        if self._posterior:
            evidence, best = self._posterior.evidence, self._posterior.best
            kinds = evidence.likelihoods.resp(best.shares)[1].argmax(axis=0)[evidence.places]
            kinds[evidence.rather_inattentive(best)] = len(HABITS)
            habits[self.judged] = np.array([*HABITS, INATTENTIVE], dtype=object)[kinds]
            habits[self.onset != 0] = GAVE_UP
        return habits

    def __repr__(self) -> str:
        low, high = self.share_interval
        flags = f"Flagged: {self.flagged.sum():,} of {len(self.flagged):,} rows, for {self.rule}."
        if self.caveat:
            anywhere = f"The random share may be anywhere from {low:.0%} to {high:.0%}."
            return "\n".join([self.caveat, anywhere, flags])
        how = "at random" if self.scope else "carelessly"
        lines = [
            f"About {self.share:.1%} answered {how} (95% interval {low:.1%} to {high:.1%}).",
            self.scope,
            flags,
            f"Expected errors: {self.expected_honest_flagged:,.1f} honest rows flagged, "
            f"{self.expected_random_missed:,.1f} random rows missed.",
        ]
        for name, share in self.flagged_by_group.items():
            lines.append(f"Flagged in group {name!r}: {share:.1%}.")
        for number, rates in enumerate(np.transpose(self.check_rates), start=1):
            known = zip(("everyone", "the attentive", "the careless"), rates, strict=True)
            parts = [f"{rate:.1%} of {whom}" for whom, rate in known if np.isfinite(rate)]
            lines.append(f"Check {number} was failed by {', '.join(parts) or 'nobody'}.")
        return "\n".join(filter(None, lines))


def _surest(doubts: Floats, honest: float) -> Bools:
    """The rows least likely honest, for as long as few enough of the `honest` are expected."""
    ordered = np.sort(doubts)
    limit = ordered[ordered.cumsum() > FALSE_ONSETS * honest].min(initial=np.inf)
    return doubts < float(limit)
