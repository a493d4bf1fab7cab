"""Which answer an honest person puts on which item, given how often they use each option.

A row's answers are balls in an urn, drawn item by item. A random responder draws blindly. An
honest one draws an option with a weight exp(consistency * eta), where eta says how well the option
suits the item. The ratio of the two probabilities is the row's order evidence. It does not depend
on how common the person's level or style is, and for random responders its mean is exactly 1.
A small part of it comes instead from `traits`, for the people whom the urn fits worst.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Floats
from mixbias.detect.bayes.data.layout import Layout, PointScale, Singles
from mixbias.detect.bayes.data.rows import FOLDS, Rows
from mixbias.detect.bayes.models.choices import Choices, onward
from mixbias.detect.bayes.models.forecasts import Forecast, Forecaster
from mixbias.detect.bayes.models.traits import ANYWHERE, Traits

CONSISTENCY = tuple(np.geomspace(0.5, 2, 5).tolist())  # from half the usual to twice
USUAL = CONSISTENCY.index(1)
ORDERS = 4  # of drawing: as asked, backward, and both ways in one fixed shuffle
TERMS = 9
REPEATING = 7  # the term that holds only for items that were asked in a row


@dataclass(frozen=True)
class OrderModel:
    layout: Layout
    forecaster: Forecaster
    coefficients: Floats  # (point-scales, terms)
    exponents: Floats  # (point-scales,) consistency goes with this power of a row's spread
    traits: list[list[Traits]]  # for each point-scale: to score the even folds, and the odd ones

    @classmethod
    def fit(cls, forecaster: Forecaster, rows: Rows, weights: Floats, start: Self | None) -> Self:
        few, count = rows.few, len(rows.layout.scales)
        coefficients = np.zeros((count, TERMS)) if start is None else start.coefficients.copy()
        exponents = np.zeros(count) if start is None else start.exponents.copy()
        for number, (urn, log_spread) in enumerate(_urns(forecaster, rows[few], exponents)):
            # One step of Gauss and Newton's method for the exponent, and then the coefficients.
            eta = np.tensordot(coefficients[number].astype(np.float32), urn.terms, 1)
            linear = urn._replace(terms=np.array([eta, eta * log_spread]))
            slopes = linear.fit(np.array([1.0, 0]), weights[few], np.array([1, -exponents[number]]))
            step = float(slopes[1].clip(-1, 1))
            exponents[number] += step
            urn.terms[:] *= np.exp(step * log_spread)
            coefficients[number] = urn.fit(coefficients[number], weights[few])
        halves = [(rows.held_out % 2 != half) | (rows.held_out == FOLDS) for half in (0, 1)]
        traits = [
            [Traits.fit(scores[own], gaps[own], weights[own]) for own in halves]
            for scores, gaps in rows.by_scale()
        ]
        return cls(rows.layout, forecaster, coefficients, exponents, traits)

    def log_evidence(self, rows: Rows, orders: int = ORDERS) -> Floats:
        """(point-scales, consistency, rows) log likelihood ratios of an honest to a blind order.

        The last draws from an urn show little, so the mean over several `orders` is steadier.
        """
        readers = [self.forecaster, *self._other_readers[: orders - 1]]
        logs = np.empty((len(readers), len(self.traits), len(CONSISTENCY), len(rows)))
        for batch in rows.by_fold():
            for own, reader in zip(logs, readers, strict=True):
                for number, (urn, _) in enumerate(_urns(reader, rows[batch], self.exponents)):
                    ratios = urn.log_ratios(self.coefficients[number], CONSISTENCY)
                    own[number][:, batch] = ratios.sum(axis=1)
        drawn = np.logaddexp.reduce(logs) - np.log(len(readers))
        anywhere = [
            [np.choose(rows.folds % 2, [half.log_evidence(*answers)[1] for half in halves])]
            for halves, answers in zip(self.traits, rows.by_scale(), strict=True)
        ]
        mixed: Floats = np.logaddexp(
            drawn + np.log1p(-ANYWHERE), np.array(anywhere) + np.log(ANYWHERE)
        )
        return mixed

    @cached_property
    def _other_readers(self) -> list[Forecaster]:
        rng = np.random.default_rng(0)
        asked = [self.forecaster.items[scale.columns] for scale in self.layout.scales]
        shuffled = [rng.permutation(items) for items in asked]
        orders = [it[::-1] for it in asked], shuffled, [it[::-1] for it in shuffled]
        return [self.forecaster.reading(np.concatenate(order)) for order in orders]


def _urns(forecaster: Forecaster, rows: Rows, exponents: Floats) -> list[tuple[Choices, Singles]]:
    """Each point-scale's draws, and each row's log spread relative to the items'."""
    urns = []
    each = zip(rows.layout.scales, forecaster.forecast(rows), exponents.tolist(), strict=True)
    for scale, given, exponent in each:
        order = forecaster.items[scale.columns] - scale.columns.start
        urn = urn_draws(scale, Forecast(*(part.take(order, axis=-2) for part in given)))
        urn.terms[REPEATING, :, 1:] *= (abs(np.diff(order)) == 1)[:, None]
        scores, shares = scale.scores.astype(np.float32), urn.shares[:, 0]
        variance = scores**2 @ shares - (scores @ shares) ** 2 + scale.grain
        log_spread = np.log(variance / given.variance.mean(axis=0)) / 2
        urn.terms[:] *= np.exp(exponent * log_spread)
        urns.append((urn, log_spread))
    return urns


