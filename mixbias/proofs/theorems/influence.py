"""The slope of a bias curve at p = 0 is the contaminant's mean influence."""

from collections.abc import Iterator

import sympy as sp

from mixbias.populations.formulas import mixed_covariance, mixed_mean
from mixbias.proofs.definitions import (
    Q,
    alpha_derivation,
    alpha_of,
    mixture_averages,
    spearman_derivation,
)
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.notation import cov_m, cov_v, k, p, var_m, var_v
from mixbias.proofs.steps import Step, equation, identity

group = EntryGroup()
SOURCE = "Beyond the thesis"
SLOPE = sp.Symbol("slope")


@group.entry(
    "influence",
    "A little contamination moves a statistic by its mean influence",
    source=SOURCE,
    statement="Let the influence $I(x)$ of a row $x$ be the slope at $p = 0$ of the bias from a "
    "contaminant that always answers $x$. For any contaminant, the slope at $p = 0$ is the mean "
    "of $I$ over its rows. So a small share inflates a statistic if that mean is positive.",
    assumptions="The statistic is a differentiable function of the means and covariances, for any "
    "number of items.",
    cites=("lemma-2.0.1",),
)
def _moments() -> Iterator[Step]:
    x_i, x_j, m_i, m_j, n_i, n_j, valid, contaminant = sp.symbols(
        "x_i x_j mu_iV mu_jV mu_iC mu_jC sigma_ijV sigma_ijC"
    )

    def moments(first: sp.Expr, second: sp.Expr, covariance: sp.Expr) -> sp.Matrix:
        gaps = (m_i - first) * (m_j - second)
        return sp.Matrix([mixed_mean(p, m_i, first), mixed_covariance(p, valid, covariance, gaps)])

    def slope(terms: sp.Matrix) -> sp.Matrix:
        return terms.diff(p).subs(p, 0).doit()

    def averaged(terms: sp.Matrix) -> sp.Matrix:
        products = terms.expand().subs(x_i * x_j, contaminant + n_i * n_j)
        return products.subs({x_i: n_i, x_j: n_j})

    own, general = moments(x_i, x_j, 0), moments(n_i, n_j, contaminant)
    yield identity(
        "A contaminant that always answers $x$ has no covariance. By Lemma 2.0.1, its influence "
        "on a mean and on a covariance is:",
        slope(own),
        sp.Matrix([x_i - m_i, (x_i - m_i) * (x_j - m_j) - valid]),
        shown=sp.Matrix(sp.symbols("I_mu I_sigma")),
    )
    yield identity(
        "Averaged over the rows of any contaminant, these are the slopes of the mixture's moments.",
        averaged(slope(own)),
        slope(general),
        shown=sp.Matrix(sp.symbols("slope_mu slope_sigma")),
    )
    one_row, any_rows = (sp.Matrix([sp.Function("T")(*each)]) for each in (own, general))
    yield identity(
        "Differentiate any function $T$ of such moments. By the chain rule each of those slopes is "
        "weighted by a partial derivative at the valid moments, which does not depend on the "
        "contaminant. So the mean of a row's influence on $T$ is its slope.",
        averaged(slope(one_row))[0],
        slope(any_rows)[0],
        shown=SLOPE,
    )


@group.entry(
    "alpha-influence",
    "The influence of one row on alpha",
    source=SOURCE,
    statement="A row's influence on alpha is a positive multiple of $b$ for that row alone. The "
    "slope of any contaminant's bias at 0 is the same multiple of its $b$.",
    assumptions="The row's deviations from the valid means have the average square $s$, and the "
    "average product $t$ over pairs of items.",
    cites=("influence", "alpha-sign"),
)
def _alpha() -> Iterator[Step]:
    slope = alpha_of(var_m, cov_m).subs(mixture_averages()).diff(p).subs(p, 0)
    multiple, linear = k / ((k - 1) * cov_v + var_v) ** 2, alpha_derivation().coefficients[1]
    shown = equation(SLOPE, multiple * sp.Symbol("b"))
    yield identity("Differentiate the mixture's alpha.", slope, multiple * linear, shown=shown)
    s, t = sp.symbols("s t")
    yield identity(
        "For one row, this says that it raises alpha if its deviations agree more than the valid "
        "items do.",
        slope.subs({"var_c": 0, "cov_c": 0, "gap_square": s, "gap_product": t}),
        multiple * (var_v * t - cov_v * s),
        shown=sp.Symbol("I"),
    )


@group.entry(
    "spearman-influence",
    "The slope of Spearman's bias is a mean influence too",
    source=SOURCE,
    statement="Spearman's $c$, the slope at $p = 0$, is the mean over the contaminant's rows of a "
    "function $I$ that depends only on the valid population.",
    assumptions="For a row $(x, y)$, $A$ is the chance that it is below a draw of each valid "
    "margin. $B$ is the chance that a valid pair is below $x$ and a draw of the second margin, "
    "and $G$ likewise for $y$ and the first.",
    cites=("spearman-coefficients",),
)
def _spearman() -> Iterator[Step]:
    own = sp.symbols("A B G")
    influence = 12 * (sum(own) - 3 * Q["V", "V", "V"])
    means = dict(zip(own, (Q["C", "V", "V"], Q["V", "C", "V"], Q["V", "V", "C"]), strict=True))
    yield identity(
        "Each $Q$ with one draw from the contaminant is the mean of $A$, $B$ or $G$ over its rows. "
        "So $c$ is the mean of:",
        influence.subs(means),
        spearman_derivation().coefficients[2],
        shown=equation(sp.Symbol("I"), influence),
    )
