"""Each statistic as observed and as corrected, with the bias's interval, curve and verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np

from mixbias.arrays import Floats, Progress
from mixbias.audit.measures import Label, weighted_statistics
from mixbias.detect import PosteriorResult
from mixbias.survey import Survey
from mixbias.threads import batches

Key = TypeVar("Key")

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
    curve: Floats = field(repr=False)  # the statistic at each of `curve_shares`
    by_strength: bool = False  # whether -.4 is more than -.2, as for a correlation
    conclusive: bool = True

    @property
    def bias(self) -> float:
        return self.observed - self.corrected

    @property
    def verdict(self) -> str:
        if not self.conclusive and np.isfinite(self.observed):
            return "cannot tell"
        if np.isnan([self.bias, self.low, self.high]).any():
            return "undefined"
        if not (self.low > NEGLIGIBLE or self.high < -NEGLIGIBLE):
            return "no clear change"
        stronger = -1 if self.by_strength and self.observed < 0 else 1
        return "inflated" if stronger * self.bias > 0 else "deflated"


def curve_shares(share: float) -> Floats:
    """The shares at which curves are shown: well past the estimated one."""
    return np.linspace(0, min(1, max(0.5, 1.5 * share)), CURVE_POINTS)


def random_weights(detection: PosteriorResult) -> Floats:
    """Each row's probability of being random. For a row too short to judge, it is the share."""
    return np.where(detection.judged, detection.probability, detection.share)


def effects(
    survey: Survey, detection: PosteriorResult, rng: np.random.Generator, progress: Progress | None
) -> dict[Label, Effect]:
    """Correct each of the statistics that an audit reports."""
    if not survey.scales:
        return {}
    found = effects_of(partial(weighted_statistics, survey), detection, rng, progress)
    return {label: replace(it, by_strength=label.between_scales) for label, it in found.items()}


def effects_of(
    measure: Callable[[Floats], dict[Key, Floats]],
    detection: PosteriorResult,
    rng: np.random.Generator,
    progress: Progress | None = None,
) -> dict[Key, Effect]:
    """Correct what `measure(weights)` returns, by counting a row as much as it is likely honest.

    Dropping flagged rows would also drop the honest people who least fit the pattern, and keep
    the random rows that best do, which biases the statistic anew. Weighting does neither.
    """
    everyone = np.ones((len(detection.probability), 1))
    if not detection.conclusive:
        curve = np.full(CURVE_POINTS, np.nan)
        return {
            key: Effect(float(observed), np.nan, np.nan, np.nan, curve, conclusive=False)
            for key, (observed,) in measure(everyone).items()
        }
    random = random_weights(detection)
    values = measure(np.column_stack([everyone, 1 - random, _mixtures(random, detection.share)]))
    resampled, done = [], 0
    for weights in _resamples(detection, rng):
        resampled.append(measure(weights.reshape(len(weights), -1)))
        done += weights.shape[-1]
        if progress:
            progress(done, RESAMPLES)
    found = {}
    for key, (observed, corrected, *shown) in values.items():
        biases = [np.subtract(*part[key].reshape(2, -1)) for part in resampled]
        low, high = _interval(np.concatenate(biases))
        bias = observed - corrected
        numbers = observed, corrected, np.minimum(low, bias), np.maximum(high, bias)
        observed, corrected, low, high = map(float, numbers)
        found[key] = Effect(observed, corrected, low, high, np.array(shown))
    return found


def _mixtures(random: Floats, share: float) -> Floats:
    """Weights (rows, shares) that mix the honest and the random rows in other proportions."""
    parts = np.column_stack([1 - random, random])
    shares = curve_shares(share)
    weights: Floats = parts / np.maximum(parts.mean(axis=0), 1e-300) @ [1 - shares, shares]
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
        random = np.where(detection.judged, detection.draws(count, rng), detection.share)
        weights[:, 1] = weights[:, 0] * (1 - random.T)
        yield weights


def _interval(biases: Floats) -> tuple[float, float]:
    """Percentiles that count an undefined resample as beyond both ends."""
    beyond = round(len(biases) * (1 - LEVEL) / 2) - int(np.isnan(biases).sum())
    ordered = np.sort(biases[np.isfinite(biases)])
    return (ordered[beyond - 1], ordered[-beyond]) if beyond > 0 else (np.nan, np.nan)
