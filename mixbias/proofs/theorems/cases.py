"""The root cases: the sign pattern and the roots that each set of inequalities stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import sympy as sp

from mixbias.bias import cases
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.notation import INSIDE, a, b, c, p
from mixbias.proofs.regions import (
    ALPHA,
    CUBIC,
    DEGENERATE,
    PRINTED_ALPHA,
    PRINTED_SPEARMAN,
    QUADRATIC,
    REGIONS,
    ROOT_LOCATIONS,
    SPEARMAN,
    Region,
    r_1,
    r_2,
)
from mixbias.proofs.solver import counterexample
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, identity
from mixbias.proofs.theorems.classifier import implemented

group = EntryGroup()
u, w = sp.symbols("u w")
# With a != 0, the coefficients of a p (p - r_1)(p - r_2), and of a p ((p - u)^2 + w) for w > 0.
REAL_ROOTS = {b: -a * (r_1 + r_2), c: a * r_1 * r_2}
COMPLEX_ROOTS = {b: -2 * a * u, c: a * (u**2 + w)}
ALPHA_ERRATA = {"5": ("erratum-alpha-case-5",)}
SPEARMAN_ERRATA = {
    **dict.fromkeys(("3a", "3b", "4a", "4b"), ("erratum-root-at-one",)),
    **dict.fromkeys(("5", "6"), ("erratum-cases-5-6",)),
}
WORDS = {"0": "zero", "+": "positive", "-": "negative"}


def has_pattern(value: sp.Expr, pattern: str, crossings: Sequence[sp.Expr] = ()) -> sp.Basic:
    """Say that `value`, at p in (0, 1), has the pattern's sign between each pair of crossings."""
    edges = [0, *crossings, 1]
    tests = ({"0": "==", "+": ">", "-": "<"}[sign] for sign in pattern)
    pieces = zip(edges[:-1], edges[1:], tests, strict=True)
    return sp.And(*(sp.Implies((p > x) & (p < y), sp.Rel(value, 0, test)) for x, y, test in pieces))


def in_words(pattern: str) -> str:
    """Return a pattern such as "+-" as "positive, then negative"."""
    return ", then ".join(WORDS[sign] for sign in pattern)


def line_pattern(text: str, region: Region, value: sp.Expr, slope: sp.Expr, start: sp.Expr) -> Step:
    """Check the pattern of a value that has the sign of slope * p + start."""
    claim = has_pattern(value, region.pattern, [r_1] if len(region.pattern) > 1 else [])
    if len(region.pattern) > 1:
        at_root = sp.Implies(sp.Eq(slope * r_1 + start, 0), (r_1 > 0) & (r_1 < 1) & claim)
        claim = sp.Ne(slope, 0) & at_root
    return decided(text, claim, given=region.inequalities, shown=region.inequalities)


def _against_print(region: Region, printed: sp.Basic, errata: tuple[str, ...]) -> Step:
    same = sp.Equivalent(region.inequalities, printed)
    if not errata:
        return decided("The printed list is equivalent.", same, shown=printed)
    text = f"The printed list is wider; see `{errata[0]}`."
    step = decided(text, sp.Implies(region.inequalities, printed), shown=printed)
    if counterexample(same) is None:
        return replace(step, holds=False, failure="as it is equivalent")
    return step


def _alpha_case(region: Region) -> Iterator[Step]:
    words = in_words(region.pattern)
    yield line_pattern(f"Here $ap^2 + bp$ is {words}.", region, QUADRATIC, a, b)
    others = [other.inequalities for other in ALPHA.values() if other.pattern != region.pattern]
    yield decided(
        "All other coefficients fall in a case with another pattern, which gives the converse.",
        sp.Equivalent(~region.inequalities, sp.Or(*others)),
        shown=HIDDEN,
    )
    case = str(region.case)
    yield _against_print(region, PRINTED_ALPHA[case], ALPHA_ERRATA.get(case, ()))
    yield implemented(cases.QUADRATIC, [region])


