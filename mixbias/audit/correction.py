"""From statistics and weightings to each statistic's values, intervals and verdict."""

from collections.abc import Iterator, Sequence
from operator import methodcaller

import numpy as np

from mixbias.arrays import Floats, Progress
from mixbias.audit.effect import Effect, Label
from mixbias.audit.measures import Measure
from mixbias.audit.support import (
    FEWEST_FOR_A_RELATION,
    FEWEST_FOR_AN_INTERVAL,
    support,
    why_undefined,
)
from mixbias.audit.weighting import (
    CLEANED,
    CORRECTED,
    OBSERVED,
    OWN_HONEST,
    RESAMPLES,
    SAMPLES,
    Weighting,
)
from mixbias.threads import in_threads, one_blas_thread

LEVEL = 0.95
WHEN = "", " after cleaning", " among the honest"
ROUNDING = 1e-9  # when no row is in doubt the bias is one number, up to the rounding of its sums


def effects(
    measures: Sequence[Measure], weighting: Weighting, seed: int, progress: Progress | None = None
) -> dict[Label, Effect]:
    """Correct every statistic of `measures`. One seed gives all of them the same resamples."""
    if not measures:
        return {}
    blocks: list[list[Floats]] = [[] for _ in measures]
    done = 0
    with one_blas_thread() as workers:
        for weights in weighting.resamples(np.random.default_rng([seed, 1])):
            measured = methodcaller("values", weights.reshape(len(weights), -1))
            found = in_threads(measured, measures, min(workers, len(measures)))
            for values, own in zip(found, blocks, strict=True):
                own.append(values.reshape(-1, *weights.shape[1:]))
            done += weights.shape[-1]
            if progress:
                progress(done, RESAMPLES)
    shown = np.column_stack([weighting.samples, weighting.mixtures])
    return dict(
        effect
        for measure, own in zip(measures, blocks, strict=True)
        for effect in _effects(measure, weighting, measure.values(shown), np.concatenate(own, -1))
    )


def _effects(
    measure: Measure, weighting: Weighting, shown: Floats, resampled: Floats
) -> Iterator[tuple[Label, Effect]]:
    """`shown` (labels, ...) has the three samples' values and the curve; `resampled` is
    (labels, 4, resamples), as `Weighting.resamples` orders them."""
    conclusive = weighting.detection.conclusive
    supports = [support(measure, *it) for it in zip(weighting.samples.T, WHEN, strict=True)]
    fewest = np.array([it.fewest for it in supports])
    values, curves = shown[:, : len(SAMPLES)], shown[:, len(SAMPLES) :]
    values[~np.isfinite(values)] = np.nan
    relations = np.array([label.is_relation for label in measure.labels])
    values[np.outer(relations, fewest < FEWEST_FOR_A_RELATION)] = np.nan
    # Tiny weights on careless rows can give a value to what the honest rows leave undefined.
    values[np.isnan(resampled[:, OWN_HONEST]).mean(axis=1) > 0.5, CORRECTED] = np.nan
    if not conclusive:
        values[:, CORRECTED] = np.nan

    # Each interval holds its value. The bias's comes from one round the corrected value.
    centres = [OBSERVED, CLEANED, CORRECTED, CORRECTED]
    ends = _intervals(resampled)
    ends[:, fewest[centres] < FEWEST_FOR_AN_INTERVAL] = np.nan
    lows = np.minimum(ends[..., 0], values[:, centres])
    highs = np.maximum(ends[..., 1], values[:, centres])

    problem = next((it.problem for it in supports if it.problem), "")
    given = slice(len(SAMPLES) if conclusive else CORRECTED)
    for place, label in enumerate(measure.labels):
        observed, cleaned, corrected = values[place].tolist()
        low, high = lows[place].tolist(), highs[place].tolist()
        unit, note = measure.units.get(label, 1), measure.notes.get(label, "")
        # Too few people explain a missing interval, but not always a missing value.
        explained = note or (problem and (label.is_relation or np.isfinite(observed)))
        if not explained:
            note = _why(label, values[place, given], lows[place, given])
        yield label, Effect(
            observed=observed, observed_low=low[OBSERVED], observed_high=high[OBSERVED],
            cleaned=cleaned, cleaned_low=low[CLEANED], cleaned_high=high[CLEANED],
            corrected=corrected, corrected_low=low[CORRECTED], corrected_high=high[CORRECTED],
            low=observed - high[OWN_HONEST] - ROUNDING * unit,
            high=observed - low[OWN_HONEST] + ROUNDING * unit,
            n=round(supports[OBSERVED].n), cleaned_n=round(supports[CLEANED].n),
            corrected_n=supports[CORRECTED].n if conclusive else np.nan,
            note=f"{problem} {note}".strip(), conclusive=conclusive,
            unit=unit, curve=curves[place],
        )  # fmt: skip


def _why(label: Label, values: Floats, lows: Floats) -> str:
    if np.isnan(values).any():
        return why_undefined(label, WHEN[np.isnan(values).argmax()] or " in this sample")
    if np.isnan(lows).any():
        return why_undefined(label, " in too many resamples for an interval")
    return ""


def _intervals(resampled: Floats) -> Floats:
    """Percentiles (..., 2) along the last axis, with an undefined resample beyond both ends."""
    beyond = round(resampled.shape[-1] * (1 - LEVEL) / 2) - 1
    defined = np.isfinite(resampled)
    low = np.partition(np.where(defined, resampled, -np.inf), beyond)[..., beyond]
    high = -np.partition(np.where(defined, -resampled, -np.inf), beyond)[..., beyond]
    return np.where(np.isfinite(low)[..., None], np.stack([low, high], axis=-1), np.nan)
