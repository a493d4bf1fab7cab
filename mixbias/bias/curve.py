"""The bias of a statistic as a function of the contaminant's share."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats
from mixbias.bias.cases import INSIDE
from mixbias.bias.shape import Shape
from mixbias.errors import InputError
from mixbias.populations.checks import checked_shares
from mixbias.populations.numbers import fraction
from mixbias.populations.population import Population, UndefinedError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A statistic this near to a threshold has reached it: the rest is rounding.
TOUCHING = 2e-15
VERBS = {"+": "raises", "-": "lowers"}


class Extreme(NamedTuple):
    """The bias that is largest in size, and the share at which it occurs."""

    p: float
    bias: float


@dataclass(frozen=True, repr=False)
class BiasCurve:
    """A statistic of the mixture less that of the valid population, for any share `p`.

    `pattern` lists the signs of the bias from p = 0 to 1, and `roots` where they change. `case`
    and `coefficients` are the thesis's, or None where it has none.

    >>> from mixbias.bias import alpha_bias, thesis
    >>> curve = alpha_bias(*thesis.TABLE_2_1["4"].normals())
    >>> curve.case, curve.pattern, curve.roots, curve.coefficients
    ('4', '+-', (0.75,), (-2.0, 1.5))
    >>> round(curve(0.2), 4), round(curve.share_reaching(0.7), 4)
    (0.0196, 0.9738)
    """

    statistic: str
    valid: Population
    contaminant: Population
    case: str | None
    pattern: str
    roots: tuple[float, ...]
    coefficients: tuple[float, ...] | None
    _shape: Shape = field(compare=False)

    @overload
    def __call__(self, p: float) -> float: ...
    @overload
    def __call__(self, p: ArrayLike) -> Floats: ...
    def __call__(self, p: ArrayLike) -> float | Floats:
        """The bias at a share, or at each of an array of shares."""
        return self.value(p) - self.baseline

    @overload
    def value(self, p: float) -> float: ...
    @overload
    def value(self, p: ArrayLike) -> Floats: ...
    def value(self, p: ArrayLike) -> float | Floats:
        """The statistic of the mixture. Where undefined, an array gets NaN and a number raises."""
        values = self._shape(checked_shares(p, "The share p"))
        if self.pattern == "0":
            values = np.where(np.isnan(values), np.nan, self.baseline)
        if values.ndim:
            return values
        if np.isnan(values):
            raise UndefinedError(self._undefined_at_one)
        return float(values)

    @cached_property
    def baseline(self) -> float:
        """The statistic of the valid population."""
        return float(self._shape(np.array(0.0)))

    @property
    def defined_at_one(self) -> bool:
        """Whether the contaminant has the statistic too. Below p = 1 the mixture always does."""
        return bool(self._shape.terms.bottom[-1].settled)

    @cached_property
    def error(self) -> float:
        """A bound on the numerical error of the bias; after cubature, from its error estimate."""
        errors = self._shape.error(np.linspace(0, 1 if self.defined_at_one else 0.99, 101))
        return float(errors.max() + errors[0] + TOUCHING)

    @cached_property
    def largest(self) -> Extreme:
        """The largest bias in size. At p = 1 it is a limit, unless `defined_at_one`."""
        if self.pattern == "0":
            return Extreme(0.0, 0.0)
        end = Extreme(1.0, self._shape.limit_at_one() - self.baseline)
        return max(*(Extreme(p, self(p)) for p in self._knots[:-1]), end, key=lambda e: abs(e.bias))

    def share_reaching(self, threshold: float) -> float | None:
        """The smallest share at which the statistic reaches `threshold`, or None if none does.

        A threshold of 0 finds where a correlation changes sign.
        """
        level = float(fraction(threshold))
        gaps = self.value(self._knots) - level
        side = np.sign(gaps[0])
        for index, gap in enumerate(gaps):
            if abs(gap) <= TOUCHING:
                return self._knots[index]
            if gap * side < 0:
                from scipy.optimize import brentq

                ends = self._knots[index - 1], self._knots[index]
                return float(brentq(lambda p: self.value(p) - level, *ends, xtol=1e-17))
        return None

    def smallest_share(
        self, change: float, *, direction: Literal["either", "up", "down"] = "either"
    ) -> float | None:
        """The smallest share that moves the statistic by `change`, or None if none does."""
        ways = {"either": (1, -1), "up": (1,), "down": (-1,)}
        size = float(fraction(change))
        if size < 0 or direction not in ways:
            raise InputError(
                'Give the size of the change, at least 0, and direction="either", "up" or "down", '
                f"not {change!r} and {direction!r}."
            )
        shares = [self.share_reaching(self.baseline + way * size) for way in ways[direction]]
        return min((share for share in shares if share is not None), default=None)

    @cached_property
    def description(self) -> str:
        """The curve in plain sentences."""
        start = f"{self.statistic} is {self.baseline:z.3f} in the valid population."
        if self.pattern == "0":
            course = "No share of the contaminant changes it"
        elif not self.roots:
            course = f"Any share of the contaminant {VERBS[self.pattern]} it"
        else:
            edges = list(map(_percent, self.roots))
            spans = [f"from {low} to {high}" for low, high in pairwise(edges)]
            spans = [f"at shares below {edges[0]}", *spans, "above that"]
            *early, last = (
                f"{VERBS[way]} it {x}" for way, x in zip(self.pattern, spans, strict=True)
            )
            course = f"The contaminant {', '.join(early)}, and {last}"
        sentences = [start, f"{course} (case {self.case})." if self.case else f"{course}."]
        p, bias = self.largest
        if np.isinf(bias):
            sentences.append("The bias grows without limit as the share nears 100%.")
        elif bias:
            where = f"at {_percent(p)}" if p < 1 or self.defined_at_one else "just short of 100%"
            sentences.append(f"The largest bias is {bias:+.3g}, {where}.")
        if not self.defined_at_one:
            sentences.append(self._undefined_at_one)
        return " ".join(sentences)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve with its inflating and deflating regions."""
        axes: Axes = import_module("mixbias.plots").bias_curve(self, ax=ax)
        return axes

    def __repr__(self) -> str:
        roots = tuple(float(f"{root:.6g}") for root in self.roots)
        return (
            f"BiasCurve({self.statistic!r}, case={self.case!r}, pattern={self.pattern!r}, "
            f"roots={roots})"
        )

    def __str__(self) -> str:
        return self.description

    def _repr_markdown_(self) -> str:
        return self.description

    @cached_property
    def _knots(self) -> list[float]:
        """Shares between which the statistic only rises or only falls."""
        return [0.0, *self._shape.turning_points(), 1.0 if self.defined_at_one else INSIDE[1]]

    @property
    def _undefined_at_one(self) -> str:
        return f"{self.statistic} is undefined at p = 1, where a variance is zero."


def _percent(share: float) -> str:
    """A share as a percentage that reads 0% or 100% only if it is."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "almost 100%" if share > 0.5 else f"{100 * share:.2g}%"
    return f"{100 * share:.3g}%"
