"""Each row's own block of one matrix, such as the covariances of the items that it answered."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Submatrices:
    """Each row's chosen items in order, (rows, width), padded with items that are not `real`."""

    items: Ints
    real: Bools

    @classmethod
    def of(cls, chosen: Bools, sequence: Ints | None = None) -> Self:
        """`sequence` lists each row's items in an order of its own."""
        if sequence is None:
            sequence = np.broadcast_to(np.arange(chosen.shape[1]), chosen.shape)
        first = np.argsort(~np.take_along_axis(chosen, sequence, axis=1), axis=1, kind="stable")
        items = np.take_along_axis(sequence, first[:, : chosen.sum(axis=1).max()], axis=1)
        return cls(items, np.take_along_axis(chosen, items, axis=1))

    def cut(self, matrix: Floats) -> Floats:
        """(rows, width, width) blocks of a symmetric matrix, padded with the identity."""
        blocks = matrix.take(self.items[..., None] * len(matrix) + self.items[:, None])
        rows, padding = np.nonzero(~self.real)
        blocks[rows, padding], blocks[rows, :, padding] = 0, 0
        blocks[rows, padding, padding] = 1
        return blocks

    def pick(self, values: Floats) -> Floats:
        """(rows, width, ...) from (rows, items, ...), padded with zeros."""
        picked: Floats = values[np.arange(len(values))[:, None], self.items]
        picked[~self.real] = 0
        return picked

    def whitening(self, matrix: Floats) -> Floats:
        """(rows, width, width) `whitening_of` each row's block of `matrix`."""
        return whitening_of(self.cut(matrix))

    def whiten(self, matrix: Floats, values: Floats) -> Floats:
        """`pick(values)`, in coordinates where each row's block of `matrix` is the identity."""
        white: Floats = self.whitening(matrix) @ self.pick(values)
        return white


def whitening_of(matrices: Floats) -> Floats:
    """The lower triangular W such that W'W is the inverse of each positive definite matrix."""
    return np.linalg.inv(np.linalg.cholesky(matrices))
