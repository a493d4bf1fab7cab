"""Looking for values that break a claim, and for populations that have those values."""

from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

import sympy as sp

from mixbias.proofs.claims.model import ClaimModel
from mixbias.proofs.claims.verdict import PopulationCall
from mixbias.proofs.notation import ForAllShares, k
from mixbias.proofs.solver import WORK, Point, UndecidedError, counterexample

# Without a quantifier, a claim is seldom decided past this, and each step gets slower.
PLAIN_WORK = 250_000
# How many times a fractional number of items is cut out of the search.
MOST_SPLITS = 8


@dataclass(frozen=True)
class CounterexampleSearch:
    """A search within the `known` bounds, until a `deadline` on the monotonic clock."""

    model: ClaimModel
    known: sp.Basic
    deadline: float | None

    def point(self, wanted: sp.Basic) -> Point | None:
        """Return values that meet `wanted` and the known bounds, with a whole number of items."""
        wanted &= self.known
        for _ in range(MOST_SPLITS):
            found = self._solution(wanted)
            if found is None or found.get("k", sp.S.One).is_Integer:
                return found
            below = sp.floor(found["k"])
            nearest = wanted & (sp.Eq(k, below) | sp.Eq(k, below + 1))
            if (found := self._solution(nearest)) is not None:
                return found
            wanted &= (k <= below - 1) | (k >= below + 2)
        raise UndecidedError(
            "The solver could not decide this for whole numbers of items, so it is neither proved "
            "nor refuted. Fix the number in the premise, as in items == 10."
        )

    def attained(
        self, wanted: sp.Basic, point: Point
    ) -> tuple[Point, tuple[PopulationCall, PopulationCall] | None]:
        """Return values that populations have, in fractions if it can, or else `point` alone."""
        irrational = []
        for pairs in self.model.candidates(point):
            with suppress(UndecidedError):
                if (found := self.point(wanted & pairs.constraints)) is None:
                    continue
                if all(value.is_Rational for value in found.values()):
                    return found, pairs.calls(found)
                irrational.append((found, pairs.calls(found)))
        return irrational[0] if irrational else (point, None)

    def _solution(self, wanted: sp.Basic) -> Point | None:
        seconds = None if self.deadline is None else self.deadline - monotonic()
        work = WORK if wanted.has(ForAllShares) else PLAIN_WORK
        return counterexample(~wanted, work=work, seconds=seconds)
