"""Deciding SymPy statements about real numbers, by translating them for z3."""

import operator
from collections.abc import Callable
from functools import reduce

import sympy as sp
import z3

from mixbias.errors import InputError
from mixbias.proofs.notation import INSIDE, ForAllShares, p

# In z3's own count of its steps, which does not depend on the machine or on its load.
WORK = 2_000_000
LINEAR_WORK = 50_000
Point = dict[str, sp.Expr]

OPERATIONS: dict[type, Callable[..., z3.ExprRef]] = {
    sp.Add: z3.Sum,
    sp.Mul: z3.Product,
    sp.Abs: z3.Abs,
    sp.Eq: operator.eq,
    sp.Ne: operator.ne,
    sp.Lt: operator.lt,
    sp.Le: operator.le,
    sp.Gt: operator.gt,
    sp.Ge: operator.ge,
    sp.And: z3.And,
    sp.Or: z3.Or,
    sp.Not: z3.Not,
    sp.Implies: z3.Implies,
    sp.Xor: lambda *terms: reduce(z3.Xor, terms),
    sp.Equivalent: lambda first, *others: z3.And([first == other for other in others]),
}


class UndecidedError(InputError):
    """The solver reached its limit, so the statement is neither proved nor refuted.

    A claim with fewer free values is easier to decide. Fix some in its premise: `items == 10`.
    """


def counterexample(
    statement: sp.Basic, *, work: int = WORK, seconds: float | None = None
) -> Point | None:
    """Return real values of the symbols at which `statement` is false, or None if there are none.

    Where a denominator is zero or a square root is not real, that term may take any value: a
    statement holds only if it does so whatever the value.

    >>> x = sp.Symbol("x")
    >>> counterexample(x**2 >= 0) is None
    True
    >>> counterexample(x**2 > 0)
    {'x': 0}
    """
    statement = sp.sympify(statement, strict=True)
    # A fresh context keeps earlier questions from steering the search. The tactics are named
    # because z3's default for this logic chooses among its methods by the clock.
    context = z3.Context()
    quantified = statement.has(ForAllShares)
    tactics = ("blast-term-ite", "nlqsat") if quantified else ("skip", "qfnra-nlsat")
    solver = z3.Then(*tactics, ctx=context).solver()
    _limit(solver, work, seconds)
    solver.add(z3.Not(_Translator(solver).term(statement)))
    if not quantified and _linear_contradiction(solver, work, seconds):
        return None
    if (outcome := solver.check()) == z3.unsat:
        return None
    if outcome == z3.unknown:
        if "keyboard" in solver.reason_unknown():
            raise KeyboardInterrupt  # z3 catches Ctrl-C itself.
        limit = "time" if "timeout" in solver.reason_unknown() else "work"
        raise UndecidedError(
            f"The solver could not decide this within its limit of {limit}, so it is neither "
            "proved nor refuted."
        )
    model = solver.model()
    return {
        name: _exact(model.eval(z3.Real(name, context), model_completion=True))
        for name in sorted(map(str, statement.free_symbols))
    }


def _limit(solver: z3.Solver, work: int, seconds: float | None) -> None:
    solver.set(rlimit=work)
    if seconds is not None:
        solver.set(timeout=max(1, round(1000 * seconds)))


def _linear_contradiction(solver: z3.Solver, work: int, seconds: float | None) -> bool:
    """Whether the assertions clash even if each product of unknowns may take any value.

    That settles at once many bounds on which the complete method reaches its limit.
    """
    expanded = z3.With("simplify", som=True, ctx=solver.ctx)
    # Solver 2 is plain simplex. The default one tries nonlinear methods even when told not to, and
    # can then run for minutes within its limit of work.
    linear = z3.With("smt", ctx=solver.ctx, **{"arith.solver": 2, "arith.nl": False})
    relaxed = z3.Then("blast-term-ite", expanded, linear, ctx=solver.ctx).solver()
    _limit(relaxed, min(work, LINEAR_WORK), seconds)
    relaxed.add(solver.assertions())
    return bool(relaxed.check() == z3.unsat)


class _Translator:
    def __init__(self, solver: z3.Solver) -> None:
        self.solver, self.context = solver, solver.ctx
        self.seen: dict[sp.Basic, z3.ExprRef] = {}

    def term(self, term: sp.Basic) -> z3.ExprRef:
        if term not in self.seen:
            self.seen[term] = self._new(term)
        return self.seen[term]

    def _new(self, term: sp.Basic) -> z3.ExprRef:
        if term in (sp.true, sp.false):
            return z3.BoolVal(bool(term), self.context)
        if term.is_Symbol:
            return z3.Real(str(term), self.context)
        if term.is_Rational:
            return z3.RealVal(str(term), self.context)
        if term.is_Pow and term.exp.is_Rational and term.exp.q <= 2:
            return self._power(self.term(term.base), term.exp)
        if isinstance(term, ForAllShares):
            _check_polynomial_in_share(term)
            return z3.ForAll([self.term(p)], z3.Implies(self.term(INSIDE), self.term(*term.args)))
        if term.func in OPERATIONS:
            return OPERATIONS[term.func](*map(self.term, term.args))
        raise InputError(f"Cannot decide {term}: use real arithmetic, abs and sqrt only.")

    def _power(self, base: z3.ExprRef, exponent: sp.Rational) -> z3.ExprRef:
        """Roots and reciprocals become new unknowns, which keeps the problem polynomial."""
        if exponent.q == 2:
            root = z3.FreshReal(ctx=self.context)
            self.solver.add(z3.Implies(base >= 0, z3.And(root >= 0, root * root == base)))
            base = root
        if exponent < 0:
            reciprocal = z3.FreshReal(ctx=self.context)
            self.solver.add(z3.Implies(base != 0, reciprocal * base == 1))
            base = reciprocal
        return z3.Product([base] * abs(exponent.p))


def _check_polynomial_in_share(statement: ForAllShares) -> None:
    """The unknown for a root or a reciprocal has one value, which cannot serve every share."""
    for power in statement.atoms(sp.Pow):
        if power.has(p) and not (power.exp.is_Integer and power.exp > 0):
            raise InputError(
                "Under 'for all p' or 'for some p', no square root or divisor may depend on p. "
                "Square or multiply both sides, or compare `bias` with 0."
            )


def _exact(value: z3.ExprRef) -> sp.Expr:
    if z3.is_rational_value(value):
        return sp.Rational(value.as_fraction())
    polynomial = sp.Poly([part.as_long() for part in reversed(value.poly())], sp.Symbol("x"))
    return polynomial.real_roots()[value.index() - 1]
