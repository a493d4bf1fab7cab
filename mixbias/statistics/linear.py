"""Linear equations, for floats and for numbers that are best not divided."""

from itertools import combinations

import numpy as np

from mixbias.arrays import Floats
from mixbias.populations.numbers import Array, Number
from mixbias.statistics.moments import correlations

# The work of an exact determinant doubles with each unknown.
MOST_EXACT_UNKNOWNS = 8
# Correlations with an eigenvalue below this leave fewer than six good digits in a solution.
SINGULAR = 1e-10


class NotAlgebraicError(TypeError):
    """The statistic cannot be worked out in polynomials, so its curve has to be numerical."""


def solve(matrix: Array, right: Array) -> tuple[Array, Number]:
    """(x, d) such that matrix @ x = d * right, for covariances (n, n, ...) and `right` (n, ...).

    d is positive if the matrix is positive definite. For floats it is NaN otherwise.
    """
    if len(matrix) == 1:
        return right, matrix[0, 0]
    return cramer(matrix, right) if matrix.dtype == object else _in_floats(matrix, right)


def cramer(matrix: Array, right: Array) -> tuple[Array, Number]:
    """Cramer's rule with no division: each unknown times the determinant, and the determinant."""
    size = len(matrix)
    if size > MOST_EXACT_UNKNOWNS:
        raise NotAlgebraicError
    # Laplace's expansion, a row at a time, of every square minor of [matrix | right].
    first, *rows = np.column_stack([matrix, right])
    minors: dict[tuple[int, ...], Number] = {(at,): entry for at, entry in enumerate(first)}
    for count, row in enumerate(rows, start=2):
        larger = {}
        for kept in combinations(range(size + 1), count):
            terms = [row[at] * minors[kept[:n] + kept[n + 1 :]] for n, at in enumerate(kept)][::-1]
            # The signs alternate, from the last column's plus.
            larger[kept] = sum(terms[2::2], terms[0]) - sum(terms[3::2], terms[1])
        minors = larger
    determinant, *others = minors.values()
    unknowns = np.empty(size, dtype=object)
    for turns, minor in enumerate(others):
        unknowns[size - 1 - turns] = -minor if turns % 2 else minor
    return unknowns, determinant


@np.errstate(all="ignore")
def least_squares(mean: Floats, cov: Floats) -> tuple[Floats, Floats, Floats]:
    """Regress the first item on the others, from moments whose last axis is the samples.

    Returns the intercepts, the slopes (predictors, samples) and R squared. Where predictors are
    constant or collinear, only the coefficients that the data do not determine are NaN.
    """
    sd = np.sqrt(cov.diagonal()[:, 1:])
    sd = np.where(sd > 0, sd, 1)
    scaled = np.nan_to_num(np.moveaxis(cov[1:, 1:], -1, 0) / sd[:, None] / sd[..., None])
    values, vectors = np.linalg.eigh(scaled)
    null = values <= SINGULAR
    along = np.einsum("spv,sp->sv", vectors, cov[1:, 0].T / sd) / np.where(null, np.inf, values)
    slopes = (np.einsum("spv,sv->sp", vectors, along) / sd).T
    intercept = mean[0] - (slopes * mean[1:]).sum(axis=0)
    explained = (slopes * cov[1:, 0]).sum(axis=0) / cov[0, 0]
    # A combination of coefficients is determined if it has no part in the null space.
    free = vectors * null[:, None]
    intercept[(np.einsum("spv,sp->sv", free, mean[1:].T / sd) ** 2).sum(axis=1) > SINGULAR] = np.nan
    slopes[(free * free).sum(axis=2).T > SINGULAR] = np.nan
    return intercept, slopes, explained


def _in_floats(matrix: Floats, right: Floats) -> tuple[Floats, Floats]:
    sd = np.sqrt(matrix.diagonal())
    scaled = np.nan_to_num(np.moveaxis(correlations(matrix), (0, 1), (-2, -1)))
    regular = np.linalg.eigvalsh(scaled)[..., 0] > SINGULAR
    scaled[~regular] = np.eye(len(matrix))
    solution = np.linalg.solve(scaled, (right.T / sd)[..., None])[..., 0] / sd
    return solution.T, np.where(regular, 1, np.nan)
