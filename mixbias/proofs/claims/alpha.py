"""Claims about Cronbach's alpha, for any number of items."""

from collections.abc import Iterator

import sympy as sp

from mixbias.bias import formulas
from mixbias.limits import LIMITS
from mixbias.proofs.claims.model import Candidates, ClaimModel, Names, pinned
from mixbias.proofs.claims.verdict import PopulationCall
from mixbias.proofs.definitions import mixture_averages
from mixbias.proofs.notation import SUMMARIES, a, b, bias, cov_m, f, k, p, var_m
from mixbias.proofs.regions import QUADRATIC, REGIONS
from mixbias.proofs.solver import Point

var_v, cov_v, var_c, cov_c, gap_square, gap_product = SUMMARIES
PAIRS = (var_v, cov_v), (var_c, cov_c), (gap_square, gap_product)
items, alpha_v, alpha_c, alpha_m, alpha_V, alpha_C, alpha_M = sp.symbols(
    "items alpha_v alpha_c alpha_m alpha_V alpha_C alpha_M"
)
# The gap in means on the first item, and on each of the others. These reach all possible averages.
first, rest = sp.symbols("_first _rest")
COEFFICIENTS = sp.And(
    *map(sp.Eq, (a, b), formulas.alpha_coefficients(formulas.Summaries(*SUMMARIES)), strict=True)
)


def _total(variance: sp.Expr, covariance: sp.Expr, count: sp.Expr = k) -> sp.Expr:
    """The total score's variance over the number of items."""
    return formulas.alpha_from_averages(count, variance, covariance).bottom


class AlphaModel(ClaimModel):
    """The unknowns are a, b, the six summaries and the number of items."""

    name = "alpha"
    unknowns = described = (a, b, *SUMMARIES, k)
    sign = QUADRATIC
    regions = REGIONS["alpha"]

    def __init__(self) -> None:
        mixture = mixture_averages()
        count, valid, contaminant, mixed = sp.symbols("k D_v D_c D_m", cls=sp.Dummy, positive=True)
        self.positive = {
            count: k,
            valid: _total(var_v, cov_v),
            contaminant: _total(var_c, cov_c),
            mixed: _total(mixture[var_m], mixture[cov_m]),
        }
        self.definitions = {
            f: QUADRATIC,
            bias: count * QUADRATIC / (mixed * valid),
            items: k,
            **dict.fromkeys((alpha_v, alpha_V), count * cov_v / valid),
            **dict.fromkeys((alpha_c, alpha_C), count * cov_c / contaminant),
            **dict.fromkeys((alpha_m, alpha_M), count * mixture[cov_m] / mixed),
            **mixture,
        }

    def known(self, typed: Names, used: Names) -> sp.Basic:
        about_populations = {*self.unknowns, *self.definitions} - {a, b, f}
        if typed.isdisjoint(about_populations):
            return sp.true  # Any a and b occur.
        names_alpha_c = bool(typed & {alpha_c, alpha_C})
        needs_count = bool(typed & {items, k, alpha_v, alpha_V, alpha_m, alpha_M}) or k in used
        # Two items allow the widest range of summaries, so they serve if the number is not named.
        count = k if needs_count or names_alpha_c else sp.S(2)
        return sp.And(
            count >= 2,
            COEFFICIENTS,
            *((cov <= var) & (_total(var, cov, count) >= 0) for var, cov in PAIRS),
            _total(var_v, cov_v, count) > 0,
            _total(var_c, cov_c, count) > 0 if names_alpha_c else sp.true,
        )

    def candidates(self, point: Point) -> Iterator[Candidates]:
        count = point.get("k", sp.S(2))
        if count > LIMITS["items"]:
            return
        others = count - 1
        gaps = formulas.gap_averages(count, first + others * rest, first**2 + others * rest**2)
        possible = sp.And(
            self.known({var_v}, {k}),
            sp.Eq(k, count),
            *map(sp.Eq, (gap_square, gap_product), gaps, strict=True),
        )
        regular = sp.And(*((cov < var) & (_total(var, cov) > 0) for var, cov in PAIRS[:2]))
        same = pinned(point, (*self.unknowns, p))
        for constraints in (same & regular, regular, same, sp.true):
            yield Candidates(possible & constraints, _normals)


def _normals(point: Point) -> tuple[PopulationCall, PopulationCall]:
    count, gap, other = point["k"], point[str(first)], point[str(rest)]
    # A list of means repeats along the items, so only unequal gaps need all of them.
    means = -gap if gap == other else [-gap] + [-other] * (count - 1)
    return (
        PopulationCall("Normal.from_summaries", count, 0, point["var_v"], point["cov_v"]),
        PopulationCall("Normal.from_summaries", count, means, point["var_c"], point["cov_c"]),
    )
