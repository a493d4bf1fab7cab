"""Means and correlations within each row of a table that may have gaps (NaN)."""

import numpy as np

from mixbias.arrays import Floats

NOISE = 1e-24  # a variance below this share of the squared mean is the rounding noise of a constant


def row_correlation(first: Floats, second: Floats, least: int = 2) -> Floats:
    """Each row's correlation over the columns that both tables have, if there are `least`."""
    (x, y), (x_mean, y_mean), count = centred(first, second)
    xx, yy = np.vecdot(x, x), np.vecdot(y, y)
    varies = (xx > NOISE * count * x_mean**2) & (yy > NOISE * count * y_mean**2)
    spread = np.where(varies & (count >= least), np.sqrt(xx * yy), np.nan)
    correlation: Floats = np.clip(np.vecdot(x, y) / spread, -1, 1)
    return correlation


def centred(*tables: Floats) -> tuple[list[Floats], list[Floats], Floats]:
    """Each table minus its row means, those means, and how many columns each row's are over.

    A gap in any of the tables counts as one in all of them, and comes out as 0.
    """
    rows, width = tables[0].shape
    ones, count = np.ones(width), np.full(rows, float(width))
    means = [table @ ones / width for table in tables]
    if not np.isnan(means).any():
        deviations = [table - mean[:, None] for table, mean in zip(tables, means, strict=True)]
        return deviations, means, count

    gaps = np.flatnonzero(np.logical_or.reduce([np.isnan(table) for table in tables]))
    count -= np.bincount(gaps // width, minlength=rows)
    deviations, means = [table.copy() for table in tables], []
    for table in deviations:
        table.put(gaps, 0)
        means.append(ratio(table @ ones, count))
        table -= means[-1][:, None]
        table.put(gaps, 0)
    return deviations, means, count


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where `bottom` is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)
