"""Each statistic as observed and as corrected, with the bias's interval, curve and verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Floats, Progress
from mixbias.audit.estimators import Label, weighted_statistics
from mixbias.detect import PosteriorResult
from mixbias.survey import Survey
from mixbias.threads import batches

RESAMPLES = 400
CELLS_PER_BLOCK = 2**24
CURVE_POINTS = 21
LEVEL = 0.95
NEGLIGIBLE = 0.005  # less than this is lost in a statistic's usual two decimals


@dataclass(frozen=True)
class Effect:
    """What the random rows did to one statistic. NaN marks what is undefined."""

    observed: float
    corrected: float
    low: float
    high: float
    curve: Floats  # the statistic at each of `curve_shares`
    between_scales: bool = False

    @property
    def bias(self) -> float:
        return self.observed - self.corrected

    @property
    def verdict(self) -> str:
        if np.isnan(self.observed):
            return "undefined"
        if not (self.low > NEGLIGIBLE or self.high < -NEGLIGIBLE):
            return "no clear change"
        # A negative correlation is inflated when it looks stronger than it is.
        stronger = -1 if self.between_scales and self.observed < 0 else 1
        return "inflated" if stronger * self.bias > 0 else "deflated"


def curve_shares(share: float) -> Floats:
    """The shares at which curves are shown: well past the estimated one."""
    return np.linspace(0, min(1, max(0.5, 1.5 * share)), CURVE_POINTS)


def effects(
    survey: Survey, detection: PosteriorResult, rng: np.random.Generator, progress: Progress | None
) -> dict[Label, Effect]:
    """Correct each statistic by counting a row as much as it is likely to be honest.

    Dropping flagged rows would also drop the honest people who least fit the pattern, and keep
    the random rows that best do, which biases the statistic anew. Weighting does neither.
    """
    if not survey.scales:
        return {}
    random = detection.probability
    fixed = np.column_stack([np.ones_like(random), 1 - random, _mixtures(random, detection.share)])
    values = weighted_statistics(survey, fixed)
    resampled, done = [], 0
    for weights in _resamples(detection, rng):
        resampled.append(_biases(survey, weights))
        done += weights.shape[-1]
        if progress:
            progress(done, RESAMPLES)
    found = {}
    for label, (observed, corrected, *curve) in values.items():
        low, high = _interval(np.concatenate([part[label] for part in resampled]))
        bias = observed - corrected
        low, high = np.minimum(low, bias), np.maximum(high, bias)
        found[label] = Effect(observed, corrected, low, high, np.array(curve), label.between_scales)
    return found


def _mixtures(random: Floats, share: float) -> Floats:
    """Weights (rows, shares) that mix the honest and the random rows in other proportions."""
    parts = np.column_stack([1 - random, random]) / np.maximum([1 - share, share], 1e-300)
    shares = curve_shares(share)
    weights: Floats = parts @ np.array([1 - shares, shares])
    return weights


def _resamples(detection: PosteriorResult, rng: np.random.Generator) -> Iterator[Floats]:
    """Blocks of weights (rows, 2, resamples): a bootstrap sample, and its honest rows.

    Who is honest is drawn afresh each time, so that the doubt of detection is included.
    """
    rows = len(detection.probability)
    for batch in batches(RESAMPLES, 2 * rows, CELLS_PER_BLOCK):
        count = batch.stop - batch.start
        weights = np.empty((rows, 2, count))
        picks = rng.integers(rows, size=(rows, count)) * count + np.arange(count)
        weights[:, 0] = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        weights[:, 1] = weights[:, 0] * (1 - detection.draws(count, rng).T)
        yield weights


def _biases(survey: Survey, weights: Floats) -> dict[Label, Floats]:
    values = weighted_statistics(survey, weights.reshape(len(weights), -1))
    return {label: np.subtract(*both.reshape(2, -1)) for label, both in values.items()}


def _interval(biases: Floats) -> tuple[float, float]:
    """Percentiles that count an undefined resample as beyond both ends."""
    beyond = round(len(biases) * (1 - LEVEL) / 2) - int(np.isnan(biases).sum())
    ordered = np.sort(biases[np.isfinite(biases)])
    return (ordered[beyond - 1], ordered[-beyond]) if beyond > 0 else (np.nan, np.nan)
