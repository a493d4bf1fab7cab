"""The statistics of a linear model as ratios of polynomials, and the curves drawn from them."""

from collections.abc import Iterator

import numpy as np
import sympy as sp

from mixbias import bias as library
from mixbias import populations, statistics
from mixbias.populations.formulas import mixed_covariance
from mixbias.proofs.algebra.forms import form_of
from mixbias.proofs.algebra.moments import moment_derivation
from mixbias.proofs.algebra.symbols import cov_of, gap_of, mean_of, moments_of
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.steps import HIDDEN, Step, equation, identity, numerical

group = EntryGroup()
MEANS = (1, 0, 2), (3, -1, 1)
COVARIANCES = ((4, 1, 2), (1, 3, -1), (2, -1, 5)), ((2, -1, 0), (-1, 6, 2), (0, 2, 3))
ROWS = ((4, 1), (1, 3), (2, 5)), ((2, 1), (6, 6), (5, 2))


@group.entry(
    "regression-forms",
    "A slope, R squared and Cohen's d from the moments",
    source="The library's statistics",
    statement="The library's ratios are the least-squares slope and R squared, with two or three "
    "predictors, and the difference of two groups' means over their pooled SD.",
    assumptions="The predictors are not collinear, and both groups are there and vary.",
    cites=("lemma-2.0.1",),
    covers=(
        "statistics.regression.RSquared.ratio",
        "statistics.regression.CohensD.ratio",
        "statistics.linear.cramer",
    ),
)
def _forms() -> Iterator[Step]:
    for count in (2, 3):
        predictors = list(range(1, count + 1))
        mean, cov = moments_of("m", [0, *predictors])
        matrix = sp.Matrix(cov)
        scaled, determinant = matrix[1:, 1:].adjugate() * matrix[1:, 0], matrix[1:, 1:].det()
        found = (
            statistics.slope(y=0, x=1, controls=predictors[1:]).ratio(mean, cov),
            statistics.r_squared(y=0, xs=predictors).ratio(mean, cov),
        )
        yield identity(
            f"With {count} predictors, solve the normal equations by the adjugate. The first slope "
            "and the share of variance explained have the library's numerators and denominators.",
            sp.Matrix(found),
            sp.Matrix(
                [[scaled[0], determinant], [scaled.dot(matrix[1:, 0]), determinant * cov[0, 0]]]
            ),
            shown=HIDDEN,
        )
    share, difference, first, second = sp.symbols("q delta v_0 v_1")
    spread = share * (1 - share)
    both = mixed_covariance(share, 0, 0, difference)
    outcome = mixed_covariance(share, first, second, difference**2)
    moments = np.array([[outcome, both], [both, mixed_covariance(share, 0, 0, 1)]])
    pooled = (1 - share) * first + share * second
    yield identity(
        r"Two groups are a mixture too. Let a share $q$ be in group 1, whose mean is $\delta$ "
        "higher. The library's parts are then $\\delta$ times $q(1 - q)$, and the pooled variance "
        "times the square of that.",
        sp.Matrix(statistics.cohens_d(y=0, group=1).ratio(None, moments)),
        sp.Matrix([spread * difference, spread**2 * pooled]),
        shown=equation(sp.Symbol("d"), difference / sp.sqrt(pooled)),
    )


@group.entry(
    "derived-curves",
    "The library's curves have the derived coefficients",
    source="The library's exact curves",
    statement="On one pair of three-item populations, `bias_of` finds the coefficients that "
    "`derive` gives in symbols, for a mean, a split half, two slopes and R squared. A "
    "function of rows gets the curve of the same function of moments.",
    covers=("bias.curves.bias_of",),
)
def _curves() -> Iterator[Step]:
    point: dict[sp.Symbol, int] = {}
    for i in range(3):
        point |= {mean_of("v", i): MEANS[0][i], gap_of(i): MEANS[0][i] - MEANS[1][i]}
        for side, cov in zip("vc", COVARIANCES, strict=True):
            point |= {cov_of(side, i, j): cov[i][j] for j in range(3)}
    sides = list(map(populations.Moments, MEANS, COVARIANCES, strict=True))
    for statistic in (
        statistics.mean(2),
        statistics.split_half(first=[0, 2]),
        statistics.slope(y=2, x=0),
        statistics.slope(y=0, x=1, controls=[2]),
        statistics.r_squared(y=0, xs=[1, 2]),
    ):
        derived = moment_derivation(form_of(statistic, 3)).coefficients
        exact = [float(each.xreplace(point)) for each in derived]
        found = library.bias_of(statistic, *sides).coefficients or ()
        agrees = len(found) == len(exact) and np.allclose(found, exact, rtol=1e-12, atol=1e-9)
        yield numerical(f"{statistic.subject} has {tuple(map(round, exact))}.", agrees)
    valid, contaminant = map(populations.Empirical, ROWS)
    of_rows = statistics.RowFunction(lambda rows, weights: np.average(rows[:, 0], weights=weights))
    pooled, exact_curve = (
        library.bias_of(each, valid, contaminant) for each in (of_rows, statistics.mean(0))
    )
    yield numerical(
        "On two tables of three rows, the weighted mean of the pooled rows has the mean's curve.",
        np.allclose(pooled([0.25, 1]), exact_curve([0.25, 1])),
    )