def _spearman_case(region: Region) -> Iterator[Step]:
    case, inequalities = str(region.case), region.inequalities
    place, words = ROOT_LOCATIONS[case].condition, in_words(region.pattern)
    real = sp.Ne(a, 0) & (r_1 <= r_2), REAL_ROOTS
    paired = sp.Ne(a, 0) & (w > 0), COMPLEX_ROOTS
    (known, form), (other_known, other_form) = (paired, real) if place is None else (real, paired)
    crossings = {1: [], 2: [r_2 if case.endswith("b") else r_1], 3: [r_1, r_2]}[len(region.pattern)]
    inside = INSIDE & sp.And(*(sp.Ne(p, crossing) for crossing in crossings))
    signs = has_pattern(CUBIC.xreplace(form), region.pattern, crossings)

    yield decided(
        "These inequalities need a cubic term.", sp.Ne(a, 0), given=inequalities, shown=inequalities
    )
    yield decided(
        f"They cannot hold if the other two roots are {'real' if place is None else 'complex'}.",
        ~inequalities.xreplace(other_form),
        given=other_known,
        shown=HIDDEN,
    )
    if place is not None:
        text = r"They place the real roots $r_1 \le r_2$ thus."
        yield decided(text, place, given=known & inequalities.xreplace(form), shown=place)
        known &= place
    yield decided(
        f"With such roots, they hold exactly when the bias is {words}.",
        sp.Equivalent(inequalities.xreplace(form), signs),
        given=known & inside,
        shown=HIDDEN,
    )
    yield _against_print(region, PRINTED_SPEARMAN[case], SPEARMAN_ERRATA.get(case, ()))
    yield implemented(cases.CUBIC, [region])


for _region in ALPHA.values():
    group.entry(
        f"alpha-case-{_region.case}",
        f"Alpha's bias is {in_words(_region.pattern)}",
        source=f"Camper, proof of Theorem 2.1, case {_region.case}",
        statement=f"On $0 < p < 1$, $ap^2 + bp$ is {in_words(_region.pattern)} exactly when the "
        "inequalities below hold.",
        errata=ALPHA_ERRATA.get(str(_region.case), ()),
    )(partial(_alpha_case, _region))


@group.entry(
    "cubic-roots",
    "The two forms of the cubic",
    source="A step of Camper, Appendix B.0.1",
    statement=r"If $a \ne 0$, the bias is $ap(p - r_1)(p - r_2)$ with real roots, or "
    "$ap((p - u)^2 + w)$ with $w > 0$. Each of the 14 cases is decided on these two forms.",
)
def _forms() -> Iterator[Step]:
    yield identity("Real roots:", CUBIC.xreplace(REAL_ROOTS), a * p * (p - r_1) * (p - r_2))
    yield identity("Complex roots:", CUBIC.xreplace(COMPLEX_ROOTS), a * p * ((p - u) ** 2 + w))
    root = sp.sqrt(b**2 - 4 * a * c)
    for text, form, values in (
        (
            "A discriminant that is not negative gives the first form.",
            REAL_ROOTS,
            {r_1: (-b - root) / (2 * a), r_2: (-b + root) / (2 * a)},
        ),
        (
            "A negative one gives the second.",
            COMPLEX_ROOTS,
            {u: -b / (2 * a), w: (4 * a * c - b**2) / (4 * a**2)},
        ),
    ):
        shown = sp.Tuple(*map(equation, values, values.values(), strict=True))
        yield identity(text, CUBIC.xreplace(form).xreplace(values), CUBIC, shown=shown)


for _region in SPEARMAN.values():
    _roots = ROOT_LOCATIONS[str(_region.case)].words
    group.entry(
        f"spearman-case-{_region.case}",
        f"Spearman's bias is {in_words(_region.pattern)}, with {_roots}",
        source=f"Camper, section 3.3, case {_region.case}",
        statement=f"The inequalities below hold exactly when $ap^3 + bp^2 + cp$ is "
        f"{in_words(_region.pattern)} on $0 < p < 1$, and besides 0 has {_roots}.",
        cites=("cubic-roots",),
        errata=SPEARMAN_ERRATA.get(str(_region.case), ()),
    )(partial(_spearman_case, _region))


@group.entry(
    "spearman-degenerate",
    "The cubics that the 14 cases leave out",
    source="Beyond the thesis",
    statement="With no cubic term, or with a second root at 0, the bias has one of alpha's five "
    "patterns. With a double root it keeps one sign, though it may touch zero.",
)
def _degenerate() -> Iterator[Step]:
    for kind, slope, start in (("no cubic term", b, c), ("a second root at 0", a, b)):
        for region in DEGENERATE[kind]:
            text = f"With {kind}, the bias is {in_words(region.pattern)} here."
            yield line_pattern(text, region, CUBIC, slope, start)
    for region in DEGENERATE["a double root"]:
        yield decided(
            f"With a double root, the bias is {in_words(region.pattern)} away from $-b/(2a)$.",
            has_pattern(CUBIC, region.pattern),
            given=region.inequalities & sp.Ne(2 * a * p + b, 0),
            shown=region.inequalities,
        )
    unnamed = [region for region in REGIONS["spearman"] if region.case is None]
    for pattern in dict.fromkeys(region.pattern for region in unnamed):
        yield implemented(cases.CUBIC, [each for each in unnamed if each.pattern == pattern])
