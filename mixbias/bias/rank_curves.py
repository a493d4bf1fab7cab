"""The bias of the rank correlations, whose tops and bottoms are polynomials in the share."""

from functools import singledispatch

from mixbias.bias import formulas, ranks
from mixbias.bias.algebraic import AlgebraicShape
from mixbias.bias.cases import CUBIC
from mixbias.bias.exact import Attempt, by_signs, by_table, decided
from mixbias.bias.integrals import thesis_integrals
from mixbias.bias.polynomial_balls import SHARE
from mixbias.bias.shape import Solution
from mixbias.bias.spearman_sets import classify_normal_pair
from mixbias.errors import InputError
from mixbias.populations.ball import Ball
from mixbias.populations.pieces import ContinuousPair, NormalPair
from mixbias.populations.population import Population
from mixbias.statistics import RankCorrelation
from mixbias.statistics.formulas import Ratio
from mixbias.statistics.ranks import Kendall, Spearman


@singledispatch
def rank_solution(statistic: RankCorrelation, *populations: Population) -> Solution:
    """Solve the curve of the valid population and the contaminant, both cut to two items."""
    raise InputError(f"{statistic.subject} has no formula for populations.")


@rank_solution.register(Kendall)
def _kendall(statistic: Kendall, *populations: Population) -> Solution:
    sides = [population.pieces() for population in populations]

    def attempt(exact: bool) -> Attempt:
        ratio = formulas.mixed_kendall(SHARE, *ranks.kendall_tables(sides, exact))
        return by_signs(AlgebraicShape(ratio, rooted=True))

    return decided(statistic, attempt)


@rank_solution.register(Spearman)
def _spearman(statistic: Spearman, *populations: Population) -> Solution:
    sides = [population.pieces() for population in populations]
    pieces = [piece for side in sides for _, piece in side]
    normals = [piece for piece in pieces if isinstance(piece, NormalPair)]
    if len(normals) == len(pieces) == 2:
        (rho, *coefficients), signs = classify_normal_pair(*normals)
        middles = tuple(ball.middle for ball in coefficients)
        found = Attempt(_cubic(rho, *coefficients), signs, middles, sure=True)
        return decided(statistic, lambda exact: found)
    untied = all(isinstance(piece, NormalPair | ContinuousPair) for piece in pieces)

    def attempt(exact: bool) -> Attempt:
        q, ties = ranks.spearman_tables(sides, exact)
        shape = AlgebraicShape(formulas.mixed_spearman(SHARE, q, ties), rooted=True)
        if untied:
            return by_table(shape, CUBIC, formulas.spearman_coefficients(q))
        return by_signs(shape)

    return decided(statistic, attempt)


def spearman_by_cubature(statistic: Spearman, *populations: Population) -> Solution:
    """Solve Spearman's curve by integrating the formulas of the thesis's Theorem 3.2."""
    sides = [population.pieces() for population in populations]
    if not all(
        isinstance(piece, NormalPair | ContinuousPair) for side in sides for _, piece in side
    ):
        raise InputError(
            'Cubature needs marginal densities, which tied answers do not have. Use method="auto".'
        )
    rho, *coefficients = thesis_integrals(*sides)
    found = by_table(_cubic(rho, *coefficients), CUBIC, tuple(coefficients))
    return decided(statistic, lambda exact: found)


def _cubic(rho: Ball, a: Ball, b: Ball, c: Ball) -> AlgebraicShape:
    top = SHARE * (SHARE * (SHARE * a + b) + c) + rho
    return AlgebraicShape(Ratio(top, Ball(1)), rooted=True)
