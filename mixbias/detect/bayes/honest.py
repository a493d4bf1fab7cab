"""The chance that an honest person gives a row of answers.

It is a product over the items of the chance of each answer given those before it. That chance is
a softmax over the options of a few weighted terms, so it sums to one whatever the gaps.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.layout import GAP, Codes, Layout, Singles
from mixbias.detect.bayes.normal import Normal

# Each term's weight before any data are seen: round numbers near those of real questionnaires.
USUAL_WEIGHTS = {
    "how often the option is chosen on this item": 0.8,
    "nearness to the forecast from earlier answers": 0.6,
    "distance from the item's mean, which the first two both count": 0.45,
    "nearness to the forecast, for a person who has been predictable": 0.3,
    "the person's taste for this option and its mirror image": 0.25,
    "how often the person has used this option": 0.15,
    "the option was the previous answer": 0.0,
    "an extreme option where the forecast is extreme": 0.7,
    "an extreme option": 0.0,
    "the person's taste for extreme options": 0.6,
}
USUAL = np.array(list(USUAL_WEIGHTS.values()))
STIFFNESS = 25.0  # the prior precision of each weight
LAPSE = 0.004  # how often an honest answer is a slip, on any option
PATIENCE = 10.0  # answers before a person's own style counts as much as everyone's


@dataclass(frozen=True)
class Honest:
    """One `Normal` per fold, and one row of term weights per point-scale.

    An erratic person's forecasts lose precision, down to `least_steady` times the usual.
    """

    layout: Layout
    normals: list[Normal]
    weights: Floats
    least_steady: float

    @classmethod
    def usual(cls, layout: Layout, normals: list[Normal], least_steady: float) -> Self:
        return cls(layout, normals, np.tile(USUAL, (len(layout.scales), 1)), least_steady)

    def log_chances(self, codes: Codes, folds: Ints) -> Floats:
        """The log chance of each answer in (rows, versions, items), and 0 in the gaps."""
        logs = np.empty(codes.shape[::-1])
        scales = zip(self.layout.scales, self.weights, self._terms(codes, folds), strict=True)
        for scale, weights, (chosen, terms) in scales:
            logits = np.zeros_like(chosen)
            for weight, term in zip(weights.tolist(), terms, strict=True):
                logits += weight * term
            chances = np.exp((_log_softmax(logits) * chosen).sum(axis=0))
            logs[scale.columns] = np.log((1 - LAPSE) * chances + LAPSE / scale.options)
        return np.where(codes == GAP, 0.0, logs.T)

    def refitted(self, codes: Codes, folds: Ints, trust: Floats) -> Self:
        """The model after a Newton step on the term weights, with rows weighted by `trust`."""
        scales = zip(self.weights, self._terms(codes[:, None], folds), strict=True)
        weights = [
            _newton_step(old, np.stack(np.broadcast_arrays(*terms)), chosen, trust)
            for old, (chosen, terms) in scales
        ]
        return replace(self, weights=np.array(weights))

    def _terms(self, codes: Codes, folds: Ints) -> list[tuple[Singles, list[Singles]]]:
        """Per point-scale, the chosen options and the terms: (options, items, versions, rows)."""
        positions, gaps = self.layout.positions(codes), codes[:, 0] == GAP
        forecasts, variances = np.empty(codes.shape), np.empty(gaps.shape)
        for fold in np.unique(folds):
            rows, normal = folds == fold, self.normals[fold]
            forecasts[rows], variances[rows] = normal.forecast(positions[rows], gaps[rows])
        forecast, variance = _rows_last(forecasts), _rows_last(variances[:, None])
        answered = _rows_last(1.0 - gaps[:, None])
        mean = _by_fold([normal.mean for normal in self.normals], folds)
        spread = _by_fold([normal.covariance.diagonal() for normal in self.normals], folds)
        seen = _before(answered) + PATIENCE
        misses = _rows_last((positions - forecasts) ** 2 / variances[:, None])
        surprise = _before(misses) + PATIENCE
        steadiness = np.maximum(seen / surprise, self.least_steady) - 1

        scales, extremity = [], np.zeros_like(forecast)
        for number, scale in enumerate(self.layout.scales):
            own, option = scale.columns, scale.positions.astype(np.float32)[:, None, None, None]
            grain = (2 / (scale.options - 1)) ** 2 / 12  # the variance that rounding adds
            shares = _by_fold([normal.log_shares[number] for normal in self.normals], folds)
            near = (option - forecast[own]) ** 2 * (-0.5 / (variance[own] + grain))
            far = (option - mean[own]) ** 2 * (0.5 / (spread[own] + grain))
            # Style is what the person chose beyond what these three terms lead us to expect.
            chosen = scale.chosen(codes.T)
            expected = np.exp(_log_softmax(shares + near + far)) * answered[own]
            extreme = option**2
            extremity[own] = ((chosen - expected) * extreme).sum(axis=0)
            terms = [shares, near, far, near * steadiness[own], *_habits(chosen, expected)]
            scales.append((chosen, [*terms, extreme * forecast[own] ** 2, extreme]))

        extremity = 4 * _before(extremity) / seen  # pooled over the point-scales
        for scale, (_, terms) in zip(self.layout.scales, scales, strict=True):
            terms.append(terms[-1] * extremity[scale.columns])
        return scales


def _habits(chosen: Singles, expected: Singles) -> list[Singles]:
    """The terms for a person's taste for each option, their use of it, and their last answer."""
    used, due, prior = _before(chosen), _before(expected), PATIENCE / len(chosen)
    previous = np.zeros_like(chosen)
    previous[:, 1:] = chosen[:, :-1]
    taste = np.log((used + used[::-1] + prior) / (due + due[::-1] + prior))
    return [taste, np.log(used + 0.5), previous]


