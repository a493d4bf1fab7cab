"""Whether single codes behave as options do: a higher one goes with a higher score on the rest."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from mixbias.arrays import Bools, Floats
from mixbias.survey.correlations import deviations

CHI_SQUARED_AT_1_PERCENT = 6.63
ROUNDING_VARIANCE = 1 / 12
EM_STEPS = 20


def end_z(answers: Floats, reverse: Bools, code: int) -> float:
    """Return by how many standard errors those who gave a code score higher on their other answers.

    For the highest option this is large. For "don't know" it is about standard normal, however
    often each person says so, since nobody counts twice and the code enters no score.
    """
    signs = np.where(reverse, -1, 1)
    others = np.where(answers == code, np.nan, answers)
    answered = (others > 0).sum(axis=1)
    scores = deviations(others) @ signs / answered.clip(1)
    direction = np.sign((answers == code) @ signs) * (answered > 0)
    return float(direction @ scores / max(scores.std() * np.linalg.norm(direction), 1e-9))


def misordered_items(answers: Floats, reverse: Bools, points: int) -> Bools:
    """Return the items on which the mean rest score does not rise with the code.

    This is the likelihood ratio test of an isotonic regression against free means. Rows are
    weighted, because the random responders who give an item's rare codes would fail it.
    """
    keyed = np.where(reverse, points + 1 - answers, answers)
    centred = deviations(keyed)
    totals, weights = centred.sum(axis=1), _honest_weights(centred, points)
    misordered = np.zeros(len(reverse), bool)
    for item, answered in enumerate((keyed > 0).T):
        codes = keyed[answered, item].astype(np.intp) - 1
        rest, weight = (totals - centred[:, item])[answered], weights[answered]
        counts = np.bincount(codes, weight, points).clip(1e-9)
        means = np.bincount(codes, weight * rest, points) / counts
        variance = weight @ (rest - means[codes]) ** 2 / counts.sum()
        misfit = counts @ (means - isotonic_regression(means, weights=counts).x) ** 2
        misordered[item] = misfit > CHI_SQUARED_AT_1_PERCENT * max(variance, ROUNDING_VARIANCE)
    return misordered


def _honest_weights(centred: Floats, points: int) -> Floats:
    """Fit a mixture of normal and uniform rows, and return each row's probability of the normal."""
    rows, items = centred.shape
    weights, log_uniform = np.full(rows, 0.9), -items * np.log(points)
    for _ in range(EM_STEPS):
        residuals = centred - np.average(centred, axis=0, weights=weights)
        cov = (weights * residuals.T) @ residuals / weights.sum()
        cov += ROUNDING_VARIANCE * np.eye(items)
        distances = np.vecdot(residuals @ np.linalg.inv(cov), residuals)
        log_normal = -(distances + np.linalg.slogdet(2 * np.pi * cov)[1]) / 2
        honest_share = weights.mean().clip(0.5, 0.999)
        weights = expit(log_normal - log_uniform + logit(honest_share)).clip(1e-9)
    return weights
