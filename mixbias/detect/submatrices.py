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
    def of(cls, chosen: Bools) -> Self:
        width = chosen.sum(axis=1).max()
        items = np.argsort(~chosen, axis=1, kind="stable")[:, :width]
        return cls(items, np.take_along_axis(chosen, items, axis=1))

    def cut(self, matrix: Floats) -> Floats:
        """(rows, width, width) blocks of a symmetric matrix, padded with the identity."""
        blocks = matrix[self.items[..., None], self.items[:, None]]
        return np.where(
            self.real[..., None] & self.real[:, None], blocks, np.eye(self.real.shape[1])
        )

    def pick(self, values: Floats) -> Floats:
        """(rows, width, k) from (rows, items, k), padded with zeros."""
        picked: Floats = values[np.arange(len(values))[:, None], self.items] * self.real[..., None]
        return picked

    def whiten(self, matrix: Floats, values: Floats) -> Floats:
        """`pick(values)`, in coordinates where each row's block of `matrix` is the identity."""
        white: Floats = np.linalg.inv(np.linalg.cholesky(self.cut(matrix))) @ self.pick(values)
        return white
