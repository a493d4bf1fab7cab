"""Maximum-likelihood factor models, fitted to many correlation matrices at once.

A fit minimizes the discrepancy log|F| + trace(F^-1 R) between the correlations R and the fitted
F = L L' + diag(u). It can have several minima, so each matrix is fitted from several starts and
the best is kept. Arrays have the samples as their first axis.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.statistics.linear import SINGULAR
from mixbias.threads import batches

MARKER_STARTS = 3
EM_STEPS, FIRST_STEPS, NEWTON_STEPS = 40, 30, 150
CONVERGED = 1e-10  # The largest change of a parameter in the last step.
FLAT = 1e-12
HEYWOOD = -0.05  # A fit whose unique variance has gone this far below zero is given up.
SAME_SOLUTION = 1e-3
ZERO = 1e-6  # A standardized loading or unique variance that is no larger is zero.


class FactorSolution(NamedTuple):
    """Loadings (samples, items, factors) and unique variances. NaN where there is no proper fit."""

    loadings: Floats
    unique: Floats


def one_factor(matrices: Floats) -> FactorSolution:
    """Fit one factor to correlations (samples, items, items)."""
    matrices, regular = _regular(matrices)
    items = matrices.shape[1]
    loadings, discrepancy, converged = _by_em(matrices, _starts(matrices - np.eye(items)))
    # Newton's method finishes what EM is slow at, and can cross to a negative unique variance.
    fit = FactorSolution(loadings[..., None], 1 - loadings * loadings)
    slow = np.nonzero(~converged & np.isfinite(discrepancy) & regular[:, None])
    start = FactorSolution(fit.loadings[slow], fit.unique[slow])
    found, discrepancy[slow], converged[slow] = _by_newton(
        matrices[slow[0]], start, np.ones((items, 1), dtype=bool)
    )
    fit.loadings[slow], fit.unique[slow] = found
    # With no unique variance an item is the factor, and that fit has a closed form.
    heywood = np.log(1 - matrices * matrices + np.eye(items)).sum(axis=1).min(axis=1) + items
    regular &= discrepancy.min(axis=1) < heywood
    return _best(fit, discrepancy, converged & regular[:, None], np.eye(items, dtype=bool))


def bifactor(matrices: Floats, groups: Sequence[Sequence[int]]) -> FactorSolution:
    """Fit a general factor, which comes first, and one for each group of more than one item."""
    matrices, regular = _regular(matrices)
    samples, items = matrices.shape[:2]
    member = np.column_stack([np.isin(np.arange(items), group) for group in groups])
    member = np.column_stack([member, np.eye(items, dtype=bool)[:, ~member.any(axis=1)]])
    own = member[:, member.sum(axis=0) > 1]
    apart = ~(member @ member.T)
    general = _between_groups(matrices * apart, apart)
    # Starts differ in how much goes to the general factor, and in the item that leads a group.
    starts = []
    for share, lead in ((1, 0), (0.8, 0), (1, 1), (1, 2), (1, 3)):
        rest = (matrices - share**2 * general[..., None] * general[:, None]) * ~np.eye(
            items, dtype=bool
        )
        specific = [_starts(rest * np.outer(each, each))[:, lead] for each in own.T]
        starts.append(np.stack([share * general, *specific], axis=-1))
    loadings = np.stack(starts, axis=1).reshape(-1, items, own.shape[1] + 1)
    unique = np.maximum(1 - (loadings * loadings).sum(axis=2), 0.05)
    free = np.column_stack([np.ones(items, dtype=bool), own])
    matrices = matrices.repeat(len(starts), axis=0)
    found, discrepancy, converged = _by_newton(
        matrices, FactorSolution(loadings, unique), free, FIRST_STEPS
    )
    # Some starts crawl along a ridge. Only each sample's leader is worth following to its end.
    leaders = discrepancy.reshape(samples, -1).argmin(axis=1) + len(starts) * np.arange(samples)
    slow = leaders[~converged[leaders]]
    (found.loadings[slow], found.unique[slow]), discrepancy[slow], converged[slow] = _by_newton(
        matrices[slow], FactorSolution(found.loadings[slow], found.unique[slow]), free
    )
    discrepancy, converged = discrepancy.reshape(samples, -1), converged.reshape(samples, -1)
    fit = FactorSolution(*(each.reshape(samples, len(starts), *each.shape[1:]) for each in found))
    return _best(fit, discrepancy, converged & regular[:, None], member)


def _regular(matrices: Floats) -> tuple[Floats, Bools]:
    """The matrices with any that has no likelihood set to the identity, and which do have one."""
    identity = np.eye(matrices.shape[1])
    regular = np.asarray(np.isfinite(matrices).all(axis=(1, 2)))
    matrices = np.where(regular[:, None, None], matrices, identity)
    regular &= _positive_definite(matrices - SINGULAR * identity)
    matrices[~regular] = identity
    return matrices, regular


def _positive_definite(matrices: Floats) -> Bools:
    try:
        np.linalg.cholesky(matrices)  # Several times quicker, but it does not say which fails.
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.eigvalsh(matrices)[:, 0] > 0)
    return np.ones(len(matrices), dtype=bool)


def _best(
    fit: FactorSolution, discrepancy: Floats, converged: Bools, member: Bools
) -> FactorSolution:
    """Of each sample's starts (the second axis) the one that fits best, if it is proper."""
    proper = converged & (fit.unique.min(axis=2) > ZERO)
    # Of starts that fit equally well, up to rounding, a proper one is preferred.
    best = np.arange(len(proper)), (discrepancy - 1e-11 * proper).argmin(axis=1)
    loadings, unique = fit.loadings[best], fit.unique[best]
    identified = ((np.abs(loadings[..., 0]) > ZERO) @ member).sum(axis=1) >= 3
    kept = np.where(proper[best] & identified, 1, np.nan)
    return FactorSolution(loadings * kept[:, None, None], unique * kept[:, None])


