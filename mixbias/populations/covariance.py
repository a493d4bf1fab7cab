"""The weighted covariance of a table with gaps, under many weightings at once.

Weights are (rows, weightings), and every result has the weightings as its last axis.
"""

from typing import NamedTuple

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.populations.numbers import Array

# A variance below this share of the mean square is the rounding noise of a constant item.
NOISE = 1e-13


class PairSums(NamedTuple):
    """Sums over the rows that answer both of two items: of w, w^2, w x_i and w x_i x_j.

    Each broadcasts to (items, items, weightings). They may be floats or exact numbers.
    """

    weight: Array
    squared_weight: Array | None  # Needed only with gaps.
    values: Array
    products: Array

    @classmethod
    def of(cls, values: Array, gaps: Bools, weights: Array) -> PairSums:
        """`values` (rows, items) must be zero at the `gaps`."""
        products, weight = _products(values, values, weights), weights.sum(axis=0)[None, None]
        if not gaps.any():
            return cls(weight, None, (values.T @ weights)[:, None], products)
        # Complete rows add the same to every pair, so only the others need a product of matrices.
        partial = gaps.any(axis=1)
        whole = (~partial).astype(np.int8).astype(values.dtype)
        answered = (~gaps[partial]).astype(np.int8).astype(values.dtype)

        def pair_totals(each: Array) -> Array:
            return np.asarray(whole @ each + _products(answered, answered, each[partial]))

        weight, squares = pair_totals(weights), weights * weights
        squared_weight = weight if np.array_equal(squares, weights) else pair_totals(squares)
        sums = _products(values[partial], answered, weights[partial])
        sums = sums + (values.T @ (whole[:, None] * weights))[:, None]
        return cls(weight, squared_weight, sums, products)

    @property
    def unbiased_share(self) -> Array:
        """(n - 1) / n for each pair's effective number of rows, n = (sum w)^2 / sum w^2."""
        return np.asarray(1 - self.squared_weight / (self.weight * self.weight))

    def moments(self, overall_share: Array) -> tuple[Array, Array]:
        """The means and covariances, given the `unbiased_share` of all the rows together."""
        means = self.values / self.weight
        cov = self.products / self.weight - means * means.swapaxes(0, 1)
        if self.squared_weight is not None:
            cov = cov * (overall_share / self.unbiased_share)
        return np.broadcast_to(means, cov.shape).diagonal().T, cov


def _products(first: Array, second: Array, weights: Array) -> Array:
    """The sum over rows of weight * first[:, i] * second[:, j]: (items, items, weightings)."""
    items, weightings = first.shape[1], weights.shape[1]
    if weightings == 1 and (weights == 1).all():
        return np.asarray(first.T @ second)[..., None]
    if weightings < 4 or 16 * weightings < items:
        return np.stack([(first.T * each) @ second for each in weights.T], axis=-1)
    sums = np.empty((items, items, weightings), dtype=first.dtype)
    left, right = np.ascontiguousarray(first.T), np.ascontiguousarray(second.T)
    for item in range(items):
        if first is second:
            sums[item, item:] = sums[item:, item] = (left[item] * right[item:]) @ weights
        else:
            sums[item] = (left[item] * right) @ weights
    return sums


def weighted_moments(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Means (items, weightings) and covariances (items, items, weightings), NaN where undefined.

    Only the ratios of the weights matter. For complete rows the divisor is n. With gaps (NaN),
    each covariance is the unbiased one of the rows that answer both items, times (n - 1) / n for
    all the rows. So the matrix is always in proportion to R's `cov(use = "pairwise")`.

    >>> weighted_moments(np.array([[1.0, 2.0], [3.0, 6.0]]), np.ones((2, 1)))[1][..., 0]
    array([[1., 2.],
           [2., 4.]])
    """
    return WeightedSums.of(rows, weights).moments()


class WeightedSums(NamedTuple):
    """The `PairSums` of rows less a `centre`, and the sums of w and of w^2 over all the rows."""

    pairs: PairSums
    centre: Floats
    weight: Floats
    squared_weight: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, rows: Floats, weights: Floats) -> WeightedSums:
        gaps, overall = np.isnan(rows), weights @ np.ones(weights.shape[1])
        if gaps.any():
            values = np.where(gaps, 0, rows)
            answered = np.einsum("r,ri->i", overall, ~gaps)
            centre = np.nan_to_num(overall @ values / answered)
            values -= centre
            np.putmask(values, gaps, 0)
        else:
            centre = overall @ rows / overall.sum()
            values = rows - centre
        squares = np.einsum("rw,rw->w", weights, weights)
        return cls(PairSums.of(values, gaps, weights), centre, weights.sum(axis=0), squares)

    def combined(self, linear: Floats, squared: Floats) -> WeightedSums:
        """The sums under new weightings, with no pass over the rows.

        The new weights must be `weights @ linear`, and their squares `weights**2 @ squared`.
        """
        weight, squared_weight, values, products = self.pairs
        if squared_weight is not None:
            squared_weight = squared_weight @ squared
        pairs = PairSums(weight @ linear, squared_weight, values @ linear, products @ linear)
        return WeightedSums(pairs, self.centre, self.weight @ linear, self.squared_weight @ squared)

    @np.errstate(all="ignore")
    def moments(self) -> tuple[Floats, Floats]:
        mean, cov = self.pairs.moments(1 - self.squared_weight / self.weight**2)
        varies = NOISE * mean * mean < cov.diagonal().T
        if not varies.all():
            cov *= varies & varies[:, None]
        if self.pairs.squared_weight is not None:
            cov[np.broadcast_to(~(self.pairs.unbiased_share > NOISE), cov.shape)] = np.nan
        return mean + self.centre[:, None], cov
