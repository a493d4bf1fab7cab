"""The bias of a statistic as its own estimator gives it, on two populations' rows together."""

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias.numerical import NumericalShape
from mixbias.bias.shape import Solution
from mixbias.errors import InputError
from mixbias.populations import Empirical, Population
from mixbias.statistics import Statistic
from mixbias.threads import batches

CELLS_PER_BATCH = 2**22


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

    def values(p: Floats) -> Floats:
        parts = (p[some] for some in batches(len(p), len(rows), CELLS_PER_BATCH))
        return np.concatenate([statistic.of_rows(rows, weights @ [1 - x, x]) for x in parts])

    if np.isnan(values(np.zeros(1))):
        raise statistic.undefined("in the valid population")
    return NumericalShape(values, statistic.tolerance).solution()
