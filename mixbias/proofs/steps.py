"""One step of an argument, and the ways of checking one."""

from dataclasses import dataclass
from enum import StrEnum

import sympy as sp

from mixbias.proofs.printing import as_latex, as_markdown, as_text, plain_prose
from mixbias.proofs.solver import Point, counterexample

HIDDEN = sp.true  # As `shown`, for a step that its sentence states well enough.


class Evidence(StrEnum):
    """How a step is known, from the strongest kind to the weakest. Only the first two are proofs.

    Attributes
    ----------
    IDENTITY
        SymPy reduces the difference of two sides to zero.
    DECISION
        z3 shows that no real values make a statement false.
    FINITE
        Every case of a stated finite set is tried, in exact arithmetic.
    NUMERICAL
        Stated values are tried, in interval or floating-point arithmetic.
    ASSUMED
        A standard result or a definition is cited, and not checked.
    """

    IDENTITY = "symbolic identity"
    DECISION = "decision procedure"
    FINITE = "exact finite check"
    NUMERICAL = "numerical"
    ASSUMED = "assumed analytic step"


@dataclass(frozen=True, repr=False)
class Step:
    """One step of an argument.

    Attributes
    ----------
    text : str
        What the step does, with any mathematics between dollar signs.
    evidence : Evidence
        How it was checked.
    holds : bool
        Whether the check passed. An assumed step is not checked, and always holds.
    expression : SymPy expression or None
        What the step shows, and `latex` the same as LaTeX.
    failure : str
        Where the check failed, if that is known.
    """

    text: str
    evidence: Evidence
    holds: bool
    expression: sp.Basic | None = None
    failure: str = ""

    @property
    def latex(self) -> str:
        """The expression as LaTeX; empty for a step that is only a sentence."""
        return "" if self.expression is None else as_latex(self.expression)

    def __repr__(self) -> str:
        line = f"{plain_prose(self.text)} [{self._status()}]"
        return line if self.expression is None else f"{line}\n    {as_text(self.expression)}"

    def _repr_markdown_(self) -> str:
        return as_markdown(f"{self.text} *({self._status()})*", self.expression)

    def _status(self) -> str:
        return self.evidence if self.holds else f"FAILED {self.failure}".strip()


def equation(left: sp.Basic, right: sp.Basic) -> sp.Basic:
    """Return `left = right` as written, or a tuple of such equations for two vectors."""
    if isinstance(left, sp.MatrixBase):
        return sp.Tuple(*map(equation, left, right, strict=True))
    return sp.Eq(left, right, evaluate=False)


def identity(text: str, left: sp.Basic, right: sp.Basic, *, shown: sp.Basic | None = None) -> Step:
    """Check that two expressions or matrices are equal for all values of their symbols.

    `shown` is displayed in place of `left` or, if it holds equations, of the whole equation.
    """
    difference = sp.sympify(left - right, strict=True)
    parts = list(difference) if difference.is_Matrix else [difference]
    holds = all(sp.expand(part.as_numer_denom()[0]) == 0 for part in parts)
    if shown is not HIDDEN and not isinstance(shown, sp.Rel | sp.Tuple):
        shown = equation(left if shown is None else shown, right)
    failure = "" if holds else f"with {left}"
    return Step(text, Evidence.IDENTITY, holds, None if shown is HIDDEN else shown, failure)


def decided(
    text: str, statement: sp.Basic, *, given: sp.Basic = sp.true, shown: sp.Basic | None = None
) -> Step:
    """Check that `statement` is true for all real values that meet `given`, and that some do."""
    point = counterexample(sp.Implies(given, statement))
    failure = "" if point is None else f"at {listed(point)}"
    if point is None and given is not sp.true and counterexample(~given) is None:
        failure = "as nothing meets the assumptions"
    shown = statement if shown is None else shown
    return Step(text, Evidence.DECISION, not failure, None if shown is HIDDEN else shown, failure)


def exact(text: str, holds: object, expression: sp.Basic | None = None) -> Step:
    """Record a check of finitely many cases in exact arithmetic."""
    return Step(text, Evidence.FINITE, bool(holds), expression)


def numerical(text: str, holds: object, expression: sp.Basic | None = None) -> Step:
    """Record a check in floating-point or interval arithmetic."""
    return Step(text, Evidence.NUMERICAL, bool(holds), expression)


def assumed(text: str, expression: sp.Basic | None = None) -> Step:
    """Record a standard fact or a definition, which the machine does not check."""
    return Step(text, Evidence.ASSUMED, True, expression)


def listed(point: Point) -> str:
    """Return values by name as `a = 1, b = -2`."""
    return ", ".join(f"{name} = {value}" for name, value in point.items())
