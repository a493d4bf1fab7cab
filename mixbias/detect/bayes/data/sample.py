"""The detector's input, checked."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.answers import checked_answers
from mixbias.errors import InputError
from mixbias.populations.checks import cell_name, checked_rows

MOST_GROUPS = 1_000


@dataclass(frozen=True)
class Sample:
    answers: Floats  # (rows, items)
    points: Ints
    checks: Floats  # (rows, checks), with no columns if there are none
    seconds: Floats  # (rows, pages), likewise
    positions: Floats | None  # (rows, items)
    groups: Ints  # (rows,) places in `labels`
    labels: NDArray[np.str_]

    @classmethod
    def checked(
        cls,
        answers: ArrayLike,
        points: ArrayLike,
        checks: ArrayLike | None,
        seconds: ArrayLike | None,
        order: ArrayLike | None,
        group: ArrayLike | None,
    ) -> Self:
        table, scale = checked_answers(answers, points)
        failed, times = (
            _columns(name, it, len(table))
            for name, it in (("checks", checks), ("seconds", seconds))
        )
        _refuse(
            "checks", checks, failed, (failed != 0) & (failed != 1), "1 for a failure, 0 for a pass"
        )
        _refuse("seconds", seconds, times, times < 0, "a time of at least 0")
        positions = None if order is None else _positions(order, table)
        return cls(table, scale, failed, times, positions, *_groups(group, len(table)))

    def sequence(self, rows: Ints | slice) -> Ints:
        """The columns in the order in which some rows saw them, with unknown places last."""
        if self.positions is None:
            return np.broadcast_to(np.arange(len(self.points)), self.answers[rows].shape)
        return np.argsort(self.positions[rows], axis=1, kind="stable")

    def answered_before(self, rows: Ints) -> Ints:
        """(rows, items) how many answers came before each item."""
        sequence = self.sequence(rows)
        answered = np.take_along_axis(np.isfinite(self.answers[rows]), sequence, axis=1)
        before = np.empty(sequence.shape, dtype=np.intp)
        np.put_along_axis(before, sequence, answered.cumsum(axis=1) - answered, axis=1)
        return before


def _columns(name: str, values: ArrayLike | None, rows: int) -> Floats:
    """A table with a row for each respondent, from one column or several."""
    if values is None:
        return np.empty((rows, 0))
    try:
        if np.ndim(values) == 1:
            values = (
                values.to_frame() if hasattr(values, "to_frame") else np.reshape(values, (-1, 1))
            )
        table = checked_rows(values)
    except ValueError as error:
        raise InputError(f"`{name}`: {error}") from None
    if len(table) != rows:
        raise InputError(f"`{name}` has {len(table):,} rows, and `answers` has {rows:,}.")
    return table


def _refuse(name: str, given: object, table: Floats, wrong: Bools, right: str) -> None:
    for row, column in np.argwhere(wrong & ~np.isnan(table))[:1]:
        raise InputError(
            f"{cell_name(given, row, column)} of `{name}` is {table[row, column]:g}. "
            f"Give {right}, or NaN if it is not known."
        )


def _positions(order: ArrayLike, answers: Floats) -> Floats:
    positions = _columns("order", order, len(answers))
    if positions.shape != answers.shape:
        raise InputError(
            f"`order` has {positions.shape[1]} columns. Give one for each of the "
            f"{answers.shape[1]} items: when it was shown, counting from 1."
        )
    _refuse("order", order, positions, positions < 1, "when the item was shown, counting from 1")
    return positions


def _groups(group: ArrayLike | None, rows: int) -> tuple[Ints, NDArray[np.str_]]:
    if group is None:
        return np.zeros(rows, dtype=np.intp), np.array([], dtype=str)
    if np.shape(group) != (rows,):
        raise InputError(f"Give `group` one label for each of the {rows:,} rows.")
    labels, groups = np.unique(np.asarray(group).astype(str), return_inverse=True)
    if len(labels) > MOST_GROUPS:
        raise InputError(
            f"`group` has {len(labels):,} labels, over the limit of {MOST_GROUPS:,}. "
            "Give arms, sites or waves, not ids."
        )
    return groups, labels
