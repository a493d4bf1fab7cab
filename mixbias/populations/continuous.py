"""Any continuous distribution of two items, given as functions."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import inf

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.ball import Ball
from mixbias.populations.cubature import TOLERANCE, ConvergenceError, check_mass, integrate
from mixbias.populations.pieces import ContinuousPair, Curve, Pieces, Surface, bisect, quantiles
from mixbias.populations.population import Population

TAILS = np.array([1e-13, 1e-9, 1e-5, 1e-2])
KNOT_LEVELS = np.concatenate([TAILS, [0.5], 1 - TAILS[::-1]])
GRID_LEVELS = np.linspace(0, 1, 41).clip(1e-6, 1 - 1e-6)
CHECKED_LEVELS = np.array([0.05, 0.3, 0.5, 0.7, 0.95])
END_LEVELS = np.array([1e-5, 1 - 1e-5])
# How far past its last knot an infinite tail is followed, in steps that each multiply x by e.
TAIL_STEPS = np.array([0, 0.1, 1, 10, 100, 150])


class Continuous(Population):
    """Two continuous items, given by functions that take and return arrays.

    The covariance is Hoeffding's integral of H(x, y) - F(x) G(y), for the joint CDF H and its
    margins F and G. If both items have tails as heavy as t(3), it has only about four good digits,
    as a curve's `error` shows. `Copula` is quicker and more precise, where it applies.

    Parameters
    ----------
    cdf : function of (x, y)
        The joint CDF. It must accept the upper ends of the `support`, infinite or not.
    pdfs : list of two functions
        The marginal densities, which are checked against the `cdf`.
    support : two pairs (low, high)
        Each item's range.
    pdf : function of (x, y), optional
        The joint density, which only Kendall's tau needs.

    References
    ----------
    Nelsen, R. B. (2006). An introduction to copulas (2nd ed.). Springer.

    Examples
    --------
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
        """Away from the ends, where it may be unbounded, the density must agree with the CDF."""
        ends = self._pair.quantile(axis, END_LEVELS)
        if np.abs(self._pair.margin_cdfs[axis](ends) - END_LEVELS).max() > END_LEVELS[0]:
            raise InputError(
                f"Item {axis + 1} has a jump in its cdf, or too much probability within rounding "
                "of an end of its support. Transform the item, or use a ProbabilityTable."
            )
        edges = self._pair.quantile(axis, CHECKED_LEVELS)
        for end in range(2, len(edges) + 1):
            inside = integrate(self._pair.margin_pdfs[axis], [edges[:end]])
            check_mass(inside + 1 - (CHECKED_LEVELS[end - 1] - CHECKED_LEVELS[0]))

    def _check_rectangles(self) -> None:
        """With a parameter out of its range, a copula's formula keeps its margins but is no CDF."""
        whole = self._pair
        x, y = (whole.quantile(at, GRID_LEVELS) for at in (0, 1))
        masses = np.diff(np.diff(whole.cdf(x[:, None], y), axis=0), axis=1)
        if masses.min() < -10 * TOLERANCE:
            across, up = np.unravel_index(masses.argmin(), masses.shape)
            raise InputError(
                f"The cdf gives a negative probability near ({x[across]:.3g}, {y[up]:.3g}), so it "
                "is no distribution. Check its formula and the range of its parameters."
            )

    def _float_moments(self) -> tuple[Ball, Ball]:
        whole = self._pair
        lows, centres, highs = np.transpose(
            [whole.quantile(axis, np.array([0.01, 0.5, 0.99])) for axis in (0, 1)]
        )
        units = highs - lows
        means, variances, beyond = [], [], []
        for axis in (0, 1):
            first, second, rest = self._powers(axis, centres[axis], units[axis])
            means.append(first * units[axis] + centres[axis])
            variances.append((second - first * first) * units[axis] ** 2)
            beyond.append(rest)
        # By Cauchy and Schwarz, this bounds what the covariance has outside the knots.
        missed = 2 * np.sqrt(np.prod(beyond))

        def hoeffding(x: Floats, y: Floats) -> Floats:
            independent = whole.margin_cdfs[0](x) * whole.margin_cdfs[1](y)
            return np.asarray((whole.cdf(x, y) - independent) / units.prod())

        inside = integrate(hoeffding, whole.knots, tolerance=max(TOLERANCE, missed))
        cov = (inside + Ball(0, missed)) * units.prod()
        return _stacked(means, (2,)), _stacked([variances[0], cov, cov, variances[1]], (2, 2))

    def _powers(self, axis: int, centre: float, unit: float) -> tuple[Ball, Ball, float]:
        """E z and E z^2 for z = (x - centre) / unit, and the part of E z^2 beyond the knots.

        Towards a finite end the density may be unbounded, so that side is integrated by parts,
        with the CDF. An infinite tail takes the density, which keeps its digits further out.
        """
        cdf, pdf = self._pair.margin_cdfs[axis], self._pair.margin_pdfs[axis]
        knots = (self._pair.knots[axis] - centre) / unit

        def by_parts(z: Floats) -> Floats:
            tail = (z > 0) - cdf(centre + unit * z)
            return np.array([tail, 2 * z * tail])

        @np.errstate(all="ignore")
        def in_tail(steps: Floats) -> Floats:
            """With z = sinh(steps), a tail that falls as a power falls exponentially."""
            z = np.sinh(steps)
            mass = np.nan_to_num(pdf(centre + unit * z)) * unit * np.cosh(steps)
            return np.array([z * mass, z * z * mass, mass])

        total, beyond = Ball(np.zeros(2), np.zeros(2)), 0.0
        for way, end in zip((-1, 1), self._box[axis], strict=True):
            side = np.append(0, knots[way * knots > 0])
            steps = np.arcsinh(side)
            further = way * (np.abs(steps).max() + TAIL_STEPS)
            # A density's formula may run on past where the CDF shows that the item has ended.
            if np.isfinite(end) or abs(in_tail(further[1:2])[2]) > TOLERANCE:
                total += integrate(by_parts, [side])
                continue
            if in_tail(further[-1:])[1] > TOLERANCE:
                raise ConvergenceError(
                    f"Item {axis + 1} has tails too heavy for a variance to be found. "
                    "Use a rank correlation."
                )
            outer = integrate(in_tail, [further])
            found = integrate(in_tail, [steps]) + outer
            check_mass(found[2] + 0.5)
            total += found[:2]
            beyond += outer.middle[1]
        return total[0], total[1], max(beyond, 2 * TAILS[0] * np.abs(knots).max() ** 2)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        whole = self._pair
        # Draw the second item given that the first lies in a sliver of its distribution.
        u, v = rng.random((2, n))
        sliver = 1e-6
        left, x, right = (whole.quantile(0, u * (1 - sliver) + at * sliver) for at in (0, u, 1))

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
