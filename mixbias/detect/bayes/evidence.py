"""The evidence about every row of a sample, and the truths that it leaves plausible."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes import mixture
from mixbias.detect.bayes.verdict import SCENARIOS, Verdict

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
        return self.spread(mixture.probability(self.chances, self.verdict.shares), 0.0)

    def likeliest_kinds(self) -> Ints:
        kinds = (self.chances[:, 1:] * self.verdict.shares[1:]).argmax(axis=1) + 1
        return self.spread(kinds, 0.0).astype(np.intp)

    def truths(self, count: int, rng: np.random.Generator) -> Iterator[Bools]:
        """Yield `count` plausible sets of random rows."""
        for scenario in np.resize(rng.permutation(SCENARIOS), count):
            probability = self.spread(self.verdict.plausible(self.chances, scenario), 0.0)
            yield rng.random(len(probability)) < probability
