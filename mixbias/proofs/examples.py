"""Checking that given populations fall in a case, exactly or with a bound on every error."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, cycle, islice

import sympy as sp
from mpmath.ctx_iv import ivmpf

from mixbias.bias import formulas
from mixbias.bias.cases import CUBIC
from mixbias.bias.thesis import AlphaSet, SpearmanSet
from mixbias.proofs.intervals import (
    bivariate_cdf,
    certain_sign,
    context,
    enclosed,
    normal_cdf,
    step_covariance,
)
from mixbias.proofs.notation import a, b, c
from mixbias.proofs.regions import ALPHA
from mixbias.proofs.steps import Step, equation, exact, numerical

DECIMALS = 6


def decimal(number: float) -> sp.Rational:
    """Return the decimal that a number is printed as."""
    return sp.Rational(str(number))


def exact_summaries(row: AlphaSet) -> formulas.Summaries:
    """Return a parameter set's summaries as fractions."""
    means = zip(cycle(row.mean_v), cycle(row.mean_c))
    gaps = [decimal(v) - decimal(c) for v, c in islice(means, row.items)]
    moments = map(decimal, (row.var_v, row.cov_v, row.var_c, row.cov_c))
    return _summaries(list(moments), gaps)


def alpha_example(label: str, case: str, summaries: Sequence[sp.Expr]) -> Step:
    """Check in fractions that six summaries fall in one of alpha's cases."""
    found = formulas.alpha_coefficients(formulas.Summaries(*map(sp.S, summaries)))
    values = dict(zip((a, b), found, strict=True))
    shown = sp.Tuple(*(equation(name, value) for name, value in values.items()))
    return exact(f"{label}: case {case}.", ALPHA[case].inequalities.subs(values), shown)


def rounded_summaries(row: AlphaSet, levels: range) -> formulas.Summaries:
    """Enclose the summaries of a set whose answers are rounded to the nearest of `levels`."""
    means_v, *valid = _rounded(row.items, row.mean_v, row.var_v, row.cov_v, levels)
    means_c, *contaminant = _rounded(row.items, row.mean_c, row.var_c, row.cov_c, levels)
    gaps = [v - c for v, c in zip(means_v, means_c, strict=True)]
    return _summaries([*valid, *contaminant], gaps)


def enclosed_coefficients(row: SpearmanSet) -> tuple[ivmpf, ivmpf, ivmpf]:
    """Enclose Spearman's a, b and c for two normal populations."""
    sides = 0, 1
    q = [[[_enclosed_q(row, i, j, k) for k in sides] for j in sides] for i in sides]
    return formulas.spearman_coefficients(q)


def enclosed_rho(row: SpearmanSet) -> ivmpf:
    """Enclose the valid population's rho."""
    return 12 * _enclosed_q(row, 0, 0, 0) - 3


def within(tolerance: float, numbers: Sequence[float] | None, enclosures: Sequence[ivmpf]) -> bool:
    """Whether each number is that near to all of its enclosure."""
    return numbers is not None and all(
        abs(enclosure - float(number)) < tolerance
        for number, enclosure in zip(numbers, enclosures, strict=True)
    )


def enclosed_case(coefficients: Sequence[ivmpf]) -> str | None:
    """Return the case of every cubic within three enclosures, or raise if they span two cases."""
    signs = {name: certain_sign(value) for name, value in CUBIC.polynomials(*coefficients).items()}
    case: str | None = CUBIC.rules[CUBIC.find(signs)].case
    return case


def spearman_example(label: str, case: str, row: SpearmanSet) -> Step:
    """Check that two normal populations fall in a case, whatever the error of the enclosure."""
    coefficients = enclosed_coefficients(row)
    shown = approximately((a, b, c), coefficients)
    return numerical(f"{label}: case {case}.", enclosed_case(coefficients) == case, shown)


def approximately(names: Sequence[sp.Expr], intervals: Sequence[ivmpf]) -> sp.Tuple:
    """Return `a = 0.123456, ...` for display. Interval arithmetic is the same on any machine."""
    values = (sp.Float(f"{float(interval.mid):.{DECIMALS}f}") for interval in intervals)
    return sp.Tuple(*map(equation, names, values, strict=True))


def _enclosed_q(row: SpearmanSet, *sides: int) -> ivmpf:
    values = [enclosed(decimal(value)) for value in row]
    own, first, second = (values[5:] if side else values[:5] for side in sides)
    x, y, rho = formulas.spearman_arguments(own, first, second, sqrt=context.sqrt)
    return bivariate_cdf(x, y, rho)


def _summaries(moments: list[sp.Expr], gaps: list[sp.Expr]) -> formulas.Summaries:
    averages = formulas.gap_averages(len(gaps), sum(gaps), sum(gap * gap for gap in gaps))
    return formulas.Summaries._make([*moments, *averages])


def _rounded(
    items: int, means: Sequence[float], var: float, cov: float, levels: range
) -> tuple[list[ivmpf], ivmpf, ivmpf]:
    """Return the item means, average variance and average covariance after rounding."""
    each = list(islice(cycle(means), items))
    spread = context.sqrt(enclosed(decimal(var)))
    cuts = {
        mean: [enclosed(level + sp.S.Half - decimal(mean)) / spread for level in levels[:-1]]
        for mean in means
    }
    # An answer is the lowest level plus the number of cuts that it exceeds.
    counts, variances = {}, {}
    for mean in means:
        above = [1 - normal_cdf(cut) for cut in cuts[mean]]
        counts[mean] = sum(above)
        variances[mean] = (
            sum((2 * n + 1) * tail for n, tail in enumerate(above)) - counts[mean] ** 2
        )
    rho = enclosed(decimal(cov) / decimal(var))
    covariances = context.zero
    for first, second in combinations_with_replacement(cuts, 2):
        ones, others = each.count(first), each.count(second)
        pairs = ones * (ones - 1) if first == second else 2 * ones * others
        covariances += pairs * step_covariance(cuts[first], cuts[second], rho)
    variance = sum(variances[mean] for mean in each) / items
    return (
        [levels[0] + counts[mean] for mean in each],
        variance,
        covariances / (items * (items - 1)),
    )
