"""Revelle's beta: the reliability of a scale's worst split into halves."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from mixbias.arrays import Floats
from mixbias.statistics.reliability import Reliability, total_variance

MOST_ENUMERATED = 24
STARTS = 24


class Beta(Reliability):
    """The least 4 cov(A, B) / var(A + B) over all splits of the items into halves A and B.

    With an odd number of items, the halves differ by one. Above 24 items there are too many
    splits to try, and the value is that of the worst one found: an upper bound.

    References
    ----------
    Revelle, W. (1979). Hierarchical cluster analysis and the internal structure of tests.
    Multivariate Behavioral Research, 14, 57-74.
    """

    title = "Revelle's beta"

    def formula(self, mean: Floats, cov: Floats) -> Floats:
        # 4 cov(A, B) = var(A + B) - var(A - B), and var(A - B) = s' cov s for signs s.
        largest_variance = _enumerated if len(cov) <= MOST_ENUMERATED else _searched
        matrices = np.ascontiguousarray(np.moveaxis(cov, -1, 0))
        return 1 - np.fromiter(map(largest_variance, matrices), np.float64) / total_variance(cov)

    def caveat(self, items: int) -> str:
        if items <= MOST_ENUMERATED:
            return ""
        return (
            f"With more than {MOST_ENUMERATED} items not every split is tried, so Revelle's beta "
            "is an upper bound."
        )


def _enumerated(cov: Floats) -> float:
    """The largest s' cov s over balanced signs, from the signs of two parts of the items."""
    cut = len(cov) // 2

    def variances() -> Iterator[float]:
        for left, right in _balanced_signs(len(cov)):
            within = ((left @ cov[:cut, :cut]) * left).sum(axis=1)[:, None]
            sums = left @ (2 * cov[:cut, cut:]) @ right.T + within
            yield (sums.max(axis=0) + ((right @ cov[cut:, cut:]) * right).sum(axis=1)).max()

    return max(variances())


@cache
def _balanced_signs(items: int) -> list[tuple[Floats, Floats]]:
    """Pairs of tables of signs, such that any row of one and any of the other make a split."""
    left, right = (
        1.0 - 2 * ((np.arange(2**size)[:, None] >> np.arange(size)) & 1)
        for size in (items // 2, items - items // 2)
    )
    left = left[left[:, 0] > 0]  # A split and its mirror image are the same.
    sums = left.sum(axis=1)
    return [(left[sums == each], right[np.abs(right.sum(axis=1) + each) < 2]) for each in set(sums)]


def _searched(cov: Floats) -> float:
    """The largest s' cov s that swapping items reaches, from the halves of several contrasts."""
    items = len(cov)
    # An item of zeros evens an odd number, and lets either half be the larger.
    cov = np.pad(cov, (0, items % 2))
    size, half = len(cov), len(cov) // 2
    centred = cov - cov.mean(axis=0) - cov.mean(axis=1)[:, None] + cov.mean()
    values, vectors = np.linalg.eigh(centred)
    contrasts = np.vstack([np.eye(4), np.random.default_rng(0).normal(size=(STARTS - 4, 4))])
    order = np.argsort(contrasts * np.abs(values[-4:]) @ vectors[:, -4:].T, axis=1)
    first, second, starts = order[:, :half], order[:, half:], np.arange(STARTS)
    distances = np.diag(cov) + np.diag(cov)[:, None] - 2 * cov
    while True:
        signs = np.ones((STARTS, size))
        signs[starts[:, None], second] = -1
        products = signs @ cov
        own, other = (np.take_along_axis(products, part, axis=1) for part in (first, second))
        gains = distances[first[..., None], second[:, None]] - own[..., None] + other[:, None]
        i, j = np.divmod(gains.reshape(STARTS, -1).argmax(axis=1), half)
        better = np.flatnonzero(gains[starts, i, j] > 1e-12 * cov.trace())
        if not better.size:
            return float((products * signs).sum(axis=1).max())
        here, there = (better, i[better]), (better, j[better])
        first[here], second[there] = second[there], first[here]


beta = Beta()
