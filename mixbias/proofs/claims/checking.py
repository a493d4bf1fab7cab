"""Deciding a user's own claim about a statistic's bias."""

import sys
from contextlib import suppress
from numbers import Real
from time import monotonic

import sympy as sp

from mixbias.errors import InputError
from mixbias.populations.population import UndefinedError
from mixbias.proofs.algebra.moments import MomentDerivation
from mixbias.proofs.claims.alpha import AlphaModel
from mixbias.proofs.claims.model import ClaimModel, Names
from mixbias.proofs.claims.moments import MomentModel
from mixbias.proofs.claims.parsing import EXAMPLE, label_of, parse_claim
from mixbias.proofs.claims.search import CounterexampleSearch
from mixbias.proofs.claims.spearman import SpearmanModel
from mixbias.proofs.claims.verdict import Verdict
from mixbias.proofs.deriving import Derivable, derive
from mixbias.proofs.notation import INSIDE, ForAllShares, k, p, varies
from mixbias.proofs.printing import as_text
from mixbias.proofs.regions import ALPHA
from mixbias.proofs.solver import Point, UndecidedError
from mixbias.proofs.steps import listed

SECONDS = 30.0
MOST_SECONDS = 86_400
# What a SymPy symbol's own assumptions say about its sign.
SIGNS = {"nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def check(
    claim: str | sp.Basic, *, statistic: Derivable | None = None, seconds: float = SECONDS
) -> Verdict:
    """Prove a claim about a bias for all populations, or find a counterexample.

    Parameters
    ----------
    claim : str or SymPy statement
        Comparisons joined by not, and, or, implies and iff, with "for all p" or "for some p"
        after any of them. They may use the coefficients a, b and c, a share p in (0, 1), the
        polynomial f, the `bias`, `case` and `pattern`. For alpha there are also `items`, alpha_v,
        alpha_c, alpha_m and the summaries (var_v, cov_v, var_c, cov_c, gap_square, gap_product);
        for Spearman's rho, rho_v, rho_c, rho_m and Q_VVV to Q_CCC.
    statistic : "alpha", "spearman", a Statistic, a function or a Derivation, optional
        By default "spearman" if the claim has a name that only it has, and otherwise "alpha".
        Any other statistic has the names of its derivation, and value_v, value_c and value_m.
    seconds : float
        The solver's limit is a count of its steps, so a verdict does not depend on the machine.
        This also stops it by the clock, since a step can be very slow at a high degree.

    Returns
    -------
    Verdict
        It `holds` if the claim is proved, and is `refuted` if populations break it. It is neither
        if the claim fails only at values that no populations were found to have.

    Raises
    ------
    UndecidedError
        If the solver reaches either limit.
    UndefinedError
        If the answer depends on a zero denominator, or on the root of a negative number.

    References
    ----------
    Jovanović, D., & de Moura, L. (2012). Solving non-linear arithmetic. IJCAR 2012, 339-354.

    Examples
    --------
    >>> check("alpha_c > alpha_v and gap_square == 0 implies bias > 0")
    holds for alpha
    >>> check("abs(a + b + c) <= 2")
    holds for spearman
    >>> valid, contaminant = check("alpha_c == alpha_v implies bias == 0").populations
    """
    if not isinstance(seconds, Real) or not 0 < float(seconds) <= MOST_SECONDS:
        raise InputError(f"Give the solver from 0 to {MOST_SECONDS:,} seconds, not {seconds!r}.")
    stated, signs = (parse_claim(claim), sp.true) if isinstance(claim, str) else _from_sympy(claim)
    if not any(map(varies, stated.free_symbols)):
        stated = _without_outer_for_all(stated)
    typed = stated.atoms(sp.Symbol)
    model = _model(_implied_statistic(typed) if statistic is None else statistic)
    model.check_names(typed)
    premise = stated.args[0] if isinstance(stated, sp.Implies) else sp.true
    meaningful = sp.And(*map(_defined, stated.atoms(sp.Pow)))
    spelt, defined = model.spelt_out(stated), model.spelt_out(meaningful)
    shown = {name for name in typed if not label_of(name) and not varies(name)}
    shown |= {name for name in stated.free_symbols if varies(name)}
    used = spelt.free_symbols | ({p} if any(map(varies, shown)) else set())
    known = model.known(typed, used) & model.spelt_out(signs)
    if p in used:
        known &= INSIDE
    # The clock needs a thread, which a browser does not have.
    deadline = None if sys.platform == "emscripten" else monotonic() + seconds
    search = CounterexampleSearch(model, known, deadline)

    if (point := search.point(defined & ~spelt)) is not None:
        point, calls = search.attained(defined & ~spelt, point)
        shown |= used | {x for x in known.free_symbols if x in model.described}
        return Verdict(model.name, _values(model, shown, point), calls=calls)
    if defined is not sp.true and (point := search.point(~spelt)) is not None:
        raise UndefinedError(
            f"The claim has no meaning at {listed(_values(model, shown | used, point))}. "
            f"Add this to its premise: {as_text(meaningful)}"
        )
    with suppress(UndecidedError):
        vacuous = search.point(model.spelt_out(premise)) is None
        return Verdict(model.name, None, vacuous)
    return Verdict(model.name, None)


