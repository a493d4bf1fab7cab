"""Maximum-likelihood factor models, fitted to many correlation matrices at once.

The discrepancy can have several minima, so each matrix is fitted from several starts and the best
fit is kept. Arrays have the samples as their first axis.
"""

from collections.abc import Sequence

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.statistics.discrepancy import FactorSolution, minimized, positive_definite
from mixbias.statistics.linear import SINGULAR

MARKER_STARTS = 3
# The simple iteration's steps before starts that have met are merged, and after that.
FIRST_STEPS, LATER_STEPS = 5, 40
SETTLED = 1e-11  # The largest change of a loading in its last step.
SAME_SOLUTION = 1e-3
ZERO = 1e-6  # A standardized loading or unique variance that is no larger is zero.
HIGHEST_LOADING = 1 - ZERO / 10


def one_factor(matrices: Floats) -> tuple[Floats, Floats]:
    """Fit one factor to correlations (samples, items, items).

    Returns loadings (samples, items, 1) and unique variances, with NaN for an improper fit.
    """
    matrices, regular = _regular(matrices)
    items = matrices.shape[1]
    fits = _by_iteration(matrices)
    # Newton's method finishes what that is slow at, such as a tiny unique variance.
    slow = np.nonzero(~fits.converged & np.isfinite(fits.discrepancy) & regular[:, None])
    free = np.ones((items, 1), dtype=bool)
    finished = minimized(matrices[slow[0]], fits.loadings[slow], fits.unique[slow], free)
    for whole, part in zip(fits, finished, strict=True):
        whole[slow] = part
    # With no unique variance an item is the factor, and that fit has a closed form.
    heywood = np.log(1 - matrices * matrices + np.eye(items)).sum(axis=1).min(axis=1) + items
    regular &= fits.discrepancy.min(axis=1) < heywood
    return _best(fits, regular, np.eye(items, dtype=bool))


