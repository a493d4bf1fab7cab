"""When a sample cannot tell careless rows from honest ones."""

from dataclasses import replace

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference.selection import DECISIVE
from mixbias.detect.bayes.models.order import TERMS, USUAL, OrderModel

FEWEST_ROWS = 10
FEWEST_ANSWERS = 10  # a row, on average; with fewer, some honest people match any kind
WIDEST = 0.2  # how far from its estimate the share may lie in a sample that can tell

FEW_ROWS = "The sample is too short to tell: too few rows have enough answers that vary."
FEW_ANSWERS = (
    f"The questionnaire is too short to tell: it takes {FEWEST_ANSWERS} answers a row, on items "
    "that vary."
)
NO_PATTERN = (
    "The questionnaire is too short or too uniform to tell, or nearly everyone answered at random: "
    "the order of the answers shows too little of an honest pattern."
)
NO_FIT = "It is not possible to tell: the model's fit did not converge."
OFF_SCALE = (
    "It is not possible to tell: the {end} option of the {points}-point items does not behave like "
    'an end of the scale. If it means "don\'t know" or "does not apply", declare it as missing.'
)


def long_enough(rows: Rows) -> bool:
    return bool((rows.codes != GAP).sum(axis=1).mean().round() >= FEWEST_ANSWERS)


def caveat(rows: Rows, gain: float, share: float, plausible: Floats, converged: bool) -> str:
    """Why the sample cannot tell, given its `order_gain` and random share; empty if it can."""
    if not long_enough(rows):
        return FEW_ANSWERS
    ends = np.quantile(plausible, [0.025, 0.975])
    schwarz_price = TERMS * len(rows.layout.scales) * np.log(len(rows)) / 2
    if abs(ends - share).max() > WIDEST or gain <= schwarz_price:
        return NO_PATTERN
    return "" if converged else NO_FIT


def off_scale(order: OrderModel, rows: Rows, suspected: Bools) -> str:
    """The caveat if an end option, such as "don't know", is what makes some rows look random.

    Leaving it out then adds decisively to the order that they show, and that the sample shows.
    Random rows show none either way, and leaving out a true end loses some.
    """
    if not suspected.any():
        return ""
    with_ends = order.log_evidence(rows, orders=1)
    total = with_ends.sum(axis=0)
    for end, codes in {"highest": rows.layout.options - 1, "lowest": 0}.items():
        hidden = replace(rows, codes=np.where(rows.codes == codes, GAP, rows.codes))
        changes = order.log_evidence(hidden, orders=1) - with_ends
        for scale, without in zip(rows.layout.scales, total + changes, strict=True):
            own = order_gain(without[:, suspected]) - order_gain(total[:, suspected])
            if min(own, order_gain(without) - order_gain(total)) > np.log(DECISIVE):
                return OFF_SCALE.format(end=end, points=len(scale.steps))
    return ""


def order_gain(log_order: Floats) -> float:
    """How much log likelihood an honest order for some of the rows can add to a blind one."""
    honest = np.linspace(0.01, 0.99, 15)[:, None]
    gains = np.logaddexp(np.log1p(-honest), np.log(honest) + log_order[USUAL])
    return float(gains.sum(axis=1).max())
