"""From the fitted model to every row's probability, and plausible other states of that model.

The states carry the model's own uncertainty to the share's interval and to the audit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.inference.mixture import Likelihoods, Shares, normalized
from mixbias.detect.bayes.inference.selection import Selection
from mixbias.detect.bayes.inference.side import Side, SideModel
from mixbias.detect.bayes.models.counts import HALF

SCENARIOS = 100
QUANTILES = (np.arange(SCENARIOS) + 0.5) / SCENARIOS
INTERVAL_DRAWS = 400
NODES = 41  # of the profile likelihood
# The honest model's error in a row's log odds, as fitted by detect/constants.py. It takes in a
# little of an admitted kind, less as its rows grow; and the profile holds it fixed.
ABSORBED, MISFIT_SD = 4.5, 0.5


class Scenario(NamedTuple):
    shares: Shares
    side: SideModel
    giving_up: float = 1.0  # the factor on the odds of giving up
    misfit: float = 0.0  # the honest model's error in every row's log odds


@dataclass(frozen=True)
class Evidence:
    """All that the judged rows show."""

    likelihoods: Likelihoods  # of the distinct rows
    places: Ints  # (rows,) each one's place among those
    spared: Bools  # (rows,) those whose answers alone cannot be more likely random than not
    side: Side
    gave_up: Floats  # (rows,) log odds, against being honest throughout

    def throughout(self, scenario: Scenario) -> Floats:
        """Each row's log odds of being careless throughout, against being honest throughout."""
        answers = self.likelihoods.log_odds(scenario.shares)[self.places] + scenario.misfit
        answers[self.spared] = np.minimum(answers[self.spared], 0)
        return scenario.side.log_odds(self.side, answers)

    def probability(self, scenario: Scenario) -> Floats:
        gave_up = self.gave_up + np.log(scenario.giving_up)
        probability: Floats = expit(np.logaddexp(self.throughout(scenario), gave_up))
        return probability

    def quitting(self, scenario: Scenario) -> Floats:
        """Each row's probability of having given up part-way."""
        quitting: Floats = expit(self.gave_up - np.logaddexp(0, self.throughout(scenario)))
        return quitting

    def rather_inattentive(self, scenario: Scenario) -> Bools:
        """The rows that, if careless throughout, are more likely inattentive than random."""
        inattentive = scenario.side.log_odds(self.side, np.full(len(self.places), -np.inf))
        rather: Bools = inattentive > self.throughout(scenario) - np.log(2)
        return rather

    def interval(self, scenarios: list[Scenario]) -> tuple[float, float]:
        """The middle 95% of plausible careless shares, the same each time."""
        truths = self.truths(scenarios, INTERVAL_DRAWS, np.random.default_rng(0))
        shares = [np.count_nonzero(truth) / len(truth) for truth in truths]
        low, high = np.quantile(shares, [0.025, 0.975], method="nearest").tolist()
        return low, high

    def truths(
        self, scenarios: list[Scenario], count: int, rng: np.random.Generator
    ) -> Iterator[Bools]:
        """Yield `count` plausible sets of careless rows, spread evenly over the scenarios."""
        turns = np.bincount(np.resize(rng.permutation(len(scenarios)), count))
        for number in np.flatnonzero(turns):
            probability = self.probability(scenarios[number])
            for _ in range(turns[number]):
                yield rng.random(len(probability)) < probability


def absorbed(selection: Selection, rows: int) -> float:
    """What the log odds of being random lose to the honest model's having seen those rows."""
    honest = (1 - selection.shares.kinds.sum()) * rows
    return float(selection.admitted.any() * ABSORBED / np.sqrt(honest + ABSORBED**2))


def plausible(
    best: Scenario, shares: list[Shares], sides: list[SideModel], quitting: Floats
) -> list[Scenario]:
    """Join each part's plausible states. `quitting` is each row's probability of giving up."""
    rng = np.random.default_rng(0)  # so that no result depends on a seed
    information = ((quitting - quitting.mean()) ** 2).sum() + HALF  # Fisher's, of the log share
    factors = rng.gamma(information, 1 / information, SCENARIOS)
    misfits = best.misfit + MISFIT_SD * ndtri(rng.permutation(QUANTILES))
    return list(map(Scenario, shares, cycle(sides), factors, misfits))


def plausible_shares(selection: Selection, likelihoods: Likelihoods) -> list[Shares]:
    """Even quantiles of the random share's posterior: its profile likelihood, by Jeffreys' prior.

    Every kind is free here, so the upper end allows for random rows that could not be proved.
    One in ten has only the admitted kinds, so the lower end allows for their being honest.
    """
    kinds, standard_error = selection.shares.kinds, 0.5 / np.sqrt(len(likelihoods))
    # The arcsine makes the prior flat, and the nodes lie closest around the estimate.
    reach = np.linspace(-1, 1, NODES) * np.arcsinh(np.pi / 2 / standard_error)
    angles = np.arcsin(np.sqrt(kinds.sum())) + standard_error * np.sinh(reach)
    angles = angles[(angles > 0) & (angles < np.pi / 2)]
    totals = np.sin(angles)[:, None] ** 2
    mix = normalized(normalized(kinds) + normalized(selection.lone) / 4)
    values, shares = likelihoods.maximize(
        selection.shares.with_kinds(totals * mix),
        lambda kinds: totals * normalized(kinds + 1e-12 * mix),
    )
    mass = normalized(np.exp(values - values.max()) * np.gradient(angles))
    nodes = np.searchsorted(mass.cumsum(), QUANTILES)
    plausible = [shares.pick(node) for node in nodes]
    plausible[5::10] = [it._replace(kinds=selection.held(it.kinds)) for it in plausible[5::10]]
    return plausible
