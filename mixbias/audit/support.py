"""How many people a statistic rests on, and why it may have no value."""

from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats
from mixbias.audit.effect import Label
from mixbias.audit.measures import Measure
from mixbias.statistics import cohens_d, omega
from mixbias.statistics.regression import COLLINEAR
from mixbias.survey.spelling import listed, shown

FEWEST_FOR_A_RELATION = 3  # any two points lie on a line
FEWEST_FOR_AN_INTERVAL = 10
IMPOSSIBLE = "the total score does not vary, or items share so few people that it comes out above 1"
UNDEFINED_WHEN = {
    **dict.fromkeys(["alpha", "alpha_without", "item_rest"], IMPOSSIBLE),
    **dict.fromkeys(["omega", "loading"], omega.undefined_when),
    **dict.fromkeys(["intercept", "slope", "standardized_slope", "r_squared"], COLLINEAR),
    "cohens_d": cohens_d(0, 1).undefined_when,
}


class Support(NamedTuple):
    """For one sample: its n, the fewest who share two columns, and what is amiss, if anything."""

    n: float
    fewest: float
    problem: str


def support(measure: Measure, weights: Floats, when: str = "") -> Support:
    """What the rows with `weights` hold. `when` says which they are, as in " after cleaning"."""
    names, rows = list(measure.columns), np.column_stack(list(measure.columns.values()))
    present = np.isfinite(rows) & (weights > 0)[:, None]
    if measure.counted is None:
        present &= present.all(axis=1, keepdims=True)
    together = (present.T * weights) @ present
    n = float(together[0, 0] if measure.counted is None else weights @ measure.counted)
    fewest = float(together.min())
    lowest = rows.min(axis=0, where=present, initial=np.inf)
    constant = lowest == rows.max(axis=0, where=present, initial=-np.inf)
    problem = ""
    if fewest < FEWEST_FOR_AN_INTERVAL:
        who = {0: "Nobody", 1: "Only one person"}.get(round(fewest), f"Only {fewest:.0f} people")
        first, second = np.unravel_index(together.argmin(), together.shape)
        if measure.counted is None:
            problem = f"{who} can be used{when}."
        elif (answered := together.diagonal()).min() == fewest:
            problem = f"{who} answered {shown(names[answered.argmin()])}{when}."
        else:
            problem = f"{who} answered both {shown(names[first])} and {shown(names[second])}{when}."
    elif constant.any():
        verb = "is" if constant.sum() == 1 else "are"
        problem = f"{listed(np.array(names)[constant].tolist(), 5)} {verb} constant{when}."
    return Support(n, fewest, problem)


def why_undefined(label: Label, when: str) -> str:
    cause = UNDEFINED_WHEN.get(label.statistic)
    return f"It is undefined{when}" + (f", as happens when {cause}." if cause else ".")
