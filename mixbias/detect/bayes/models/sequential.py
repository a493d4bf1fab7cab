"""The probability of each answer given those before it, for honest people and for random ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.data.layout import PointScale, Singles
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.choices import Choices, onward
from mixbias.detect.bayes.models.forecasts import Forecast, Forecaster
from mixbias.detect.bayes.models.kinds import SLIP, option_shares
from mixbias.detect.bayes.models.order import urn_draws
from mixbias.populations import Binomial, Uniform

TAILS = ("uniform", "binomial", "favourite", "straight")  # how people answer after giving up
FAVOURITE, STRAIGHT = TAILS.index("favourite"), TAILS.index("straight")
TERMS = 10


@dataclass(frozen=True)
class Sequential:
    """Forecasts in the order shown, with the coefficients (point-scales, terms) of two choices."""

    forecaster: Forecaster
    next_answer: Floats  # among all options
    urn: Floats  # among the answers that the row has yet to give, as in `order`
    opposed: Ints  # (pairs, 2) items of opposite meaning

    def refitted(self, forecaster: Forecaster, rows: Rows, weights: Floats) -> Self:
        model = replace(self, forecaster=forecaster.reading(np.argsort(rows.layout.items)))
        few, next_answer, urn = rows.few, self.next_answer.copy(), self.urn.copy()
        for number, (scale, given) in enumerate(model._forecasts(rows[few])):
            next_answer[number] = _next_answer(scale, given).fit(next_answer[number], weights[few])
            urn[number] = urn_draws(scale, given).fit(urn[number], weights[few])
        return replace(model, next_answer=next_answer, urn=urn)

    def log_factors(self, rows: Rows) -> tuple[Floats, Floats, Floats]:
        """What the answers from each item on show, with the items as shown.

        Returns their log Bayes factors (tails, rows, items) for being random, their order evidence
        (rows, items), and each whole row's log probability if honest.
        """
        logs = np.empty((len(TAILS) + 3, *rows.codes.shape))
        each = np.arange(len(rows))[:, None]
        positions = np.argsort(rows.sequence, axis=1)
        places = positions[each, rows.within_scales]
        for number, (scale, given) in enumerate(self._forecasts(rows)):
            choices, weights = _next_answer(scale, given), self.next_answer[number]
            # Honest people choose among all options, or among the few that they have used so far.
            honest = [choices.shares, _polya(_before(given.chosen), SLIP)]
            shares = [*_tails(scale, given.chosen), *honest]
            blind = np.einsum("toir,oir->tir", shares, given.chosen)
            own = np.log(blind, where=blind > 0, out=np.zeros_like(blind))
            own[-2:] += [choices._replace(shares=it).log_ratios(weights)[0] for it in honest]
            order = urn_draws(scale, given).log_ratios(self.urn[number])
            logs[:, each, places[:, scale.columns]] = np.concatenate([own, order]).mT
        *random, any_option, few, order = _from_each(logs)
        factors = random - np.maximum(any_option, few)

        # One answer to items that point one way is coherent, so a run must span opposed items.
        orders = positions[:1] if rows.shown is None else positions
        latest = orders[:, self.opposed].min(axis=2).max(axis=1, initial=-1)
        factors[STRAIGHT, factors[STRAIGHT].argmax(axis=1) > latest] = -np.inf
        return factors, order, any_option[:, 0]

    def _forecasts(self, rows: Rows) -> Iterator[tuple[PointScale, Forecast]]:
        """One for each point-scale, with its items in the order shown."""
        forecasts = self.forecaster.forecast(rows, None if rows.shown is None else rows.sequence)
        for scale, given in zip(rows.layout.scales, forecasts, strict=True):
            if rows.shown is not None:
                own = rows.within_scales[:, scale.columns].T - scale.columns.start
                cells = own * len(rows) + np.arange(len(rows))
                flat = (part.reshape(*part.shape[:-2], -1) for part in given)
                given = Forecast(*(part.take(cells, axis=-1) for part in flat))
            yield scale, given


def _from_each(logs: Floats) -> Floats:
    """Sums from each item to the last."""
    return logs[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _next_answer(scale: PointScale, given: Forecast) -> Choices:
    score = scale.scores.astype(np.float32)[:, None, None]
    forecast = given.answer - given.spread * given.surprise
    miss = (score - forecast) ** 2 / (given.spread**2 + scale.grain)
    used, due = _before(given.chosen), _before(np.exp(given.log_shares) * given.chosen.sum(axis=0))
    consistency = (used.sum(axis=0) + scale.options) / (_before(given.surprise**2) + scale.options)

    terms = np.zeros((TERMS, *used.shape), dtype=np.float32)
    # Lying near the forecast: by a normal curve, a t curve, and a t of the person's own width.
    terms[0] = miss / -2
    terms[1] = -np.log1p(miss / 4)
    terms[2] = -np.log1p(miss * (consistency / 4))
    # Being popular on this item: as counted, and as a normal curve has it.
    terms[3] = given.log_shares
    terms[4] = (score - given.mean) ** 2 / ((given.variance + scale.grain) * -2)
    # The person's taste for the option, for it and its mirror image, and their use of it lately.
    terms[5] = np.log((used + 1) / (due + 1))
    terms[6] = np.log((used + used[::-1] + 1) / (due + due[::-1] + 1))
    for item in range(1, used.shape[1]):
        terms[7, :, item] = (terms[7, :, item - 1] + given.chosen[:, item - 1]) / 2
    # Being extreme: anywhere, and where the forecast is.
    terms[8] = score**2
    terms[9] = score**2 * forecast**2
    return Choices(given.chosen, np.full_like(used, 1 / scale.options), terms)


def _tails(scale: PointScale, chosen: Singles) -> Singles:
    """(tails, options, items, rows) probabilities of each answer, given those after it."""
    tails = np.empty((len(TAILS), *chosen.shape), dtype=np.float32)
    tails[0], tails[1] = (option_shares(scale, it)[:, None, None] for it in (Uniform, Binomial))
    # Polya's urn, filled from the last answer back, gives each tail's Dirichlet-multinomial.
    later = onward(chosen) - chosen
    tails[FAVOURITE], tails[STRAIGHT] = _polya(later, 1), _polya(later, SLIP)
    return tails


def _polya(counts: Singles, prior: float) -> Singles:
    shares: Singles = (counts + prior) / (counts.sum(axis=0) + prior * len(counts))
    return shares


def _before(values: Singles) -> Singles:
    """Sums over the earlier items of (..., items, rows)."""
    sums: Singles = onward(values[..., ::-1, :])[..., ::-1, :] - values
    return sums
