"""Theorem 2.1 for every ratio of two linear forms in the covariances."""

from collections.abc import Iterator
from functools import partial

import sympy as sp

from mixbias import statistics
from mixbias.proofs.algebra.forms import form_of
from mixbias.proofs.algebra.moments import moment_derivation
from mixbias.proofs.algebra.symbols import cov_of, gap_of
from mixbias.proofs.definitions import (
    Delta_i,
    Delta_j,
    item_covariance,
    mixed_moment,
    sigma_ijC,
    sigma_ijV,
)
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.notation import INSIDE, a, b, bias, p
from mixbias.proofs.regions import ALPHA, QUADRATIC
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, exact, identity
from mixbias.statistics import RatioStatistic
from mixbias.statistics.formulas import Ratio

group = EntryGroup()
SOURCE = "Beyond the thesis"
N_V, N_C, N_G, N_M, D_V, D_C, D_G, D_M = sp.symbols("N_V N_C N_Delta N_M D_V D_C D_Delta D_M")
COEFFICIENTS = N_V * D_G - D_V * N_G, D_V * (N_C + N_G) - N_V * (D_C + D_G)
# The contaminant's covariance and the two differences in mean.
EXAMPLES = {"1": (1, 0, 0), "2": (1.5, 0, 0), "3": (0, 0, 0), "4": (0, 2, 2), "5": (1.5, 2, -2)}


@group.entry(
    "linear-ratio",
    "A ratio of linear forms in the covariances has alpha's five cases",
    source=SOURCE,
    statement="Let a statistic be $N/D$, where $N$ and $D$ are weighted sums of the variances and "
    "covariances of any number of items. Its bias has the sign of $ap^2 + bp$, and so falls in one "
    "of the five cases of Theorem 2.1.",
    assumptions="No population has a negative $D$, as when it is a variance or a sum of variances, "
    r"and the valid one has $D > 0$. The subscript $\Delta$ marks a sum taken over the products "
    "of the differences in mean.",
    cites=("lemma-2.0.1", "theorem-2.1"),
)
def _linear_ratio() -> Iterator[Step]:
    weight, gaps = sp.Symbol("w"), Delta_i * Delta_j
    combination = (1 - p) * D_V + p * D_C + p * (1 - p) * D_G
    yield identity(
        "Add one weighted covariance to a sum that mixes as in Lemma 2.0.1. The new sum does too, "
        "so by induction $N$ and $D$ both do.",
        combination + weight * item_covariance(),
        combination.xreplace(
            {D_V: D_V + weight * sigma_ijV, D_C: D_C + weight * sigma_ijC, D_G: D_G + weight * gaps}
        ),
        shown=equation(D_M, combination),
    )
    top, bottom = mixed_moment(N_V, N_C, N_G), mixed_moment(D_V, D_C, D_G)
    values = dict(zip((a, b), COEFFICIENTS, strict=True))
    yield identity(
        "Subtract the valid ratio from the mixture's.",
        top / bottom - N_V / D_V,
        QUADRATIC.subs(values) / (bottom * D_V),
        shown=sp.Tuple(
            equation(bias, QUADRATIC / (D_M * D_V)),
            *map(equation, values, COEFFICIENTS, strict=True),
        ),
    )
    yield decided(
        "The products of the differences in mean are the covariances of a population on two "
        r"points, so $D_\Delta \ge 0$, and the denominator is positive.",
        bottom * D_V > 0,
        given=INSIDE & (D_V > 0) & (D_C >= 0) & (D_G >= 0),
        shown=D_M * D_V > 0,
    )


def _corollary(statistic: RatioStatistic, meaning: Ratio, words: str) -> Iterator[Step]:
    form = form_of(statistic)
    yield identity(
        f"The library's numerator and denominator are {words}.",
        sp.Matrix([form.top, form.bottom]),
        sp.Matrix(meaning),
        shown=sp.Matrix([N_M, D_M]),
    )
    gaps = {cov_of("m", i, j): gap_of(i) * gap_of(j) for i in form.read for j in form.read}
    sums: dict[sp.Symbol, sp.Expr] = {}
    for part, names in ((form.top, (N_V, N_C, N_G)), (form.bottom, (D_V, D_C, D_G))):
        values = form.of("v", part), form.of("c", part), part.xreplace(gaps)
        sums |= dict(zip(names, values, strict=True))
    derived = moment_derivation(form).coefficients
    yield identity(
        "So `linear-ratio` gives its coefficients, and they are those that `derive` finds.",
        sp.Matrix(COEFFICIENTS).xreplace(sums),
        sp.Matrix(derived),
        shown=HIDDEN,
    )
    for case, (cov_c, *differences) in EXAMPLES.items():
        point = {cov_of(side, i, i): 2 for side in "vc" for i in (0, 1)}
        point |= {cov_of("v", 0, 1): 1, cov_of("c", 0, 1): sp.Rational(cov_c)}
        point |= {gap_of(i): sp.S(gap) for i, gap in enumerate(differences)}
        found = dict(zip((a, b), (each.subs(point) for each in derived), strict=True))
        yield exact(
            f"A contaminant's covariance of {cov_c} and differences in mean of {tuple(differences)}"
            f" give case {case}.",
            ALPHA[case].inequalities.subs(found),
            sp.Tuple(*map(equation, found, found.values(), strict=True)),
        )


_X, _Y, _XY = cov_of("m", 1, 1), cov_of("m", 0, 0), cov_of("m", 0, 1)
for _name, _title, _statistic, _meaning, _words, _code in (
    (
        "slope",
        "A simple regression slope",
        statistics.slope(y=0, x=1),
        Ratio(_XY, _X),
        "a covariance and the predictor's variance",
        "statistics.regression.Slope.ratio",
    ),
    (
        "split-half",
        "Split-half reliability",
        statistics.split_half(first=[0]),
        Ratio(4 * _XY, _X + _Y + 2 * _XY),
        "four times the covariance of the halves' totals, and the variance of their sum",
        "statistics.reliability.SplitHalf.ratio",
    ),
):
    group.entry(
        f"{_name}-cases",
        f"{_title} has the five cases, and each occurs",
        source=SOURCE,
        statement=f"{_title} is a linear form in the covariances over a variance. So its bias has "
        "one of the five cases of Theorem 2.1, and there are populations for each.",
        assumptions="Items 0 and 1 are the two variables, or the two halves' totals. In the "
        "examples all variances are 2, and the valid covariance is 1.",
        cites=("linear-ratio",),
        covers=(_code,),
    )(partial(_corollary, _statistic, _meaning, _words))


@group.entry(
    "linear-ratio-poles",
    "The denominator must keep its sign",
    source=SOURCE,
    statement="A ratio of two covariances, such as an instrumental-variable slope, can have a "
    "pattern outside the five cases, since its bias also changes sign at a pole.",
    cites=("lemma-2.0.1",),
)
def _poles() -> Iterator[Step]:
    ratio = mixed_moment(sp.S.Zero, sp.S(-1), sp.S(4)) / mixed_moment(sp.S.One, sp.S(-3), sp.S(4))
    signs = [sp.sign(ratio.subs(p, sp.Rational(share))) for share in ("0", "1/4", "5/8", "7/8")]
    yield exact(
        "Let $N$ be 0 in $V$ and $-1$ in $C$, let $D$ be 1 and $-3$, and let every difference in "
        "mean be 2. Large variances allow such covariances. The bias is positive at 1/4, negative "
        "at 5/8 and positive at 7/8.",
        signs == [0, 1, -1, 1],
        equation(bias, sp.factor(ratio)),
    )
