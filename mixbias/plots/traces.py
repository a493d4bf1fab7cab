"""The points that draw a curve, for the Matplotlib figures and the explorer alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias.cases import classify_cubic, classify_quadratic
from mixbias.bias.numerical import GRID
from mixbias.errors import InputError
from mixbias.plots import style
from mixbias.plots.labels import share_text

if TYPE_CHECKING:
    from mixbias.bias import BiasCurve, Simulation

# Closer together near the ends, where alpha can move most of its way within one percent.
SHARES = (1 - np.cos(np.linspace(0, np.pi, 301))) / 2
# No correlation falls further. Alpha has no floor, and following it would flatten the rest.
LOWEST_BIAS = -2.0
REGIONS = {"+": ("Inflated", style.INFLATING), "-": ("Deflated", style.DEFLATING)}


class Crossing(NamedTuple):
    """A change of sign, and where its label goes."""

    share: float
    label: str
    right: bool
    above: bool

    @property
    def anchor(self) -> tuple[str, str]:
        """The label's corner that touches the crossing."""
        return "bottom" if self.above else "top", "left" if self.right else "right"


@dataclass(frozen=True)
class Trace:
    """A function's `values` at `shares`, with its exact signs and the edges between them."""

    shares: Floats
    values: Floats
    pattern: str
    edges: tuple[float, ...]
    end: float = 1

    def regions(self) -> Iterator[tuple[str, Floats, Floats]]:
        """The sign, shares and values of each stretch between two crossings."""
        edges = (0, *self.edges, 1)
        for sign, start, end in zip(self.pattern, edges, edges[1:], strict=False):
            if sign in REGIONS and start < self.end:
                inside = (self.shares >= start) & (self.shares <= end)
                yield sign, self.shares[inside], self.values[inside]

    def crossings(self) -> list[Crossing]:
        """Each root in view. A label goes to the roomier side, or away from another root."""
        signs = zip(self.edges, pairwise(self.pattern), strict=True)
        roots = [(at, pair[0]) for at, pair in signs if set(pair) == {"+", "-"} and at <= self.end]
        found = []
        for place, (root, sign) in enumerate(roots):
            crowded = len(roots) > 1 and 0.15 < root / self.end < 0.85
            right = place > 0 if crowded else root < self.end / 2
            # The label goes where the curve is not: a falling curve is below zero on the right.
            above = right if sign == "+" else not right
            found.append(Crossing(root, share_text(root), right, above))
        return found


EMPTY = Trace(np.empty(0), np.empty(0), "0", ())


def bias_trace(curve: BiasCurve, up_to: float = 1) -> Trace:
    """The bias at shares `up_to`, with NaN where the curve is broken."""
    # A numerical curve already has its values on its own grid.
    shares = np.union1d(SHARES if curve.exact else GRID, [*curve.edges, up_to])
    shares = shares[shares <= up_to]
    # Rounding noise would otherwise be magnified to fill the axes.
    values = np.zeros_like(shares) if curve.pattern == "0" else np.asarray(curve(shares))
    for start, end in curve.undefined:
        values[(start <= shares) & (shares <= end)] = np.nan  # Breaks the line.
    if up_to == 1 and not curve.defined_at_one:
        shares, values = shares[:-1], values[:-1]
    return Trace(shares, values, curve.pattern, curve.edges, up_to)


def sample_marks(simulation: Simulation) -> Floats:
    """The mean, low and high bias at each share, or NaN where too many samples are undefined.

    The samples that remain there are not typical, and their band says nothing about the curve.
    """
    enough = np.isfinite(simulation.biases).mean(axis=1) >= simulation.level
    return np.where(enough, [simulation.mean, simulation.low, simulation.high], np.nan)


def polynomial_trace(source: BiasCurve | Sequence[float]) -> Trace:
    """The polynomial with the sign of the bias, from a curve or from (a, b) or (a, b, c)."""
    coefficients = coefficients_of(source)
    if isinstance(source, Sequence | np.ndarray):
        quadratic = len(coefficients) == 2
        found = classify_quadratic(*source) if quadratic else classify_cubic(*source)
        pattern, roots = found.pattern, found.roots
    else:
        pattern, roots = source.pattern, tuple(source.roots)
    shares = np.union1d(SHARES, roots)
    values = np.zeros_like(shares) if pattern == "0" else np.polyval([*coefficients, 0], shares)
    return Trace(shares, np.asarray(values, float), pattern, roots)


def polynomial_source(curve: BiasCurve, unrounded: BiasCurve | None) -> BiasCurve | None:
    """The first of the two that has a sign polynomial. Ties take Spearman's away."""
    return next((each for each in (curve, unrounded) if each and each.coefficients), None)


def coefficients_of(source: BiasCurve | Sequence[float]) -> list[float]:
    """A curve's coefficients, or the given ones, as floats."""
    if isinstance(source, Sequence | np.ndarray):
        if len(source) not in (2, 3):
            raise InputError(f"Give the coefficients (a, b) or (a, b, c), not {source!r}.")
        return [float(each) for each in source]
    if source.coefficients is None:
        raise InputError(
            f"This curve of {source.statistic} has no sign polynomial. Draw it with `bias_curve`."
        )
    return [float(each) for each in source.coefficients]


def limits(*values: Floats, floor: float = -np.inf) -> tuple[float, float]:
    """Vertical limits that hold zero and every finite value above `floor`, with a margin."""
    shown = np.concatenate([[0], *values])
    shown = shown[np.isfinite(shown)]
    low, high = max(shown.min(), floor), shown.max()
    margin = 0.1 * (high - low) or 0.1
    return float(low - margin), float(high + margin)


def bias_limits(curve: BiasCurve, *values: Floats) -> tuple[float, float]:
    """`limits` for a bias. If there is none, sampling noise is not magnified to look like one."""
    least = np.array([-0.05, 0.05] if curve.pattern == "0" else [])
    return limits(least, *values, floor=lowest_bias(curve))


def lowest_bias(curve: BiasCurve) -> float:
    """Where to stop following a statistic that has a ceiling but no floor, as alpha does."""
    return LOWEST_BIAS if np.isfinite(curve.statistic.highest) else -np.inf