def _starts(between: Floats) -> Floats:
    """Loadings (samples, starts, items) that roughly give correlations with a zero diagonal.

    The first is the centroid's. Each other is built on the item that the earlier explain least.
    """
    samples = np.arange(len(between))
    sums = between.sum(axis=2)
    starts = [sums / np.sqrt(np.abs(sums).sum(axis=1, keepdims=True) + 1e-300)]
    strength = np.einsum("sij,sij->si", between, between)
    for _ in range(MARKER_STARTS):
        marker = strength.argmax(axis=1)
        column = between[samples, marker]
        column[samples, marker] = peak = np.abs(column).max(axis=1)
        starts.append(column / np.sqrt(peak + 1e-300)[:, None])
        strength = strength * (1 - (column / (peak + 1e-300)[:, None]) ** 2)
    return np.stack(starts, axis=1).clip(-0.95, 0.95)


def _between_groups(between: Floats, apart: Bools) -> Floats:
    """General loadings that roughly fit the correlations of items in different groups."""
    loadings = _starts(between)[:, 1]
    for _ in range(10):
        fitted = np.einsum("sij,sj->si", between, loadings) / (loadings**2 @ apart + 1e-300)
        loadings = (loadings + fitted) / 2
    return loadings.clip(-0.95, 0.95)