def _newton_step(weights: Floats, terms: Singles, chosen: Singles, trust: Floats) -> Floats:
    """Raise the penalized log chance of `chosen`, halving the step until it does rise."""
    cells = (chosen.sum(axis=0) * trust).astype(np.float32)
    flat = terms.reshape(len(terms), -1)

    def judge(trial: Floats) -> tuple[Singles, float]:
        logs = _log_softmax((trial.astype(np.float32) @ flat).reshape(chosen.shape))
        penalty = STIFFNESS / 2 * ((trial - USUAL) ** 2).sum()
        return logs, float((logs * chosen * cells).sum(dtype=float) - penalty)

    logs, fit = judge(weights)
    chances = np.exp(logs)
    slope = flat @ ((chosen - chances) * cells).ravel() - STIFFNESS * (weights - USUAL)
    centred = terms - np.einsum("to...,o...->t...", terms, chances)[:, None]
    root = (centred * np.sqrt(chances * cells)).reshape(flat.shape)
    step = np.linalg.solve(root @ root.T + STIFFNESS * np.eye(len(root)), slope)
    trials = (weights + step / 2**halvings for halvings in range(6))
    return next((trial for trial in trials if judge(trial)[1] >= fit), weights)


def _log_softmax(logits: Singles) -> Singles:
    """Over the first axis. SciPy's takes three times as long on these shapes."""
    shifted: Singles = logits - logits.max(axis=0)
    shifted -= np.log(np.exp(shifted).sum(axis=0))
    return shifted


def _before(values: Singles) -> Singles:
    """Sums over the earlier items of (..., items, versions, rows)."""
    sums = np.zeros_like(values)
    for item in range(1, values.shape[-3]):  # faster than cumsum, which is not vectorized
        np.add(sums[..., item - 1, :, :], values[..., item - 1, :, :], out=sums[..., item, :, :])
    return sums


def _rows_last(values: Floats) -> Singles:
    return np.ascontiguousarray(values.T, dtype=np.float32)


def _by_fold(values: list[Floats], folds: Ints) -> Singles:
    """(..., 1, rows) copies of each row's fold's values."""
    return np.stack(values, axis=-1, dtype=np.float32)[..., None, :].take(folds, axis=-1)
