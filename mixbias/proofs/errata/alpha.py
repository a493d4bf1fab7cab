"""Errata to the thesis's chapter 2."""

from collections.abc import Iterator, Sequence

import sympy as sp

from mixbias.bias import formulas
from mixbias.bias.thesis import TABLE_2_1
from mixbias.populations.formulas import mixed_covariance
from mixbias.proofs.definitions import alpha_of, mixture_averages
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.examples import alpha_example, exact_summaries
from mixbias.proofs.notation import (
    INSIDE,
    SUMMARIES,
    a,
    b,
    cov_c,
    cov_m,
    cov_v,
    k,
    p,
    var_c,
    var_m,
    var_v,
)
from mixbias.proofs.regions import ALPHA, PRINTED_ALPHA, QUADRATIC
from mixbias.proofs.steps import Step, decided, equation, exact, identity
from mixbias.proofs.theorems.alpha import sign_function
from mixbias.proofs.theorems.observations import in_case

group = EntryGroup()
HALF = sp.S.Half


@group.entry(
    "erratum-alpha-case-5",
    "Alpha's case five includes a boundary of case three",
    source="Camper, proof of Theorem 2.1",
    printed=r"Case five occurs when $-a \le b < 0$.",
    statement="Case five occurs when $-a < b < 0$.",
    conclusion="The theorem stands.",
)
def _case_five() -> Iterator[Step]:
    point = {a: 1, b: -1}
    both = PRINTED_ALPHA["5"] & PRINTED_ALPHA["3"]
    yield exact("$(a, b) = (1, -1)$ meets the printed cases three and five.", both.subs(point))
    text = "Its root is at 1, so the sign never changes."
    yield decided(text, sp.Implies(INSIDE, QUADRATIC.subs(point) < 0))
    corrected = (b > -a) & (b < 0)
    text = "The strict inequality is equivalent to the case."
    yield decided(text, sp.Equivalent(corrected, ALPHA["5"].inequalities), shown=corrected)


@group.entry(
    "erratum-observation-2",
    "Larger differences in mean can deflate alpha",
    source="Camper, Observation 2, first force",
    printed="Alpha is pushed to inflate by larger differences in mean, when these have one sign.",
    statement="Scaling the differences up pushes alpha to inflate exactly when their average "
    "product, over their average square, exceeds the valid ratio of covariance to variance.",
    conclusion="The force holds for equal differences, which is the case that the text argues.",
    cites=("alpha-sign",),
)
def _first_force() -> Iterator[Step]:
    t, f = sp.symbols("t f")
    gaps = formulas.gap_averages(2, t + t / 100, t**2 + (t / 100) ** 2)
    falling = sign_function(1, HALF, 1, HALF, *gaps)
    yield identity(
        "Take two items with differences $t$ and $t/100$, and variance 1 and covariance 1/2 in "
        "both populations.",
        falling,
        -sp.Rational(9601, 40000) * t**2 * p * (1 - p),
        shown=f,
    )
    text = "Alpha deflates, and the sign function falls as $t$ grows."
    claim = (falling < 0) & (falling.diff(t) < 0)
    yield decided(text, claim, given=INSIDE & (t > 0), shown=sp.Derivative(f, t) < 0)
    square, product = SUMMARIES[4:]
    yield identity(
        "In general, multiply every difference by $t$.",
        sign_function(*SUMMARIES[:4], t**2 * square, t**2 * product).diff(t),
        2 * t * p * (1 - p) * (var_v * product - cov_v * square),
        shown=sp.Derivative(f, t),
    )


@group.entry(
    "erratum-observation-2-ratios",
    "The ratios of covariance to variance do not order the bias",
    source="Camper, Observation 2, second and third forces",
    printed="Alpha is pushed to inflate by a higher ratio of covariance to variance in the "
    "contaminant, and by a lower one in the valid population.",
    statement="Either change can lower the bias, since a population counts in proportion to its "
    "variance. The first can even reverse its sign, and the second can lower it at a fixed "
    "variance too.",
    assumptions="There are ten items. A population is listed as its variance and its covariance.",
    conclusion="The text argues from the covariances alone, and `observation-2` proves that form.",
    cites=("alpha-forms", "lemma-2.0.1"),
)
def _ratio_forces() -> Iterator[Step]:
    for text, share, gap, before, after, reverses in (
        ("Raise the contaminant's ratio", "0.2", 0, "1 .5 2 1.6", "1 .5 .1 .09", False),
        ("Raise it where the means differ", "0.2", 1, "1 .5 .1 0", "1 .5 4 .4", True),
        ("Lower the valid ratio", "0.2", 0, "1 .5 1 .8", "10 4 1 .8", False),
        ("Lower it at a fixed variance", "0.5", 0, "1 .6 1 0", "1 .5 1 0", False),
    ):
        first, second = (_bias(share, gap, *each.split()) for each in (before, after))
        yield exact(
            f"{text}: from {_pair(before)} to {_pair(after)}. With means {gap} apart, the bias "
            f"at $p = {share}$ falls from {float(first):.3f} to {float(second):.3f}.",
            second < first and (second < 0 < first) == reverses,
        )


def _bias(share: str, gap: int, *moments: str) -> sp.Rational:
    values = dict(zip(SUMMARIES, map(sp.Rational, (*moments, gap**2, gap**2)), strict=True))
    mixture = alpha_of(var_m, cov_m).subs(mixture_averages())
    return (mixture - alpha_of(var_v, cov_v)).subs(values | {k: 10, p: sp.Rational(share)})


def _pair(moments: str) -> str:
    return "$V$ ({}, {}) and $C$ ({}, {})".format(*moments.split())


