"""How many random responders or straight-liners would produce a result, or erase it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats
from mixbias.audit.estimators import NO_VARIANCE, Label, scale_score
from mixbias.bias import BiasCurve, alpha_bias, pearson_bias
from mixbias.populations import (
    Empirical,
    Moments,
    Population,
    StraightLining,
    UndefinedError,
    Uniform,
)
from mixbias.survey import Survey

ACCEPTABLE_ALPHA = 0.7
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
        if label.statistic not in ("alpha", "pearson") or np.isnan(value):
            continue
        if label.statistic == "alpha":
            answers, (slope, offset) = keyed[label.scale], keyings[label.scale]
        else:
            answers = np.column_stack([scores[name] for name in label[1:]])
            parts = zip(*(keyings[name] for name in label[1:]), strict=True)
            slope, offset = (np.array([each.mean(axis=0) for each in part]) for part in parts)
        valid = Empirical(answers, honest)
        for name, (raw_mean, raw_cov) in zip(RESPONDERS, raw_moments, strict=True):
            cov = slope @ raw_cov @ slope.T
            cov[np.abs(cov) < NO_VARIANCE] = 0  # a straight-liner's score on a balanced scale
            contaminant = Moments(slope @ raw_mean + offset, cov)
            try:
                shares = _shares(label.statistic, valid, contaminant, value)
            except UndefinedError:
                continue
            rows.append(WhatIf(*label, name, *shares))
    return rows


def _keying(survey: Survey, scale: str) -> tuple[Floats, Floats]:
    """The slope (scale's items, all items) and offset that turn raw answers into keyed ones."""
    items = len(survey.items)
    offset = survey.keyed(scale, np.zeros(items))
    return (survey.keyed(scale, np.eye(items)) - offset).T, offset


def _shares(
    statistic: str, valid: Population, contaminant: Population, observed: float
) -> tuple[float, float]:
    bias: Callable[[Population, Population], BiasCurve]
    bias, floor = (alpha_bias, ACCEPTABLE_ALPHA) if statistic == "alpha" else (pearson_bias, 0)
    unrelated = Moments(valid.mean, np.diag(np.diag(valid.cov)))
    curve = bias(valid, contaminant)
    to_produce = bias(unrelated, contaminant).share_reaching(observed)
    to_erase = None if curve.baseline < floor > 0 else curve.share_reaching(floor)
    return _short_of_everyone(to_produce), _short_of_everyone(to_erase)


def _short_of_everyone(share: float | None) -> float:
    return np.nan if share is None or share > 0.999 else share
