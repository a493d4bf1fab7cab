"""The coefficients for alpha and the rank correlations, derived from the definitions alone.

Nothing here calls the library. The entries compare these results with its formulas.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import sympy as sp

from mixbias.proofs.notation import (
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
from mixbias.proofs.steps import Step, assumed, equation, identity

W, V_i, V_j, C_i, C_j = sp.symbols("W V_i V_j C_i C_j")
mu_iV, mu_jV, mu_iC, mu_jC = sp.symbols("mu_iV mu_jV mu_iC mu_jC")
sigma_ijV, sigma_ijC, sigma_ijM = sp.symbols("sigma_ijV sigma_ijC sigma_ijM")
Delta_i, Delta_j = sp.symbols("Delta_i Delta_j")

# Joint distribution functions and marginal densities, all at one point (x, y).
F_V, F_C, f_V1, f_V2, f_C1, f_C2 = sp.symbols("F_V F_C f_V1 f_V2 f_C1 f_C2")
# Q[i, j, k] integrates component i's distribution function against j's and k's margins.
Q = {(i, j, k): sp.Symbol(f"Q_{i}{j}{k}") for i in "VC" for j in "VC" for k in "VC"}
Q_TABLE = [[[Q[i, j, k] for k in "VC"] for j in "VC"] for i in "VC"]
COLLECT = "Collect the powers of $p$. No constant term is left."


@dataclass(frozen=True, repr=False)
class Derivation:
    """The steps from a statistic's definition to the polynomial that has the sign of its bias.

    Attributes
    ----------
    statistic : str
        The statistic's name.
    steps : tuple of Step
        In order, each with its evidence.
    coefficients : tuple of SymPy expressions
        (a, b, ...) of f(p) = a p^n + b p^(n - 1) + ..., down to that of p. There is no constant.
    latex : str
        Every step's expression, in one `aligned` environment.
    """

    statistic: str
    steps: tuple[Step, ...]
    coefficients: tuple[sp.Expr, ...]

    @property
    def latex(self) -> str:
        """Every step's expression, one to a line of a LaTeX `aligned` environment."""
        lines = " \\\\\n".join(f"& {step.latex}" for step in self.steps if step.latex)
        return f"\\begin{{aligned}}\n{lines}\n\\end{{aligned}}"

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.steps))

    def _repr_markdown_(self) -> str:
        return "\n\n".join(step._repr_markdown_() for step in self.steps)


def coefficient_names(count: int) -> list[sp.Symbol]:
    """Return a, b, c and so on, without the letters that mean something else."""
    return [sp.Symbol(letter) for letter in "abcdeghijlmnqrstuvwxyz"[:count]]


def sign_polynomial(coefficients: Sequence[sp.Expr]) -> sp.Expr:
    """Return a p^n + b p^(n - 1) + ..., which has no constant term."""
    return sp.Poly([*coefficients, 0], p).as_expr()


def over_w(quantity: sp.Expr) -> sp.Expr:
    """Average a quantity over W, which is 1 with probability p and otherwise 0."""
    return (1 - p) * quantity.subs(W, 0) + p * quantity.subs(W, 1)


def mixed(valid: sp.Expr, contaminant: sp.Expr) -> sp.Expr:
    """Return the mixture's probability of an event from its components' (total probability)."""
    return over_w((1 - W) * valid + W * contaminant)


@cache
def item_covariance() -> sp.Expr:
    """Return cov(M_i, M_j) for M = (1 - W) V + W C, in the components' moments."""
    first, second = (1 - W) * V_i + W * C_i, (1 - W) * V_j + W * C_j
    means = {V_i: mu_iV, V_j: mu_jV, C_i: mu_iC, C_j: mu_jC}
    products = {V_i * V_j: sigma_ijV + mu_iV * mu_jV, C_i * C_j: sigma_ijC + mu_iC * mu_jC}
    product = sp.expand(over_w(first * second)).subs(products)
    covariance = product - over_w(first).subs(means) * over_w(second).subs(means)
    gaps = {mu_iV: mu_iC + Delta_i, mu_jV: mu_jC + Delta_j}
    return sp.expand(covariance.subs(gaps))


def mixed_moment(valid: sp.Expr, contaminant: sp.Expr, gaps: sp.Expr) -> sp.Expr:
    """Return `item_covariance` at two covariances and a product of two differences in mean."""
    terms = item_covariance().subs(Delta_i * Delta_j, gaps)
    return terms.xreplace({sigma_ijV: valid, sigma_ijC: contaminant})


def mixture_averages() -> dict[sp.Symbol, sp.Expr]:
    """Return the mixture's average variance and covariance, as averages of `item_covariance`."""
    return {
        var_m: mixed_moment(var_v, var_c, gap_square),
        cov_m: mixed_moment(cov_v, cov_c, gap_product),
    }


def mixture_steps() -> list[Step]:
    """Return the steps from the mixture's definition to Lemma 2.0.1 as it is printed."""
    averages = mixture_averages()
    return [
        identity(
            "Take the moments of $M = (1 - W)V + WC$, averaging first over $W$.",
            item_covariance(),
            (1 - p) * sigma_ijV + p * sigma_ijC + p * (1 - p) * Delta_i * Delta_j,
            shown=sigma_ijM,
        ),
        identity(
            r"The weights do not depend on the items, so the average over $i \ne j$ has that form.",
            averages[cov_m],
            (1 - p) * cov_v + p * cov_c + p * (1 - p) * gap_product,
            shown=cov_m,
        ),
        identity(
            "So has the average over $i = j$.",
            averages[var_m],
            (1 - p) * var_v + p * var_c + p * (1 - p) * gap_square,
            shown=var_m,
        ),
    ]


