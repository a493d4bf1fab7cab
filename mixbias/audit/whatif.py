"""How many random responders or straight-liners would produce a result, or erase it."""

from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats
from mixbias.audit.effect import ACCEPTABLE_RELIABILITY, Label
from mixbias.audit.scores import scale_score
from mixbias.bias import bias_of
from mixbias.populations import (
    Empirical,
    Moments,
    Population,
    StraightLining,
    UndefinedError,
    Uniform,
)
from mixbias.statistics import NAMED, RatioStatistic
from mixbias.survey import Survey

NO_VARIANCE = 1e-10  # on the scale of the answers, anything less is rounding noise
RESPONDERS = {"random": Uniform, "straight-lining": StraightLining}


class WhatIf(NamedTuple):
    """Shares of such responders in a sample; NaN where no share short of everyone would do.

    `to_produce` gives the observed value when the honest answers are unrelated to each other.
    `to_erase` takes the corrected alpha down to .70, or the corrected correlation to 0.
    """

    statistic: str
    scale: str
    other: str
    responders: str
    to_produce: float
    to_erase: float


def what_if(survey: Survey, honest: Floats, observed: dict[Label, float]) -> list[WhatIf]:
    """Both shares for each alpha and Pearson correlation, which follow exactly from moments."""
    keyed = {name: survey.keyed(name) for name in survey.scales}
    scores = {name: scale_score(answers) for name, answers in keyed.items()}
    keyings = {name: _keying(survey, name) for name in survey.scales}
    responders = [make(survey.points) for make in RESPONDERS.values()]
    raw_moments = [(raw.mean, raw.cov) for raw in responders]
    rows = []
    for label, value in observed.items():
        if not isinstance(NAMED.get(label.statistic), RatioStatistic) or np.isnan(value):
            continue
        if not label.between_scales:
            answers, (slope, offset) = keyed[label.scale], keyings[label.scale]
        else:
            answers = np.column_stack([scores[name] for name in label.pair])
            parts = zip(*(keyings[name] for name in label.pair), strict=True)
            slope, offset = (np.array([each.mean(axis=0) for each in part]) for part in parts)
        valid = Empirical(answers, honest)
        for name, (raw_mean, raw_cov) in zip(RESPONDERS, raw_moments, strict=True):
            cov = slope @ raw_cov @ slope.T
            cov[np.abs(cov) < NO_VARIANCE] = 0  # a straight-liner's score on a balanced scale
            contaminant = Moments(slope @ raw_mean + offset, cov)
            try:
                shares = _shares(
                    label, valid.complete() if label.between_scales else valid, contaminant, value
                )
            except UndefinedError:
                continue
            rows.append(WhatIf(label.statistic, *label.pair, name, *shares))
    return rows


def _keying(survey: Survey, scale: str) -> tuple[Floats, Floats]:
    """The slope (scale's items, all items) and offset that turn raw answers into keyed ones."""
    items = len(survey.items)
    offset = survey.keyed(scale, np.zeros(items))
    return (survey.keyed(scale, np.eye(items)) - offset).T, offset


def _shares(
    label: Label, valid: Population, contaminant: Population, observed: float
) -> tuple[float, float]:
    statistic = NAMED[label.statistic]
    unrelated = Moments(valid.mean, np.diag(np.diag(valid.cov)))
    curve = bias_of(statistic, valid, contaminant)
    to_produce = bias_of(statistic, unrelated, contaminant).share_reaching(observed)
    if label.between_scales:
        to_erase = curve.share_reaching(0)
    elif curve.baseline >= ACCEPTABLE_RELIABILITY:
        to_erase = curve.share_reaching(ACCEPTABLE_RELIABILITY)
    else:
        to_erase = None
    return _short_of_everyone(to_produce), _short_of_everyone(to_erase)


def _short_of_everyone(share: float | None) -> float:
    return np.nan if share is None or share > 0.999 else share
