"""A statistic of the mixture that is a ratio of polynomials in p: its values, signs and turns."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.bias.cases import INSIDE, Classification
from mixbias.bias.polynomial import Polynomial, Runs, evaluated, merged
from mixbias.bias.polynomial_balls import aligned, bounded_runs, term_ball, term_balls
from mixbias.populations.ball import Ball
from mixbias.populations.numbers import sign
from mixbias.statistics.formulas import Ratio

WIDEST_RATIO = 1e300
NEAR_A_POLE, BESIDE_A_POLE = 0.01, 1e-13
# A pole is marked among the signs -1, 0 and 1 by a fourth.
POLE = 2
SYMBOLS = {-1: "-", 0: "0", 1: "+", POLE: "?"}


@dataclass(frozen=True)
class AlgebraicShape:
    """`top / bottom`, or `top / sqrt(bottom)` if `rooted`, for Balls of exact polynomials.

    The bottom is positive at p = 0, and stays so short of p = 1 unless there are `poles`.
    """

    ratio: Ratio
    rooted: bool
    poles: tuple[float, ...] = ()
    exact = True

    @cached_property
    def start(self) -> Ratio:
        """Top and bottom at p = 0, as Balls of Fractions."""
        return Ratio(*(term_ball(part, 0) for part in self.ratio))

    @cached_property
    def last_bottom(self) -> Ball:
        return term_ball(self.ratio.bottom, -1)

    @cached_property
    def _settled(self) -> Ratio:
        """The polynomials, with the terms that cannot be told from zero set to zero."""
        return Ratio(*(Polynomial.of(t.settled for t in term_balls(part)) for part in self.ratio))

    @cached_property
    def _floats(self) -> Ratio:
        # A bottom that vanishes at p = 1 would magnify the noise in the top's last terms.
        if not self.last_bottom.settled:
            return self._scaled(*self._settled)
        return self._scaled(*(aligned(part)[0] for part in self.ratio))

    @property
    def fits_floats(self) -> bool:
        """Whether no term overflows, and the bottom does not underflow at p = 1."""
        top, bottom = self._floats
        last = abs(bottom[-1]) > 1 / WIDEST_RATIO or not self.last_bottom.settled
        return bool(last) and max(map(abs, top + bottom)) < WIDEST_RATIO

    def _scaled(self, top: Polynomial, bottom: Polynomial) -> Ratio:
        """The terms in floats, with a bottom of 1 at p = 0 so that no units overflow."""
        unit = self.start.bottom.middle
        tops = [_quotient(each, top.denominator, unit, self.rooted) for each in top.numerators]
        return Ratio(tops, [_quotient(it, bottom.denominator, unit) for it in bottom.numerators])

    def _at(self, p: Fraction) -> float:
        top, bottom = (part(p) for part in self._settled)
        if not bottom:
            return math.nan
        return _quotient(top.numerator, top.denominator, bottom, self.rooted)

    def _bottom(self, p: Floats) -> Floats:
        bottom = evaluated(self._floats.bottom, p)
        return np.where(bottom != 0 if self.poles else bottom > 0, bottom, np.nan)

    def __call__(self, p: Floats) -> Floats:
        top, bottom = evaluated(self._floats.top, p), self._bottom(p)
        values = np.asarray(top / (np.sqrt(bottom) if self.rooted else bottom))
        for pole in self.poles:
            # Near a pole the bottom's terms cancel, and floats lose its digits.
            near = np.abs(p - pole) < NEAR_A_POLE
            values[near] = [
                self._at(Fraction(x)) if abs(x - pole) > pole * BESIDE_A_POLE / 2 else np.nan
                for x in p[near].tolist()
            ]
        return values

    def error(self, p: Floats) -> Floats:
        """A first-order bound."""
        radii = self._scaled(*(aligned(part)[1] for part in self.ratio))
        top, bottom = (evaluated(each, p) for each in radii)
        size = np.abs(self._bottom(p))
        return np.asarray(
            top / (np.sqrt(size) if self.rooted else size) + np.abs(self(p)) * bottom / size
        )

    def limit_at_one(self) -> float:
        if self.last_bottom.settled:
            return self._at(Fraction(1))
        near, nearer = (self._at(1 - Fraction(1, 2**bits)) for bits in (128, 256))
        return nearer * math.inf if abs(nearer) > 2 * abs(near) else nearer

    def knots(self) -> list[float]:
        derivative = Ratio(*(part.derivative() for part in self._settled))
        slope = formulas.slope_sign(self._settled, derivative, self.rooted)
        beside = [pole * (1 + way * BESIDE_A_POLE) for pole in self.poles for way in (-1, 0, 1)]
        turns = [float(start) for start, _ in slope.runs()]
        return sorted(min(share, INSIDE[1]) for share in turns + beside)

    def sign_polynomial(self) -> Ball:
        """For a plain ratio, what has the sign of the bias wherever the bottom is positive."""
        gap: Ball = formulas.level_gap(self.ratio, self.start)
        return gap

    def classification(self) -> tuple[Classification, bool]:
        """The signs of the bias, and whether the error bounds leave no doubt of them."""
        start = self.start
        if self.rooted and start.top.settled:
            gap = formulas.level_gap(formulas.squared(self.ratio), formulas.squared(start))
            runs, sure = bounded_runs(gap)
            runs = self._from_sizes(runs)
        else:
            runs, sure = bounded_runs(self.ratio.top if self.rooted else self.sign_polynomial())
        if self.poles:
            runs = self._around_poles(runs)
        pattern = "".join(SYMBOLS[each] for _, each in runs)
        roots = np.clip([float(at) for at, _ in runs[1:]], *INSIDE)
        found = Classification(None, pattern, tuple(roots.tolist()))
        return found, sure and not (self.rooted and start.top.straddles)

    def _from_sizes(self, runs: Runs) -> Runs:
        """The signs of a correlation's bias, from those of the change in its square."""
        ends = [at for at, _ in runs[1:]] + [Fraction(1)]
        found: Runs = []
        for (at, change), end in zip(runs, ends, strict=True):
            if change > 0:  # It has grown in size, and may have done so with either sign.
                found.append((at, sign(self._settled.top((at + end) / 2))))
            else:
                found.append((at, change * sign(self.start.top.middle)))
        return merged([found])

    def _around_poles(self, runs: Runs) -> Runs:
        """The signs of the bias from those of the sign polynomial, with each pole marked."""
        poles = list(map(Fraction, self.poles))
        cuts = [at for at, _ in runs if all(abs(at - pole) > BESIDE_A_POLE for pole in poles)]
        found: Runs = []
        for start, end in pairwise(sorted({Fraction(0), *cuts, *poles, Fraction(1)})):
            middle = (start + end) / 2
            gap = next(each for at, each in reversed(runs) if at <= middle)
            if start in poles:
                found.append((start, POLE))
            found.append((start, gap * sign(self._settled.bottom(middle))))
        return merged([found])


def _quotient(above: int, below: int, divisor: Fraction, rooted: bool = False) -> float:
    """The float of `above / below` over the `divisor`, or over its root. It may be infinite."""
    if rooted:
        return sign(above) * math.sqrt(_quotient(above * above, below * below, divisor))
    try:
        return above * divisor.denominator / (below * divisor.numerator)
    except OverflowError:
        return sign(above) * sign(divisor) * math.inf
