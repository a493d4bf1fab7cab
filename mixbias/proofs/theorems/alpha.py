"""Cronbach's alpha under a mixture: the thesis's chapter 2."""

from collections.abc import Iterator, Sequence

import sympy as sp

from mixbias import statistics
from mixbias.bias import formulas
from mixbias.bias.thesis import TABLE_2_3
from mixbias.populations.formulas import mixed_covariance, mixed_mean
from mixbias.proofs import definitions
from mixbias.proofs.algebra.symbols import moments_of
from mixbias.proofs.definitions import (
    alpha_derivation,
    alpha_of,
    alpha_of_sums,
    mixed,
    mixture_averages,
    sign_polynomial,
)
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.examples import alpha_example
from mixbias.proofs.notation import (
    SUMMARIES,
    a,
    b,
    bias,
    cov_c,
    cov_m,
    cov_v,
    gap_product,
    gap_square,
    k,
    p,
    var_c,
    var_m,
    var_v,
)
from mixbias.proofs.regions import ALPHA, QUADRATIC
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, exact, identity
from mixbias.proofs.theorems.cases import in_words, line_pattern

group = EntryGroup()
MIXTURE = "$V$, $C$ and $W$ are independent, and the answers have finite variances."
S, T, u, v = sp.symbols("S T u v")


