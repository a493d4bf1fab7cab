"""The rows that a respondent is compared with: all the others, gaps filled with midpoints."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.submatrices import Submatrices, whitening_of
from mixbias.threads import batches

CELLS_PER_BLOCK = 2**19
SINGULAR = 1e-7  # a variance below this share of its usual size is rounding noise
RIDGE_ROWS = 10  # a singular reference borrows the variance of this many uniform responders


def fill_gaps(answers: Floats, points: Ints) -> Floats:
    return np.where(np.isnan(answers), (1 + points) / 2, answers)


def _blocks(answers: Floats) -> Iterator[Floats]:
    """Slices of rows small enough to copy freely."""
    return (answers[rows] for rows in batches(len(answers), answers.shape[1], CELLS_PER_BLOCK))


@dataclass(frozen=True)
class Marginal:
    """The reference on the items that each row x of a batch answered.

    There, the inverse of the scatter matrix is P = W'W - V'V.
    """

    rows: int  # in the whole sample
    mean: Floats  # (m,) or (r, m)
    whitening: Floats  # W, (m, m) or (r, m, m)
    gap_directions: Floats  # V, (r, most gaps, m)
    gradient: Floats  # P (x - mean), (r, m)
    leverage: Floats  # (x - mean)' P (x - mean), (r,)


@dataclass(frozen=True)
class Reference:
    """The mean and scatter matrix of all rows, from which any one row is then taken out."""

    rows: int
    points: Ints
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, answers: Floats, points: Ints) -> Self:
        # Answers and midpoints are multiples of one half, so these sums are exact.
        origin = fill_gaps(answers[0], points)
        total, squares = np.zeros(len(points)), np.zeros((len(points), len(points)))
        for block in _blocks(answers):
            shifted = fill_gaps(block, points) - origin
            total += shifted.sum(axis=0)
            squares += shifted.T @ shifted
        shift = total / len(answers)
        return cls(len(answers), points, origin + shift, squares - np.outer(total, shift))

    @cached_property
    def whitening(self) -> Floats:
        """W such that W'W is the inverse of the scatter matrix."""
        return whitening_of(self.scatter)

    @cached_property
    def precision(self) -> Floats:
        precision: Floats = self.whitening.T @ self.whitening
        return precision

    def singular_without(self, answers: Floats) -> Bools:
        """Whether the other rows' covariance cannot be inverted, for each row."""
        try:
            unexplained = 1 / (np.diag(self.precision) * np.diag(self.scatter))
        except np.linalg.LinAlgError:
            unexplained = np.zeros(1)
        if unexplained.min() < SINGULAR:
            return np.ones(len(answers), dtype=bool)
        white = (
            (fill_gaps(b, self.points) - self.mean) @ self.whitening.T for b in _blocks(answers)
        )
        leverage = np.concatenate([np.vecdot(block, block) for block in white])
        singular: Bools = leverage > (1 - SINGULAR) * (self.rows - 1) / self.rows
        return singular

    def with_ridge(self) -> Reference:
        """Add a diagonal that does not depend on anyone's answers, which keeps the test exact."""
        ridge = np.diag(RIDGE_ROWS * (self.points**2 - 1) / 12)
        return Reference(self.rows, self.points, self.mean, self.scatter + ridge)

    def without_gaps(self, rows: Floats) -> Marginal:
        """For rows (r, m) with few gaps: the Schur complement of the precision's block for them."""
        gaps = rows == 0
        deviation = np.where(gaps, 0, rows - self.mean)
        gradient = deviation @ self.precision
        directions = np.empty((len(rows), 0, rows.shape[1]))
        if gaps.any():
            for_each_row = np.broadcast_to(self.precision, (len(rows), *self.precision.shape))
            directions = Submatrices.of(gaps).whiten(self.precision, for_each_row)
            gradient -= (directions.mT @ (directions @ deviation[..., None]))[..., 0]
        leverage = np.vecdot(gradient, deviation)
        return Marginal(self.rows, self.mean, self.whitening, directions, gradient, leverage)

    def on_answers(self, rows: Floats, answered: Submatrices) -> Marginal:
        """For rows (r, width) cut down to their `answered` items: a small inverse for each."""
        mean = self.mean[answered.items] * answered.real
        whitening = answered.whitening(self.scatter)
        white = whitening @ (rows - mean)[..., None]
        gradient, leverage = (whitening.mT @ white)[..., 0], np.square(white).sum(axis=(1, 2))
        no_directions = np.empty((len(rows), 0, rows.shape[1]))
        return Marginal(self.rows, mean, whitening, no_directions, gradient, leverage)
