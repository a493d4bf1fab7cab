"""Many sign polynomials at once, given by their coefficients (a, b) or (a, b, c)."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.bias.batch import Parameter, decide, largest, on_one_scale, turning_points
from mixbias.bias.cases import CUBIC, QUADRATIC
from mixbias.populations.ball import Ball
from mixbias.populations.numbers import Array, fraction


@np.errstate(all="ignore")
def results(columns: Sequence[Parameter], share: Parameter | None) -> dict[str, Array]:
    """The result columns. Only a cubic is the bias itself, so only it says how much."""

    def exact_total(rows: Ints) -> Array:
        return np.asarray(sum(on_one_scale(list(columns), rows)))

    def exact_set(row: int) -> tuple[Fraction, ...]:
        return tuple(fraction(column.cells(np.array([row]))[0]) for column in columns)

    cubic = len(columns) == 3
    classified = decide(
        CUBIC if cubic else QUADRATIC,
        [Ball.of(column.floats) for column in columns],
        zero={name: column.floats == 0 for name, column in zip("abc", columns, strict=False)},
        exact_total=exact_total,
        exact_set=exact_set,
    )
    return classified.signs() | (cubic_sizes(classified.coefficients, share) if cubic else {})


def cubic_sizes(coefficients: Floats, share: Parameter | None) -> dict[str, Floats]:
    """The largest of a p^3 + b p^2 + c p in size and where it is, and its value at `share`."""
    a, b, c = coefficients

    def bias(p: Floats) -> Floats:
        return np.asarray(((a * p + b) * p + c) * p)

    found = largest(bias, turning_points(3 * a, 2 * b, c), a + b + c)
    return found | ({} if share is None else {"bias": bias(share.floats)})
