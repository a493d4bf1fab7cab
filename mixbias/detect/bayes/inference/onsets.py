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
from mixbias.detect.bayes.inference.minorities import share_an_order
from mixbias.detect.bayes.inference.mixture import FLOOR, Likelihoods, Shares, normalized
from mixbias.detect.bayes.inference.neutrals import could_be_neutral
from mixbias.detect.bayes.inference.selection import (
    LEAST_SHARE,
    MISFIT,
    MOST_ROUNDS,
    SETTLED,
    Selection,
    allowance,
    penalty,
)
from mixbias.detect.bayes.models.counts import HALF
from mixbias.detect.bayes.models.forecasts import Forecaster
from mixbias.detect.bayes.models.opposites import opposed_pairs
from mixbias.detect.bayes.models.order import OrderModel
from mixbias.detect.bayes.models.sequential import STRAIGHT, TAILS, TERMS, Sequential
from mixbias.detect.bayes.models.topics import NewTopic

FEWEST = 8  # answers on each side of an onset
EARLIEST = 0.25  # whoever turns sooner than this is as good as wholly random
STRETCHES = 6  # of the rest of the questionnaire, each with its own share of the onsets
# A straight tail has no order and so no twin, and the first kind, the shuffled one, is not used.
NOBODY = Shares(
    normalized(np.r_[30, np.ones(STRAIGHT)]), np.ones(1), np.r_[0, [LEAST_SHARE] * len(TAILS)]
)
TWINNED = np.arange(len(NOBODY.kinds)) <= STRAIGHT  # all kinds but the straight tail


class Whole(NamedTuple):
    """What the mixture of wholly honest and wholly random people says of some rows."""

    log_odds: Floats  # of being random
    log_honest: Floats  # the row's log probability, if honest

    def at(self, rows: Ints) -> Whole:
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
    least: Floats  # each kind's least share; 0 where honest people could look like it

    @classmethod
    def fit(
        cls, order: OrderModel, rows: Rows, weights: Floats, whole: Whole, *, admitting: bool
    ) -> Self:
        """Fit the forecasts to the honest rows, and the shares to the forecasts, in turn."""
        forecaster, honest = order.forecaster, weights * expit(-whole.log_odds)
        opposed, straight = _straight_ends(rows, honest)
        if (honest * straight).mean() > SETTLED:  # they would teach the forecasts to expect runs
            honest = honest * ~straight
            forecaster = Forecaster.fit(rows, honest, forecaster.offsets.shape[1])
        blank = np.zeros((len(rows.layout.scales), TERMS))
        sequential = Sequential(forecaster, blank, order.coefficients, opposed)
        model = cls(sequential, NOBODY, normalized(np.ones(STRETCHES)), NOBODY.kinds)
        for _ in range(MOST_ROUNDS):
            model = replace(model, sequential=model.sequential.refitted(forecaster, rows, honest))
            if not admitting:
                break
            model, log_odds = model._refitted(rows, honest, whole)
            before, honest = honest, weights * expit(-np.logaddexp(whole.log_odds, log_odds))
            if abs(honest - before).mean() < SETTLED:
                break
            forecaster = Forecaster.fit(rows, honest, forecaster.offsets.shape[1])
        return model

    def score(self, rows: Rows, whole: Whole) -> tuple[Floats, Ints]:
        """Each row's log odds of having given up, and the column of its median onset if it did."""
        odds = self._odds(*self._factors(rows, whole)).cumsum(axis=1)
        median = (odds > odds[:, -1:] / 2).argmax(axis=1)
        return _log(odds[:, -1]), rows.sequence[np.arange(len(rows)), median]

    def _refitted(self, rows: Rows, honest: Floats, whole: Whole) -> tuple[Self, Floats]:
        """The model with new shares, and each row's log odds of having given up."""
        batches = rows.by_fold()
        parts = zip(*(self._factors(rows[it], whole.at(it)) for it in batches), strict=True)
        places = np.argsort(np.concatenate(batches))
        each, stretch = (np.concatenate(it, axis=-2)[..., places, :] for it in parts)
        factors = (each[..., None, :] @ np.eye(STRETCHES)[stretch])[..., 0, :]
        model, admitted = self._with_shares(factors, whole.log_odds)
        if admitted.any():
            onsets = _onsets(model._odds(each, stretch), whole.log_odds)
            refused = TWINNED & _share_an_order(rows, onsets)
            # Honest people who change with the topic all do so at one item.
            staying = honest / (1 + model._odds(factors).sum(axis=1))
            if topic := NewTopic.near(int(onsets.sum(axis=0).argmax()), rows, staying):
                likelihoods = model._likelihoods(factors, whole.log_odds)
                refused |= _neutral_tails(likelihoods, model.shares, admitted, topic, honest)
            if refused.any():
                fewer = replace(self, least=self.least * ~refused)
                model, _ = fewer._with_shares(factors, whole.log_odds)
        return model, _log(model._odds(factors).sum(axis=1))

    def _with_shares(self, factors: Floats, log_odds: Floats) -> tuple[Self, Bools]:
        """The model with new shares, and which tails are admitted."""
        each = np.ones(len(NOBODY.kinds))
        prices = penalty(len(log_odds)) * each, MISFIT * each
        start = NOBODY._replace(kinds=self.least)
        none = Selection(self.least, *prices, np.zeros(len(each), bool), start)
        selection = none.stepwise(self._likelihoods(factors, log_odds))
        model = replace(self, shares=selection.shares)
        if not selection.admitted.any():
            return model, selection.admitted
        for _ in range(MOST_ROUNDS):
            onsets = _onsets(model._odds(factors), log_odds).sum(axis=0)
            model = replace(model, stretches=normalized(onsets + HALF))
        return model, selection.admitted

    def _likelihoods(self, factors: Floats, log_odds: Floats) -> Likelihoods:
        rest = np.logaddexp(0, log_odds)[None]
        tails, twins = np.log(factors @ self.stretches)
        return Likelihoods.from_logs(np.vstack([rest, twins[:STRAIGHT]]), 0 * rest, tails)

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


