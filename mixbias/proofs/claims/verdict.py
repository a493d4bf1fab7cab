"""The answer to a claim, with the populations that refute it if any were found."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import TYPE_CHECKING

import sympy as sp

from mixbias import populations
from mixbias.proofs.solver import Point
from mixbias.proofs.steps import listed

if TYPE_CHECKING:
    from mixbias.populations import Population

UNATTAINED = "These values obey the known bounds, but no populations were found to attain them."


class PopulationCall:
    """A call that makes a population. It prints exactly, and is run only when that is asked for."""

    def __init__(self, function: str, *arguments: object) -> None:
        self.function, self.arguments = function, arguments

    def build(self) -> Population:
        made: Population = attrgetter(self.function)(populations)(*map(_plain, self.arguments))
        return made

    def __repr__(self) -> str:
        return f"mb.{self.function}({', '.join(map(repr, self.arguments))})"


def _plain(argument: object) -> object:
    if isinstance(argument, list):
        return list(map(_plain, argument))
    if isinstance(argument, PopulationCall):
        return argument.build()
    number = sp.S(argument)
    if number.is_Integer:
        return int(number)
    return Fraction(number.p, number.q) if number.is_Rational else float(number)


@dataclass(frozen=True, repr=False)
class Verdict:
    """The answer of `check`: a claim holds, is refuted, or is neither. It is true if it holds.

    Attributes
    ----------
    statistic : str
        What the claim was taken to be about.
    holds : bool
        Whether the claim is proved for all populations.
    refuted : bool
        Whether some populations break it.
    counterexample : dict or None
        Exact values at which the claim is false, by name. Unless `refuted`, they obey the known
        bounds, but no populations were found to have them.
    populations : (Population, Population) or None
        A valid population and a contaminant with those values.
    vacuous : bool
        Whether an implication holds only because its premise is never true.
    """

    statistic: str
    counterexample: Point | None
    vacuous: bool = False
    calls: tuple[PopulationCall, PopulationCall] | None = None

    @property
    def holds(self) -> bool:
        """Whether there is no counterexample."""
        return self.counterexample is None

    @property
    def refuted(self) -> bool:
        """Whether populations break the claim. If none were found, it is only unproved."""
        # A claim with no names, such as 1 > 2, is false for any populations.
        return self.calls is not None or self.counterexample == {}

    @property
    def populations(self) -> tuple[Population, Population] | None:
        """A valid population and a contaminant with the counterexample's values, if found."""
        if self.calls is None:
            return None
        return self.calls[0].build(), self.calls[1].build()

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        if not self.counterexample:
            return self._outcome
        return f"{self._outcome}: {listed(self.counterexample)}\n{self._code or UNATTAINED}"

    def _repr_markdown_(self) -> str:
        # In the names that were typed, and as text, which wraps where a formula would not.
        outcome = f"This claim **{self._outcome}**."
        if not self.counterexample:
            return outcome
        lines = (f"- `{line}`" for line in self._code.splitlines())
        found = "\n".join(lines) or UNATTAINED
        return f"{outcome} Counterexample: `{listed(self.counterexample)}`\n\n{found}"

    @property
    def _outcome(self) -> str:
        verb = "holds" if self.holds else "fails" if self.refuted else "is not proved"
        outcome = f"{verb} for {self.statistic}"
        return f"{outcome}, but only because its premise is never true" if self.vacuous else outcome

    @property
    def _code(self) -> str:
        return "valid = {}\ncontaminant = {}".format(*self.calls) if self.calls else ""
