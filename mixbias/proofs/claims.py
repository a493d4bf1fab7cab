"""Deciding a user's own claim about the coefficients."""

from dataclasses import dataclass

import sympy as sp

from mixbias.errors import InputError
from mixbias.proofs.derivations import derive
from mixbias.proofs.notation import INSIDE, SUMMARIES, a, as_text, b, c, p
from mixbias.proofs.parsing import EXAMPLE, label_of, parse_claim
from mixbias.proofs.regions import ALPHA, CUBIC, QUADRATIC, check_statistic, labelled
from mixbias.proofs.solver import SECONDS, Point, counterexample
from mixbias.proofs.steps import listed

f = sp.Symbol("f")
POLYNOMIALS = {"alpha": QUADRATIC, "spearman": CUBIC}
VARIABLES = {"alpha": (a, b, p, f, *SUMMARIES), "spearman": (a, b, c, p, f)}
MOST_SECONDS = 86_400
# What a SymPy symbol's own assumptions say about its sign.
SIGNS = {"nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a claim holds for all real values, and exact values at which it fails if not.

    `vacuous` marks an implication that holds only because its premise is never true.
    """

    statistic: str
    counterexample: Point | None
    vacuous: bool = False

    @property
    def holds(self) -> bool:
        """Whether there is no counterexample."""
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        if self.counterexample is None:
            return self._outcome()
        return f"{self._outcome()}: {listed(self.counterexample)}".removesuffix(": ")

    def _repr_markdown_(self) -> str:
        # In the names that were typed, and as text, which wraps where a formula would not.
        outcome = f"This claim **{self._outcome()}**."
        if not self.counterexample:
            return outcome
        return f"{outcome} Counterexample: `{listed(self.counterexample)}`"

    def _outcome(self) -> str:
        outcome = f"{'holds' if self.holds else 'fails'} for {self.statistic}"
        return f"{outcome}, but only because its premise is never true" if self.vacuous else outcome


def check(
    claim: str | sp.Basic, *, statistic: str | None = None, seconds: float = SECONDS
) -> Verdict:
    """Decide a claim about the coefficients, for all real values, or find a counterexample.

    The claim is a SymPy statement or a string. It may use a, b, c, a share p in (0, 1), the
    polynomial f at p, and alpha's summaries (var_v, cov_v, var_c, cov_c, gap_square,
    gap_product). A string may also test `case` and `pattern`. Unless `statistic` is given, it is
    "spearman" if the claim names c or a label that alpha lacks, and otherwise "alpha".
    If the solver has no answer after `seconds`, this raises `UndecidedError`.

    >>> check("a > 0 and b > 0 implies case == '2'")
    holds for alpha
    >>> check("a >= 0 and b == 0 implies f > 0").counterexample["a"]
    0
    """
    if not 0 < seconds <= MOST_SECONDS:
        raise InputError(f"Give the solver from 0 to {MOST_SECONDS:,} seconds, not {seconds}.")
    stated, signs = (parse_claim(claim), sp.true) if isinstance(claim, str) else _adopted(claim)
    statistic = _statistic_of(stated) if statistic is None else statistic
    premise = stated.args[0] if isinstance(stated, sp.Implies) else sp.true
    stated, premise = _spelt_out(stated, statistic), _spelt_out(premise, statistic)
    domain = signs & _domain(stated, statistic)
    defined = sp.And(*map(_defined, stated.atoms(sp.Pow)))

    point = counterexample(sp.Implies(domain & defined, stated), seconds=seconds)
    if point is not None:
        return Verdict(statistic, point)
    if defined is not sp.true:
        point = counterexample(sp.Implies(domain, stated), seconds=seconds)
        if point is not None:
            raise InputError(
                f"The claim has no meaning at {listed(point)}. "
                f"Add this to its premise: {as_text(defined)}"
            )
    vacuous = counterexample(~(domain & premise), seconds=seconds) is None
    return Verdict(statistic, None, vacuous)


def _adopted(claim: object) -> tuple[sp.Basic, sp.Basic]:
    """Return a SymPy claim in plain symbols and exact decimals, and its symbols' assumptions."""
    if not isinstance(claim, sp.logic.boolalg.Boolean) or claim.is_Symbol:
        raise InputError(
            f'A claim is a SymPy statement or a string such as "{EXAMPLE}", not {claim!r}. '
            "In SymPy, write Eq(a, 0) for a == 0."
        )
    swaps = {number: sp.Rational(str(number)) for number in claim.atoms(sp.Float)}
    signs = []
    for symbol in claim.free_symbols:
        if symbol.is_rational or symbol.is_real is False:
            raise InputError(f"Claims range over the real numbers. Declare {symbol} as real.")
        swaps[symbol] = plain = sp.Symbol(symbol.name)
        facts = symbol.assumptions0
        signs += [sp.Rel(plain, 0, test) for name, test in SIGNS.items() if facts.get(name)]
    return claim.xreplace(swaps), sp.And(*signs)


def _statistic_of(claim: sp.Basic) -> str:
    alpha_labels = {*ALPHA, *(region.pattern for region in ALPHA.values())}
    labels = {found[1] for found in map(label_of, claim.free_symbols) if found}
    return "spearman" if c in claim.free_symbols or labels - alpha_labels else "alpha"


def _spelt_out(claim: sp.Basic, statistic: str) -> sp.Basic:
    """Put inequalities in place of each test of `case` or `pattern`, and refuse unknown names."""
    check_statistic(statistic)
    meanings = {}
    for symbol in sorted(claim.free_symbols - set(VARIABLES[statistic]), key=str):
        if not (found := label_of(symbol)):
            known = ", ".join(map(str, VARIABLES[statistic]))
            raise InputError(f"A claim about {statistic} may use {known}, but not {symbol}.")
        meanings[symbol] = labelled(statistic, *found)
    return claim.xreplace(meanings)


def _domain(claim: sp.Basic, statistic: str) -> sp.Basic:
    """Return what is known of the variables that the claim uses."""
    known = []
    if claim.has(p, f):
        known.append(INSIDE)
    if claim.has(f):
        known.append(sp.Eq(f, POLYNOMIALS[statistic]))
    if claim.has(*SUMMARIES):
        # Some scale has these summaries exactly if one of two items does.
        var_v, cov_v, *_ = SUMMARIES
        pairs = zip(SUMMARIES[::2], SUMMARIES[1::2], strict=True)
        known += [abs(product) <= square for square, product in pairs]
        known += [var_v + cov_v > 0, *map(sp.Eq, (a, b), derive("alpha").coefficients)]
    return sp.And(*known)


def _defined(power: sp.Pow) -> sp.Basic:
    real = power.base >= 0 if power.exp.is_integer is False else sp.true
    return real & (sp.Ne(power.base, 0) if power.exp.is_negative else sp.true)
