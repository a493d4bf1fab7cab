"""Spearman's rho under a mixture of continuous populations: the thesis's section 3.2."""

from collections.abc import Iterator, Sequence
from itertools import product

import sympy as sp

from mixbias import bias as library
from mixbias.bias import formulas
from mixbias.bias.thesis import SPEARMAN_SETS
from mixbias.populations.formulas import mixed_mean
from mixbias.proofs.definitions import (
    F_C,
    F_V,
    Q_TABLE,
    Q,
    f_C1,
    f_C2,
    f_V1,
    f_V2,
    integrated,
    mixed,
    spearman_derivation,
)
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.examples import approximately, enclosed_coefficients, enclosed_rho, within
from mixbias.proofs.notation import a, b, c, p
from mixbias.proofs.steps import HIDDEN, Step, assumed, equation, identity, numerical

group = EntryGroup()
CONTINUOUS = "$V$ and $C$ have continuous margins with densities, and $W$ is independent of both."
x, y, Delta_1, Delta_2 = sp.symbols("x y Delta_1 Delta_2")
DELTAS = {Delta_1: f_C1 - f_V1, Delta_2: f_C2 - f_V2}
LINEAR = f_V2 * Delta_1 + f_V1 * Delta_2


@group.entry(
    "lemma-3.2.1",
    "The copula of a mixture",
    source="Camper, Lemma 3.2.1",
    statement="The mixture's copula is the weighted mean of the components' distribution "
    "functions, taken at the mixture's quantiles.",
    assumptions=CONTINUOUS,
)
def _copula() -> Iterator[Step]:
    valid, contaminant, mixture = (sp.Function(f"F_{name}")(x, y) for name in "VCM")
    yield assumed(
        "By Sklar's theorem, with $x$ and $y$ the mixture's marginal quantiles at $u$ and $v$:",
        equation(sp.Function("C_M")(*sp.symbols("u v")), mixture),
    )
    yield identity(
        r"The indicator of $M \le (x, y)$ is that of $V$ when $W = 0$ and that of $C$ when "
        "$W = 1$. Average it over $W$.",
        mixed(valid, contaminant),
        p * contaminant + (1 - p) * valid,
        shown=mixture,
    )


@group.entry(
    "lemma-3.2.2",
    "The margins of a mixture",
    source="Camper, Lemma 3.2.2",
    statement="Each marginal distribution function of the mixture, and each marginal density, is "
    "the weighted mean of the components'.",
    assumptions=CONTINUOUS,
)
def _margins() -> Iterator[Step]:
    valid, contaminant, mixture = (sp.Function(f"F_{name}i")(x) for name in "VCM")
    margin = mixed(valid, contaminant)
    text = r"Average the indicator of $M_i \le x$ over $W$. The library's mixing rule agrees."
    yield identity(text, margin, mixed_mean(p, valid, contaminant), shown=mixture)
    yield identity(
        "Differentiate.",
        margin.diff(x),
        p * contaminant.diff(x) + (1 - p) * valid.diff(x),
        shown=mixture.diff(x),
    )


@group.entry(
    "lemma-3.2.3",
    "The product of the marginal densities",
    source="Camper, Lemma 3.2.3",
    statement="The mixture's two marginal densities multiply to a quadratic in $p$.",
    assumptions=r"$\Delta_i = f_{Ci} - f_{Vi}$.",
    cites=("lemma-3.2.2",),
)
def _densities() -> Iterator[Step]:
    quadratic = Delta_1 * Delta_2 * p**2 + LINEAR * p + f_V1 * f_V2
    yield identity(
        "Apply Lemma 3.2.2 to each factor and expand.",
        mixed(f_V1, f_C1) * mixed(f_V2, f_C2),
        quadratic.subs(DELTAS),
        shown=equation(sp.prod(sp.symbols("f_M1 f_M2")), quadratic),
    )


@group.entry(
    "spearman-coefficients",
    "Spearman's coefficients, from the definitions",
    source="The derivation behind Camper, Theorem 3.2",
    statement="Spearman's bias is $ap^3 + bp^2 + cp$, with the coefficients that the library "
    "computes from eight probabilities.",
    assumptions=CONTINUOUS,
    cites=("lemma-3.2.1", "lemma-3.2.2"),
    covers=("bias.formulas.spearman_coefficients",),
)
def _coefficients() -> Iterator[Step]:
    derived = spearman_derivation()
    yield from derived.steps
    yield identity(
        "The library's formula, called on symbols, gives the same.",
        sp.Matrix(formulas.spearman_coefficients(Q_TABLE)),
        sp.Matrix(derived.coefficients),
        shown=HIDDEN,
    )


@group.entry(
    "theorem-3.2",
    "The three integrals",
    source="Camper, Theorem 3.2",
    statement="Taken over the whole plane, the printed integrals are the coefficients of "
    "Spearman's bias, $ap^3 + bp^2 + cp$.",
    assumptions=CONTINUOUS,
    cites=("spearman-coefficients", "lemma-3.2.3"),
    errata=("erratum-support",),
    covers=("bias.formulas.spearman_integrands",),
)
def _integrals() -> Iterator[Step]:
    gap = F_C - F_V
    printed = (
        gap * Delta_1 * Delta_2,
        gap * LINEAR + F_V * Delta_1 * Delta_2,
        gap * f_V1 * f_V2 + F_V * LINEAR,
    )
    yield from spearman_derivation().steps
    for name, term, derived in zip(
        (a, b, c), printed, spearman_derivation().coefficients, strict=True
    ):
        yield identity(
            f"Integrated term by term, the printed ${name}$ is the derived one.",
            12 * integrated(term.subs(DELTAS)),
            derived,
            shown=equation(name, 12 * sp.Integral(term, x, y)),
        )
    integrands = formulas.spearman_integrands(F_V, F_C, (f_V1, f_V2), (f_C1, f_C2))
    yield identity(
        "The library's three integrands are the printed ones.",
        sp.Matrix(integrands),
        12 * sp.Matrix(printed).subs(DELTAS),
        shown=HIDDEN,
    )


