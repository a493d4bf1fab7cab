"""The steps from a statistic's own formula to the polynomial that has the sign of its bias."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, islice

import sympy as sp

from mixbias.bias import formulas
from mixbias.populations.formulas import mixed_covariance, mixed_mean
from mixbias.proofs.algebra.forms import RatioForm
from mixbias.proofs.algebra.symbols import cov_of, gap_of, in_population, mean_of
from mixbias.proofs.definitions import (
    COLLECT,
    Derivation,
    coefficient_names,
    coefficient_steps,
    mixture_steps,
    sign_polynomial,
)
from mixbias.proofs.notation import bias, f, p
from mixbias.proofs.steps import Evidence, Step, assumed, equation, identity

N, D, T, N_M, D_M = sp.symbols("N D T N_M D_M")
# A coefficient with more terms than this is easier to read as a difference of products.
LONGEST = 24
MOST_TERMS_SHOWN = 120
MOST_PARTS_SHOWN = 100  # symbols, numbers and operations in one coefficient


@dataclass(frozen=True, repr=False)
class MomentDerivation(Derivation):
    """A derivation that also has the statistic's `form`, and the mixture's moments in p."""

    form: RatioForm
    mixture: dict[sp.Symbol, sp.Expr]


def moment_derivation(form: RatioForm) -> MomentDerivation:
    """Derive the sign polynomial of a statistic of means and covariances."""
    mixture = {
        cov_of("m", i, j): mixed_covariance(
            p, cov_of("v", i, j), cov_of("c", i, j), gap_of(i) * gap_of(j)
        )
        for i, j in combinations_with_replacement(form.read, 2)
    }
    for i in form.read:
        mixture[mean_of("m", i)] = mixed_mean(p, mean_of("v", i), mean_of("v", i) - gap_of(i))
    top_step, tops = _in_powers("N", "Put these into the numerator.", form.top, mixture)
    bottom_step, bottoms = _in_powers("D", "And into the denominator.", form.bottom, mixture)
    ratio = formulas.Ratio(*(sum(x * p**n for n, x in enumerate(xs)) for xs in (tops, bottoms)))
    start = formulas.Ratio(*(part.subs(p, 0) for part in ratio))
    compared = map(formulas.squared, (ratio, start)) if form.rooted else (ratio, start)
    polynomial = sp.Poly(formulas.level_gap(*compared), p)
    # A line or less is padded to a quadratic, so that it has one of the five cases.
    short = [polynomial.nth(power) for power in range(max(polynomial.degree(), 2), 0, -1)]
    coefficients = tuple(_filled(each, tops | bottoms) for each in short)
    while len(coefficients) > 2 and coefficients[0] == 0:
        short, coefficients = short[1:], coefficients[1:]
    steps = (
        _definition(form),
        mixture_steps()[0],
        top_step,
        bottom_step,
        *_sign_steps(form),
        *_coefficient_steps(polynomial, short, coefficients),
    )
    return MomentDerivation(form.statistic.title, steps, coefficients, form, mixture)


def _definition(form: RatioForm) -> Step:
    power = 2 if form.rooted else 1
    read = ", ".join(map(str, form.read))
    return identity(
        f"Run the formula of {form.statistic} on the mixture's moments. It reads items {read} "
        f"(counting from 0){'' if form.statistic.columns else f' of {form.items}'}.",
        form.written**power,
        form.top**power / form.bottom,
        shown=sp.Tuple(
            equation(T, N / (sp.sqrt(D) if form.rooted else D)),
            equation(N, form.top),
            equation(D, form.bottom),
        ),
    )


def _in_powers(
    name: str, text: str, part: sp.Expr, mixture: dict[sp.Symbol, sp.Expr]
) -> tuple[Step, dict[sp.Symbol, sp.Expr]]:
    """Return the step that expands a part in p, and its coefficients by name from the lowest.

    Later steps take the ends of the expansion for the two populations' own values, so the step
    checks that they are.
    """
    used = {moment: mixture[moment] for moment in sorted(part.free_symbols, key=str)}
    ends = [
        part.xreplace({moment: in_population(side, moment) for moment in used}) for side in "vc"
    ]
    others = sp.Tuple(*used.values(), *ends).free_symbols - {p}
    # SymPy's sparse polynomials multiply out far sooner than its expressions.
    ring, share, *_ = sp.ring([p, *used, *sorted(others, key=str)], sp.QQ)
    whole = ring(part).compose([(ring(moment), ring(value)) for moment, value in used.items()])
    terms = [whole.coeff_wrt(share, power) for power in range(whole.degree(share) + 1)]
    values = {sp.Symbol(f"{name}_{power}"): term.as_expr() for power, term in enumerate(terms)}
    series = sum(symbol * p**power for power, symbol in enumerate(values))
    shown = [equation(sp.Symbol(f"{name}_M"), series)]
    if len(whole) <= MOST_TERMS_SHOWN:
        shown += map(equation, values, values.values(), strict=True)
    else:
        text += f" Its {len(whole):,} terms are too many to show."
    holds = terms[0] == ring(ends[0]) and sum(terms) == ring(ends[1])
    return Step(text, Evidence.IDENTITY, holds, sp.Tuple(*shown)), values


def _sign_steps(form: RatioForm) -> Iterator[Step]:
    mixed, valid = formulas.Ratio(N_M, D_M), formulas.Ratio(*sp.symbols("N_0 D_0"))
    if form.rooted:
        mixed, valid = formulas.squared(mixed), formulas.squared(valid)
    gap, bottoms = formulas.level_gap(mixed, valid), D_M * valid.bottom
    squares = sp.Symbol("T_M") ** 2 - sp.Symbol("T_V") ** 2
    text = "At $p = 0$ the mixture is the valid population. Subtract its value."
    if form.rooted:
        text = (
            "At $p = 0$ the mixture is the valid population. Subtract the squares of the values. "
            "Where $f$ is positive the statistic has grown in size, and the bias has the sign of "
            "$N_M$. Where $f$ is negative, the bias has the sign of $-N_0$."
        )
    yield identity(
        text,
        mixed.top / mixed.bottom - valid.top / valid.bottom,
        gap / bottoms,
        shown=sp.Tuple(equation(squares if form.rooted else bias, f / bottoms), equation(f, gap)),
    )
    if form.bottom.is_number:
        return
    if form.stays_positive:
        yield assumed(
            "$D$ is a product of variances and determinants of covariances. The mixture's "
            "covariance matrix is $1 - p$ times the valid one plus a positive semidefinite one, "
            "which lowers no such factor. So if $D_0 > 0$, then for $p < 1$:",
            bottoms > 0,
        )
    else:
        yield assumed(
            "This $D$ is not a product of variances and determinants, so it may reach zero. The "
            "sign is that of $f$ only up to the first such pole, and it turns round wherever "
            "$D_M$ changes sign.",
            bottoms > 0,
        )


def _filled(coefficient: sp.Expr, values: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Put in the values of N_0, D_0 and so on, and multiply out if that gives few terms."""
    sizes = {name: len(sp.Add.make_args(value)) for name, value in values.items()}
    terms = sum(abs(term.xreplace(sizes)) for term in sp.Add.make_args(coefficient))
    filled = coefficient.xreplace(values)
    return sp.expand(filled) if terms <= LONGEST else filled


def _coefficient_steps(
    polynomial: sp.Poly, short: list[sp.Expr], coefficients: tuple[sp.Expr, ...]
) -> Iterator[Step]:
    names = coefficient_names(len(short))
    yield identity(COLLECT, polynomial.nth(0), 0, shown=equation(f, sign_polynomial(names)))
    displayed = [
        full if _is_readable(full) else brief
        for brief, full in zip(short, coefficients, strict=True)
    ]
    yield from coefficient_steps(polynomial.as_expr(), short, displayed=displayed)


def _is_readable(expression: sp.Expr) -> bool:
    """Whether an expression is short. A huge one is not read to its end."""
    parts = list(islice(sp.preorder_traversal(expression), MOST_PARTS_SHOWN + 1))
    return len(parts) <= MOST_PARTS_SHOWN
