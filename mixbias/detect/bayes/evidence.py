"""The evidence about every row of a sample, and the truths that it leaves plausible."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.kinds import HONEST, MODELS
from mixbias.detect.bayes.mixture import probability
from mixbias.detect.bayes.scenarios import SCENARIOS
from mixbias.detect.bayes.verdict import Verdict

FEWEST_ANSWERS = 3


@dataclass(frozen=True)
class Evidence:
    judged: Bools  # (rows,) those with enough answers
    index: Ints  # (judged rows,) each one's place in `chances`
    chances: Floats  # (distinct rows, models)
    verdict: Verdict

    def spread(self, values: Floats, fill: float) -> Floats:
        """One value per row from one per distinct row, with `fill` for those not judged."""
        everyone = np.full(len(self.judged), fill)
        everyone[self.judged] = values[self.index]
        return everyone

    def probability(self) -> Floats:
        return self.spread(probability(self.chances, self.verdict.shares), 0.0)

    def likeliest_kinds(self) -> Ints:
        """The model that best explains each row, supposing that it is random."""
        kinds = (self.chances * (self.verdict.shares * (MODELS != HONEST))).argmax(axis=1)
        return self.spread(kinds, HONEST).astype(np.intp)

    def share(self, rng: np.random.Generator) -> tuple[float, tuple[float, float]]:
        """The random share of the judged rows, and its 95% interval."""
        if not len(self.index):
            return 0.0, (0.0, 1.0)
        share = float(self.probability()[self.judged].mean())
        shares = [
            np.count_nonzero(truth) / len(self.index) for truth in self.truths(SCENARIOS, rng)
        ]
        low, high = np.quantile(shares, [0.025, 0.975], method="nearest").tolist()
        return share, (min(low, share), max(high, share))

    def truths(self, count: int, rng: np.random.Generator) -> Iterator[Bools]:
        """Yield `count` plausible sets of random rows, going through the scenarios in turn."""
        for scenario in np.resize(rng.permutation(SCENARIOS), count).tolist():
            plausible = self.verdict.scenarios.probability(self.chances, scenario)
            yield rng.random(len(self.judged)) < self.spread(plausible, 0.0)
