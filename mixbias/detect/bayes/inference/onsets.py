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
from mixbias.detect.bayes.inference.selection import (
    LEAST_SHARE,
    MOST_ROUNDS,
    SETTLED,
    Selection,
    penalty,
)
from mixbias.detect.bayes.models.counts import HALF
from mixbias.detect.bayes.models.forecasts import Forecaster
from mixbias.detect.bayes.models.opposites import opposed_pairs
from mixbias.detect.bayes.models.order import OrderModel
from mixbias.detect.bayes.models.sequential import STRAIGHT, TAILS, TERMS, Sequential

FEWEST = 8  # answers on each side of an onset
EARLIEST = 0.25  # whoever turns sooner than this is as good as wholly random
TAIL_MISFIT = 0.4  # as `selection.MISFIT`; a last scale may have its own traits and styles
STRETCHES = 6  # of the rest of the questionnaire, each with its own share of the onsets
# A straight tail has no order and so no twin, and the first kind, the shuffled one, is not used.
NOBODY = Shares(
    normalized(np.r_[30, np.ones(STRAIGHT)]), np.ones(1), np.r_[0, [LEAST_SHARE] * len(TAILS)]
)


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
    """A mixture of those who stay honest, those who change their options, and those who give up.

    Each tail has an honest twin, which uses the same options in an order that suits the items. So,
    as for whole rows, a tail is admitted on the order of its answers.
    """

    sequential: Sequential
    shares: Shares  # its classes are the rest of the model and the twins, and its kinds the tails
    stretches: Floats  # (stretches,) of the onsets

    @classmethod
    def fit(
        cls, order: OrderModel, rows: Rows, weights: Floats, whole: Whole, *, admitting: bool
    ) -> Self:
        """Fit the forecasts to the honest rows, and the shares to the forecasts, in turn."""
        forecaster, honest = order.forecaster, weights * expit(-whole.log_odds)
        opposed = opposed_pairs(rows, honest * ~_ends_in_a_run(rows))
        blank = np.zeros((len(rows.layout.scales), TERMS))
        sequential = Sequential(forecaster, blank, order.coefficients, opposed)
        model = cls(sequential, NOBODY, normalized(np.ones(STRETCHES)))
        for _ in range(MOST_ROUNDS):
            model = replace(model, sequential=model.sequential.refitted(forecaster, rows, honest))
            if not admitting:
                break
            factors = np.empty((2, len(TAILS), len(rows), STRETCHES))
            for batch in rows.by_fold():
                each, stretch = model._factors(rows[batch], whole.at(batch))
                members = 1.0 * (stretch[..., None] == np.arange(STRETCHES))
                factors[:, :, batch] = (each[..., None, :] @ members)[..., 0, :]
            model, admitted = model._with_shares(factors, whole.log_odds)
            odds = np.logaddexp(whole.log_odds, np.log(model._odds(factors).sum(axis=1)))
            before, honest = honest, weights * expit(-odds)
            if not admitted or abs(honest - before).mean() < SETTLED:
                break
            forecaster = Forecaster.fit(rows, honest, forecaster.offsets.shape[1])
        return model

    def score(self, rows: Rows, whole: Whole) -> tuple[Floats, Ints]:
        """Each row's log odds of having given up, and the column of its median onset if it did."""
        odds = self._odds(*self._factors(rows, whole)).cumsum(axis=1)
        median = (odds > odds[:, -1:] / 2).argmax(axis=1)
        return np.log(odds[:, -1]), rows.sequence[np.arange(len(rows)), median]

    def _with_shares(self, factors: Floats, log_odds: Floats) -> tuple[Self, bool]:
        """The model with new shares, and whether any tail is admitted."""
        rest = np.logaddexp(0, log_odds)[None]
        tails, twins = np.log(factors @ self.stretches)
        likelihoods = Likelihoods.from_logs(np.vstack([rest, twins[:STRAIGHT]]), 0 * rest, tails)
        each = np.ones(len(NOBODY.kinds))
        prices = penalty(len(log_odds)) * each, TAIL_MISFIT * each
        none = Selection(NOBODY.kinds, *prices, np.zeros(len(each), bool), NOBODY)
        selection = none.stepwise(likelihoods)
        model = replace(self, shares=selection.shares)
        if not selection.admitted.any():
            return model, False
        for _ in range(MOST_ROUNDS):
            odds = model._odds(factors)
            rows = 1 / (np.exp(rest[0].clip(max=-FLOOR)) + odds.sum(axis=1)) @ odds
            model = replace(model, stretches=normalized(rows + HALF))
        return model, True

    def _odds(self, factors: Floats, stretch: Ints | slice = slice(None)) -> Floats:
        """(rows, onsets or stretches) odds of having given up there, against being honest."""
        (tails, twins), classes = factors * self.stretches[stretch], self.shares.classes
        honest = classes[0] + classes[1:] @ twins[:STRAIGHT].sum(axis=2)
        honest *= 1 - self.shares.kinds.sum()
        odds: Floats = np.tensordot(self.shares.kinds[1:], tails, 1) / honest[:, None]
        return odds

    def _factors(self, rows: Rows, whole: Whole) -> tuple[Floats, Ints]:
        """Bayes factors (2, tails, rows, onsets) of the tails and their twins, and the stretches.

        Each is multiplied by its onset's prior within its stretch.
        """
        logs, order, log_honest = self.sequential.log_factors(rows)
        logs += whole.log_corrections(log_honest)[:, None]
        answered = np.take_along_axis(rows.codes, rows.sequence, axis=1) != GAP
        before, answers = answered.cumsum(axis=1) - 1, answered.sum(axis=1, keepdims=True)
        first = np.maximum(FEWEST, np.ceil(EARLIEST * answers))
        count = answers - FEWEST + 1 - first
        possible = answered & (before >= first) & (before < first + count)
        prior = STRETCHES / count.clip(1)
        stretch = ((before - first + 0.5) * prior * possible).astype(np.intp)
        logs = np.where(possible, np.clip([logs, logs + order], FLOOR, -FLOOR), FLOOR)
        return np.exp(logs) * prior, stretch


def _ends_in_a_run(rows: Rows) -> Bools:
    """The rows whose last answers are mostly one option, which hides that items are opposed."""
    last = np.take_along_axis(rows.codes, rows.sequence[:, -FEWEST:], axis=1)
    run: Bools = (last[..., None] == last[:, None]).mean(axis=(1, 2)) > 0.5
    return run
