"""From what each row shows and the model's parameters to the row's probability."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.inference.mixture import Likelihoods, Shares
from mixbias.detect.bayes.inference.side import Side, SideModel

INTERVAL_DRAWS = 400


class Parameters(NamedTuple):
    shares: Shares
    side: SideModel
    giving_up: float = 1.0  # the factor on the odds of giving up
    misfit: float = 0.0  # the honest model's error in every row's log odds
    lookalikes: float = 0.0  # the share of honest people who answer just as the random ones do


@dataclass(frozen=True)
class RowEvidence:
    """All that the judged rows show."""

    likelihoods: Likelihoods  # of the distinct rows
    places: Ints  # (rows,) each one's place among those
    spared: Bools  # (rows,) those whose answers alone cannot be more likely random than not
    side: Side
    gave_up: Floats  # (rows,) log odds, against being honest throughout

    def throughout(self, parameters: Parameters) -> Floats:
        """Each row's log odds of being careless throughout, against being honest throughout."""
        answers = self.likelihoods.log_odds(parameters.shares)[self.places] + parameters.misfit
        if parameters.lookalikes:
            most = logit(parameters.shares.kinds.sum()) - np.log(parameters.lookalikes)
            answers = -np.logaddexp(-answers, -most)
        answers[self.spared] = np.minimum(answers[self.spared], 0)
        return parameters.side.log_odds(self.side, answers)

    def probability(self, parameters: Parameters) -> Floats:
        gave_up = self.gave_up + np.log(parameters.giving_up)
        probability: Floats = expit(np.logaddexp(self.throughout(parameters), gave_up))
        return probability

    def quitting(self, parameters: Parameters) -> Floats:
        """Each row's probability of having given up part-way."""
        quitting: Floats = expit(self.gave_up - np.logaddexp(0, self.throughout(parameters)))
        return quitting

    def rather_inattentive(self, parameters: Parameters) -> Bools:
        """The rows that, if careless throughout, are more likely inattentive than random."""
        inattentive = parameters.side.log_odds(self.side, np.full(len(self.places), -np.inf))
        rather: Bools = inattentive > self.throughout(parameters) - np.log(2)
        return rather

    def interval(self, draws: list[Parameters]) -> tuple[float, float]:
        """The middle 95% of plausible careless shares, the same each time."""
        truths = self.truths(draws, INTERVAL_DRAWS, np.random.default_rng(0))
        shares = [np.count_nonzero(truth) / len(truth) for truth in truths]
        low, high = np.quantile(shares, [0.025, 0.975], method="nearest").tolist()
        return low, high

    def truths(
        self, draws: list[Parameters], count: int, rng: np.random.Generator
    ) -> Iterator[Bools]:
        """Yield `count` plausible sets of careless rows, spread evenly over the draws."""
        turns = np.bincount(np.resize(rng.permutation(len(draws)), count))
        for number in np.flatnonzero(turns):
            probability = self.probability(draws[number])
            for _ in range(turns[number]):
                yield rng.random(len(probability)) < probability
