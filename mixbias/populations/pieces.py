"""The three kinds of piece that every distribution of two items is a mixture of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtr

from mixbias.arrays import Floats, Ints
from mixbias.populations.gaussian import normal_cdf
from mixbias.populations.numbers import Array, Number, integers

Curve: TypeAlias = Callable[[Floats], Floats]
Surface: TypeAlias = Callable[[Floats, Floats], Floats]
NORMAL_KNOTS = np.array([-8.5, -2.5, 2.5, 8.5])


class Margin(NamedTuple):
    """One item's distinct values in order, the weight on each, and each point's place in them."""

    values: Floats
    weights: Array
    places: Ints

    @classmethod
    def of(cls, values: Number, weights: Array) -> Margin:
        """Tally `weights`, (n,) or floats (n, weightings), by `values` (n,)."""
        distinct, places = np.unique(values, return_inverse=True)
        if weights.ndim == 1:
            tally = np.zeros(len(distinct), dtype=weights.dtype)
            np.add.at(tally, places, weights)
            return cls(distinct, tally, places)
        # One count over (value, weighting) is several times quicker than adding rows.
        count = weights.shape[1]
        cells = (places[:, None] * count + np.arange(count)).ravel()
        return cls(distinct, np.bincount(cells, weights.ravel()).reshape(-1, count), places)


@dataclass(frozen=True, eq=False)
class Atoms:
    """Weighted points (n, 2). `error` bounds the summed errors of their probabilities."""

    points: Floats
    weights: Array
    error: float = 0.0

    def counted(self, *, exact: bool) -> Atoms:
        """The same with weights ready for sums: Python integers, or floats of moderate size."""
        if exact:
            return replace(self, weights=integers(self.weights)[0])
        weights = (self.weights / self.weights.max()).astype(float)
        return Atoms(self.points, weights, self.error + (len(weights) + 16) * 2.0**-52)

    @cached_property
    def margins(self) -> list[Margin]:
        return [Margin.of(values, self.weights) for values in self.points.T]

    @cached_property
    def total(self) -> Fraction:
        return Fraction(self.weights.sum())

    def reflected(self, axis: int, pivot: Fraction) -> Atoms:
        """With one item x replaced by `pivot - x`."""
        points = self.points.copy()
        # In floats 6 - 4.9 is not 1.1, and would no longer tie with it.
        whole, denominator = integers(points[:, axis])
        above = pivot.numerator * denominator - whole * pivot.denominator
        points[:, axis] = above / (denominator * pivot.denominator)
        return replace(self, points=points)


@dataclass(frozen=True, eq=False)
class Smooth:
    """A continuous distribution. Each item's `knots` span it and mark where its mass lies."""

    cdf: Surface
    margin_cdfs: Sequence[Curve]
    margin_pdfs: Sequence[Curve]
    knots: Sequence[Floats]
    pdf: Surface | None

    def reflected(self, axis: int, pivot: Fraction) -> Smooth:
        """With one item x replaced by `pivot - x`."""

        def back(*point: Floats) -> list[Floats]:
            return [float(pivot) - x if at == axis else x for at, x in enumerate(point)]

        def cdf(*point: Floats) -> Floats:
            return self.margin_cdfs[1 - axis](point[1 - axis]) - self.cdf(*back(*point))

        cdfs, pdfs, joint = list(self.margin_cdfs), list(self.margin_pdfs), self.pdf
        cdfs[axis] = lambda x: 1 - self.margin_cdfs[axis](float(pivot) - x)
        pdfs[axis] = lambda x: self.margin_pdfs[axis](float(pivot) - x)
        pdf = None if joint is None else lambda x, y: joint(*back(x, y))
        return Smooth(cdf, cdfs, pdfs, back(*self.knots), pdf)


class Bell(NamedTuple):
    """A bivariate normal distribution with positive variances."""

    mean1: Fraction
    mean2: Fraction
    var1: Fraction
    var2: Fraction
    cov: Fraction

    def reflected(self, axis: int, pivot: Fraction) -> Bell:
        """With one item x replaced by `pivot - x`."""
        means = [pivot - mean if at == axis else mean for at, mean in enumerate(self[:2])]
        return Bell(means[0], means[1], self.var1, self.var2, -self.cov)


Piece: TypeAlias = Atoms | Bell | Smooth
# Pieces with their shares, which sum to 1.
Pieces: TypeAlias = list[tuple[Fraction, Piece]]


def smooth(piece: Bell | Smooth) -> Smooth:
    """A continuous piece as functions."""
    if isinstance(piece, Smooth):
        return piece
    mean, sd = np.array(piece[:2], float), np.sqrt(np.array(piece[2:4], float))
    r = float(piece.cov) / sd[0] / sd[1]

    def z(axis: int, x: Floats) -> Floats:
        return np.asarray((x - mean[axis]) / sd[axis])

    def density(score: Floats, spread: float) -> Floats:
        return np.asarray(np.exp(-score * score / 2) / (spread * np.sqrt(2 * np.pi)))

    def pdf(x: Floats, y: Floats) -> Floats:
        rest = np.sqrt(1 - r * r)
        return density(z(0, x), sd[0]) * density((z(1, y) - r * z(0, x)) / rest, sd[1] * rest)

    return Smooth(
        cdf=lambda x, y: normal_cdf(z(0, x), z(1, y), r),
        margin_cdfs=[lambda x: ndtr(z(0, x)), lambda y: ndtr(z(1, y))],
        margin_pdfs=[lambda x: density(z(0, x), sd[0]), lambda y: density(z(1, y), sd[1])],
        knots=[mean[axis] + sd[axis] * NORMAL_KNOTS for axis in (0, 1)],
        pdf=pdf,
    )


def blended(pieces: Pieces) -> Smooth | None:
    """The mixture of continuous pieces as one, or None if any piece has ties."""
    parts = [(float(w), smooth(piece)) for w, piece in pieces if not isinstance(piece, Atoms)]
    if len(parts) < len(pieces):
        return None

    def blend(pick: Callable[[Smooth], Number]) -> Number:
        return lambda *point: sum(share * pick(part)(*point) for share, part in parts)

    return Smooth(
        cdf=blend(lambda part: part.cdf),
        margin_cdfs=[blend(lambda s: s.margin_cdfs[0]), blend(lambda s: s.margin_cdfs[1])],
        margin_pdfs=[blend(lambda s: s.margin_pdfs[0]), blend(lambda s: s.margin_pdfs[1])],
        knots=[np.concatenate([part.knots[axis] for _, part in parts]) for axis in (0, 1)],
        pdf=None,
    )


def quantiles(cdf: Curve, levels: Floats, knots: Floats) -> Floats:
    """Where a continuous `cdf` reaches `levels`, kept within the span of the `knots`."""
    knots = np.sort(knots)
    above = np.clip(np.searchsorted(cdf(knots), levels), 1, len(knots) - 1)
    return bisect(cdf, levels, knots[above - 1], knots[above])


def bisect(rising: Curve, levels: Floats, low: Floats, high: Floats) -> Floats:
    """Where a function reaches `levels`. It may be flat, as a CDF is between distant components."""
    for _ in range(64):
        middle = (low + high) / 2
        short = rising(middle) < levels
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return high