def alpha_of_sums(variances: sp.Expr, covariances: sp.Expr, items: sp.Expr = k) -> sp.Expr:
    """Return (2.1), the definition of alpha, from the sums over items and over ordered pairs."""
    return items / (items - sp.S.One) * (1 - variances / (variances + covariances))


def alpha_of(variance: sp.Expr, covariance: sp.Expr) -> sp.Expr:
    """Return the definition of alpha in terms of the average variance and covariance."""
    return sp.factor(alpha_of_sums(k * variance, k * (k - 1) * covariance))


def integrand() -> sp.Expr:
    """Return the mixture's distribution function times its two marginal densities."""
    return mixed(F_V, F_C) * mixed(f_V1, f_C1) * mixed(f_V2, f_C2)


def integrated(terms: sp.Expr) -> sp.Expr:
    """Integrate, over the plane, a sum of multiples of F f_1 f_2, naming each integral Q."""
    integrals = {sp.prod(sp.symbols(f"F_{i} f_{j}1 f_{k}2")): name for (i, j, k), name in Q.items()}
    return sp.expand(terms).subs(integrals)


@cache
def alpha_derivation() -> Derivation:
    """Derive a and b for any number of items."""
    moments = mixture_averages()
    difference = alpha_of(var_m, cov_m) - alpha_of(var_v, cov_v)
    denominator = ((k - 1) * cov_m + var_m) * ((k - 1) * cov_v + var_v)
    sign = var_v * cov_m - cov_v * var_m
    polynomial = sp.Poly(sign.subs(moments), p)
    coefficients = (polynomial.nth(2), polynomial.nth(1))
    steps = (
        identity(
            "Write alpha (2.1) in the average variance and covariance of the $k$ items.",
            alpha_of_sums(k * var_v, k * (k - 1) * cov_v),
            alpha_of(var_v, cov_v),
            shown=sp.Symbol("alpha_V"),
        ),
        identity(
            "Subtract it from the mixture's alpha. This is (2.4).",
            difference,
            k * sign / denominator,
            shown=bias,
        ),
        *mixture_steps(),
        *_collected(sign, sign.subs(moments), coefficients),
    )
    return Derivation("alpha", steps, coefficients)


@cache
def spearman_derivation() -> Derivation:
    """Derive a, b and c for continuous populations."""
    rho_m, rho_v, x, y, u, v = sp.symbols("rho_M rho_V x y u v")
    copula = sp.Integral(sp.Function("C_M")(u, v), (u, 0, 1), (v, 0, 1))
    rho = 12 * integrated(integrand()) - 3
    polynomial = sp.Poly(rho - rho.subs(p, 0), p)
    coefficients = tuple(sp.factor(polynomial.nth(power)) for power in (3, 2, 1))
    steps = (
        assumed(
            "Start from (3.1). By Sklar's theorem $C_M(u, v) = F_M(x, y)$, where $u = F_{M1}(x)$ "
            "and $v = F_{M2}(y)$.",
            equation(rho_m, 12 * copula - 3),
        ),
        assumed(
            "Change variables to $x$ and $y$, over the whole plane. The Jacobian is the product "
            "of the marginal densities, and total probability expands each factor.",
            equation(rho_m, 12 * sp.Integral(integrand(), x, y) - 3),
        ),
        identity(
            "Integrate term by term, writing $Q_{ijk}$ for the integral of $F_i f_{j1} f_{k2}$. "
            "At $p = 0$ one term is left.",
            rho.subs(p, 0),
            12 * Q["V", "V", "V"] - 3,
            shown=rho_v,
        ),
        *_collected(rho_m - rho_v, rho - rho.subs(p, 0), coefficients),
    )
    return Derivation("spearman", steps, coefficients)


@cache
def kendall_derivation() -> Derivation:
    """Derive a and b of Kendall's tau for continuous populations."""
    tau_m, tau_v = sp.symbols("tau_M tau_V")
    tau = 4 * mixed(*(mixed(*sp.symbols(f"Q_{i}V Q_{i}C")) for i in "VC")) - 1
    polynomial = sp.Poly(tau - tau.subs(p, 0), p)
    coefficients = tuple(sp.factor(polynomial.nth(power)) for power in (2, 1))
    steps = (
        assumed(
            "Without ties, tau is $4Q - 1$, where $Q$ is the chance that one draw is below another "
            "on both items. Write $Q_{ij}$ for draws from $i$ and $j$, and use total probability.",
            equation(tau_m, tau),
        ),
        *_collected(tau_m - tau_v, tau - tau.subs(p, 0), coefficients),
    )
    return Derivation("kendall", steps, coefficients)


def _collected(shown: sp.Expr, value: sp.Expr, coefficients: tuple[sp.Expr, ...]) -> list[Step]:
    """Return the steps that write `value` as a polynomial with these coefficients."""
    names = coefficient_names(len(coefficients))
    return [
        identity(
            COLLECT,
            value,
            sign_polynomial(coefficients),
            shown=equation(shown, sign_polynomial(names)),
        ),
        *coefficient_steps(value, coefficients, displayed=coefficients),
    ]


def coefficient_steps(
    polynomial: sp.Expr, coefficients: Sequence[sp.Expr], *, displayed: Sequence[sp.Expr]
) -> Iterator[Step]:
    """Check each coefficient by Taylor's formula, and show it as `displayed` writes it."""
    powers, names = range(len(coefficients), 0, -1), coefficient_names(len(coefficients))
    for power, name, coefficient, shown in zip(powers, names, coefficients, displayed, strict=True):
        yield identity(
            f"The coefficient of $p^{{{power}}}$:" if power > 1 else "The coefficient of $p$:",
            sp.diff(polynomial, p, power).subs(p, 0) / sp.factorial(power),
            coefficient,
            shown=equation(name, shown),
        )
