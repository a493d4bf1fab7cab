"""Integrals that converge or raise."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.ball import Ball
from mixbias.populations.numbers import Number

TOLERANCE = 1e-10
MOST_SUBDIVISIONS = 3_000
GAUSS_NODES, GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(6)
MOST_NODES = 5_000  # Along one axis.
# An integral that is still this uncertain on the finest grid gives no number.
LOOSEST = 1e-7


class ConvergenceError(InputError):
    """Numerical integration did not reach its tolerance, so there is no number to give."""


def integrate(
    integrand: Callable[..., Floats], knots: Sequence[Floats], *, tolerance: float = TOLERANCE
) -> Ball:
    """Integrate over a box with `scipy.integrate.cubature`; the radius is its error estimate.

    `integrand` takes one array (n,) per axis and returns (..., n). Each cell between the `knots`
    of the axes is integrated apart: an adaptive rule never finds a peak between its first nodes.
    """
    from scipy.integrate import cubature

    def at(points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = integrand(*points.T)
        if not np.isfinite(values).all():
            raise ConvergenceError(
                "Cubature met a density or CDF that is not finite, near "
                f"{np.median(points, axis=0).tolist()}. Check the functions and their support."
            )
        return np.moveaxis(values, -1, 0)

    cells = list(product(*(pairwise(np.unique(axis)) for axis in knots)))
    total, allowed = Ball(0.0), MOST_SUBDIVISIONS
    for cell in cells:
        low, high = np.transpose(cell)
        result = cubature(
            at, low, high, rtol=0, atol=tolerance / len(cells), max_subdivisions=max(allowed, 1)
        )
        if result.status != "converged":
            raise ConvergenceError(
                f"Cubature did not converge: its error estimate is {np.max(result.error):.2g} "
                f"between {low.tolist()} and {high.tolist()}. A correlation near 1, a jump or an "
                "unbounded density can cause this."
            )
        allowed -= result.subdivisions
        total += Ball(result.estimate, result.error)
    # What lies outside the knots, and the rounding of the sums, escape the rule's estimate.
    return total + Ball(0.0, TOLERANCE / 10)


def gauss_rule(edges: Floats, splits: int) -> tuple[Floats, Floats]:
    """Gauss's nodes and weights on the panels between `edges`, each cut into `splits` parts."""
    nodes, weights = _on_panels(edges[:-1], edges[1:], splits)
    return nodes.ravel(), weights.ravel()


def _on_panels(lows: Floats, highs: Floats, splits: int) -> tuple[Floats, Floats]:
    places = (np.arange(splits)[:, None] + (1 + GAUSS_NODES) / 2).ravel() / splits
    widths = (highs - lows)[:, None]
    return lows[:, None] + widths * places, widths * np.tile(GAUSS_WEIGHTS, splits) / (2 * splits)


def panels(functions: Callable[[Floats], Floats], edges: Floats) -> Floats:
    """Halve the panels between `edges` until Gauss's rule integrates `functions` (m, n) on each."""
    lows, highs = edges[:-1], edges[1:]
    while lows.size and len(edges) * len(GAUSS_NODES) < MOST_NODES / 4:
        rules = (_on_panels(lows, highs, splits) for splits in (1, 2))
        rough, fine = ((functions(x.ravel()).reshape(-1, *x.shape) * w).sum(2) for x, w in rules)
        open_ = np.abs(fine - rough).max(axis=0) > TOLERANCE / 10
        middles = (lows + highs)[open_] / 2
        lows, highs = np.append(lows[open_], middles), np.append(middles, highs[open_])
        edges = np.union1d(edges, middles)
    return edges


def converged(estimate: Callable[[int], Number], edges: int) -> Ball:
    """Double the `splits` of a grid with so many edges until `estimate(splits)` stops changing."""
    splits, fine = 1, estimate(1)
    while True:
        splits *= 2
        rough, fine = fine, estimate(splits)
        error = np.abs(fine - rough)
        finest = 2 * splits * edges * len(GAUSS_NODES) > MOST_NODES
        if np.max(error) < (LOOSEST if finest else TOLERANCE):
            return Ball(fine, error + TOLERANCE / 10)
        if finest or not np.isfinite(error).all():
            raise ConvergenceError(
                f"Cubature did not converge: its error estimate is {np.max(error):.2g}. "
                "Dependence that is almost perfect can cause this."
            )


def check_mass(mass: Ball) -> None:
    """Refuse integrals of densities that did not come to 1: cubature has missed something."""
    worst = np.ravel(mass.middle)[np.abs(np.ravel(mass.middle) - 1).argmax()]
    if abs(worst - 1) > 10 * TOLERANCE:
        raise ConvergenceError(
            f"Cubature finds a total probability of {worst:.12g}, not 1. Check that the "
            "densities belong to the CDF, and rescale a variable whose spread is tiny "
            "beside its mean."
        )
