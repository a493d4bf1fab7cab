"""Who gave up, and where: a sum over change points, in each person's own order of items.

The Bayes factor for an onset is the later answers' probability under a way of answering at random,
over their probability when each is forecast from those before it.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference.mixture import FLOOR, Likelihoods, Shares, normalized
from mixbias.detect.bayes.inference.selection import LONE, MOST_ROUNDS, SETTLED, Selection, penalty
from mixbias.detect.bayes.models.counts import HALF
from mixbias.detect.bayes.models.forecasts import Forecaster
from mixbias.detect.bayes.models.normal import opposed_items
from mixbias.detect.bayes.models.sequential import TAILS, TERMS, log_factors, next_answers

FEWEST = 8  # answers on each side of an onset
EARLIEST = 0.25  # whoever turns sooner than this is as good as wholly random
STRETCHES = 6  # of the rest of the questionnaire, each with its own share of the onsets


class Whole(NamedTuple):
    """What the mixture of wholly honest and wholly random people says of some rows."""

    log_odds: Floats  # of being random
    log_honest: Floats  # the row's log probability, if honest

    def at(self, rows: Ints) -> "Whole":
        return Whole(self.log_odds[rows], self.log_honest[rows])

    def log_corrections(self, log_sequential: Floats) -> Floats:
        """What turns odds against the sequential model into odds against the mixture's honest one.

        For an honest-looking row the two models stand in for each other. For a random-looking one
        both are far out in their tails, where they differ widely.
        """
        factors: Floats = expit(self.log_odds) * (log_sequential - self.log_honest)
        return factors


@dataclass(frozen=True)
class OnsetModel:
    forecaster: Forecaster
    coefficients: Floats  # (point-scales, terms)
    opposed: Bools  # (items,) those with an opposite
    shares: Floats  # (tails,) of the people who begin honestly
    stretches: Floats  # (stretches,) of those who give up

    @classmethod
    def fit(cls, forecaster: Forecaster, rows: Rows, weights: Floats, whole: Whole) -> Self:
        """Fit the forecasts to the honest rows, and the shares to the forecasts, in turn."""
        lone = np.full(len(TAILS), LONE)
        coefficients = np.zeros((len(rows.layout.scales), TERMS))
        honest = weights * expit(-whole.log_odds)
        opposed = opposed_items(rows, honest * ~_ends_in_a_run(rows))
        model = cls(forecaster, coefficients, opposed, lone, normalized(np.ones(STRETCHES)))
        for _ in range(MOST_ROUNDS):
            model = model._reading(forecaster, rows, honest)
            factors = np.empty((len(TAILS), len(rows), STRETCHES))
            for batch in rows.by_fold():
                each, stretch = model._factors(rows[batch], whole.at(batch))
                members = 1.0 * (stretch[..., None] == np.arange(STRETCHES))
                factors[:, batch] = (each.swapaxes(0, 1) @ members).swapaxes(0, 1)
            model = model._with_shares(factors, whole.log_odds, lone)
            odds = np.logaddexp(whole.log_odds, np.log(model._odds(factors).sum(axis=1)))
            before, honest = honest, weights * expit(-odds)
            if (model.shares == lone).all() or abs(honest - before).mean() < SETTLED:
                break
            forecaster = Forecaster.fit(rows, honest, forecaster.offsets.shape[1])
        return model

    def score(self, rows: Rows, whole: Whole) -> tuple[Floats, Ints]:
        """Each row's log odds of having given up, and the column of its median onset if it did."""
        odds = self._odds(*self._factors(rows, whole)).cumsum(axis=1)
        median = (odds > odds[:, -1:] / 2).argmax(axis=1)
        return np.log(odds[:, -1]), rows.sequence[np.arange(len(rows)), median]

    def _reading(self, forecaster: Forecaster, rows: Rows, honest: Floats) -> Self:
        forecaster, few = forecaster.reading(np.argsort(rows.layout.items)), rows.few
        pairs = zip(next_answers(forecaster, rows[few]), self.coefficients, strict=True)
        coefficients = np.array([choices.fit(old, honest[few]) for choices, old in pairs])
        return replace(self, forecaster=forecaster, coefficients=coefficients)

    def _with_shares(self, factors: Floats, log_odds: Floats, lone: Floats) -> Self:
        """The tails are the kinds of a mixture whose one class is the rest of the model."""
        rest = np.logaddexp(0, log_odds)[None]
        likelihoods = Likelihoods.from_logs(rest, 0 * rest, np.log(factors @ self.stretches))
        least = np.r_[0, lone]  # there is no shuffled kind
        penalties = np.full(len(least), penalty(len(log_odds)))
        none = Selection(least, penalties, least < 0, Shares(np.ones(1), np.ones(1), least))
        selection = none.stepwise(likelihoods)
        model = replace(self, shares=selection.shares.kinds[1:])
        for _ in range(MOST_ROUNDS * selection.admitted.any()):
            odds = model._odds(factors)
            rows = 1 / (np.exp(rest[0].clip(max=-FLOOR)) + odds.sum(axis=1)) @ odds
            model = replace(model, stretches=normalized(rows + HALF))
        return model

    def _odds(self, factors: Floats, stretch: Ints | slice = slice(None)) -> Floats:
        odds: Floats = np.tensordot(self.shares / (1 - self.shares.sum()), factors, 1)
        return odds * self.stretches[stretch]

    def _factors(self, rows: Rows, whole: Whole) -> tuple[Floats, Ints]:
        """Each onset's Bayes factors (tails, rows, onsets) times its prior within its stretch.

        With them come those stretches (rows, onsets).
        """
        logs, log_honest = log_factors(self.forecaster, self.coefficients, self.opposed, rows)
        logs += whole.log_corrections(log_honest)[:, None]
        answered = np.take_along_axis(rows.codes, rows.sequence, axis=1) != GAP
        before, answers = answered.cumsum(axis=1) - 1, answered.sum(axis=1, keepdims=True)
        first = np.maximum(FEWEST, np.ceil(EARLIEST * answers))
        count = answers - FEWEST + 1 - first
        possible = answered & (before >= first) & (before < first + count)
        prior = STRETCHES / count.clip(1)
        stretch = ((before - first + 0.5) * prior * possible).astype(np.intp)
        return np.exp(np.where(possible, logs.clip(FLOOR, -FLOOR), FLOOR)) * prior, stretch


def _ends_in_a_run(rows: Rows) -> Bools:
    """The rows whose last answers are mostly one option, which hides that items are opposed."""
    last = np.take_along_axis(rows.codes, rows.sequence[:, -FEWEST:], axis=1)
    run: Bools = (last[..., None] == last[:, None]).mean(axis=(1, 2)) > 0.5
    return run
