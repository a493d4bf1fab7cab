"""Errata to the thesis's inequalities for the cubic."""

from collections.abc import Iterator

import sympy as sp

from mixbias.bias.cases import classify_cubic
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.notation import INSIDE, a, b, c
from mixbias.proofs.regions import (
    CUBIC,
    DISTINCT,
    END,
    PRINTED_SPEARMAN,
    SPEARMAN,
    inequalities,
    mirrored,
)
from mixbias.proofs.steps import HIDDEN, Step, decided, exact

group = EntryGroup()


def _counterexample(point: str, says: str, printed: sp.Basic, case: str | None) -> Step:
    """Check that coefficients such as "1, -1/4, 0" satisfy `printed` and fall in `case`."""
    numbers = point.split(", ")
    values = dict(zip((a, b, c), map(sp.Rational, numbers), strict=True))
    found = classify_cubic(*numbers)
    agreed = found.case == case and inequalities("spearman", case).subs(values)
    where = "no named case" if case is None else f"case {case}"
    text = f"$(a, b, c) = ({point})$ {says}. It is in {where}, with the pattern `{found.pattern}`."
    return exact(text, printed.subs(values) and agreed)


def _corrected(case: str, corrected: sp.Basic) -> Step:
    region = SPEARMAN[case].inequalities
    text = f"Once corrected, the list is equivalent to case {case}:"
    return decided(text, sp.Equivalent(corrected, region), shown=region)


@group.entry(
    "erratum-cases-5-6",
    "Cases 5 and 6 lack a condition on c",
    source="Camper, section 3.3.3",
    printed=r"Case 5 is $a > 0$, $-2a \le b \le 0$, $c \le a$, $|b| > 2\sqrt{ac}$, "
    r"$a + b + c \ge 0$. Case 6 is its mirror image.",
    statement="Case 5 also needs $c > 0$, which Appendix B.0.3 has, and $a + b + c > 0$. Case 6 "
    "needs $c < 0$ and $a + b + c < 0$.",
    conclusion="The two cases exist as described.",
)
def _two_crossings() -> Iterator[Step]:
    five, six = PRINTED_SPEARMAN["5"], PRINTED_SPEARMAN["6"]
    yield _counterexample("1, -1/4, -1/8", "meets list 5, read with $b^2 > 4ac$", five, "4b")
    yield _counterexample("-1, 1/4, 1/8", "meets list 6 in the same way", six, "3b")
    yield _counterexample("1, -1/2, 0", "meets list 5 even if the root must be real", five, None)
    yield _counterexample("2, -3, 1", "meets list 5 with a root at 1", five, "3a")
    yield _corrected("5", five & (c > 0) & (END > 0))
    yield _corrected("6", six & (c < 0) & (END < 0))


@group.entry(
    "erratum-root-at-one",
    "Cases 3 and 4 overlap cases 1 and 2",
    source="Camper, section 3.3.2",
    printed=r"Cases 3(a) and 3(b) allow $a + b + c \le 0$, and cases 4(a) and 4(b) allow "
    r"$a + b + c \ge 0$.",
    statement="A root at 1 is no change of sign. Cases 3(b) and 4(b) need the strict inequality. "
    "Cases 3(a) and 4(a) allow $a + b + c = 0$ only if $|c| < |a|$, which puts the other root "
    "inside.",
    conclusion="Only the boundary changes, but it is met whenever the two populations have the "
    "same rho.",
)
def _root_at_one() -> Iterator[Step]:
    for point, printed, case in (
        ("1, -3, 2", "3a", "1b"),
        ("-1, 0, 1", "3b", "1d"),
        ("-1, 3, -2", "4a", "2b"),
        ("1, 0, -1", "4b", "2d"),
    ):
        both = PRINTED_SPEARMAN[printed] & PRINTED_SPEARMAN[case]
        yield _counterexample(point, f"meets lists {printed} and {case}", both, case)
    for case, mirror, added in (("3a", "4a", (END < 0) | (c < a)), ("3b", "4b", END < 0)):
        yield _corrected(case, PRINTED_SPEARMAN[case] & added)
        yield _corrected(mirror, PRINTED_SPEARMAN[mirror] & mirrored(added))