def _without_outer_for_all(claim: sp.Basic) -> sp.Basic:
    """Drop a conclusion's "for all p". That is understood, and a counterexample then has its p."""
    if isinstance(claim, sp.Implies):
        return sp.Implies(claim.args[0], _without_outer_for_all(claim.args[1]), evaluate=False)
    if isinstance(claim, sp.And):
        return sp.And(*map(_without_outer_for_all, claim.args))
    return claim.args[0] if isinstance(claim, ForAllShares) else claim


def _values(model: ClaimModel, names: Names, point: Point) -> Point:
    """Return the names' values. An unknown that the solver never met may be anything possible."""
    names = names.union(*(model.meaning(name).free_symbols for name in names))
    chosen = {name: point.get(str(name), sp.S(2 if name == k else 0)) for name in names}
    values = {"items" if x == k else str(x): model.meaning(x).xreplace(chosen) for x in names}
    return dict(sorted(values.items()))


def _from_sympy(claim: object) -> tuple[sp.Basic, sp.Basic]:
    """Return a SymPy claim in plain symbols and exact decimals, and its symbols' assumptions."""
    if not isinstance(claim, sp.logic.boolalg.Boolean) or claim.is_Symbol:
        raise InputError(
            f'A claim is a SymPy statement or a string such as "{EXAMPLE}", not {claim!r}. '
            "In SymPy, write Eq(a, 0) for a == 0."
        )
    swaps = {number: sp.Rational(str(number)) for number in claim.atoms(sp.Float)}
    signs = []
    for symbol in claim.free_symbols:
        counts_items = symbol.name in ("k", "items")
        if (symbol.is_rational and not counts_items) or symbol.is_real is False:
            raise InputError(f"Claims range over the real numbers. Declare {symbol} as real.")
        swaps[symbol] = plain = sp.Symbol(symbol.name)
        facts = symbol.assumptions0
        signs += [sp.Rel(plain, 0, test) for name, test in SIGNS.items() if facts.get(name)]
    return claim.xreplace(swaps), sp.And(*signs)


def _implied_statistic(typed: Names) -> str:
    alpha, spearman = AlphaModel(), SpearmanModel()
    names = {*spearman.unknowns, *spearman.definitions} - {*alpha.unknowns, *alpha.definitions}
    alpha_labels = {*ALPHA, *(region.pattern for region in ALPHA.values())}
    labels = {found[1] for found in map(label_of, typed) if found}
    return "spearman" if typed & names or labels - alpha_labels else "alpha"


def _model(statistic: Derivable) -> ClaimModel:
    derivation = derive(statistic)
    if isinstance(derivation, MomentDerivation):
        return MomentModel(derivation)
    if derivation.statistic == "kendall":
        raise InputError("Claims about Kendall's tau cannot be checked: no bounds are built in.")
    return AlphaModel() if derivation.statistic == "alpha" else SpearmanModel()


def _defined(power: sp.Pow) -> sp.Basic:
    real = power.base >= 0 if power.exp.is_integer is False else sp.true
    return real & (sp.Ne(power.base, 0) if power.exp.is_negative else sp.true)
