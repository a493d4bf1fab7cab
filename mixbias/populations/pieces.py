"""Every distribution of two items as a mixture of pieces, which is how rank statistics read it.

A piece is discrete (`Atoms`), normal (`NormalPair`), otherwise continuous (`ContinuousPair`), or
has one discrete item and one continuous item that are independent (`IndependentPair`).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.populations.gaussian import ndtr, normal_cdf
from mixbias.populations.numbers import Array, Number, integers

type Curve = Callable[[Floats], Floats]
type Surface = Callable[[Floats, Floats], Floats]
NORMAL_KNOTS = np.array([-8.5, -2.5, 2.5, 8.5])
# With fewer weightings, one count over (value, weighting) is quicker than adding row by row.
LONG_ROW = 200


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
        count = weights.shape[1]
        if count >= LONG_ROW:
            tally = np.zeros((len(distinct), count))
            for place, row in zip(places.tolist(), weights, strict=True):
                tally[place] += row
            return cls(distinct, tally, places)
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
class ContinuousPair:
    """A continuous distribution.

    Each item's `knots` are values, from end to end, that cut it for integration.
    """

    cdf: Surface
    margin_cdfs: Sequence[Curve]
    margin_pdfs: Sequence[Curve]
    knots: Sequence[Floats]
    pdf: Surface | None
    margin_quantiles: Sequence[Curve] | None = None
    copula_pdf: Surface | None = None

    def quantile(self, axis: int, levels: Floats) -> Floats:
        if self.margin_quantiles:
            return self.margin_quantiles[axis](levels)
        return quantiles(self.margin_cdfs[axis], levels, self.knots[axis])

    def reflected(self, axis: int, pivot: Fraction) -> ContinuousPair:
        """With one item x replaced by `pivot - x`."""

        def back(*point: Floats) -> list[Floats]:
            return [float(pivot) - x if at == axis else x for at, x in enumerate(point)]

        def cdf(*point: Floats) -> Floats:
            return self.margin_cdfs[1 - axis](point[1 - axis]) - self.cdf(*back(*point))

        cdfs, pdfs, joint = list(self.margin_cdfs), list(self.margin_pdfs), self.pdf
        cdfs[axis] = lambda x: 1 - self.margin_cdfs[axis](float(pivot) - x)
        pdfs[axis] = lambda x: self.margin_pdfs[axis](float(pivot) - x)
        pdf = None if joint is None else lambda x, y: joint(*back(x, y))
        inverses = [partial(self.quantile, at) for at in (0, 1)]
        turned: list[Curve] = list(inverses)
        turned[axis] = lambda u: float(pivot) - inverses[axis](1 - u)
        copula = self.copula_pdf
        density: Surface | None = None
        if copula is not None:
            density = (lambda u, v: copula(u, 1 - v)) if axis else (lambda u, v: copula(1 - u, v))
        return ContinuousPair(cdf, cdfs, pdfs, back(*self.knots), pdf, turned, density)


class NormalPair(NamedTuple):
    """A bivariate normal distribution with positive variances."""

    mean1: Fraction
    mean2: Fraction
    var1: Fraction
    var2: Fraction
    cov: Fraction

    def reflected(self, axis: int, pivot: Fraction) -> NormalPair:
        """With one item x replaced by `pivot - x`."""
        means = [pivot - mean if at == axis else mean for at, mean in enumerate(self[:2])]
        return NormalPair(means[0], means[1], self.var1, self.var2, -self.cov)


@dataclass(frozen=True, eq=False)
class IndependentPair:
    """Independent items, one tied and one continuous: item 1 of `first` and item 2 of `second`."""

    first: Atoms | NormalPair | ContinuousPair
    second: Atoms | NormalPair | ContinuousPair

    def counted(self, *, exact: bool) -> IndependentPair:
        both = self.first, self.second
        return IndependentPair(
            *(it.counted(exact=exact) if isinstance(it, Atoms) else it for it in both)
        )

    def reflected(self, axis: int, pivot: Fraction) -> IndependentPair:
        return IndependentPair(
            self.first.reflected(axis, pivot), self.second.reflected(axis, pivot)
        )


type Piece = Atoms | NormalPair | ContinuousPair | IndependentPair
# Pieces with their shares, which sum to 1.
type Pieces = list[tuple[Fraction, Piece]]


def margin_of(piece: Piece, axis: int) -> Atoms | NormalPair | ContinuousPair:
    """A piece of one of the plain kinds that has the same margin for an item."""
    return (piece.first, piece.second)[axis] if isinstance(piece, IndependentPair) else piece


def independent(one: Piece, other: Piece) -> Piece:
    """Item 1 of one piece with, independently, item 2 of another."""
    first, second = margin_of(one, 0), margin_of(other, 1)
    if isinstance(first, NormalPair) and isinstance(second, NormalPair):
        return NormalPair(first.mean1, second.mean2, first.var1, second.var2, Fraction(0))
    if isinstance(first, Atoms) and isinstance(second, Atoms):
        across, up = first.counted(exact=True).margins[0], second.counted(exact=True).margins[1]
        points = np.stack(np.meshgrid(across.values, up.values, indexing="ij"), axis=-1)
        weights = np.outer(across.weights, up.weights).ravel()
        return Atoms(points.reshape(-1, 2), weights, first.error + second.error)
    if isinstance(first, Atoms) or isinstance(second, Atoms):
        return IndependentPair(first, second)
    x, y = as_continuous(first), as_continuous(second)
    return ContinuousPair(
        cdf=lambda a, b: x.margin_cdfs[0](a) * y.margin_cdfs[1](b),
        margin_cdfs=[x.margin_cdfs[0], y.margin_cdfs[1]],
        margin_pdfs=[x.margin_pdfs[0], y.margin_pdfs[1]],
        knots=[x.knots[0], y.knots[1]],
        pdf=None,
        margin_quantiles=[partial(x.quantile, 0), partial(y.quantile, 1)],
        copula_pdf=lambda u, v: np.ones_like(u * v),
    )


def as_continuous(piece: NormalPair | ContinuousPair) -> ContinuousPair:
    """A continuous piece as functions."""
    if isinstance(piece, ContinuousPair):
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

    return ContinuousPair(
        cdf=lambda x, y: normal_cdf(z(0, x), z(1, y), r),
        margin_cdfs=[lambda x: ndtr(z(0, x)), lambda y: ndtr(z(1, y))],
        margin_pdfs=[lambda x: density(z(0, x), sd[0]), lambda y: density(z(1, y), sd[1])],
        knots=[mean[axis] + sd[axis] * NORMAL_KNOTS for axis in (0, 1)],
        pdf=pdf,
    )


def continuous_mixture(pieces: Pieces) -> ContinuousPair | None:
    """The mixture of continuous pieces as one, or None if any piece has ties."""
    parts = [
        (float(w), as_continuous(piece))
        for w, piece in pieces
        if isinstance(piece, NormalPair | ContinuousPair)
    ]
    if len(parts) < len(pieces):
        return None

    def mix(pick: Callable[[ContinuousPair], Number]) -> Number:
        return lambda *point: sum(share * pick(part)(*point) for share, part in parts)

    return ContinuousPair(
        cdf=mix(lambda part: part.cdf),
        margin_cdfs=[mix(lambda s: s.margin_cdfs[0]), mix(lambda s: s.margin_cdfs[1])],
        margin_pdfs=[mix(lambda s: s.margin_pdfs[0]), mix(lambda s: s.margin_pdfs[1])],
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
