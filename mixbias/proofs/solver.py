"""Deciding SymPy statements about real numbers, by translating them for z3."""

import operator
from collections.abc import Callable
from functools import reduce

import sympy as sp
import z3

from mixbias.errors import InputError

SECONDS = 10.0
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
    """The solver gave up or ran out of time, so the statement is neither proved nor refuted."""


def counterexample(statement: sp.Basic, *, seconds: float = SECONDS) -> Point | None:
    """Return real values of the symbols at which `statement` is false, or None if there are none.

    Where a denominator is zero or a square root is not real, that term may take any value: a
    statement holds only if it does so whatever the value.

    >>> x = sp.Symbol("x")
    >>> counterexample(x**2 >= 0) is None
    True
    >>> counterexample(x**2 > 0)
    {'x': 0}
    """
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=max(1, round(1000 * seconds)))
    solver.add(z3.Not(_translated(sp.sympify(statement, strict=True), solver, {})))
    outcome = solver.check()
    if outcome == z3.unsat:
        return None
    if outcome == z3.unknown:
        if "keyboard" in solver.reason_unknown():
            raise KeyboardInterrupt  # z3 catches Ctrl-C itself.
        raise UndecidedError(f"The solver could not decide this ({solver.reason_unknown()}).")
    model = solver.model()
    names = sorted(map(str, getattr(statement, "free_symbols", ())))
    return {name: _exact(model.eval(z3.Real(name), model_completion=True)) for name in names}


def _translated(term: sp.Basic, solver: z3.Solver, seen: dict[sp.Basic, z3.ExprRef]) -> z3.ExprRef:
    if term in seen:
        return seen[term]
    if term in (sp.true, sp.false):
        result = z3.BoolVal(bool(term))
    elif term.is_Symbol:
        result = z3.Real(str(term))
    elif term.is_Rational:
        result = z3.RealVal(str(term))
    elif term.is_Pow and term.exp.is_Rational and term.exp.q <= 2:
        result = _power(_translated(term.base, solver, seen), term.exp, solver)
    elif term.func in OPERATIONS:
        result = OPERATIONS[term.func](*(_translated(part, solver, seen) for part in term.args))
    else:
        raise InputError(f"Cannot decide {term}: use real arithmetic, abs and sqrt only.")
    seen[term] = result
    return result


def _power(base: z3.ExprRef, exponent: sp.Rational, solver: z3.Solver) -> z3.ExprRef:
    """Roots and reciprocals become new unknowns, which keeps the problem polynomial."""
    if exponent.q == 2:
        root = z3.FreshReal()
        solver.add(z3.Implies(base >= 0, z3.And(root >= 0, root * root == base)))
        base = root
    if exponent < 0:
        reciprocal = z3.FreshReal()
        solver.add(z3.Implies(base != 0, reciprocal * base == 1))
        base = reciprocal
    return z3.Product([base] * abs(exponent.p))


def _exact(value: z3.ExprRef) -> sp.Expr:
    if z3.is_rational_value(value):
        return sp.Rational(value.as_fraction())
    polynomial = sp.Poly([part.as_long() for part in reversed(value.poly())], sp.Symbol("x"))
    return polynomial.real_roots()[value.index() - 1]