def _neutral_tails(
    likelihoods: Likelihoods, shares: Shares, admitted: Bools, topic: NewTopic, honest: Floats
) -> Bools:
    """The tails that could be people who are neutral on a new topic, or have no opinion on it."""
    neutral = np.zeros(len(TWINNED), bool)
    if admitted[TWINNED].any():
        neutral[TWINNED] = could_be_neutral(likelihoods, shares, TWINNED, topic.log_neutral(honest))
    if admitted[~TWINNED].any():
        neutral[~TWINNED] = could_be_neutral(likelihoods, shares, ~TWINNED, topic.log_middle())
    return neutral


def _share_an_order(rows: Rows, onsets: Floats) -> bool:
    """Whether the answers after the onsets still depend on the items, as on a test's hard end."""
    after = np.take_along_axis(onsets.cumsum(axis=1), np.argsort(rows.sequence, axis=1), axis=1)
    return share_an_order(rows, after, float(allowance(MISFIT, len(rows), onsets.sum(1).mean())))


def _log(odds: Floats) -> Floats:
    logs: Floats = np.log(odds.clip(np.exp(FLOOR)))
    return logs


def _onsets(odds: Floats, log_odds: Floats) -> Floats:
    """Each row's probability of giving up at each place, from its odds (rows, places)."""
    onsets: Floats = odds / (1 + np.exp(log_odds.clip(max=-FLOOR)) + odds.sum(axis=1))[:, None]
    return onsets


def _straight_ends(rows: Rows, honest: Floats) -> tuple[Ints, Bools]:
    """The opposed pairs of items, and the rows that end with one answer across such a pair."""
    items = rows.sequence[:, -FEWEST:]
    last = np.take_along_axis(rows.codes, items, axis=1)
    unlike = (last[..., None] != last[:, None]).sum(axis=2)
    slips = unlike.min(axis=1)
    # Runs hide opposed items, so an answer is left out if the others are a run but for one slip.
    # If it counted itself, that would select on the items' sum and make some seem opposed.
    codes, own = rows.codes.copy(), (slips[:, None] == 2) & (unlike > 2)
    np.put_along_axis(codes, items, np.where(own, GAP, last), axis=1)
    opposed = opposed_pairs(replace(rows, codes=codes), honest * (slips > 1))
    pairs = np.zeros((rows.codes.shape[1],) * 2, bool)
    pairs[tuple(opposed.T)] = True
    across = pairs[items[..., None], items[:, None]].any(axis=(1, 2))
    return opposed, (slips == 0) & (last[:, 0] != GAP) & across
