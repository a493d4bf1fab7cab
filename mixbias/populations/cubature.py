"""Integrals that converge or raise."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.numbers import Ball

TOLERANCE = 1e-10
MOST_SUBDIVISIONS = 3_000


class ConvergenceError(InputError):
    """Numerical integration did not reach its tolerance, so there is no number to give."""


def integrate(integrand: Callable[..., Floats], knots: Sequence[Floats]) -> Ball:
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
            at, low, high, rtol=0, atol=TOLERANCE / len(cells), max_subdivisions=max(allowed, 1)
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


def check_mass(mass: Ball) -> None:
    """Refuse integrals of densities that did not come to 1: cubature has missed something."""
    worst = np.ravel(mass.middle)[np.abs(np.ravel(mass.middle) - 1).argmax()]
    if abs(worst - 1) > 10 * TOLERANCE:
        raise ConvergenceError(
            f"Cubature finds a total probability of {worst:.12g}, not 1. Check that the "
            "densities belong to the CDF, and rescale a variable whose spread is tiny "
            "beside its mean."
        )
