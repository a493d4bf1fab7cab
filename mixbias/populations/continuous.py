"""Any continuous distribution of two items, given as functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import inf

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.cubature import TOLERANCE, ConvergenceError, check_mass, integrate
from mixbias.populations.numbers import Ball
from mixbias.populations.pieces import ContinuousPair, Curve, Pieces, Surface, bisect, quantiles
from mixbias.populations.population import Population

TAILS = np.array([1e-13, 1e-9, 1e-5, 1e-2])
KNOT_LEVELS = np.concatenate([TAILS, [0.5], 1 - TAILS[::-1]])
GRID_LEVELS = np.linspace(0, 1, 41).clip(1e-6, 1 - 1e-6)
# The share of a variance that may lie in the outermost cells before it is taken as infinite.
HEAVIEST_TAIL = 1e-3


class Continuous(Population):
    """Two continuous items, given by their joint `cdf(x, y)` and their two marginal densities.

    The functions take and return arrays, and `cdf` must accept the upper ends of the `support`,
    infinite or not. Kendall's tau also needs the joint density `pdf(x, y)`.

    >>> def farlie(x, y):
    ...     return x * y * (1 + (1 - x) * (1 - y))
    >>> flat = np.ones_like
    >>> Continuous(farlie, [flat, flat], support=[(0, 1), (0, 1)]).cov.round(4)
    array([[0.0833, 0.0278],
           [0.0278, 0.0833]])
    """

    items = 2

    def __init__(
        self,
        cdf: Surface,
        pdfs: Sequence[Curve],
        *,
        support: Sequence[tuple[float, float]] = ((-inf, inf), (-inf, inf)),
        pdf: Surface | None = None,
    ) -> None:
        if not isinstance(pdfs, Sequence) or len(pdfs) != 2 or not all(map(callable, [cdf, *pdfs])):
            raise InputError(
                "Give the joint cdf(x, y) and a list of the two marginal densities, as functions. "
                "For SciPy's distributions, use Copula."
            )
        box = np.array(support, dtype=float)
        if box.shape != (2, 2) or not (box[:, 0] < box[:, 1]).all():
            raise InputError(f"Give the support as two pairs (low, high), not {support!r}.")
        self._given, self._box = (cdf, pdfs, pdf), box
        joint = _confined(cdf, box, density=False)
        cdfs = [lambda x: joint(x, box[1, 1]), lambda y: joint(box[0, 1], y)]
        self._pair = ContinuousPair(
            cdf=joint,
            margin_cdfs=cdfs,
            margin_pdfs=[_confined(pdfs[axis], box[[axis]], density=True) for axis in (0, 1)],
            knots=[_knots(cdfs[axis], *box[axis]) for axis in (0, 1)],
            pdf=None if pdf is None else _confined(pdf, box, density=True),
        )
        for axis in (0, 1):
            self._check_density(axis)
        self._check_rectangles()

    def pieces(self) -> Pieces:
        return [(Fraction(1), self._pair)]

    def _check_density(self, axis: int) -> None:
        """The density must put the same mass between knots as the CDF does."""
        knots = self._pair.knots[axis]
        for end in range(len(knots), 1, -2):
            beyond = 1 - self._pair.margin_cdfs[axis](knots[end - 1])
            check_mass(integrate(self._pair.margin_pdfs[axis], [knots[:end]]) + beyond)

    def _check_rectangles(self) -> None:
        """With a parameter out of its range, a copula's formula keeps its margins but is no CDF."""
        whole = self._pair
        x, y = (quantiles(whole.margin_cdfs[at], GRID_LEVELS, whole.knots[at]) for at in (0, 1))
        masses = np.diff(np.diff(whole.cdf(x[:, None], y), axis=0), axis=1)
        if masses.min() < -10 * TOLERANCE:
            across, up = np.unravel_index(masses.argmin(), masses.shape)
            raise InputError(
                f"The cdf gives a negative probability near ({x[across]:.3g}, {y[up]:.3g}), so it "
                "is no distribution. Check its formula and the range of its parameters."
            )

    def _float_moments(self) -> tuple[Ball, Ball]:
        whole = self._pair
        levels = np.array([0.01, 0.5, 0.99])
        lows, centres, highs = np.transpose(
            [quantiles(whole.margin_cdfs[axis], levels, whole.knots[axis]) for axis in (0, 1)]
        )
        units = highs - lows

        def margin(axis: int) -> tuple[Ball, Ball]:
            def powers(x: Floats) -> Floats:
                z = (x - centres[axis]) / units[axis]
                return np.asarray(np.array([z, z * z]) * whole.margin_pdfs[axis](x))

            knots = whole.knots[axis]
            # The outermost cells of an unbounded item stand in for what lies beyond them.
            cut = knots[[0, -1]] != self._box[axis]
            inside = knots[int(cut[0]) : len(knots) - int(cut[1])]
            found, inner = integrate(powers, [knots]), integrate(powers, [inside])
            tails = found.middle[1] - inner.middle[1]
            if tails > HEAVIEST_TAIL * found.middle[1]:
                raise ConvergenceError(
                    f"Item {axis + 1} has tails too heavy for a variance to be found. "
                    "Use a rank correlation, or a Copula, which follows the tails further."
                )
            found += Ball(0, abs(tails))
            variance = (found[1] - found[0] * found[0]) * units[axis] ** 2
            return found[0] * units[axis] + centres[axis], variance

        def hoeffding(x: Floats, y: Floats) -> Floats:
            independent = whole.margin_cdfs[0](x) * whole.margin_cdfs[1](y)
            return np.asarray((whole.cdf(x, y) - independent) / units.prod())

        (mean1, var1), (mean2, var2) = margin(0), margin(1)
        cov = integrate(hoeffding, whole.knots) * units.prod()
        cov += Ball(0, np.sqrt(var1.radius * var2.radius))
        return _stacked([mean1, mean2], (2,)), _stacked([var1, cov, cov, var2], (2, 2))

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        whole = self._pair
        # Draw the second item given that the first lies in a sliver of its distribution.
        u, v = rng.random((2, n))
        sliver = 1e-6
        left, x, right = (
            quantiles(whole.margin_cdfs[0], u * (1 - sliver) + share * sliver, whole.knots[0])
            for share in (0, u, 1)
        )

        def conditional(y: Floats) -> Floats:
            return (whole.cdf(right, y) - whole.cdf(left, y)) / sliver

        return np.column_stack([x, bisect(conditional, v, *whole.knots[1][[0, -1]])])

    def _select(self, chosen: list[int]) -> Population:
        if len(chosen) == 1:
            return OneItem(self, *chosen)
        cdf, pdfs, pdf = self._given
        swapped = None if pdf is None else lambda x, y: pdf(y, x)
        support = self._box[::-1].tolist()
        return Continuous(lambda x, y: cdf(y, x), pdfs[::-1], support=support, pdf=swapped)


