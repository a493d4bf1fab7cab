"""Which answer an honest person puts on which item, given how often they use each option.

A row's answers are balls in an urn, drawn item by item. A random responder draws blindly. An
honest one draws an option with a weight exp(consistency * eta), where eta says how well the option
suits the item. The ratio of the two probabilities is the row's order evidence. It does not depend
on how common the person's level or style is, and for random responders its mean is exactly 1.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Floats
from mixbias.detect.bayes.data.layout import Layout, PointScale, Singles
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.choices import Choices, onward
from mixbias.detect.bayes.models.forecasts import Forecast, Forecaster

CONSISTENCY = tuple(np.geomspace(0.5, 2, 5).tolist())  # from half the usual to twice
TERMS = 9


@dataclass(frozen=True)
class OrderModel:
    forecaster: Forecaster
    coefficients: Floats  # (point-scales, terms)

    @classmethod
    def fit(cls, forecaster: Forecaster, rows: Rows, weights: Floats, start: Self | None) -> Self:
        coefficients = np.zeros((len(rows.layout.scales), TERMS))
        model = cls(forecaster, coefficients if start is None else start.coefficients)
        return model.refitted(rows, weights)

    def other_orders(self, layout: Layout) -> list[Self]:
        """Models that empty each urn backward, and both ways in one fixed shuffle.

        The last draws from an urn show little, so the mean of several orders' evidence is stronger.
        """
        rng = np.random.default_rng(0)
        asked = [self.forecaster.items[scale.columns] for scale in layout.scales]
        shuffled = [rng.permutation(items) for items in asked]
        orders = [it[::-1] for it in asked], shuffled, [it[::-1] for it in shuffled]
        readers = (self.forecaster.reading(np.concatenate(order)) for order in orders)
        return [replace(self, forecaster=reader) for reader in readers]

    def refitted(self, rows: Rows, weights: Floats) -> Self:
        few = rows.few
        pairs = zip(self._urns(rows[few]), self.coefficients, strict=True)
        return replace(
            self, coefficients=np.array([it.fit(old, weights[few]) for it, old in pairs])
        )

    def log_evidence(self, rows: Rows) -> Floats:
        """(point-scales, consistency, rows) log likelihood ratios of an honest to a blind order."""
        logs = np.empty((len(self.coefficients), len(CONSISTENCY), len(rows)))
        for batch in rows.by_fold():
            pairs = zip(self._urns(rows[batch]), self.coefficients, strict=True)
            logs[..., batch] = [urn.log_ratios(it, CONSISTENCY).sum(axis=1) for urn, it in pairs]
        return logs

    def _urns(self, rows: Rows) -> list[Choices]:
        urns = []
        for scale, given in zip(rows.layout.scales, self.forecaster.forecast(rows), strict=True):
            order = self.forecaster.items[scale.columns] - scale.columns.start
            urns.append(urn_draws(scale, Forecast(*(part.take(order, axis=-2) for part in given))))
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
    terms[7, :, 1:] = given.chosen[:, :-1]
    return Choices(given.chosen, shares, terms)


def _left(chosen: Singles) -> tuple[Singles, Singles]:
    """Each option's share of the balls left in the urn at each item, and their number."""
    left = onward(chosen)
    left += left.sum(axis=0) == 0  # any will do after the last answer
    balls = left.sum(axis=0)
    return left / balls, balls