def urn_draws(scale: PointScale, given: Forecast) -> Choices:
    """The draws that empty each row's urn, in the order of the forecast's items."""
    answered, (shares, balls) = given.chosen.sum(axis=0), _left(given.chosen)

    def rest(values: NDArray[np.floating]) -> Singles:
        """The mean over the items still to come."""
        means: Singles = onward(np.multiply(values, answered, dtype=np.float32)) / balls
        return means

    # The urn gives away the total of the answers to come, so the forecast uses that too.
    pull = given.reach / (onward(given.reach**2) + 1e-12)
    miss = given.surprise - pull * onward(given.surprise * given.reach)
    forecast = given.answer - given.spread * miss
    precision = 1 / (given.spread**2 * (1 - pull * given.reach) + scale.grain)
    item_precision = 1 / (given.variance + scale.grain)

    score = scale.scores.astype(np.float32)[:, None, None]
    level = (shares * score).sum(axis=0)
    offset = score - level
    own_spread = np.sqrt((shares[:, 0] * offset[:, 0] ** 2).sum(axis=0) + scale.grain)
    item_pull = given.mean * item_precision
    usual_precision = rest(precision)

    terms = np.zeros((TERMS, *shares.shape), dtype=np.float32)
    # Lying on the forecast's side of the person's level, in their own units and the scale's.
    terms[0] = offset * ((forecast - level) * precision / own_spread)
    terms[8] = terms[0] * own_spread
    # Lying near the forecast.
    terms[1] = -np.log1p((score - forecast) ** 2 * (precision / 4))
    # Lying far from that level: on an item that is harder to forecast than the rest, or on any.
    terms[2] = offset**2 * ((usual_precision - precision) / 2)
    terms[3] = offset**2 * (usual_precision / 2)
    # Being more popular on this item than on the rest: as counted, and as a normal curve has it.
    terms[4] = given.log_shares - rest(given.log_shares)
    terms[5] = score * (item_pull - rest(item_pull))
    terms[5] -= score**2 * ((item_precision - rest(item_precision)) / 2)
    # Being extreme where the forecast is, and repeating the last answer.
    terms[6] = score**2 * (forecast**2 - level**2)
    terms[REPEATING, :, 1:] = given.chosen[:, :-1]
    return Choices(given.chosen, shares, terms)


def _left(chosen: Singles) -> tuple[Singles, Singles]:
    """Each option's share of the balls left in the urn at each item, and their number."""
    left = onward(chosen)
    left += left.sum(axis=0) == 0  # any will do after the last answer
    balls = left.sum(axis=0)
    return left / balls, balls
