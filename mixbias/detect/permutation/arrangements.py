"""Rearranged copies of a batch of rows, and the linear and quadratic forms of those copies.

Shapes use r for rows, m for items, k for a row's arrangements and w for weight vectors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.shuffling import draw_permutations, skip_gaps
from mixbias.threads import batches

BAND = 24  # rows of a whitening matrix that are applied at once


@dataclass(frozen=True)
class Listed:
    """Arrangements written out in full. Gaps hold 0, and `own` is the one that was observed."""

    values: Floats  # (r, m, k)
    own: int

    def dot(self, weights: Floats) -> Floats:
        """(r, w, k) products with each row's own weights (r, w, m)."""
        products: Floats = weights @ self.values
        return products

    def squared_norms(self, whitening: Floats, mean: Floats) -> Floats:
        """(r, k) squared lengths of whitening @ (arrangement - mean), which may differ by row."""
        count, items, size = self.values.shape
        norms, centre = np.zeros((count, size)), whitening @ mean[..., None]
        # The matrix is lower triangular, so each band of it needs only the items up to its end.
        for band in batches(items, 1, BAND):
            white = whitening[..., band, : band.stop] @ self.values[:, : band.stop]
            white -= centre[..., band, :]
            norms += np.einsum("rmk,rmk->rk", white, white)
        return norms


@dataclass(frozen=True)
class Grid:
    """`size` permutations, each one of `first` followed by one of `second`.

    The cells of such a grid are pairwise independent, and the observed row sits in a cell chosen
    at random. So p-values are exact, with the Monte Carlo variance of independent draws, while a
    row is rearranged only about 2 sqrt(size) times and the rest is a matrix product.
    """

    first: Ints  # (count, m) source columns
    second: Ints
    size: int
    own: int

    @classmethod
    def draw(cls, groups: Sequence[Ints], permutations: int, rng: np.random.Generator) -> Self:
        size = permutations + 1
        width = isqrt(2 * size)
        first = draw_permutations(groups, width, rng)
        second = draw_permutations(groups, -(-size // width), rng)
        own = int(rng.integers(size))
        first[own % width] = second[own // width] = np.arange(first.shape[1])
        return cls(first, second, size, own)

    def sources(self) -> Ints:
        """(k, m) source columns of every cell."""
        cells = self.first[:, self.second].swapaxes(0, 1)
        return cells.reshape(-1, self.first.shape[1])[: self.size]

    def listed(self, rows: Floats, gaps: Bools) -> Listed:
        """Apply every cell to the answered items of rows (r, m)."""
        count, items = rows.shape
        starts = np.arange(0, rows.size, items)[:, None, None]
        once = rows.take(skip_gaps(self.first, gaps).swapaxes(1, 2) + starts)
        sources = skip_gaps(self.second, gaps).swapaxes(1, 2) + starts
        twice = once.reshape(rows.size, -1).take(sources, axis=0)
        return Listed(twice.reshape(count, items, -1)[..., : self.size], self.own)


@dataclass(frozen=True)
class Implied:
    """A grid's arrangements of complete rows, which are never written out."""

    rows: Floats  # (r, m)
    grid: Grid
    forms: Floats  # from permuted_forms

    @property
    def own(self) -> int:
        return self.grid.own

    def dot(self, weights: Floats) -> Floats:
        """(r, w, k) products with each row's own weights (r, w, m)."""
        count, kinds, items = weights.shape
        # Permuting a row is the same as permuting its weights the opposite way.
        undone = weights.take(np.argsort(self.grid.second, axis=1), axis=2)
        cells = undone.reshape(count, -1, items) @ self.rows.take(self.grid.first, axis=1).mT
        products: Floats = cells.reshape(count, kinds, -1)[..., : self.grid.size]
        return products

    def squared_norms(self, whitening: Floats, mean: Floats) -> Floats:
        """(r, k) squared lengths, by one product. `forms` already holds both arguments."""
        columns = np.ones((self.rows.shape[1] + 1, len(self.rows)))
        columns[:-1] = self.rows.T
        products = columns * _partners(columns)
        norms: Floats = products.reshape(-1, len(self.rows)).T @ self.forms.T
        return norms


def permuted_forms(grid: Grid, whitening: Floats, mean: Floats) -> Floats:
    """(k, pairs) coefficient of each product x_i x_j in each cell's squared length; x ends in 1."""
    affine = np.column_stack([whitening, -whitening @ mean])
    form = affine.T @ affine
    size = len(form)
    form *= 2 - np.eye(size)
    # As in `Implied.dot`, the form is permuted the opposite way, by one factor and then the other.
    first, second = (
        np.column_stack([np.argsort(sources, axis=1), np.full(len(sources), size - 1)])
        for sources in (grid.first, grid.second)
    )
    once = form.take(second[:, :, None] * size + second[:, None]).reshape(len(second), -1)
    pairs = first[:, None] * size + np.moveaxis(_partners(first.T), 2, 0)
    forms: Floats = once.take(pairs, axis=1)
    if size % 2 == 0:
        forms[:, :, -1] /= 2  # the largest rotation meets each pair from both ends
    return forms.reshape(len(first) * len(second), -1)[: grid.size]


def _partners[Entry: np.generic](columns: NDArray[Entry]) -> NDArray[Entry]:
    """A view (m // 2 + 1, m, r) of columns (m, r), rotated by 0, 1, ... to pair every two items."""
    size = len(columns)
    return sliding_window_view(np.vstack([columns, columns[: size // 2]]), size, axis=0).mT