@group.entry(
    "spearman-cubature",
    "The library's cubature gives those integrals",
    source="The library's cubature of Theorem 3.2",
    statement="On two of the thesis's normal sets, the valid rho and the three coefficients that "
    "the library integrates numerically are within $10^{-7}$ of enclosures of the closed form.",
    cites=("normal-closed-form",),
    covers=("bias.integrals.thesis_integrals",),
)
def _cubature() -> Iterator[Step]:
    for case in ("1b", "3b"):
        row = SPEARMAN_SETS[case]
        curve = library.spearman_bias(*row.normals(), method="cubature")
        enclosures = enclosed_coefficients(row)
        found = curve.baseline, *(curve.coefficients or ())
        agrees = within(1e-7, found, (enclosed_rho(row), *enclosures))
        yield numerical(f"Row {case} agrees.", agrees, approximately((a, b, c), enclosures))


@group.entry(
    "spearman-boundaries",
    "Why the boundaries of the cases are common",
    source="A consequence of Camper, Theorem 3.2",
    statement="$a = 0$ whenever $V$ and $C$ share a margin, and $a + b + c$ is the difference "
    "between their two values of rho.",
    cites=("spearman-coefficients",),
)
def _boundaries() -> Iterator[Step]:
    found = formulas.spearman_coefficients(Q_TABLE)
    first = {Q[i, "C", k]: Q[i, "V", k] for i, k in product("VC", repeat=2)}
    second = {Q[i, j, "C"]: Q[i, j, "V"] for i, j in product("VC", repeat=2)}
    for shared, index, which in ((first, "j", "first"), (second, "k", "second")):
        text = f"If they share the {which} margin, $Q_{{ijk}}$ does not depend on ${index}$."
        yield identity(text, found[0].subs(shared), 0, shown=a)
    ends = 12 * Q["C", "C", "C"] - 12 * Q["V", "V", "V"]
    yield identity("Add the coefficients.", sum(found), ends, shown=a + b + c)


@group.entry(
    "normal-closed-form",
    "The closed form for normal components",
    source="A consequence of Camper, Theorem 3.2",
    statement="For normal components each $Q_{ijk}$ of Spearman's rho, and each $Q_{ij}$ of "
    "Kendall's tau, is the standard bivariate normal distribution function at limits $h_1$ and "
    "$h_2$ with correlation $r$.",
    assumptions="Means are $m$, variances $v$ and covariances $s$; all variances are positive.",
    cites=("spearman-coefficients",),
    covers=(
        "bias.formulas.normal_arguments",
        "bias.formulas.spearman_arguments",
        "bias.formulas.kendall_arguments",
    ),
)
def _normal() -> Iterator[Step]:
    own, first, second = (sp.symbols(f"m_{n}1 m_{n}2 v_{n}1 v_{n}2 s_{n}") for n in "ijk")
    names = sp.Matrix(sp.symbols("h_1 h_2 r"))
    yield assumed(
        r"$Q_{ijk}$ is the chance that $X_1 \le Y_1$ and $X_2 \le Z_2$, for independent pairs "
        "$X$, $Y$ and $Z$ from $i$, $j$ and $k$. Differences of independent normals are normal."
    )
    yield identity(
        "Standardize $X_1 - Y_1$ and $X_2 - Z_2$. The library's arguments agree.",
        sp.Matrix(formulas.spearman_arguments(own, first, second, sqrt=sp.sqrt)),
        _standardized([[1, 0, -1, 0, 0, 0], [0, 1, 0, 0, 0, -1]], own, first, second),
        shown=names,
    )
    yield identity(
        "For Kendall's tau, standardize $X_1 - Y_1$ and $X_2 - Y_2$.",
        sp.Matrix(formulas.kendall_arguments(own, first, sqrt=sp.sqrt)),
        _standardized([[1, 0, -1, 0], [0, 1, 0, -1]], own, first),
        shown=names,
    )
    yield identity(
        "When $i = j = k$ both limits are 0 and $r$ is half the correlation, which gives the "
        "familiar arcsine.",
        sp.Matrix(formulas.spearman_arguments(own, own, own, sqrt=sp.sqrt)),
        sp.Matrix([0, 0, own[4] / (2 * sp.sqrt(own[2]) * sp.sqrt(own[3]))]),
        shown=names,
    )


def _standardized(contrasts: list[list[int]], *normals: Sequence[sp.Symbol]) -> sp.Matrix:
    """Return where 0 lies for two contrasts of independent normal pairs, and their correlation."""
    rows = sp.Matrix(contrasts)
    mean = rows * sp.Matrix([value for normal in normals for value in normal[:2]])
    blocks = (sp.Matrix([[v1, s], [s, v2]]) for _, _, v1, v2, s in normals)
    cov = rows * sp.diag(*blocks) * rows.T
    first, second = sp.sqrt(cov[0, 0]), sp.sqrt(cov[1, 1])
    return sp.Matrix([-mean[0] / first, -mean[1] / second, cov[0, 1] / (first * second)])
