"""The maximum-likelihood discrepancy of a factor model, and Newton's method for its minimum.

The discrepancy is log|F| + trace(F^-1 R), between the correlations R and the fitted
F = L L' + diag(u), for loadings L and unique variances u >= 0. The samples are the first axis.
"""

from typing import NamedTuple

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.threads import batches

MOST_STEPS = 100
# A fit has converged when a step promises less than this share of the discrepancy's rounding error.
CONVERGED = 1e-4
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-2, 1e-10, 1e9
CELLS_PER_BATCH = 2**16


class FactorSolution(NamedTuple):
    """Loadings (samples, items, factors), unique variances (samples, items), and for each sample
    its discrepancy and whether the search for the minimum converged."""

    loadings: Floats
    unique: Floats
    discrepancy: Floats
    converged: Bools


def minimized(matrices: Floats, loadings: Floats, unique: Floats, free: Bools) -> FactorSolution:
    """Improve a start by damped Newton steps on `unique` and the `free` (items, factors) loadings.

    Where the Hessian is not positive definite, the step uses its expectation (Fisher scoring), so
    that it leads to a minimum and not to a saddle. A unique variance that reaches zero stays there
    for as long as the gradient points outwards.
    """
    discrepancy, _ = _discrepancy(matrices, loadings, unique)
    fit = FactorSolution(loadings.copy(), unique.copy(), discrepancy, np.zeros(len(unique), bool))
    damping = np.full(len(matrices), FIRST_DAMPING)
    parameters = int(free.sum()) + len(free)
    active = np.flatnonzero(np.isfinite(discrepancy))
    for _ in range(MOST_STEPS):
        if not active.size:
            break
        some, loadings, unique = matrices[active], fit.loadings[active], fit.unique[active]
        parts = [
            _step(some[part], loadings[part], unique[part], free, damping[active[part]])
            for part in batches(len(active), parameters**2, CELLS_PER_BATCH)
        ]
        step, promise = (np.concatenate(each) for each in zip(*parts, strict=True))
        loadings, unique = _moved(loadings, unique, free, step)
        reached, rounding = _discrepancy(some, loadings, unique)
        better = reached < discrepancy[active] + rounding
        moved = active[better]
        fit.loadings[moved], fit.unique[moved] = loadings[better], unique[better]
        discrepancy[moved] = reached[better]
        fit.converged[active] = (promise < CONVERGED * rounding) & (damping[active] < 1)
        damping[active] = np.maximum(damping[active] * np.where(better, 0.2, 10), LEAST_DAMPING)
        active = active[~fit.converged[active] & (damping[active] < MOST_DAMPING)]
    return fit


def positive_definite(matrices: Floats) -> Bools:
    """Which of some symmetric matrices are."""

    def have_roots(some: Floats) -> bool:
        try:
            np.linalg.cholesky(some)
        except np.linalg.LinAlgError:
            return False
        return True

    if have_roots(matrices):
        return np.ones(len(matrices), dtype=bool)
    return np.array([have_roots(matrix) for matrix in matrices])


def _step(
    matrices: Floats, loadings: Floats, unique: Floats, free: Bools, damping: Floats
) -> tuple[Floats, Floats]:
    """What to subtract from the parameters, and the fall in the discrepancy that it promises."""
    gradient, hessian, expected = _derivatives(matrices, loadings, unique, free)
    items, diagonal = len(free), np.arange(gradient.shape[1])
    held = np.zeros(gradient.shape, dtype=bool)
    held[:, -items:] = (unique == 0) & (gradient[:, -items:] > 0)
    gradient[held] = 0
    ridge = damping[:, None] * (expected[:, diagonal, diagonal] + 1e-12) + held
    for matrix in (hessian, expected):
        matrix[held] = 0
        matrix.swapaxes(1, 2)[held] = 0
        matrix[:, diagonal, diagonal] += ridge
    indefinite = ~positive_definite(hessian)
    hessian[indefinite] = expected[indefinite]
    step = np.asarray(np.linalg.solve(hessian, gradient[..., None])[..., 0], dtype=float)
    return step, (step * gradient).sum(axis=1)


def _moved(loadings: Floats, unique: Floats, free: Bools, step: Floats) -> tuple[Floats, Floats]:
    """The parameters less a step, which is cut short where a unique variance reaches zero."""
    of_loadings, of_unique = np.zeros_like(loadings), step[:, -len(free) :]
    of_loadings[:, free] = step[:, : -len(free)]
    overshoot = np.divide(of_unique, unique, out=np.zeros_like(unique), where=unique > 0)
    length = 1 / overshoot.max(axis=1, initial=1, keepdims=True)
    of_loadings *= length[..., None]
    # Taking off the squares too keeps the fitted variances on the straight line of the step.
    unique = unique - length * of_unique - (of_loadings * of_loadings).sum(axis=2)
    return loadings - of_loadings, np.maximum(unique, 0)


def _fitted(loadings: Floats, unique: Floats) -> Floats:
    common = loadings @ loadings.swapaxes(1, 2)
    return np.asarray(common + unique[..., None] * np.eye(unique.shape[1]))


def _discrepancy(matrices: Floats, loadings: Floats, unique: Floats) -> tuple[Floats, Floats]:
    """Its value, which is infinite where F is singular, and the size of its rounding error."""
    fitted, identity = _fitted(loadings, unique), np.eye(unique.shape[1])
    # F is at least diag(u), so only a fit with a tiny unique variance can be singular.
    regular = unique.min(axis=1) > 1e-10
    regular[~regular] = positive_definite(fitted[~regular] - 1e-10 * identity)
    regular &= fitted.max(axis=(1, 2)) < 100  # Far from any correlations, after a wild step.
    fitted[~regular] = identity
    terms = np.linalg.inv(fitted) * matrices
    values = np.linalg.slogdet(fitted)[1] + terms.sum(axis=(1, 2))
    return np.where(regular, values, np.inf), 4e-15 * np.abs(terms).sum(axis=(1, 2))


def _derivatives(
    matrices: Floats, loadings: Floats, unique: Floats, free: Bools
) -> tuple[Floats, Floats, Floats]:
    """Half of the discrepancy's gradient, of its Hessian and of its expected Hessian.

    Each parameter moves F along a b' + b a', where a picks its item, and b is its factor's
    loadings or, for a unique variance, a / 2.
    """
    items = len(free)
    item, factor = np.nonzero(free)
    a = np.append(item, np.arange(items))
    halves = np.broadcast_to(np.eye(items) / 2, matrices.shape)
    b = np.concatenate([loadings[..., factor], halves], axis=2)
    inverse = np.asarray(np.linalg.inv(_fitted(loadings, unique)), dtype=float)
    residual = inverse - inverse @ matrices @ inverse

    def forms(matrix: Floats) -> tuple[Floats, Floats, Floats]:
        """a' M a, a' M b and b' M b for every two parameters."""
        moved = matrix @ b
        return matrix.take(a, 2).take(a, 1), moved.take(a, 1), b.swapaxes(1, 2) @ moved

    (aa, ab, bb), (raa, rab, rbb) = forms(inverse), forms(residual)
    expected = aa * bb + ab * ab.swapaxes(1, 2)
    crossed = ab * rab.swapaxes(1, 2)
    hessian = expected - aa * rbb - raa * bb - crossed - crossed.swapaxes(1, 2)
    loaded = slice(len(item))
    hessian[:, loaded, loaded] += raa[:, loaded, loaded] * (factor == factor[:, None])
    return rab.diagonal(axis1=1, axis2=2).copy(), hessian, expected