def coefficients(*summaries: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Return the library's a and b for six summaries in the order of `SUMMARIES`."""
    return formulas.alpha_coefficients(formulas.Summaries(*map(sp.S, summaries)))


def sign_function(*summaries: sp.Expr) -> sp.Expr:
    """Return a p^2 + b p for six summaries."""
    return sign_polynomial(coefficients(*summaries))


@group.entry(
    "alpha-forms",
    "The two forms of alpha agree",
    source="Camper, (2.1) and (2.2)",
    statement="Alpha from the total score's variance equals alpha from the average variance and "
    "the average covariance, for any number of items $k$.",
    assumptions=r"$k \ge 2$, and the total score varies.",
    covers=(
        "statistics.formulas.alpha_from_averages",
        "statistics.formulas.averages",
        "statistics.reliability.Alpha.ratio",
    ),
)
def _forms() -> Iterator[Step]:
    x, y, mean_x, mean_y = sp.symbols("X Y mu_X mu_Y")
    products = {x**2: S + T + mean_x**2, y**2: v + mean_y**2, x * y: u + mean_x * mean_y}
    yield identity(
        "Let $S$ sum the variances and $T$ the covariances of ordered pairs. If a total $X$ has "
        "variance $S + T$, add an item $Y$ with variance $v$ and covariance $u$ with $X$. The new "
        "total's variance is the new $S$ plus the new $T$, so by induction it always is.",
        sp.expand((x + y) ** 2).subs(products) - (mean_x + mean_y) ** 2,
        (S + v) + (T + 2 * u),
        shown=sp.Symbol("sigma_X+Y") ** 2,
    )
    name = sp.Symbol("alpha_V")
    yield identity(
        "The library averages $S$ over the items and $T$ over the pairs.",
        sp.Matrix(formulas.averages(k, S, S + T)),
        sp.Matrix([S / k, T / (k * (k - 1))]),
        shown=sp.Matrix([var_v, cov_v]),
    )
    top, bottom = formulas.alpha_from_averages(k, var_v, cov_v)
    yield identity(
        "With those averages, (2.1) becomes (2.2), which is the library's form.",
        alpha_of(var_v, cov_v),
        top / bottom,
        shown=name,
    )
    for items in (2, 3):
        mean, cov = moments_of("v", range(items))
        top, bottom = statistics.alpha.ratio(mean, cov)
        yield identity(
            f"`statistics.alpha` applies it to a covariance matrix, here of {items} items.",
            top / bottom,
            alpha_of_sums(cov.trace(), cov.sum() - cov.trace(), sp.S(items)),
            shown=HIDDEN,
        )


@group.entry(
    "lemma-2.0.1",
    "The covariance mixture theorem",
    source="Camper, Lemma 2.0.1",
    statement="Each covariance of the mixture is the weighted mean of the components' covariances, "
    "plus $p(1 - p)$ times the product of the differences in mean. So are their averages.",
    assumptions=MIXTURE,
    covers=(
        "populations.formulas.mixed_mean",
        "populations.formulas.mixed_covariance",
        "bias.formulas.gap_averages",
    ),
)
def _covariance() -> Iterator[Step]:
    yield from definitions.mixture_steps()
    mean_v, mean_c, mean_m = sp.symbols("mu_V mu_C mu_M")
    library = mixed_mean(p, mean_v, mean_c)
    yield identity("The library's mean agrees.", library, mixed(mean_v, mean_c), shown=mean_m)
    yield identity(
        "So does its covariance.",
        mixed_covariance(p, cov_v, cov_c, gap_product),
        mixture_averages()[cov_m],
        shown=HIDDEN,
    )
    yield identity(
        "If the differences in mean sum to $u$ and their squares to $v$, their products over "
        "distinct items sum to $u^2 - v$. The library's averages follow.",
        sp.Matrix(formulas.gap_averages(k, u, v)),
        sp.Matrix([v / k, (u**2 - v) / (k * (k - 1))]),
        shown=sp.Matrix([gap_square, gap_product]),
    )


@group.entry(
    "lemma-2.0.2",
    "The average covariance is at most the average variance",
    source="Camper, Lemma 2.0.2 and Appendix A.1",
    statement="For any number of items, the average covariance is at most the average variance.",
    assumptions=r"$k \ge 2$. The variances are finite, so the Cauchy-Schwarz inequality holds.",
)
def _bound() -> Iterator[Step]:
    first, second, both = sp.symbols("v_i v_j sigma_ij")
    yield decided(
        "The Cauchy-Schwarz inequality bounds a covariance by the mean of the two variances.",
        sp.Implies(both**2 <= first * second, 2 * both <= first + second),
        given=(first >= 0) & (second >= 0),
    )
    yield decided(
        r"Let $S$ sum $k$ variances and $T$ the covariances of ordered pairs. $T \le (k - 1)S$ "
        "holds for one item. Add an item with variance $v$ whose covariances sum to $u$: the "
        "bound above, summed over the $k$ items, carries the claim to $k + 1$.",
        sp.Implies(((k - 1) * S >= T) & (2 * u <= S + k * v), T + 2 * u <= k * (S + v)),
    )
    variance, covariance = formulas.averages(k, S, S + T)
    yield decided(
        "Divide by $k(k - 1)$, which is the appendix's last step.",
        sp.Implies((k - 1) * S >= T, covariance <= variance),
        given=k >= 2,
    )


@group.entry(
    "alpha-coefficients",
    "Alpha's coefficients, from the definitions",
    source="Camper, (2.4) to (2.6)",
    statement="The numerator of alpha's bias is $k(ap^2 + bp)$, with the $a$ and $b$ that the "
    "library computes.",
    assumptions=MIXTURE,
    cites=("alpha-forms", "lemma-2.0.1"),
    covers=("bias.formulas.alpha_coefficients",),
)
def _coefficients() -> Iterator[Step]:
    derived = alpha_derivation()
    yield from derived.steps
    library = coefficients(*SUMMARIES)
    yield identity(
        "The library's formula, called on symbols, gives the same.",
        sp.Matrix(library),
        sp.Matrix(derived.coefficients),
        shown=HIDDEN,
    )
    # The thesis's own lines, so that "true as printed" does not rest on the library's formula.
    printed_a = cov_v * gap_square - var_v * gap_product
    printed_b = var_v * cov_c - cov_v * var_c - cov_v * gap_square + var_v * gap_product
    yield identity(
        "So do (2.5) and (2.6) as they are printed.",
        sp.Matrix([printed_a, printed_b]),
        sp.Matrix(derived.coefficients),
        shown=HIDDEN,
    )
    yield identity(
        "The value at $p = 1$ does not depend on the means. This is the short form of (2.6).",
        sum(library),
        var_v * cov_c - cov_v * var_c,
        shown=a + b,
    )


@group.entry(
    "alpha-sign",
    "Alpha's bias has the sign of the quadratic",
    source="Camper, proof of Theorem 2.1",
    statement="For $0 < p < 1$, alpha's bias has the sign of $f = ap^2 + bp$.",
    assumptions=r"$k \ge 2$, and the total score varies in the valid population.",
    cites=("alpha-coefficients",),
    covers=("bias.formulas.mixed_alpha",),
)
def _sign() -> Iterator[Step]:
    f, d_v, d_c, d_m, d_gap = sp.symbols("f D_V D_C D_M D_Delta")
    moments = mixture_averages()
    mixture = formulas.mixed_alpha(p, k, formulas.Summaries(*SUMMARIES))
    yield identity(
        "The library's formula is the definition of alpha at the mixture's moments.",
        mixture.top / mixture.bottom,
        alpha_of(var_m, cov_m).subs(moments),
        shown=equation(sp.Symbol("alpha_M"), alpha_of(var_m, cov_m)),
    )
    valid = formulas.alpha_from_averages(k, var_v, cov_v)
    quadratic = sign_function(*SUMMARIES)
    yield identity(
        "Write $D$ for the denominator of (2.2), which is the total score's variance over $k$.",
        mixture.top / mixture.bottom - valid.top / valid.bottom,
        k * quadratic / (mixture.bottom * valid.bottom),
        shown=equation(bias, k * f / (d_m * d_v)),
    )
    combination = (1 - p) * d_v + p * d_c + p * (1 - p) * d_gap
    parts = {d_v: valid.bottom, d_c: (k - 1) * cov_c + var_c}
    parts[d_gap] = (k - 1) * gap_product + gap_square
    yield identity(
        r"The mixture's $D$ has three parts. $D_C$ is a variance over $k$, and $D_\Delta$ the "
        "squared sum of the differences in mean over $k$, so neither is negative.",
        mixture.bottom,
        combination.subs(parts),
        shown=equation(d_m, combination),
    )
    yield decided(
        "So the factor that (2.4) drops is positive.",
        k / (d_v * combination) > 0,
        given=(k >= 2) & (p > 0) & (p < 1) & (d_v > 0) & (d_c >= 0) & (d_gap >= 0),
    )


@group.entry(
    "theorem-2.1",
    "Alpha's bias has one of five patterns",
    source="Camper, Theorem 2.1",
    statement="As $p$ runs from 0 to 1, alpha is unchanged, inflated, deflated, inflated and then "
    "deflated, or deflated and then inflated. `alpha-exists-continuous` shows that each occurs.",
    assumptions=rf"{MIXTURE} $k \ge 2$, and the total score varies in the valid population.",
    cites=("alpha-sign", *(f"alpha-case-{case}" for case in ALPHA)),
)
def _five_cases() -> Iterator[Step]:
    yield from alpha_derivation().steps
    for region in ALPHA.values():
        text = f"Case {region.case}: the bias is {in_words(region.pattern)} if"
        yield line_pattern(text, region, QUADRATIC, a, b)
    everything = sp.Or(*(region.inequalities for region in ALPHA.values()))
    yield decided("Every $a$ and $b$ meet one of the five.", everything, shown=HIDDEN)


@group.entry(
    "table-2.3",
    "Two inconsistent classes look reliable together",
    source="Camper, Table 2.3",
    statement="The ten respondents have alphas of .125 (valid), .0625 (contaminating) and .87 "
    "(together). The populations that they came from have $a = -4$ and $b = 4$, which is case 2.",
    cites=("theorem-2.1",),
)
def _example() -> Iterator[Step]:
    valid, contaminant = TABLE_2_3["valid"], TABLE_2_3["contaminant"]
    for rows, who, printed, slack in (
        (valid, "The six valid rows", "0.125", 0),
        (contaminant, "The four contaminating rows", "0.0625", 0),
        ((*valid, *contaminant), "All ten", "0.87", sp.Rational("0.005")),
    ):
        alpha = _sample_alpha(rows)
        agrees = abs(alpha - sp.Rational(printed)) <= slack
        yield exact(f"{who} give {printed}.", agrees, equation(sp.Symbol("alpha"), alpha))
    yield alpha_example("Independent items of variance 1, means 2 apart", "2", (1, 0, 1, 0, 4, 4))


def _sample_alpha(rows: Sequence[Sequence[int]]) -> sp.Rational:
    table, ones = sp.Matrix(rows), sp.ones(len(rows))
    scatter = table.T * (table - ones * table / len(rows))
    return alpha_of_sums(scatter.trace(), sum(scatter) - scatter.trace(), sp.S(table.cols))
