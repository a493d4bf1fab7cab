"""What the vectorized classifiers share.

A batch is classified in floats with error bounds. Boundaries that can be read off the parameters
are then set exactly, and the few rows still in doubt are worked again one by one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.bias.cases import IN_DOUBT, NO_RULE, CaseTable, crossings, cubic_polynomials
from mixbias.populations.ball import Ball
from mixbias.populations.numbers import Array, fractions, integers, nearest_float

ROWS_PER_BATCH = 40_000  # With fewer, threads wait on each other; more overflow the cache.
UNDERFLOW = 1e-290


@dataclass(frozen=True)
class Parameter:
    """One parameter of many sets. `given(rows)` returns cells that floats may not hold exactly."""

    floats: Floats
    given: Callable[[Ints], Array] | None = None

    def cells(self, rows: Ints) -> Array:
        return self.floats[rows] if self.given is None else self.given(rows)

    def equals(self, other: Parameter) -> Bools:
        """Whether the exact values are equal."""
        equal: Bools = self.floats == other.floats
        if self.given or other.given:
            rows = np.flatnonzero(equal)
            mine, theirs = self.cells(rows), other.cells(rows)
            unlike = mine != theirs
            equal[rows[unlike]] = fractions(mine[unlike]) == fractions(theirs[unlike])
        return equal


class BadRows(NamedTuple):
    """The `rows` whose `column` cannot be used, and what to tell the user."""

    rows: Bools
    column: str
    advice: str


class Classifications(NamedTuple):
    """Coefficients (degree, sets), cases and patterns (sets,), and roots (degree - 1, sets)."""

    coefficients: Floats
    cases: Array
    patterns: Array
    roots: Floats

    def signs(self) -> dict[str, Array]:
        """The result columns that say which way the bias goes."""
        roots = {f"root{at}": root for at, root in enumerate(self.roots, start=1)}
        return {"case": self.cases, "pattern": self.patterns, **roots}

    def columns(self) -> dict[str, Array]:
        """The same, after the coefficients."""
        return dict(zip("abc", self.coefficients, strict=False)) | self.signs()


def turning_points(a: Floats, b: Floats, c: Floats) -> list[Floats]:
    """The two roots of a slope's a p^2 + b p + c, each moved to 0 unless it is between 0 and 1."""
    size = np.abs(a) + np.abs(b) + np.abs(c)
    a, b, c = a / size, b / size, c / size
    half = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
    return [np.where((root > 0) & (root < 1), root, 0) for root in (half / a, c / half)]


def largest(
    bias: Callable[[Floats], Floats], turns: list[Floats], end: Floats
) -> dict[str, Floats]:
    """The result columns for the bias that is largest in size, at a turn or else at p = 1."""
    size, at = end, (end != 0).astype(float)
    for turn in turns:
        value = bias(turn)
        larger = np.abs(value) > np.abs(size)
        size, at = np.where(larger, value, size), np.where(larger, turn, at)
    return {"largest_bias": size, "largest_at": at}


def on_one_scale(columns: list[Parameter], rows: Ints) -> list[Array]:
    """The exact cells, all multiplied by one number that makes them integers."""
    parts = [integers(column.cells(rows)) for column in columns]
    common = np.lcm.reduce(np.array([denominator for _, denominator in parts], dtype=object))
    return [whole * (common // denominator) for whole, denominator in parts]


def decide(
    table: CaseTable,
    coefficients: list[Ball],
    *,
    zero: Mapping[str, Bools],
    exact_total: Callable[[Ints], Array],
    exact_set: Callable[[int], tuple[Fraction, ...]],
) -> Classifications:
    """Classify a batch from its coefficients in floats.

    `zero` marks the rows in which a polynomial is known to vanish. Where they are needed,
    `exact_total(rows)` has the sign of the bias at p = 1, and `exact_set(row)` gives coefficients
    that need no error bound.
    """
    balls = table.polynomials(*coefficients)
    signs = {name: _signs(ball) for name, ball in balls.items()}
    for name, rows in zero.items():
        signs[name][rows] = 0
    doubtful = np.flatnonzero(signs["total"] == IN_DOUBT)
    signs["total"][doubtful] = np.sign(exact_total(doubtful))
    names = "abc"[: len(coefficients)]
    # When all the other coefficients vanish, the last one is the total.
    alone = np.all([signs[name] == 0 for name in names[:-1]], axis=0)
    signs[names[-1]][alone] = signs["total"][alone]

    found = table.find(signs)
    values = np.array([np.where(signs[name] == 0, 0, balls[name].middle) for name in names])
    cases, patterns = np.array([rule[:2] for rule in table.rules], dtype=object).T
    classified = Classifications(
        values, cases[found], patterns[found], _roots(table, values, found)
    )
    for row in np.flatnonzero((found == NO_RULE) | ~np.isfinite(values).all(axis=0)).tolist():
        exact = exact_set(row)
        result = table.classify(*exact)
        classified.coefficients[:, row] = list(map(nearest_float, exact))
        classified.cases[row], classified.patterns[row] = result.case, result.pattern
        classified.roots[:, row] = (*result.roots, np.nan, np.nan)[: len(classified.roots)]
    return classified


def _signs(ball: Ball) -> Ints:
    """Overflow and underflow count as doubt."""
    sure = np.abs(ball.middle) > ball.radius + UNDERFLOW
    signs: Ints = np.where(sure, np.sign(ball.middle), IN_DOUBT).astype(np.intp)
    return signs


def _roots(table: CaseTable, coefficients: Floats, found: Ints) -> Floats:
    roots = np.full((len(coefficients) - 1, len(found)), np.nan)
    changes = np.array([len(rule.pattern) - 1 for rule in table.rules])[found]
    rows = np.flatnonzero(changes)
    first = np.array([1 if rule.pattern[0] == "+" else -1 for rule in table.rules])[found[rows]]
    scaled = coefficients[:, rows] / np.abs(coefficients[:, rows]).max(axis=0)
    a, b, c = (np.zeros(len(rows)), *scaled)[-3:]
    both = crossings(a, b, c, cubic_polynomials(a, b, c)["discriminant"], first=first)
    for index, root in enumerate(roots):
        root[rows] = np.where(changes[rows] > index, both[index], np.nan)
    return roots
