"""A survey's statistics under many weightings of its rows at once.

Weights are (rows, weightings) and count as frequencies, so a weight of 0 drops a row. An
undefined statistic is NaN.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mixbias.arrays import Floats, Ints
from mixbias.bias.formulas import alpha_from_totals
from mixbias.survey import Survey

NO_VARIANCE = 1e-10  # on the scale of the answers, anything less is rounding noise


class Label(NamedTuple):
    """Which statistic of which scale. `other` is an item or a second scale; for alpha, empty."""

    statistic: str
    scale: str
    other: str = ""

    @property
    def between_scales(self) -> bool:
        return self.statistic in ("spearman", "pearson")


def scale_score(keyed: Floats) -> Floats:
    """The mean of a row's keyed answers, if it has at least half of them."""
    answered = np.isfinite(keyed).sum(axis=1, dtype=float)
    return np.where(
        2 * answered >= keyed.shape[1], np.nansum(keyed, 1) / _positive(answered), np.nan
    )


def weighted_statistics(survey: Survey, weights: Floats) -> dict[Label, Floats]:
    """Every statistic of the audit, each with one value per weighting."""
    found: dict[Label, Floats] = {}
    scores = {}
    for name, scale in survey.scales.items():
        keyed = survey.keyed(name)
        scores[name] = scale_score(keyed)
        if len(scale.items) > 1:
            found.update(_reliability(name, scale.items, keyed, weights))
    for first, second in combinations(scores, 2):
        spearman, pearson = correlations(scores[first], scores[second], weights)
        found[Label("spearman", first, second)] = spearman
        found[Label("pearson", first, second)] = pearson
    return found


def _reliability(
    scale: str, items: tuple[str, ...], keyed: Floats, weights: Floats
) -> Iterator[tuple[Label, Floats]]:
    variances, with_total = np.zeros((2, len(items), weights.shape[1]))
    for item, covariances in enumerate(pairwise_covariances(keyed, weights)):
        variances[item] = covariances[0]
        with_total[item] += covariances.sum(axis=0)
        with_total[item + 1 :] += covariances[1:]
    count, total, summed = len(items), with_total.sum(axis=0), variances.sum(axis=0)
    rest = _positive(total - 2 * with_total + variances)
    item_rest = (with_total - variances) / np.sqrt(_positive(variances) * rest)

    yield Label("alpha", scale), alpha_from_totals(count, summed, _positive(total))
    for place, name in enumerate(items):
        yield Label("item_rest", scale, name), item_rest[place]
        if count > 2:
            without = alpha_from_totals(count - 1, summed - variances[place], rest[place])
            yield Label("alpha_without", scale, name), without


def pairwise_covariances(table: Floats, weights: Floats) -> Iterator[Floats]:
    """For each item, its covariances (items, weightings) with itself and the later items.

    Each comes from the rows that answer both items, as in R's psych.
    """
    gaps = np.isnan(table)
    values = np.where(gaps, 0, table).T
    counts, sums = ~gaps.T @ weights, values @ weights
    for item in range(len(values)):
        own, later = values[item], values[item:]
        count, first, second = counts[item:], sums[item], sums[item:]
        # Take out what the rows with a gap in one item of the pair add to the other's sums.
        lacking_own, lacking_later = np.flatnonzero(gaps[:, item]), csr_array(gaps[:, item:].T)
        count = count - ~gaps[lacking_own, item:].T @ weights[lacking_own]
        second = second - later[:, lacking_own] @ weights[lacking_own]
        first = first - (lacking_later * own) @ weights
        products = (later * own) @ weights
        yield (products - first * second / _positive(count)) / _positive(count - 1)


def correlations(first: Floats, second: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Spearman's rho with midranks and Pearson's r, over the rows that have both scores."""
    rows = np.flatnonzero(np.isfinite(first + second))
    xs, x_of_row = np.unique(first[rows], return_inverse=True)
    ys, y_of_row = np.unique(second[rows], return_inverse=True)
    cells, cell_of_row = np.unique(x_of_row * len(ys) + y_of_row, return_inverse=True)
    x_of_cell, y_of_cell = np.divmod(cells, max(len(ys), 1))
    mass = _summing(cell_of_row, rows, len(weights)) @ weights
    mass /= _positive(mass.sum(axis=0))
    each = np.arange(len(cells))
    x_mass, y_mass = (_summing(of, each, len(cells)) @ mass for of in (x_of_cell, y_of_cell))

    def correlation(x: Floats, y: Floats) -> Floats:
        x, y = x - (x_mass * x).sum(axis=0), y - (y_mass * y).sum(axis=0)
        spreads = _positive((x_mass * x * x).sum(axis=0)) * _positive((y_mass * y * y).sum(axis=0))
        covariance: Floats = np.einsum("cw,cw,cw->w", mass, x[x_of_cell], y[y_of_cell])
        return covariance / np.sqrt(spreads)

    midranks = (part.cumsum(axis=0) - part / 2 for part in (x_mass, y_mass))
    return correlation(*midranks), correlation(xs[:, None], ys[:, None])


def _summing(groups: Ints, members: Ints, size: int) -> csr_array:
    """The matrix that adds up each group's members, out of `size` rows."""
    shape = int(groups.max(initial=-1)) + 1, size
    return csr_array((np.ones(len(members)), (groups, members)), shape=shape)


def _positive(values: Floats) -> Floats:
    return np.where(values > NO_VARIANCE, values, np.nan)
