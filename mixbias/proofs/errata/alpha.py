"""Errata to the thesis's chapter 2."""

from collections.abc import Iterator

import sympy as sp

from mixbias.bias import formulas
from mixbias.bias.thesis import TABLE_2_1
from mixbias.populations.formulas import mixed_covariance
from mixbias.proofs.entries import Chapter
from mixbias.proofs.notation import INSIDE, SUMMARIES, a, b, cov_c, cov_v, k, p, var_c, var_v
from mixbias.proofs.regions import ALPHA, PRINTED_ALPHA, QUADRATIC
from mixbias.proofs.steps import Step, decided, equation, exact, identity
from mixbias.proofs.theorems.observations import in_case, sign_function
from mixbias.proofs.witnesses import alpha_witness, exact_summaries

chapter = Chapter()
HALF = sp.S.Half


@chapter.entry(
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


@chapter.entry(
    "erratum-observation-2",
    "Larger differences in mean can deflate alpha",
    source="Camper, Observation 2, first force",
    printed="Alpha is pressed to inflate by larger differences in mean, when these have one sign.",
    statement="Scaling the differences up presses alpha to inflate exactly when their average "
    "product, over their average square, exceeds the valid ratio of covariance to variance.",
    conclusion="The force holds for equal differences, which is the case that the text argues.",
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


@chapter.entry(
    "erratum-observation-3",
    "The cited example has unequal means",
    source="Camper, Observation 3",
    printed="Case three of Table 2.1 illustrates equal means with random responding.",
    statement="That row has means of 2 and 4. Giving both populations one mean illustrates it.",
    conclusion="The observation stands.",
)
def _cited_row() -> Iterator[Step]:
    row = TABLE_2_1["3"]
    leading = formulas.alpha_coefficients(exact_summaries(row))[0]
    yield exact("The observation needs $a = 0$. The row has:", leading != 0, equation(a, leading))
    equal = exact_summaries(row._replace(mean_c=row.mean_v))
    yield alpha_witness("With both means at 2", "3", equal)


@chapter.entry(
    "erratum-observation-4",
    "Straight-lining can leave alpha unchanged",
    source="Camper, Observation 4",
    printed=r"$b \ge -a > 0$, so straight-lining is guaranteed to inflate alpha.",
    statement=r"$b \ge -a \ge 0$. Alpha inflates unless it is already 1, or every straight-liner "
    "answers at the valid mean.",
    conclusion="Straight-lining never deflates alpha here; see `observation-4`.",
)
def _straight_lining() -> Iterator[Step]:
    yield alpha_witness("Straight-liners all at the valid mean", "1", (1, HALF, 0, 0, 0, 0))
    yield alpha_witness("A valid alpha of 1", "1", (1, 1, 2, 2, 1, 1))
    yield alpha_witness("Varied straight-liners with the valid mean", "2", (1, HALF, 2, 2, 0, 0))


@chapter.entry(
    "erratum-observation-5",
    "Exact alternation cannot give case five",
    source="Camper, Observation 5",
    printed="A responder who alternates between the first and last option can produce case five, "
    "and so can straight-lining when regular and reverse keying alternate.",
    statement="Neither can if the valid alpha is positive. Case five needs a contaminant that is "
    "more consistent than the valid population, and these have no positive average covariance.",
    conclusion="Case five exists. Its row of Table 2.1 adds a covariance of .8 to the alternating "
    "means, and that is what inflates alpha.",
)
def _alternation() -> Iterator[Step]:
    gaps = formulas.gap_averages(sp.S(20), 0, 20 * 2**2)
    summaries = (1, sp.Rational(1, 5), 0, 0, *gaps)
    yield alpha_witness("Row 5's valid population against answers 1, 5, 1, 5, ...", "3", summaries)
    s = sp.Symbol("s")
    covariance = formulas.averages(k, k * var_c, s**2 * var_c)[1]
    yield decided(
        "In both styles a row is a fixed pattern plus one random amount with alternating signs. "
        "The signs sum to $s$, which is 0 or 1, so the average covariance is not positive.",
        covariance <= 0,
        given=(k >= 2) & (var_c >= 0) & (s**2 <= 1),
    )
    yield decided(
        "That rules out case five, whatever the means.",
        ~in_case("5", *SUMMARIES),
        given=(var_v > 0) & (cov_v >= 0) & (var_c >= 0) & (cov_c <= 0),
        shown=sp.Implies((cov_v >= 0) & (cov_c <= 0), a + b <= 0),
    )


@chapter.entry(
    "erratum-observation-6",
    "Two slips of arithmetic in the worked example",
    source="Camper, Observation 6",
    printed=r"The contaminant's covariance is $.8 \cdot 0 + .2 \cdot 2 = .04$, and "
    r"$b = 2 \cdot 2 - 0 \cdot 2 = .04$.",
    statement=r"The covariance is .4, and $b = 2 \cdot .4 - .235 \cdot 2 = .33$.",
    conclusion="It is case two, as printed. With a covariance of .04 it would be case three.",
)
def _worked_example() -> Iterator[Step]:
    covariance = mixed_covariance(sp.Rational("0.2"), 0, 2, 0)
    text = "A fifth of the contaminant straight-lines."
    yield exact(text, covariance == sp.Rational("0.4"), equation(cov_c, covariance))
    valid = 2, sp.Rational("0.235")
    yield alpha_witness("With that covariance", "2", (*valid, 2, covariance, 0, 0))
    yield alpha_witness("With the printed one", "3", (*valid, 2, sp.Rational("0.04"), 0, 0))
