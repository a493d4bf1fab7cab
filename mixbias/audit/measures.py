"""Which statistics an audit reports, and their values under many weightings of the rows at once."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mixbias.arrays import Floats
from mixbias.populations.covariance import weighted_moments
from mixbias.statistics import NAMED, alpha
from mixbias.statistics.moments import CELLS_PER_BATCH
from mixbias.statistics.reliability import item_analysis
from mixbias.survey import Survey
from mixbias.threads import batches

BETWEEN_SCALES = ("spearman", "pearson")


class Label(NamedTuple):
    """Which statistic of which scale. `other` is an item or a second scale; for alpha, empty."""

    statistic: str
    scale: str
    other: str = ""

    @property
    def between_scales(self) -> bool:
        return self.statistic in BETWEEN_SCALES


def scale_score(keyed: Floats) -> Floats:
    """The mean of a row's keyed answers, if it has at least half of them."""
    answered = np.isfinite(keyed).sum(axis=1)
    enough = 2 * answered >= keyed.shape[1]
    return np.where(enough, np.nansum(keyed, axis=1) / np.maximum(answered, 1), np.nan)


def scale_table(survey: Survey, scales: Sequence[str]) -> Floats:
    """The keyed items of one scale, or the scores of several."""
    if len(scales) == 1:
        return survey.keyed(scales[0])
    return np.column_stack([scale_score(survey.keyed(name)) for name in scales])


def weighted_statistics(survey: Survey, weights: Floats) -> dict[Label, Floats]:
    """Every statistic of the audit under `weights` (rows, weightings). NaN where undefined."""
    found: dict[Label, Floats] = {}
    scores = {}
    for name, scale in survey.scales.items():
        keyed = survey.keyed(name)
        scores[name] = scale_score(keyed)
        if len(scale.items) > 1:
            found.update(_reliability(name, scale.items, keyed, weights))
    for first, second in combinations(scores, 2):
        cells = _tallied(scores[first], scores[second], weights)
        for name in BETWEEN_SCALES:
            found[Label(name, first, second)] = NAMED[name].of_rows(*cells)
    return found


def _tallied(first: Floats, second: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The distinct pairs of two scores, which are far fewer than the rows, and their weights."""
    rows = np.flatnonzero(np.isfinite(first + second))
    pairs, places = np.unique(first[rows] + 1j * second[rows], return_inverse=True)
    summing = csr_array((np.ones(len(rows)), (places, rows)), shape=(len(pairs), len(weights)))
    return np.column_stack([pairs.real, pairs.imag]), np.asarray(summing @ weights)


def _reliability(
    scale: str, items: tuple[str, ...], keyed: Floats, weights: Floats
) -> Iterator[tuple[Label, Floats]]:
    whole = np.empty(weights.shape[1])
    item_rest, without = np.empty((2, len(items), len(whole)))
    for some in batches(len(whole), len(items) ** 2, CELLS_PER_BATCH):
        mean, cov = weighted_moments(keyed, weights[:, some])
        whole[some] = alpha.of_moments(mean, cov)
        item_rest[:, some], without[:, some] = item_analysis(cov)
    yield Label("alpha", scale), whole
    for place, name in enumerate(items):
        yield Label("item_rest", scale, name), item_rest[place]
        if len(items) > 2:
            yield Label("alpha_without", scale, name), without[place]
