"""When a sample cannot tell careless rows from honest ones."""

import numpy as np

from mixbias.arrays import Floats
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.order import TERMS, USUAL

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


def order_gain(log_order: Floats) -> float:
    """How much log likelihood an honest order for some of the rows can add to a blind one."""
    honest = np.linspace(0.01, 0.99, 15)[:, None]
    gains = np.logaddexp(np.log1p(-honest), np.log(honest) + log_order[USUAL])
    return float(gains.sum(axis=1).max())
