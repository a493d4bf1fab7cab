"""The six observations of the thesis's section 2.1, in the form in which they hold."""

from collections.abc import Iterator

import sympy as sp

from mixbias.bias import formulas
from mixbias.bias.thesis import TABLE_2_1
from mixbias.populations.formulas import mixed_covariance, mixed_mean
from mixbias.proofs.definitions import alpha_of, mixture_averages
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.examples import alpha_example, exact_summaries
from mixbias.proofs.notation import (
    INSIDE,
    SUMMARIES,
    a,
    b,
    bias,
    cov_c,
    cov_m,
    cov_v,
    f,
    gap_product,
    gap_square,
    k,
    p,
    var_c,
    var_m,
    var_v,
)
from mixbias.proofs.regions import ALPHA
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, identity
from mixbias.proofs.theorems.alpha import coefficients, sign_function

group = EntryGroup()
Delta = sp.Symbol("Delta")


def in_case(case: str, *summaries: sp.Expr) -> sp.Basic:
    """Return the condition for six summaries to give one of alpha's cases."""
    return ALPHA[case].inequalities.xreplace(
        dict(zip((a, b), coefficients(*summaries), strict=True))
    )


@group.entry(
    "observation-1",
    "Equal differences in mean rule out case 5",
    source="Camper, Observation 1 and (2.7)",
    statement=r"If every item has the same difference in mean $\Delta$, then $a \le 0$. Cases 1 "
    "to 4 can occur, and case 5 cannot.",
    cites=("theorem-2.1", "lemma-2.0.2"),
)
def _common_means() -> Iterator[Step]:
    summaries = (*SUMMARIES[:4], *formulas.gap_averages(k, k * Delta, k * Delta**2))
    leading = (cov_v - var_v) * Delta**2
    text = r"Both averages of the differences are $\Delta^2$, for any $k$."
    yield identity(text, coefficients(*summaries)[0], leading, shown=a)
    yield decided("By Lemma 2.0.2 this is not positive.", sp.Implies(cov_v <= var_v, leading <= 0))
    yield decided("Case 5 needs it to be.", sp.Implies(ALPHA["5"].inequalities, a > 0))
    for case in "1234":
        yield alpha_example(f"Row {case} of Table 2.1", case, exact_summaries(TABLE_2_1[case]))


@group.entry(
    "observation-2",
    "The three forces towards inflation, with the variances held fixed",
    source="Camper, Observation 2",
    statement="The bias rises with a difference in mean that all items share, and with the "
    "contaminant's covariance. Lowering the valid covariance raises $f = ap^2 + bp$, so it can "
    "turn deflation into inflation but never the reverse. With equal means, the bias has the sign "
    "of the contaminant's ratio of covariance to variance less the valid one.",
    assumptions="One summary changes at a time. The valid items are not all the same, and the "
    "contaminant varies.",
    cites=("theorem-2.1", "lemma-2.0.2"),
    errata=("erratum-observation-2", "erratum-observation-2-ratios"),
)
def _forces() -> Iterator[Step]:
    known = INSIDE & (k >= 2) & (cov_v < var_v) & (cov_c <= var_c) & (var_v > 0) & (var_c > 0)
    known &= gap_square >= 0
    moments, total = mixture_averages(), sp.Symbol("D_M")
    mixture, bottom = alpha_of(var_m, cov_m).subs(moments), ((k - 1) * cov_m + var_m).subs(moments)
    unshared = (1 - p) * (var_v - cov_v) + p * (var_c - cov_c)
    for text, force, alike, slope in (
        (
            "First force. The valid alpha is fixed, so differentiate the mixture's.",
            gap_square,
            {gap_product: gap_square},
            k * p * (1 - p) * unshared / total**2,
        ),
        ("Second force.", cov_c, {}, k * p * moments[var_m] / total**2),
    ):
        derivative, filled = (
            sp.together(mixture.subs(alike).diff(force)),
            slope.subs(total, bottom.subs(alike)),
        )
        yield identity(text, derivative, filled, shown=equation(sp.Derivative(bias, force), slope))
        yield decided("This is positive.", slope > 0, given=known & (total > 0), shown=HIDDEN)
    general, slope = sign_function(*SUMMARIES), -p * (var_c + (1 - p) * gap_square)
    yield identity("Third force.", general.diff(cov_v), slope, shown=sp.Derivative(f, cov_v))
    yield decided("This is negative.", slope < 0, given=known, shown=HIDDEN)
    yield identity(
        "With equal means only the two ratios matter to the sign.",
        sign_function(*SUMMARIES[:4], 0, 0),
        p * var_v * var_c * (cov_c / var_c - cov_v / var_v),
        shown=f,
    )


