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
from mixbias.bias import wording
from mixbias.bias.cases import INSIDE
from mixbias.bias.shape import Shape
from mixbias.errors import InputError
from mixbias.populations.checks import checked_share, checked_shares
from mixbias.populations.numbers import fraction
from mixbias.populations.population import Population
from mixbias.statistics import Statistic

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A statistic this near to a threshold has reached it: the rest is rounding.
ROUNDING_GAP = 2e-15
# Sentences speak of shares up to this one. Few real samples are more contaminated.
REALISTIC = 0.3


class Extreme(NamedTuple):
    """A largest bias, and the share at which it occurs."""

    p: float
    bias: float


@dataclass(frozen=True, repr=False)
class BiasCurve:
    """A statistic of the mixture less that of the valid population, for any share `p`.

    Attributes
    ----------
    valid, contaminant : Population
        Cut to the items that the statistic reads.
    pattern : str
        The signs of the bias from p = 0 to 1. "?" is where it is undefined or jumps across zero.
    edges : tuple of float
        Where one sign of the pattern gives way to the next. Those between + and - are the `roots`.
    case : str or None
        The thesis's, if it has one for this sign polynomial.
    coefficients : tuple of float or None
        Of the polynomial that has the sign of the bias, from its highest power of p down to p.

    Examples
    --------
    >>> from mixbias.bias import alpha_bias, thesis
    >>> curve = alpha_bias(*thesis.TABLE_2_1["4"].normals())
    >>> curve.case, curve.pattern, curve.roots, curve.coefficients
    ('4', '+-', (0.75,), (-2.0, 1.5))
    >>> round(curve(0.2), 4), round(curve.share_reaching(0.7), 4)
    (0.0196, 0.9738)
    """

    statistic: Statistic
    valid: Population
    contaminant: Population
    case: str | None
    pattern: str
    edges: tuple[float, ...]
    coefficients: tuple[float, ...] | None
    _shape: Shape = field(compare=False)

    @property
    def exact(self) -> bool:
        """Whether algebra decided the pattern. Otherwise it was read from the curve's values."""
        return self._shape.exact

    @property
    def roots(self) -> tuple[float, ...]:
        """The shares at which the bias passes through zero to the other sign."""
        signs = zip(self.edges, pairwise(self.pattern), strict=True)
        return tuple(edge for edge, pair in signs if set(pair) == {"+", "-"})

    @property
    def undefined(self) -> tuple[tuple[float, float], ...]:
        """The (start, end) of each "?" in the pattern."""
        stretches = zip(self.pattern, pairwise((0.0, *self.edges, 1.0)), strict=True)
        return tuple(stretch for sign, stretch in stretches if sign == "?")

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
        """The statistic of the mixture.

        Parameters
        ----------
        p : float or array
            The contaminant's share, from 0 to 1.

        Returns
        -------
        float or array
            Where it is undefined, an array gets NaN and a single share raises `UndefinedError`.
        """
        values = self._shape(checked_shares(p, "The share p"))
        if self.pattern == "0":
            values = np.where(np.isnan(values), np.nan, self.baseline)
        if values.ndim:
            return values
        if np.isnan(values):
            raise self.statistic.undefined(f"at p = {p!s}")
        return float(values)

    @cached_property
    def baseline(self) -> float:
        """The statistic of the valid population."""
        return float(self._shape(np.array(0.0)))

    @cached_property
    def defined_at_one(self) -> bool:
        """Whether the contaminant has the statistic too."""
        return bool(np.isfinite(self._shape(np.array(1.0))))

    @cached_property
    def error(self) -> float:
        """The numerical error of the bias: a bound if the curve is exact, or else an estimate."""
        errors = self._shape.error(np.linspace(0, 1 if self.defined_at_one else 0.99, 101))
        return float(np.nanmax(errors) + errors[0] + ROUNDING_GAP)

    @cached_property
    def largest(self) -> Extreme:
        """The largest bias in size. At p = 1 it is a limit, unless `defined_at_one`."""
        found = filter(None, self.extremes(up_to=1))
        return max(found, key=lambda each: abs(each.bias), default=Extreme(0.0, 0.0))

    def extremes(self, *, up_to: float = REALISTIC) -> tuple[Extreme | None, Extreme | None]:
        """The largest rise and the largest fall.

        Parameters
        ----------
        up_to : float
            The highest share to consider.

        Returns
        -------
        rise, fall : Extreme or None
            Each has the share `p` and the `bias`, or is None if the statistic never goes that way.
        """
        last = float(checked_share(up_to, "up_to"))
        shares, values = (each[self._knots[0] < last] for each in self._knots)
        end = self._shape(np.array(last)) if last < 1 else self._shape.limit_at_one()
        if last == 1 and not self.defined_at_one:
            shares, values = shares[:-1], values[:-1]
        shares, biases = np.append(last, shares), np.append(end, values) - self.baseline
        stretches = list(zip(self.pattern, pairwise((0, *self.edges, 1)), strict=True))

        def extreme(sign: str, way: int) -> Extreme | None:
            spans = [span for each, span in stretches if each == sign and span[0] < last]
            if not spans:
                return None
            for pole in self._shape.poles:
                if pole <= last and any(low - 1e-8 < pole < high + 1e-8 for low, high in spans):
                    return Extreme(pole, way * np.inf)
            at = np.nanargmax(way * biases)
            return Extreme(float(shares[at]), float(biases[at]))

        return extreme("+", 1), extreme("-", -1)

    def share_reaching(self, threshold: float) -> float | None:
        """The smallest share at which the statistic reaches a value.

        Parameters
        ----------
        threshold : float
            Such as 0.70 for alpha, or 0 to find where a correlation changes sign.

        Returns
        -------
        float or None
            None if no share reaches it.
        """
        level = float(fraction(threshold))
        shares = self._knots[0]
        gaps = self.value(shares) - level
        for at, gap in enumerate(gaps):
            if at and np.sign(gap) * gaps[at - 1] < 0 and abs(gap) > ROUNDING_GAP:
                low, high = shares[at - 1 : at + 1]
                if not any(low <= start <= high for start, _ in self.undefined):
                    return self._crossing(level, low, high)
            if abs(gap) <= ROUNDING_GAP:
                return float(shares[at])
        return None

    def _crossing(self, level: float, low: float, high: float) -> float:
        for _ in range(10):
            shares = np.linspace(low, high, 65)
            sides = np.sign(self._shape(shares) - level)
            sides[-1] = 0  # The last share is past the crossing, whatever rounding says.
            after = max(int((sides != sides[0]).argmax()), 1)
            low, high = shares[after - 1 : after + 1]
        return float(high)

    def smallest_share(
        self, change: float, *, direction: Literal["either", "up", "down"] = "either"
    ) -> float | None:
        """The smallest share that moves the statistic by a given amount.

        Parameters
        ----------
        change : float
            At least 0.
        direction : "either", "up" or "down"

        Returns
        -------
        float or None
            None if no share moves it so far.
        """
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
        subject = self.statistic.subject
        tiny = abs(self.baseline) < 1e-3 and abs(self.baseline) > self.error
        baseline = format(self.baseline, ".3g" if tiny else "z.3f")
        sentences = [
            f"{subject} is {baseline} in the valid population.",
            wording.describe_pattern(self.pattern, self.edges, self.case),
            wording.describe_extremes(REALISTIC, *self.extremes()),
        ]
        if self.undefined:
            sentences.append(f"It is undefined when {self.statistic.undefined_when}.")
        elif not self.defined_at_one:
            sentences.append(f"{subject} is undefined at p = 1.")
        if not self.exact:
            sentences.append("The curve is numerical: its signs were read from its values.")
        return " ".join(filter(None, [*sentences, self.statistic.caveat(self.valid.items)]))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve, with the regions in which the statistic is raised and lowered.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional

        Returns
        -------
        matplotlib.axes.Axes
        """
        axes: Axes = import_module("mixbias.plots").bias_curve(self, ax=ax)
        return axes

    def __repr__(self) -> str:
        roots = tuple(float(f"{root:.6g}") for root in self.roots)
        return (
            f"BiasCurve({self.statistic.title!r}, case={self.case!r}, pattern={self.pattern!r}, "
            f"roots={roots}{'' if self.exact else ', exact=False'})"
        )

    def __str__(self) -> str:
        return self.description

    def _repr_markdown_(self) -> str:
        return self.description

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        """Shares between which the statistic only rises or only falls, and its values there."""
        shares = np.array([*self._shape.knots(), 1.0 if self.defined_at_one else INSIDE[1]])
        return shares, self._shape(shares)