@group.entry(
    "erratum-observation-3",
    "The cited example has unequal means",
    source="Camper, the example cited under Observation 3",
    printed="Case three of Table 2.1 illustrates equal means with random responding.",
    statement="That row has means of 2 and 4. Giving both populations one mean illustrates it.",
    conclusion="The observation stands.",
    cites=("theorem-2.1",),
)
def _cited_row() -> Iterator[Step]:
    row = TABLE_2_1["3"]
    leading = formulas.alpha_coefficients(exact_summaries(row))[0]
    yield exact("The observation needs $a = 0$. The row has:", leading != 0, equation(a, leading))
    equal = exact_summaries(row._replace(mean_c=row.mean_v))
    yield alpha_example("With both means at 2", "3", equal)


@group.entry(
    "erratum-observation-4",
    "Straight-lining can leave alpha unchanged",
    source="Camper, Observation 4",
    printed=r"$b \ge -a > 0$, so straight-lining is guaranteed to inflate alpha.",
    statement=r"$b \ge -a \ge 0$. Alpha inflates unless it is already 1, or every straight-liner "
    "answers at the valid mean.",
    conclusion="Straight-lining never deflates alpha here; see `observation-4`.",
    cites=("theorem-2.1",),
)
def _straight_lining() -> Iterator[Step]:
    yield alpha_example("Straight-liners all at the valid mean", "1", (1, HALF, 0, 0, 0, 0))
    yield alpha_example("A valid alpha of 1", "1", (1, 1, 2, 2, 1, 1))
    yield alpha_example("Varied straight-liners with the valid mean", "2", (1, HALF, 2, 2, 0, 0))


@group.entry(
    "erratum-observation-5",
    "On one point-scale, exact alternation cannot give case five",
    source="Camper, Observation 5",
    printed="A responder who alternates between the first and last option can produce case five, "
    "and so can straight-lining when regular and reverse keying alternate.",
    statement="Neither can, if all items have one point-scale and the valid alpha is not negative. "
    "Case five needs a contaminant that is more consistent than the valid population, and these "
    "have no positive average covariance.",
    conclusion="Case five exists. Its row of Table 2.1 adds a covariance of .8 to the alternating "
    "means, and that is what inflates alpha. Exact alternation can give it across point-scales.",
    cites=("theorem-2.1",),
)
def _alternation() -> Iterator[Step]:
    s = sp.Symbol("s")
    covariance = formulas.averages(k, k * var_c, s**2 * var_c)[1]
    yield decided(
        "On one point-scale, a row of either style is a fixed pattern plus one random amount with "
        "alternating signs. The signs sum to $s$, which is 0 or 1, so the average covariance is "
        "not positive.",
        covariance <= 0,
        given=(k >= 2) & (var_c >= 0) & (s**2 <= 1),
    )
    yield decided(
        "That rules out case five, whatever the means.",
        ~in_case("5", *SUMMARIES),
        given=(var_v > 0) & (cov_v >= 0) & (var_c >= 0) & (cov_c <= 0),
        shown=sp.Implies((cov_v >= 0) & (cov_c <= 0), a + b <= 0),
    )
    for label, case, means, cov, points, share in (
        ("Row 5's valid population against answers 1, 5, 1, 5, ...", "3", (3, 3), ".2", (5, 5), 0),
        (
            "The same answers can inflate alpha, as with valid means of 1.5 and a covariance of .2",
            "2",
            ("1.5", "1.5"),
            ".2",
            (5, 5),
            0,
        ),
        (
            "The one point-scale is needed. Let four-point and seven-point items alternate, with "
            "valid means of 3 and 5 and a covariance of .03, and let a tenth start at the top",
            "5",
            (3, 5),
            ".03",
            (4, 7),
            ".1",
        ),
    ):
        yield alpha_example(label, case, _against_alternators(means, cov, points, share))


def _against_alternators(
    means: Sequence[int | str], cov: str, points: tuple[int, int], start_high: int | str
) -> list[sp.Expr]:
    """Return the summaries for 20 valid items of variance 1, whose means and points alternate."""
    items, share = sp.S(20), sp.Rational(start_high)
    low, high = (sp.Matrix(pair * 10) for pair in ([1, points[1]], [points[0], 1]))
    swing = high - low
    gaps = sp.Matrix([*map(sp.Rational, means)] * 10) - low - share * swing
    spread = formulas.gap_averages(items, sum(swing), swing.dot(swing))
    return [
        1,
        sp.Rational(cov),
        *(share * (1 - share) * average for average in spread),
        *formulas.gap_averages(items, sum(gaps), gaps.dot(gaps)),
    ]


@group.entry(
    "erratum-observation-6",
    "Two slips of arithmetic in the worked example",
    source="Camper, the worked example under Observation 6",
    printed=r"The contaminant's covariance is $.8 \cdot 0 + .2 \cdot 2 = .04$, and "
    r"$b = 2 \cdot 2 - 0 \cdot 2 = .04$.",
    statement=r"The covariance is .4, and $b = 2 \cdot .4 - .235 \cdot 2 = .33$.",
    conclusion="It is case two, as printed. With a covariance of .04 it would be case three.",
    cites=("theorem-2.1",),
)
def _worked_example() -> Iterator[Step]:
    covariance = mixed_covariance(sp.Rational("0.2"), 0, 2, 0)
    text = "A fifth of the contaminant straight-lines."
    yield exact(text, covariance == sp.Rational("0.4"), equation(cov_c, covariance))
    valid = 2, sp.Rational("0.235")
    yield alpha_example("With that covariance", "2", (*valid, 2, covariance, 0, 0))
    yield alpha_example("With the printed one", "3", (*valid, 2, sp.Rational("0.04"), 0, 0))
