"""What a claim can be about: a statistic's names, their bounds, and populations to try."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import sympy as sp

from mixbias.errors import InputError
from mixbias.proofs.claims.parsing import label_of
from mixbias.proofs.claims.verdict import PopulationCall
from mixbias.proofs.notation import bias, p
from mixbias.proofs.regions import Region, labelled
from mixbias.proofs.solver import Point

Names = set[sp.Symbol]
SHARE = sp.Dummy("p", positive=True)


class Candidates(NamedTuple):
    """Pairs of populations. Each solution of `constraints` gives one, through `calls`."""

    constraints: sp.Basic
    calls: Callable[[Point], tuple[PopulationCall, PopulationCall]]


class ClaimModel(ABC):
    """The meaning of the names in a claim about one statistic.

    Attributes
    ----------
    unknowns : sequence of Symbol
        What the solver chooses.
    described : sequence of Symbol
        The unknowns that a counterexample lists whenever the bounds involve them.
    definitions : mapping
        Every other name, in the unknowns, p and the keys of `positive`.
    positive : mapping
        Stand-ins for terms that are positive wherever they occur, such as denominators.
    sign : expression or None
        Something simpler that has the sign of the bias.
    regions : sequence of Region
        The meanings of `case` and `pattern`.
    """

    name: str
    unknowns: Sequence[sp.Symbol]
    described: Sequence[sp.Symbol] = ()
    definitions: Mapping[sp.Symbol, sp.Expr]
    positive: Mapping[sp.Dummy, sp.Expr] = {}
    sign: sp.Expr | None = None
    regions: Sequence[Region] = ()

    @abstractmethod
    def known(self, typed: Names, used: Names) -> sp.Basic:
        """Return what all populations obey, for a claim's `typed` names and `used` unknowns."""

    @abstractmethod
    def candidates(self, point: Point) -> Iterator[Candidates]:
        """Yield populations in which to look for a counterexample like `point`, best first."""

    def check_names(self, typed: Names) -> None:
        """Refuse a name that means nothing here."""
        names = [*self.unknowns, p, *self.definitions]
        for symbol in sorted(typed - set(names), key=str):
            if not label_of(symbol):
                known = ", ".join(map(str, names))
                raise InputError(
                    f"A claim about {self.name} may use {known}, but not {symbol}. "
                    "If it is about another statistic, give that as `statistic`."
                )

    def spelt_out(self, claim: sp.Basic) -> sp.Basic:
        """Return a claim in the unknowns and p alone."""
        swaps = {relation: self._cleared(relation) for relation in claim.atoms(sp.Rel)}
        for symbol in claim.atoms(sp.Symbol):
            if found := label_of(symbol):
                swaps[symbol] = labelled(self.name, self.regions, *found)
        return claim.xreplace(swaps)

    def meaning(self, name: sp.Symbol) -> sp.Expr:
        """Return a name in the unknowns and p."""
        return self.definitions.get(name, name).xreplace(self.positive)

    def _cleared(self, relation: sp.Rel) -> sp.Basic:
        """Put in the definitions and drop positive factors, which leaves no p in a denominator."""
        gap = relation.lhs - relation.rhs
        if not gap.has(p, *self.definitions):
            return relation
        if self.sign is not None and (gap / bias).is_number:
            gap = gap.xreplace({bias: self.sign})
        gap = sp.together(gap.xreplace(self.definitions).xreplace({p: SHARE}), deep=True)
        kept = (part for part in sp.Mul.make_args(sp.factor_terms(gap)) if not part.is_positive)
        return relation.func(sp.Mul(*kept).xreplace({**self.positive, SHARE: p}), 0)


def pinned(point: Point, names: Sequence[sp.Symbol], scale: sp.Expr = sp.S.One) -> sp.Basic:
    """Say that those of `names` that a point gives as fractions keep their values, scaled."""
    values = ((name, point.get(str(name), sp.nan)) for name in names)
    return sp.And(*(sp.Eq(name, scale * value) for name, value in values if value.is_Rational))
