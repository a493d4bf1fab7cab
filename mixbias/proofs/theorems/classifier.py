"""The cases partition the coefficients, and the library's decision tables implement them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product
from math import isclose

import sympy as sp

from mixbias.bias import cases
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.notation import a, b, c, p
from mixbias.proofs.regions import CUBIC, QUADRATIC, REGIONS, Region
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, exact, identity, numerical

group = EntryGroup()
TESTS = {-1: "<", 0: "==", 1: ">"}


def implemented(table: cases.CaseTable, regions: Sequence[Region]) -> Step:
    """Check that the library gives these regions' case and pattern there and nowhere else."""
    case, pattern = regions[0].case, regions[0].pattern
    rules = [rule for rule in table.rules if (rule.case, rule.pattern) == (case, pattern)]
    where = "there" if case else "in those of these regions that have it"
    return decided(
        f"The library's rules give {f'case {case}' if case else 'no case'} and the pattern "
        f"`{pattern}` {where}, and nowhere else.",
        sp.Equivalent(
            sp.Or(*(_condition(table, rule) for rule in rules)),
            sp.Or(*(region.inequalities for region in regions)),
        ),
        shown=HIDDEN,
    )


def _polynomials(table: cases.CaseTable) -> dict[str, sp.Expr]:
    return table.polynomials(a, b) if table is cases.QUADRATIC else table.polynomials(a, b, c)


def _condition(table: cases.CaseTable, rule: cases.CaseRule) -> sp.Basic:
    """Return the inequalities under which the library applies one of its rules."""
    values = _polynomials(table)
    return sp.And(
        *(
            sp.Or(*(sp.Rel(values[name], 0, TESTS[sign]) for sign in signs))
            for name, signs in rule.when.items()
        )
    )


def _partition(statistic: str, table: cases.CaseTable) -> Iterator[Step]:
    regions = [region.inequalities for region in REGIONS[statistic]]
    rules = [_condition(table, rule) for rule in table.rules]
    for what, parts in ((f"{len(regions)} regions", regions), ("library's rules", rules)):
        yield decided(f"The {what} cover all real coefficients.", sp.Or(*parts), shown=HIDDEN)
        # One at a time, these take the solver a small part of the work of all at once.
        apart = (~(part & sp.Or(*parts[:at])) for at, part in enumerate(parts))
        steps = [decided("No two of them overlap.", each, shown=HIDDEN) for each in apart]
        failures = [step for step in steps if not step.holds]
        yield (failures or steps)[0]


for _statistic, _table, _source, _errata in (
    ("alpha", cases.QUADRATIC, "Camper, proof of Theorem 2.1", ("erratum-alpha-case-5",)),
    ("spearman", cases.CUBIC, "Camper, section 3.3", ("erratum-missing-cases",)),
):
    group.entry(
        f"{_statistic}-partition",
        f"{_statistic.title()}'s cases are disjoint and exhaustive",
        source=_source,
        statement="All real coefficients lie in exactly one corrected or degenerate case, and meet "
        "exactly one rule of the library's classifier.",
        errata=_errata,
    )(partial(_partition, _statistic, _table))


@group.entry(
    "classifier-signs",
    "What the classifier takes the signs of",
    source="The library's classifier",
    statement="The rules test the coefficients, and the value and slope at 1 and the discriminant "
    "of the bias over $p$.",
    covers=("bias.cases.quadratic_polynomials", "bias.cases.cubic_polynomials"),
)
def _signs() -> Iterator[Step]:
    line, quadratic = sp.expand(QUADRATIC / p), sp.expand(CUBIC / p)
    found = _polynomials(cases.QUADRATIC)
    yield identity(
        "For alpha:",
        sp.Matrix([found[name] for name in ("a", "b", "total")]),
        sp.Matrix([a, b, line.subs(p, 1)]),
        shown=equation(sp.Symbol("total"), line.subs(p, 1)),
    )
    names = sp.symbols("a b c total slope discriminant")
    values = a, b, c, quadratic.subs(p, 1), quadratic.diff(p).subs(p, 1)
    meant = sp.Matrix([*values, sp.discriminant(quadratic, p)])
    yield identity(
        "For Spearman's rho:",
        sp.Matrix([_polynomials(cases.CUBIC)[str(name)] for name in names]),
        meant,
        shown=sp.Tuple(*map(equation, names[3:], meant[3:], strict=True)),
    )


@group.entry(
    "classifier-lookup",
    "The classifier follows its rules",
    source="The library's classifier",
    statement="From the signs of the polynomials that the rules name, the classifier finds a rule "
    "that they meet, if there is one.",
    covers=("bias.cases.CaseTable.find",),
)
def _lookup() -> Iterator[Step]:
    for what, table in (("alpha", cases.QUADRATIC), ("Spearman's rho", cases.CUBIC)):
        names = list(_polynomials(table))
        every = (dict(zip(names, s, strict=True)) for s in product(TESTS, repeat=len(names)))
        yield exact(
            f"It does for every combination of signs for {what}.",
            all(table.find(signs) in _rules_met(table, signs) for signs in every),
        )


@group.entry(
    "classifier-roots",
    "The classifier finds the crossings",
    source="The library's classifier",
    statement="For polynomials built from known roots, the classifier reports the simple roots in "
    "(0, 1).",
    assumptions="The roots are taken from -2, 0, 1/3, 3/4, 1 and 3, and $a$ is 2 or -2.",
    covers=("bias.cases.crossings",),
)
def _roots() -> Iterator[Step]:
    roots = [Fraction(root) for root in ("-2", "0", "1/3", "3/4", "1", "3")]
    for degree, classify in ((1, cases.classify_quadratic), (2, cases.classify_cubic)):
        agrees = True
        for chosen, lead in product(combinations_with_replacement(roots, degree), (2, -2)):
            coefficients = (lead, -lead * sum(chosen), lead * chosen[0] * chosen[-1])
            found = classify(*coefficients[: degree + 1]).roots
            simple = [root for root in chosen if 0 < root < 1 and chosen.count(root) == 1]
            agrees &= len(found) == len(simple) and all(map(isclose, found, simple, strict=True))
        yield numerical(f"It does for each {'quadratic' if degree == 1 else 'cubic'}.", agrees)


def _rules_met(table: cases.CaseTable, signs: dict[str, int]) -> list[int]:
    met = [
        index
        for index, rule in enumerate(table.rules)
        if all(signs[name] in allowed for name, allowed in rule.when.items())
    ]
    return met or [cases.NO_RULE]