@group.entry(
    "erratum-missing-cases",
    "The 14 cases are not exhaustive",
    source="Camper, the end of section 3.3, and Appendix B.0.1",
    printed="The 14 cases complete all possibilities, and a bias that is always positive needs "
    "$c > 0$.",
    statement=r"They leave out $a = 0$, $c = 0$ and double roots. A positive bias needs $c \ge 0$.",
    conclusion="No new pattern appears, apart from a bias that is always zero or that touches "
    "zero; see `spearman-degenerate`. $a = 0$ whenever the populations share a margin.",
)
def _missing() -> Iterator[Step]:
    none = ~sp.Or(*PRINTED_SPEARMAN.values())
    for point in ("0, -2, 1", "1, 1, 0", "4, -4, 1"):
        yield _counterexample(point, "meets no printed list", none, None)
    positive = sp.Implies(INSIDE, CUBIC.subs({a: 1, b: 1, c: 0}) > 0)
    yield decided("The second of these is always positive, with $c = 0$.", positive)
    left_out = sp.Eq(a, 0) | sp.Eq(c, 0) | sp.Eq(b**2, 4 * a * c)
    claim = sp.Equivalent(left_out, inequalities("spearman", None))
    yield decided("The corrected cases leave out exactly these.", claim, shown=left_out)


@group.entry(
    "erratum-appendix-b.0.1",
    "The appendix's list for case 1(b) drops an inequality",
    source="Camper, Appendix B.0.1",
    printed=r"$a > 0$, $c \ge a$, $a + b + c \ge 0$, $|b| > 2\sqrt{ac}$.",
    statement=r"The list also needs $b \le -2a$, which the appendix derives just above it.",
    conclusion="Section 3.3.1 has the whole list.",
)
def _appendix_one() -> Iterator[Step]:
    printed = (a > 0) & (c >= a) & (END >= 0) & DISTINCT
    yield _counterexample("1, 3, 2", "meets it, with roots at $-1$ and $-2$", printed, "1c")
    yield _corrected("1b", printed & (b <= -2 * a))


@group.entry(
    "erratum-appendix-b.0.2",
    "The appendix's list for case 3(a) drops a factor of 2",
    source="Camper, Appendix B.0.2",
    printed=r"The roots are real when $|b| > \sqrt{ac}$.",
    statement=r"They are real and distinct when $|b| > 2\sqrt{ac}$.",
    conclusion="Section 3.3.2 has the factor. The list gains only a double root at 1.",
)
def _appendix_two() -> Iterator[Step]:
    yield _counterexample("1, -1, 1/2", "meets it, with complex roots", b**2 > a * c, "1a")
    printed = (a > 0) & (c > 0) & (b <= -a) & (END <= 0) & (b**2 > a * c)
    yield _counterexample("1, -2, 1", "meets the appendix's whole list", printed, None)
    gained = sp.Equivalent(
        printed & ~PRINTED_SPEARMAN["3a"], (a > 0) & sp.Eq(b, -2 * a) & sp.Eq(c, a)
    )
    yield decided("Its positive multiples are all that the list gains.", gained, shown=HIDDEN)


@group.entry(
    "erratum-appendix-b.0.3",
    "The appendix's list for case 5 has two slips",
    source="Camper, Appendix B.0.3",
    printed=r"$a > 0$, $0 < c < a$, $-2a < b < 0$, $a + b + c \le 0$, $|b| > \sqrt{ac}$.",
    statement=r"The last two are $a + b + c > 0$ and $|b| > 2\sqrt{ac}$.",
    conclusion="The paragraph above the list has the right direction and the factor.",
)
def _appendix_three() -> Iterator[Step]:
    start = (a > 0) & (c > 0) & (c < a) & (b > -2 * a) & (b < 0)
    printed = start & (END <= 0) & (b**2 > a * c)
    yield _counterexample("1, -3/2, 1/4", "meets the list", printed, "3a")
    never = ~(printed & SPEARMAN["5"].inequalities)
    yield decided("No cubic of case 5 meets it.", never, shown=HIDDEN)
    turned = start & (END > 0)
    says = "meets it once the sum is turned round"
    yield _counterexample("1, -1, 1/2", says, turned & (b**2 > a * c), "1a")
    yield _corrected("5", turned & DISTINCT)
