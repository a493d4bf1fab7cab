"""Claims about any derived statistic of means and covariances."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

import sympy as sp

from mixbias.errors import InputError
from mixbias.proofs.algebra.moments import MomentDerivation
from mixbias.proofs.algebra.symbols import cov_of, gap_of, in_population, mean_of, moments_of
from mixbias.proofs.claims.model import Candidates, ClaimModel, Names, pinned
from mixbias.proofs.claims.verdict import PopulationCall
from mixbias.proofs.definitions import coefficient_names, sign_polynomial
from mixbias.proofs.deriving import regions_of
from mixbias.proofs.notation import bias, f, p
from mixbias.proofs.solver import Point
from mixbias.statistics.regression import CohensD

value_v, value_c, value_m = sp.symbols("value_v value_c value_m")
# The solver can work with every principal minor of a covariance matrix up to this size.
LARGEST_MINOR = 3


class MomentModel(ClaimModel):
    """The unknowns are the coefficients, and the moments of the items that are read."""

    def __init__(self, derivation: MomentDerivation) -> None:
        self.form = form = derivation.form
        self.name, self.regions = derivation.statistic, regions_of(derivation)
        if not form.stays_positive:
            raise InputError(
                f"Claims about {self.name} cannot be checked, as its denominator may reach zero "
                "between the two populations."
            )
        names = coefficient_names(len(derivation.coefficients))
        self.coefficients = dict(zip(names, derivation.coefficients, strict=True))
        pairs = list(combinations_with_replacement(form.read, 2))
        self.moments = [
            *(cov_of(side, *pair) for side in "vc" for pair in pairs),
            *map(gap_of, form.read),
            *(mean_of("v", item) for item in form.read),
        ]
        self.unknowns = (*names, *self.moments)
        tops, bottoms = (
            (form.of("v", part), form.of("c", part), part.xreplace(derivation.mixture))
            for part in (form.top, form.bottom)
        )
        stand_ins = sp.symbols("D_v D_c D_m", cls=sp.Dummy, positive=True)
        self.positive = dict(zip(stand_ins, bottoms, strict=True))
        power = sp.S.Half if form.rooted else 1
        values = [top / bottom**power for top, bottom in zip(tops, stand_ins, strict=True)]
        polynomial = sign_polynomial(names)
        # x |x| keeps the order of two values, and takes the roots away.
        signed = tops[2] * abs(tops[2]) * bottoms[0] - tops[0] * abs(tops[0]) * bottoms[2]
        self.sign = signed if form.rooted else polynomial
        self.definitions = {
            f: polynomial,
            bias: values[2] - values[0],
            **dict(zip((value_v, value_c, value_m), values, strict=True)),
            **{mean_of("c", i): in_population("c", mean_of("m", i)) for i in form.read},
            **derivation.mixture,
        }

    def known(self, typed: Names, used: Names) -> sp.Basic:
        bottoms = [self.form.of(side, self.form.bottom) for side in "vc"]
        return sp.And(
            *(sp.Eq(name, value) for name, value in self.coefficients.items() if name in used),
            *(minor >= 0 for minor in self._minors()),
            bottoms[0] > 0,
            bottoms[1] > 0 if value_c in typed else bottoms[1] >= 0,
        )

    def candidates(self, point: Point) -> Iterator[Candidates]:
        if isinstance(self.form.statistic, CohensD):
            return  # Its group item must be 0 or 1, which no normal population's is.
        every = sp.And(*(sp.Eq(name, value) for name, value in self.coefficients.items()))
        # A matrix whose diagonal outweighs the rest of each row is positive definite.
        rows = [row for side in "vc" for row in enumerate(moments_of(side, self.form.read)[1])]
        dominant = sp.And(*(row[i] > sum(map(abs, [*row[:i], *row[i + 1 :]])) for i, row in rows))
        preferences = [dominant]
        if len(self.form.read) <= LARGEST_MINOR:
            regular = sp.And(*(minor > 0 for minor in self._minors()))
            same = pinned(point, (*self.moments, p))
            preferences = [same & regular, regular, same, sp.true]
        for preference in preferences:
            yield Candidates(every & preference, self._normals)

    def _minors(self) -> Iterator[sp.Expr]:
        largest = LARGEST_MINOR if len(self.form.read) <= LARGEST_MINOR else 2
        for size in range(1, largest + 1):
            for items in combinations(self.form.read, size):
                yield from (sp.Matrix(moments_of(side, items)[1]).det() for side in "vc")

    def _normals(self, point: Point) -> tuple[PopulationCall, PopulationCall]:
        items = range(self.form.items)
        means = [point.get(str(mean_of("v", i)), sp.S.Zero) for i in items]
        shifted = [mean - point.get(str(gap_of(i)), 0) for i, mean in enumerate(means)]
        valid, contaminant = (
            [[point.get(str(cov_of(side, i, j)), int(i == j)) for j in items] for i in items]
            for side in "vc"
        )
        return PopulationCall("Normal", means, valid), PopulationCall(
            "Normal", shifted, contaminant
        )