class OneItem(Population):
    """One item of a `Continuous` population."""

    items = 1

    def __init__(self, whole: Continuous, item: int) -> None:
        self._whole, self._item = whole, slice(item, item + 1)

    def _float_moments(self) -> tuple[Ball, Ball]:
        mean, cov = self._whole.float_moments
        return mean[self._item], cov[self._item, self._item]

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        return self._whole.sample(n, rng=rng)[:, self._item]

    def _select(self, chosen: list[int]) -> Population:
        return self

    def pieces(self) -> Pieces:
        raise InputError("A rank correlation needs two items.")


def _confined(
    function: Callable[..., Floats], box: Floats, *, density: bool
) -> Callable[..., Floats]:
    """Extend a density or a CDF from its support to every point."""

    def extended(*point: Floats) -> Floats:
        axes = list(zip(np.broadcast_arrays(*point), box, strict=True))
        try:
            with np.errstate(all="ignore"):
                values = function(*(np.clip(x, low, high).ravel() for x, (low, high) in axes))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The functions must take one array per item ({error}). Wrap one that takes "
                "single numbers in np.vectorize."
            ) from error
        outside = [(x <= low) | (density & (x > high)) for x, (low, high) in axes]
        shape = axes[0][0].shape
        return np.where(np.any(outside, axis=0), 0.0, np.resize(values, shape))

    return extended


def _knots(cdf: Curve, low: float, high: float) -> Floats:
    """Quantiles that span all but 1e-13 of each tail, or reach the end of the support."""
    ladder: Floats = np.ldexp(1.0, np.arange(-200, 200))
    ladder = np.unique(np.clip(np.concatenate([-ladder, ladder]), low, high))
    with np.errstate(invalid="ignore"):
        levels = cdf(ladder)
    ladder, levels = ladder[np.isfinite(levels)], levels[np.isfinite(levels)]
    if not levels.size or levels[0] > TAILS[0] or abs(levels[-1] - 1) > TAILS[0]:
        raise InputError(
            "A margin of the cdf does not run from 0 to 1. Check the support, and that the cdf "
            "accepts its upper ends."
        )
    knots = quantiles(cdf, KNOT_LEVELS, ladder)
    # Slivers beside an end of the support would only add cells, and hide the density's jump.
    median = knots[len(TAILS)]
    for end in (low, high):
        knots[np.abs(knots - end) < 1e-4 * np.abs(knots - median)] = end
    return np.unique(knots)


def _stacked(balls: list[Ball], shape: tuple[int, ...]) -> Ball:
    middles, radii = zip(*((ball.middle, ball.radius) for ball in balls), strict=True)
    return Ball(np.reshape(middles, shape), np.reshape(radii, shape))