def _by_em(matrices: Floats, starts: Floats) -> tuple[Floats, Floats, Bools]:
    """Parameter-expanded EM for one factor (Liu, Rubin and Wu, 1998), from each start.

    Returns the loadings, their discrepancies and whether they converged. A start that has joined
    an earlier one is dropped, with an infinite discrepancy.
    """
    loadings = starts.copy()
    for _ in range(EM_STEPS // 8):
        loadings, _ = _em_step(matrices, loadings)
    loadings *= np.where(np.einsum("si,sti->st", loadings[:, 0], loadings) < 0, -1, 1)[..., None]
    distinct = np.ones(starts.shape[:2], dtype=bool)
    for later in range(1, starts.shape[1]):
        gaps = np.abs(loadings[:, :later] - loadings[:, later, None]).max(axis=2).min(axis=1)
        distinct[:, later] = gaps > SAME_SOLUTION * np.abs(loadings[:, later]).max(axis=1)
    discrepancy, converged = np.full(distinct.shape, np.inf), np.zeros_like(distinct)
    sample, start = np.nonzero(distinct)
    some, current = matrices[sample], loadings[sample, start, None]
    # The more items, the more steps of EM it takes to cost as much as one of Newton's.
    for _ in range(max(EM_STEPS, matrices.shape[1] ** 2)):
        before, (current, fit) = current, _em_step(some, current)
        done = np.abs(current - before).max(axis=(1, 2)) < CONVERGED / 10
        loadings[sample, start], discrepancy[sample, start] = current[:, 0], fit[:, 0]
        converged[sample, start] = done
        if done.all():
            break
        if done.mean() > 0.5:
            sample, start, some, current = (x[~done] for x in (sample, start, some, current))
    return loadings, np.where(np.isnan(discrepancy), np.inf, discrepancy), converged


def _em_step(matrices: Floats, loadings: Floats) -> tuple[Floats, Floats]:
    """The next loadings (samples, starts, items), and the discrepancy of the present ones."""
    unique = 1 - loadings * loadings
    weights = loadings / unique
    precision = 1 + np.einsum("sti,sti->st", loadings, weights)
    with_score = weights @ matrices
    score = np.einsum("sti,sti->st", weights, with_score)
    discrepancy = (np.log(unique) + 1 / unique).sum(axis=2) + np.log(precision) - score / precision
    return with_score / np.sqrt(score + precision)[..., None], discrepancy


def _by_newton(
    matrices: Floats, start: FactorSolution, free: Bools, steps: int = NEWTON_STEPS
) -> tuple[FactorSolution, Floats, Bools]:
    """Damped Newton steps on the `free` loadings (items, factors) and the unique variances.

    Returns the fits, their discrepancies and whether they converged.
    """
    fit = FactorSolution(start.loadings.copy(), start.unique.copy())
    discrepancy, converged = _discrepancy(matrices, fit), np.zeros(len(matrices), dtype=bool)
    item, factor = np.nonzero(free)
    size = len(item) + len(free)
    for some in batches(len(matrices), size * size, 2**20):
        active = np.arange(len(matrices))[some]
        active = active[np.isfinite(discrepancy[active])]
        damping = np.full(len(active), 1e-2)
        for _ in range(steps):
            if not active.size:
                break
            trial = FactorSolution(fit.loadings[active], fit.unique[active])
            gradient, hessian, information = _derivatives(matrices[active], trial, free)
            hessian += (damping[:, None] * (information + 1e-12))[..., None] * np.eye(size)
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
            trial.loadings[:, item, factor] -= step[:, : len(item)]
            trial.unique[:] -= step[:, len(item) :]
            reached = _discrepancy(matrices[active], trial)
            # Only a positive definite Hessian leads to a minimum rather than a saddle.
            better = (reached < discrepancy[active] + 1e-13) & _positive_definite(hessian)
            moved = active[better]
            fit.loadings[moved], fit.unique[moved] = trial.loadings[better], trial.unique[better]
            discrepancy[moved] = reached[better]
            settled = better & (damping < 1) & (np.abs(step).max(axis=1) < CONVERGED)
            # Where a factor has no loadings the minimum is flat, and only the gradient shows it.
            converged[active] = done = settled | (np.abs(gradient).max(axis=1) < FLAT)
            damping = np.where(better, np.maximum(damping / 10, 1e-10), damping * 10)
            going = ~done & (damping < 1e9) & (fit.unique[active].min(axis=1) > HEYWOOD)
            active, damping = active[going], damping[going]
    return fit, discrepancy, converged


def _fitted(fit: FactorSolution) -> Floats:
    common = fit.loadings @ fit.loadings.swapaxes(1, 2)
    return np.asarray(common + fit.unique[..., None] * np.eye(common.shape[1]))


def _discrepancy(matrices: Floats, fit: FactorSolution) -> Floats:
    fitted, valid = _regular(_fitted(fit))
    values = np.linalg.slogdet(fitted)[1] + (np.linalg.inv(fitted) * matrices).sum(axis=(1, 2))
    return np.where(valid, values, np.inf)


def _derivatives(
    matrices: Floats, fit: FactorSolution, free: Bools
) -> tuple[Floats, Floats, Floats]:
    """The discrepancy's gradient and Hessian, and the diagonal of its expected Hessian.

    Each parameter moves F along a b' + b a', where a picks its item, and b is its factor's
    loadings or, for a unique variance, a / 2.
    """
    items = len(free)
    item, factor = np.nonzero(free)
    a = np.append(item, np.arange(items))
    halves = np.broadcast_to(np.eye(items) / 2, matrices.shape)
    b = np.concatenate([fit.loadings[..., factor], halves], axis=2)
    inverse = np.asarray(np.linalg.inv(_fitted(fit)), dtype=float)
    residual = inverse - inverse @ matrices @ inverse

    def forms(matrix: Floats) -> tuple[Floats, Floats, Floats]:
        """a' M a, a' M b and b' M b for every two parameters."""
        moved = matrix @ b
        return matrix[:, a[:, None], a], moved[:, a], b.swapaxes(1, 2) @ moved

    (aa, ab, bb), (raa, rab, rbb) = forms(inverse), forms(residual)
    expected = aa * bb + ab * ab.swapaxes(1, 2)
    crossed = ab * rab.swapaxes(1, 2)
    hessian = expected - aa * rbb - raa * bb - crossed - crossed.swapaxes(1, 2)
    loaded = slice(len(item))
    hessian[:, loaded, loaded] += raa[:, loaded, loaded] * (factor == factor[:, None])
    return rab.diagonal(axis1=1, axis2=2), hessian, expected.diagonal(axis1=1, axis2=2)
