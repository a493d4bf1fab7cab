"""The four statistics of a sample."""

from typing import Literal

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.errors import InputError
from mixbias.populations.checks import checked_rows, checked_weights
from mixbias.populations.empirical import Empirical
from mixbias.populations.numbers import Number
from mixbias.populations.population import UndefinedError


def cronbach_alpha(
    rows: Number, *, missing: Literal["pairwise", "listwise"] = "pairwise", weights: Number = None
) -> float:
    """Cronbach's alpha of a table (rows, items) whose reverse-keyed items are reversed already.

    NaN marks a gap. "pairwise" takes each covariance from the rows that answer both items, as R's
    psych does; "listwise" uses only complete rows.

    >>> from mixbias.bias import thesis
    >>> round(cronbach_alpha(thesis.TABLE_2_3["valid"]), 3)
    0.125
    """
    if missing not in ("pairwise", "listwise"):
        raise InputError(f'missing must be "pairwise" or "listwise", not {missing!r}.')
    table = checked_rows(rows)
    if table.shape[1] < 2:
        raise UndefinedError("Cronbach's alpha is undefined for one item. It needs at least two.")
    kept = np.ones(len(table)) if weights is None else checked_weights(weights, len(table), "rows")
    if missing == "listwise":
        kept = kept * ~np.isnan(table).any(axis=1)
        if np.count_nonzero(kept) < 2:
            raise UndefinedError("Cronbach's alpha is undefined: fewer than two rows are complete.")
    # A power of two changes no digit, and keeps the squares of any units within range.
    _, exponent = np.frexp(np.abs(table).max(initial=0, where=~np.isnan(table)))
    cov = Empirical(np.ldexp(table, -exponent), kept).sample_covariance()
    if cov.sum() <= 1e-12 * cov.trace():
        raise UndefinedError(
            "Cronbach's alpha is undefined: the variance of the total score is zero or, from "
            "pairwise covariances, negative."
        )
    return float(formulas.alpha_from_totals(table.shape[1], cov.trace(), cov.sum()))


def pearson_r(rows: Floats) -> float:
    """Of complete rows (n, 2), as are the rank correlations."""
    first, second = (x - x.mean() for x in _varying(rows))
    first, second = first / np.abs(first).max(), second / np.abs(second).max()
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def spearman_rho(rows: Floats) -> float:
    from scipy.stats import rankdata

    return pearson_r(rankdata(rows, axis=0))


def kendall_tau(rows: Floats) -> float:
    from scipy.stats import kendalltau

    first, second = _varying(rows)
    return float(kendalltau(first, second).statistic)


def _varying(rows: Floats) -> Floats:
    columns = np.ascontiguousarray(rows.T)
    if not np.ptp(columns, axis=1).all():
        raise UndefinedError("A correlation is undefined when an item has zero variance.")
    return columns
