"""The bias of a statistic as its own estimator gives it, on two populations' rows together."""

from functools import partial

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias.numerical import NumericalShape
from mixbias.bias.shape import Solution
from mixbias.errors import InputError
from mixbias.populations import Empirical, Population
from mixbias.populations.covariance import WeightedSums
from mixbias.statistics import MomentStatistic, Statistic
from mixbias.statistics.statistic import complete_rows
from mixbias.threads import batches

CELLS_PER_BATCH = 2**21


def pools_rows(*sides: Population) -> bool:
    """Whether both are samples and one has gaps, so that moments do not mix in the share p.

    Those who answer two items are then not the same share of both populations.
    """
    samples = [side for side in sides if isinstance(side, Empirical) and side.is_sample]
    return len(samples) == len(sides) and any(np.isnan(side.rows).any() for side in samples)


def pooled_solution(statistic: Statistic, valid: Population, contaminant: Population) -> Solution:
    """Solve the curve numerically, by weighting the rows."""
    if not (isinstance(valid, Empirical) and isinstance(contaminant, Empirical)):
        raise InputError(
            "A function of rows and weights needs two Empirical populations. Draw rows from any "
            "other, as in Empirical(population.sample(10_000))."
        )
    rows, first, second = valid.rows, valid.shares, contaminant.shares
    # Two weightings of one table, as in an audit, stay one table: no row counts as two people.
    if not np.array_equal(rows, contaminant.rows, equal_nan=True):
        rows = np.vstack([rows, contaminant.rows])
        first, second = np.append(first, 0 * second), np.append(0 * first, second)
    weights = len(rows) * np.column_stack([first, second])

    if isinstance(statistic, MomentStatistic):
        # A third weighting, their geometric mean, has the cross term of the squared weights.
        weights = np.column_stack([weights, np.sqrt(weights.prod(axis=1))])
        if statistic.columns is not None:
            rows, weights = complete_rows(rows, weights)
        values = partial(_from_sums, statistic, WeightedSums.of(rows, weights))
    else:
        statistic.check_rows(rows)
        values = partial(_from_rows, statistic, rows, weights)
    if np.isnan(values(np.zeros(1))):
        raise statistic.undefined("in the valid population")
    return NumericalShape(values, statistic.tolerance).solution()


def _from_rows(statistic: Statistic, rows: Floats, weights: Floats, shares: Floats) -> Floats:
    parts = (shares[some] for some in batches(len(shares), len(rows), CELLS_PER_BATCH))
    return np.concatenate([statistic.of_rows(rows, weights @ [1 - p, p]) for p in parts])


def _from_sums(statistic: MomentStatistic, sums: WeightedSums, shares: Floats) -> Floats:
    values = np.empty(len(shares))
    for some in batches(len(shares), len(sums.centre) ** 2, CELLS_PER_BATCH):
        p, q = shares[some], 1 - shares[some]
        mixed = sums.combined(np.array([q, p, 0 * p]), np.array([q * q, p * p, 2 * p * q]))
        values[some] = statistic.of_moments(*mixed.moments())
    return values