def bifactor(matrices: Floats, groups: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
    """The same for a general factor, which comes first, and one for each group of several items."""
    matrices, regular = _regular(matrices)
    samples, items = matrices.shape[:2]
    member = np.column_stack([np.isin(np.arange(items), group) for group in groups])
    member = np.column_stack([member, np.eye(items, dtype=bool)[:, ~member.any(axis=1)]])
    own = member[:, member.sum(axis=0) > 1]
    apart, off_diagonal = ~(member @ member.T), ~np.eye(items, dtype=bool)
    general = _between_groups(matrices * apart, apart)
    # Starts differ in how much goes to the general factor, and in the item that leads a group.
    starts = []
    for share, leads in ((1, [0, 1, 2, 3]), (0.8, [0])):
        rest = (matrices - share**2 * general[..., None] * general[:, None]) * off_diagonal
        specific = [_starts(rest * np.outer(each, each)) for each in own.T]
        for lead in leads:
            starts.append(np.stack([share * general, *(it[:, lead] for it in specific)], axis=-1))
    loadings = np.stack(starts, axis=1).reshape(-1, items, own.shape[1] + 1)
    unique = np.maximum(1 - (loadings * loadings).sum(axis=2), 0.05)
    free = np.column_stack([np.ones(items, dtype=bool), own])
    found = minimized(matrices.repeat(len(starts), axis=0), loadings, unique, free)
    fits = FactorSolution._make(it.reshape(samples, len(starts), *it.shape[1:]) for it in found)
    return _best(fits, regular, member)


def _regular(matrices: Floats) -> tuple[Floats, Bools]:
    """The matrices with any that has no likelihood set to the identity, and which do have one."""
    identity = np.eye(matrices.shape[1])
    regular = np.asarray(np.isfinite(matrices).all(axis=(1, 2)))
    matrices = np.where(regular[:, None, None], matrices, identity)
    regular &= positive_definite(matrices - SINGULAR * identity)
    matrices[~regular] = identity
    return matrices, regular


def _best(fits: FactorSolution, regular: Bools, member: Bools) -> tuple[Floats, Floats]:
    """Of each sample's starts (the second axis) the one that fits best, if it is proper.

    To be identified, the first factor must load on three of the groups in `member` (items, groups).
    """
    proper = regular[:, None] & fits.converged & (fits.unique.min(axis=2) > ZERO)
    # Of starts that fit equally well, up to rounding, a proper one is preferred.
    best = np.arange(len(proper)), (fits.discrepancy - 1e-11 * proper).argmin(axis=1)
    loadings, unique = fits.loadings[best], fits.unique[best]
    identified = ((np.abs(loadings[..., 0]) > ZERO) @ member).sum(axis=1) >= 3
    kept = np.where(proper[best] & identified, 1, np.nan)
    return loadings * kept[:, None, None], unique * kept[:, None]


def _starts(between: Floats) -> Floats:
    """Loadings (samples, starts, items) that roughly give correlations with a zero diagonal.

    The first is the centroid's. Each other is built on the item that the earlier explain least.
    """
    samples = np.arange(len(between))
    sums = between.sum(axis=2)
    centroid = sums / np.sqrt(np.abs(sums).sum(axis=1, keepdims=True) + 1e-300)
    starts = [centroid.clip(-0.95, 0.95)]
    strength = np.einsum("sij,sij->si", between, between)
    for _ in range(MARKER_STARTS):
        marker = strength.argmax(axis=1)
        column = between[samples, marker]
        column[samples, marker] = peak = np.abs(column).max(axis=1)
        starts.append(column / np.sqrt(peak + 1e-300)[:, None])
        strength = strength * (1 - (column / (peak + 1e-300)[:, None]) ** 2)
    return np.stack(starts, axis=1)


def _between_groups(between: Floats, apart: Bools) -> Floats:
    """General loadings that roughly fit the correlations of items in different groups."""
    loadings = _starts(between)[:, 1]
    for _ in range(10):
        fitted = np.einsum("sij,sj->si", between, loadings) / (loadings**2 @ apart + 1e-300)
        loadings = (loadings + fitted) / 2
    return loadings.clip(-0.95, 0.95)


def _by_iteration(matrices: Floats) -> FactorSolution:
    """Fit one factor from each of the `_starts`, by repeating `_iterated`.

    A start that has joined an earlier one is dropped, with an infinite discrepancy.
    """
    between = matrices - np.eye(matrices.shape[1])
    loadings = _starts(between)
    for _ in range(FIRST_STEPS):
        loadings = _iterated(between, loadings)
    loadings *= np.where(np.einsum("si,sti->st", loadings[:, 0], loadings) < 0, -1, 1)[..., None]
    distinct = np.ones(loadings.shape[:2], dtype=bool)
    for later in range(1, loadings.shape[1]):
        gaps = np.abs(loadings[:, :later] - loadings[:, later, None]).max(axis=2).min(axis=1)
        distinct[:, later] = gaps > SAME_SOLUTION * np.abs(loadings[:, later]).max(axis=1)
    converged = np.zeros_like(distinct)
    sample, start = np.nonzero(distinct)
    some, current = between[sample], loadings[sample, start, None]
    # The more items, the more of these steps it takes to cost as much as one of Newton's.
    for _ in range(max(LATER_STEPS, 10 * matrices.shape[1])):
        before, current = current, _iterated(some, current)
        done = np.abs(current - before).max(axis=(1, 2)) < SETTLED
        if 2 * np.count_nonzero(done) > len(done):
            loadings[sample, start], converged[sample, start] = current[:, 0], done
            sample, start, some, current = sample[~done], start[~done], some[~done], current[~done]
            if not sample.size:
                break
    loadings[sample, start] = current[:, 0]
    converged &= np.abs(loadings).max(axis=2) < HIGHEST_LOADING
    unique = 1 - loadings * loadings
    weights = loadings / unique
    precision = 1 + np.einsum("sti,sti->st", loadings, weights)
    explained = np.einsum("sti,sti->st", weights, weights @ matrices) / precision
    discrepancy = (np.log(unique) + 1 / unique).sum(axis=2) + np.log(precision) - explained
    discrepancy[~distinct] = np.inf
    return FactorSolution(loadings[..., None], unique, discrepancy, converged)


def _iterated(between: Floats, loadings: Floats) -> Floats:
    """One step towards a solution of the likelihood equations of one factor.

    They are (R - diag(u)) w = (l' w) l, for the loadings l, u = 1 - l^2 and w = l / u.
    `between` is R with a zero diagonal, which keeps the digits of tiny correlations.
    """
    squares = loadings * loadings
    weights = loadings / (1 - squares)
    product = weights @ between + squares * weights
    size = np.sqrt(np.abs(np.einsum("sti,sti->st", weights, product)) + 1e-300)
    return np.asarray((product / size[..., None]).clip(-HIGHEST_LOADING, HIGHEST_LOADING))