@group.entry(
    "observation-3",
    "Random responders with the valid means deflate alpha",
    source="Camper, Observation 3",
    statement="Independent answers with the valid means give case 3. With other means they can "
    "give case 3 or 4, or case 2 if the valid alpha is 0.",
    assumptions="For the first claim, the valid alpha is positive and the contaminant varies.",
    cites=("theorem-2.1",),
)
def _random() -> Iterator[Step]:
    summaries = (var_v, cov_v, var_c, 0, 0, 0)
    yield identity(
        "The contaminant's covariance and the differences in mean are zero.",
        sp.Matrix(coefficients(*summaries)),
        sp.Matrix([0, -cov_v * var_c]),
        shown=sp.Matrix([a, b]),
    )
    top, bottom = formulas.alpha_from_averages(k, var_v, cov_v)
    yield decided(
        "A positive alpha then gives case 3.",
        sp.Implies(top / bottom > 0, in_case("3", *summaries)),
        given=(k >= 2) & (bottom > 0) & (var_c > 0),
        shown=sp.Implies(top / bottom > 0, ALPHA["3"].inequalities),
    )
    for case, gap in (("3", 1), ("4", 2)):
        values = (1, sp.S.Half, 1, 0, gap**2, gap**2)
        yield alpha_example(f"Variance 1, valid covariance 1/2, means {gap} apart", case, values)
    yield alpha_example(
        "Row 2 of Table 2.1, whose valid alpha is 0", "2", exact_summaries(TABLE_2_1["2"])
    )


@group.entry(
    "observation-4",
    "Straight-lining never deflates alpha",
    source="Camper, Observation 4",
    statement="Straight-lining gives case 2, except that it gives case 1 if the valid alpha is "
    "already 1, or if every straight-liner answers at the valid mean.",
    assumptions="The valid items share a mean, and none is reverse keyed.",
    cites=("theorem-2.1", "lemma-2.0.2"),
    errata=("erratum-observation-4",),
)
def _straight_lining() -> Iterator[Step]:
    summaries = (var_v, cov_v, var_c, var_c, Delta**2, Delta**2)
    yield identity(
        "A straight-liner's covariance equals the variance, and the differences in mean are equal.",
        sign_function(*summaries),
        p * (var_v - cov_v) * (var_c + (1 - p) * Delta**2),
        shown=f,
    )
    known = (cov_v <= var_v) & (var_c >= 0)
    moves = (cov_v < var_v) & ((var_c > 0) | sp.Ne(Delta, 0))
    for case, condition in (("2", moves), ("1", ~moves)):
        yield decided(
            f"Case {case} holds exactly when:",
            sp.Equivalent(condition, in_case(case, *summaries)),
            given=known,
            shown=sp.to_nnf(condition),
        )


@group.entry(
    "observation-5",
    "Alternating means can give case 5",
    source="Camper, Observation 5",
    statement="A contaminant whose means alternate between the extremes can give case 5. It must "
    "also have the higher ratio of covariance to variance.",
    assumptions="Only the means alternate, and not each person's answers.",
    cites=("theorem-2.1",),
    errata=("erratum-observation-5",),
)
def _alternating() -> Iterator[Step]:
    yield alpha_example("Row 5 of Table 2.1", "5", exact_summaries(TABLE_2_1["5"]))
    needed = (var_v * cov_c > cov_v * var_c) & (var_v * gap_product < cov_v * gap_square)
    yield decided(
        "Case 5 needs both of these.",
        sp.Implies(in_case("5", *SUMMARIES), needed),
        shown=needed,
    )


@group.entry(
    "observation-6",
    "Mixtures can be nested",
    source="Camper, Observation 6",
    statement="Applying Lemma 2.0.1 to two contaminants, then to their mixture and the valid "
    "population, gives the covariance of the three-part mixture.",
    assumptions="$q$ is the second contaminant's share of the contamination.",
    cites=("lemma-2.0.1",),
)
def _nested() -> Iterator[Step]:
    q = sp.Symbol("q")
    weights = sp.Matrix([1 - p, p * (1 - q), p * q])
    x, y, cov = (
        sp.Matrix(sp.symbols(f"{name}_V {name}_R {name}_S")) for name in ("x", "y", "sigma")
    )
    inner = mixed_covariance(q, cov[1], cov[2], (x[1] - x[2]) * (y[1] - y[2]))
    gaps = (x[0] - mixed_mean(q, x[1], x[2])) * (y[0] - mixed_mean(q, y[1], y[2]))
    nested = mixed_covariance(p, cov[0], inner, gaps)
    flat = weights.dot(cov + x.multiply_elementwise(y)) - weights.dot(x) * weights.dot(y)
    w, mean_x, mean_y, within = (sp.IndexedBase(name) for name in ("w", "x", "y", "sigma"))
    n = sp.Symbol("n")
    moment, first, second = (
        sp.Sum(w[n] * term, (n, 1, 3))
        for term in (within[n] + mean_x[n] * mean_y[n], mean_x[n], mean_y[n])
    )
    yield identity(
        "The nested formula equals the definition, with weights $w$ of $1 - p$, $p(1 - q)$ and "
        "$pq$, and item means $x$ and $y$.",
        nested,
        flat,
        shown=equation(sp.Symbol("sigma_ijM"), moment - first * second),
    )
