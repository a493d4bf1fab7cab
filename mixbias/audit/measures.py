"""The statistics of a survey's scales, under many weightings of the rows at once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mixbias.arrays import Bools, Floats
from mixbias.audit.effect import BETWEEN_SCALES, Label
from mixbias.audit.scores import Scores
from mixbias.populations.covariance import weighted_moments
from mixbias.statistics import NAMED, Statistic, alpha, omega
from mixbias.statistics.moments import CELLS_PER_BATCH
from mixbias.statistics.reliability import item_analysis
from mixbias.threads import batches

MOST_OMEGA_ITEMS = 100


@dataclass(frozen=True, eq=False)
class Measure:
    """Statistics that are computed together, from the same columns.

    Attributes
    ----------
    labels : list of Label
    columns : mapping
        What they read, by name. NaN is a gap.
    values : function
        From weights (rows, weightings) to values (labels, weightings), NaN where undefined.
    counted : (rows,), optional
        For statistics of pairwise covariances, the rows to count as their n. The others rest on
        the rows that have every column.
    units, notes : mapping
        By label: the `Effect.unit` where it is not 1, and what must be said with the value.
    """

    labels: list[Label]
    columns: Mapping[str, Floats]
    values: Callable[[Floats], Floats]
    counted: Bools | None = None
    units: Mapping[Label, float] = field(default_factory=dict)
    notes: Mapping[Label, str] = field(default_factory=dict)


def scale_measures(scores: Scores) -> Iterator[Measure]:
    """Each scale's mean, SD and reliability, and the correlations between scales."""
    for name, score in scores.of_scales.items():
        yield description([Label("mean", name), Label("sd", name)], name, score)
        if len(scores.survey.scales[name].items) > 1:
            yield _reliability(scores, name)
    for first, second in combinations(scores.of_scales, 2):
        pair = {name: scores.of_scales[name] for name in (first, second)}
        labels = [Label(statistic, first, second) for statistic in BETWEEN_SCALES]
        yield Measure(labels, pair, partial(_correlations, *pair.values()))


def spread(values: Floats) -> float:
    """A column's SD as a unit of size, so never zero."""
    present = values[np.isfinite(values)]
    return float(present.std()) if len(present) and np.ptp(present) else 1.0


def in_batches(
    of_moments: Callable[[Floats, Floats], Floats], rows: Floats, weights: Floats
) -> Floats:
    """Apply a function of means and covariances, whose last axis is the weightings."""
    parts = batches(weights.shape[1], rows.shape[1] ** 2, CELLS_PER_BATCH)
    return np.hstack([of_moments(*weighted_moments(rows, weights[:, some])) for some in parts])


def estimator(statistic: Statistic, rows: Floats) -> Callable[[Floats], Floats]:
    """The `Measure.values` of a single statistic."""
    return lambda weights: statistic.estimates(rows, weights)[None]


def description(labels: list[Label], name: str, score: Floats) -> Measure:
    """A score's mean and SD, under those two labels."""

    @np.errstate(all="ignore")
    def values(weights: Floats) -> Floats:
        distinct, tallies = _tallied(score, weights)
        mean, cov = weighted_moments(distinct[:, None], tallies)
        n = tallies.sum(axis=0)
        return np.vstack([mean[0], np.sqrt(cov[0, 0] * n / np.where(n > 1, n - 1, np.nan))])

    return Measure(labels, {name: score}, values, units=dict.fromkeys(labels, spread(score)))


def _correlations(first: Floats, second: Floats, weights: Floats) -> Floats:
    pairs, tallies = _tallied(first + 1j * second, weights)  # One number for two scores.
    cells = np.column_stack([pairs.real, pairs.imag])
    return np.array([NAMED[name].of_rows(cells, tallies) for name in BETWEEN_SCALES])


def _tallied[Score: np.inexact](
    values: NDArray[Score], weights: Floats
) -> tuple[NDArray[Score], Floats]:
    """The distinct scores or pairs, which are far fewer than the rows, and their weights."""
    rows = np.flatnonzero(np.isfinite(values))
    distinct, places = np.unique(values[rows], return_inverse=True)
    summing = csr_array((np.ones(len(rows)), (places, rows)), shape=(len(distinct), len(weights)))
    return distinct, np.asarray(summing @ weights)


def _reliability(scores: Scores, scale: str) -> Measure:
    items, keyed = scores.survey.scales[scale].items, scores.keyed(scale)
    fits = omega.fewest_items <= len(items) <= MOST_OMEGA_ITEMS
    possible = {"item_rest": True, "alpha_without": len(items) > 2, "loading": fits}
    of_items = [statistic for statistic, is_possible in possible.items() if is_possible]
    labels = [Label("alpha", scale), Label("omega", scale)]
    labels += [Label(statistic, scale, item) for statistic in of_items for item in items]

    def of_moments(mean: Floats, cov: Floats) -> Floats:
        found = dict(zip(("item_rest", "alpha_without"), item_analysis(cov), strict=True))
        total = np.full(mean.shape[1], np.nan)
        if fits:
            total, found["loading"] = omega.with_loadings(cov)
        return np.vstack([alpha.of_moments(mean, cov), total, *(found[it] for it in of_items)])

    needs = f"The audit gives omega for {omega.fewest_items} to {MOST_OMEGA_ITEMS} items."
    return Measure(
        labels,
        dict(zip(items, keyed.T, strict=True)),
        partial(in_batches, of_moments, keyed),
        counted=np.isfinite(scores.of_scales[scale]),
        notes={} if fits else {labels[1]: needs},
    )
