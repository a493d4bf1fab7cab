"""The probability of each answer given those before it, for honest people and for random ones."""

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.data.layout import PointScale, Singles
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.choices import Choices, onward
from mixbias.detect.bayes.models.forecasts import Forecast, Forecaster
from mixbias.detect.bayes.models.kinds import SLIP, option_shares
from mixbias.populations import Binomial, Uniform

TAILS = ("uniform", "binomial", "favourite", "straight")  # how people answer after giving up
FAVOURITE, STRAIGHT = TAILS.index("favourite"), TAILS.index("straight")
TERMS = 10


def log_factors(
    forecaster: Forecaster, coefficients: Floats, opposed: Bools, rows: Rows
) -> tuple[Floats, Floats]:
    """Log Bayes factors (tails, rows, items as shown) for answering at random from each item on.

    With them comes each whole row's log probability, if honest.
    """
    logs = np.empty((len(TAILS) + 3, *rows.codes.shape))
    each = np.arange(len(rows))[:, None]
    places = np.argsort(rows.sequence, axis=1)[each, rows.within_scales]
    parts = zip(rows.layout.scales, next_answers(forecaster, rows), coefficients, strict=True)
    for scale, choices, weights in parts:
        tails = _tails(scale, choices.chosen)
        # Honest people choose by the forecast: among all options, among the few that they have
        # used so far, or among the favourites of the rest of the questionnaire.
        shares = np.array([choices.shares, _urn(_before(choices.chosen), SLIP), tails[FAVOURITE]])
        blind = np.einsum("toir,oir->tir", np.concatenate([tails, shares]), choices.chosen)
        own = np.log(blind, where=blind > 0, out=np.zeros_like(blind))
        own[-3:] += [choices._replace(shares=it).log_ratios(weights)[0] for it in shares]
        logs[:, each, places[:, scale.columns]] = own.mT
    *random, honest, few, favourites = _from_each(logs)
    factors = random - np.maximum(honest, few)
    factors[FAVOURITE] = np.minimum(factors[FAVOURITE], random[FAVOURITE] - favourites)
    # One answer to items that point one way is coherent, so the run must span opposed items.
    spanned = _from_each(1.0 * opposed[rows.sequence])
    coherent = spanned[each[:, 0], factors[STRAIGHT].argmax(axis=1)] < 2
    factors[STRAIGHT, coherent] = -np.inf
    return factors, honest[:, 0]


def _from_each(logs: Floats) -> Floats:
    """Sums from each item to the last."""
    return logs[..., ::-1].cumsum(axis=-1)[..., ::-1]


def next_answers(forecaster: Forecaster, rows: Rows) -> list[Choices]:
    """An honest person's choices on each point-scale, with its items in the order shown."""
    forecasts = forecaster.forecast(rows, None if rows.shown is None else rows.sequence)
    found = []
    for scale, given in zip(rows.layout.scales, forecasts, strict=True):
        if rows.shown is not None:
            own = rows.within_scales[:, scale.columns].T - scale.columns.start
            cells = own * len(rows) + np.arange(len(rows))
            given = Forecast(*(it.reshape(*it.shape[:-2], -1).take(cells, axis=-1) for it in given))
        found.append(_next_answer(scale, given))
    return found


def _next_answer(scale: PointScale, given: Forecast) -> Choices:
    score = scale.scores.astype(np.float32)[:, None, None]
    forecast = given.answer - given.spread * given.surprise
    miss = (score - forecast) ** 2 / (given.spread**2 + scale.grain)
    used, due = _before(given.chosen), _before(np.exp(given.log_shares) * given.chosen.sum(axis=0))
    steadiness = (used.sum(axis=0) + scale.options) / (_before(given.surprise**2) + scale.options)

    terms = np.zeros((TERMS, *used.shape), dtype=np.float32)
    # Lying near the forecast: by a normal curve, a t curve, and a t of the person's own width.
    terms[0] = miss / -2
    terms[1] = -np.log1p(miss / 4)
    terms[2] = -np.log1p(miss * (steadiness / 4))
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
    tails[FAVOURITE], tails[STRAIGHT] = _urn(later, 1), _urn(later, SLIP)
    return tails


def _urn(counts: Singles, prior: float) -> Singles:
    shares: Singles = (counts + prior) / (counts.sum(axis=0) + prior * len(counts))
    return shares


def _before(values: Singles) -> Singles:
    """Sums over the earlier items of (..., items, rows)."""
    sums: Singles = onward(values[..., ::-1, :])[..., ::-1, :] - values
    return sums
