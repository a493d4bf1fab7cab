"""A statistic of the mixture as a function of p: its values, its signs and its turning points."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.bias.cases import INSIDE, Classification
from mixbias.bias.formulas import Ratio
from mixbias.bias.polynomial import Polynomial, bounded_runs, merged, term_balls
from mixbias.populations.numbers import Ball, Number, nearest_float, sign

WIDEST_RATIO = 1e300


@dataclass(frozen=True)
class Shape:
    """`top / bottom`, or `top / sqrt(bottom)` if `rooted`, for Balls of exact polynomials."""

    ratio: Ratio
    rooted: bool

    @cached_property
    def terms(self) -> Ratio:
        return Ratio(*map(term_balls, self.ratio))

    @cached_property
    def _settled(self) -> Ratio:
        """The polynomials, with the terms that cannot be told from zero set to zero."""
        return Ratio(*(Polynomial(tuple(t.settled for t in terms)) for terms in self.terms))

    @cached_property
    def _floats(self) -> Ratio:
        # A bottom that vanishes at p = 1 would magnify the noise in the top's last terms.
        if not self.terms.bottom[-1].settled:
            return self._scaled(self._settled)
        return self._scaled(Ratio(*(Polynomial(tuple(t.middle for t in x)) for x in self.terms)))

    @property
    def fits_floats(self) -> bool:
        """Whether no term overflows, and the bottom does not underflow at p = 1."""
        top, bottom = self._floats
        last = bottom.terms[-1] > 1 / WIDEST_RATIO or not self.terms.bottom[-1].settled
        return bool(last) and max(map(abs, top.terms + bottom.terms)) < WIDEST_RATIO

    def _scaled(self, ratio: Ratio) -> Ratio:
        """In floats, with a bottom of 1 at p = 0, so that the units cannot overflow."""
        unit = self._settled.bottom.terms[0]
        top = tuple(self._quotient(term, unit) for term in ratio.top.terms)
        bottom = tuple(nearest_float(Fraction(term) / unit) for term in ratio.bottom.terms)
        return Ratio(Polynomial(top), Polynomial(bottom))

    def _quotient(self, top: Number, bottom: Number) -> float:
        if self.rooted:
            return sign(top) * math.sqrt(nearest_float(Fraction(top * top) / bottom))
        return nearest_float(Fraction(top) / bottom)

    def __call__(self, p: Floats) -> Floats:
        """The statistic, or NaN where it is undefined."""
        top, bottom = self._floats.top(p), self._floats.bottom(p)
        bottom = np.where(bottom > 0, bottom, np.nan)
        return np.asarray(top / (np.sqrt(bottom) if self.rooted else bottom))

    def error(self, p: Floats) -> Floats:
        """A first-order bound on the statistic's numerical error."""
        radii = Ratio(*(Polynomial(tuple(t.radius for t in terms)) for terms in self.terms))
        top, bottom = (radius(p) for radius in self._scaled(radii))
        size = self._floats.bottom(p)
        return np.asarray(
            top / (np.sqrt(size) if self.rooted else size) + np.abs(self(p)) * bottom / size
        )

    def limit_at_one(self) -> float:
        """What the statistic tends to as p nears 1, even if it is undefined there."""
        top, bottom = self._settled
        if top.terms[-1] and not bottom.terms[-1] and not self.rooted:
            return sign(top.terms[-1]) * math.inf
        near = 1 - Fraction(0 if bottom.terms[-1] else 1, 2**256)
        return self._quotient(top(near), bottom(near))

    def turning_points(self) -> list[float]:
        """Where the statistic changes direction in (0, 1)."""
        derivative = Ratio(*(part.derivative() for part in self._settled))
        slope = formulas.slope_sign(self._settled, derivative, self.rooted)
        return [min(float(start), INSIDE[1]) for start, _ in slope.runs()[1:]]

    def classification(self) -> tuple[Classification, bool]:
        """The signs of the bias, and whether the error bounds leave no doubt of them."""
        start = Ratio(self.terms.top[0], self.terms.bottom[0])
        by_squares = self.rooted and bool(start.top.settled)
        if by_squares:
            gap = formulas.level_gap(formulas.squared(self.ratio), formulas.squared(start))
        else:
            gap = self.ratio.top if self.rooted else formulas.level_gap(self.ratio, start)
        runs, sure = bounded_runs([Ball(0), *term_balls(gap)[1:]])
        if by_squares:
            # A correlation that has grown in size may have done so with either sign.
            ends = [at for at, _ in runs[1:]] + [Fraction(1)]
            signs = [
                sign(self._settled.top((at + end) / 2))
                if grown > 0
                else grown * sign(start.top.middle)
                for (at, grown), end in zip(runs, ends, strict=True)
            ]
            runs = merged([[(at, each)] for (at, _), each in zip(runs, signs, strict=True)])
        pattern = "".join("0+-"[each] for _, each in runs)
        roots = np.clip([float(at) for at, _ in runs[1:]], *INSIDE)
        found = Classification(None, pattern, tuple(roots.tolist()))
        return found, sure and not start.top.straddles
