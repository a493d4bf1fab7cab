"""Claims about Spearman's rho without ties.

Which coefficients can occur is not known in full. So a claim is proved from bounds that all
populations obey, and refuted by checkerboards: populations with a cluster in each cell of a
two-by-two grid. Once the grid's margins are fixed, every Q is linear in the rest.
"""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import product

import sympy as sp

from mixbias.bias import formulas
from mixbias.proofs.claims.model import Candidates, ClaimModel, Names, pinned
from mixbias.proofs.claims.verdict import PopulationCall
from mixbias.proofs.definitions import Q_TABLE, Q
from mixbias.proofs.notation import a, b, bias, c, f, p
from mixbias.proofs.regions import CUBIC, REGIONS
from mixbias.proofs.solver import Point

rho_v, rho_c, rho_m, rho_V, rho_C, rho_M = sp.symbols("rho_v rho_c rho_m rho_V rho_C rho_M")
HALF, THIRD = sp.S.Half, sp.Rational(1, 3)
CELLS = list(product((0, 1), repeat=2))
# In standard deviations. Clusters this far apart overlap with a probability below 1e-1000.
APART = 100
# The shares in the lower half of the grid on each item, for V and then for C.
MARGINS = [
    (HALF, HALF, HALF, HALF),
    (2 * THIRD, 2 * THIRD, THIRD, THIRD),
    (2 * THIRD, THIRD, THIRD, 2 * THIRD),
    (1, 1, 0, 0),
    (0, 0, 1, 1),
    (1, 0, 0, 1),
    (1, 1, 0, 1),
    (HALF, HALF, 1, 1),
    (HALF, HALF, 1, 0),
    (1, 1, HALF, HALF),
    (1, 0, HALF, HALF),
]
Margins = Mapping[str, tuple[sp.Expr, ...]]
COEFFICIENTS = sp.And(
    *map(sp.Eq, (a, b, c), formulas.spearman_coefficients(Q_TABLE), strict=True),
    sp.Eq(rho_v, formulas.mixed_spearman(0, Q["V", "V", "V"]).top),
)


class SpearmanModel(ClaimModel):
    """The unknowns are the coefficients, the valid rho and the eight probabilities Q."""

    name = "spearman"
    unknowns = (a, b, c, rho_v, *Q.values())
    regions = REGIONS["spearman"]

    def __init__(self) -> None:
        self.definitions = {
            **dict.fromkeys((f, bias), CUBIC),
            **dict.fromkeys((rho_c, rho_C), rho_v + a + b + c),
            **dict.fromkeys((rho_m, rho_M), rho_v + CUBIC),
            rho_V: rho_v,
        }

    def known(self, typed: Names, used: Names) -> sp.Basic:
        shares = [sp.Rational(quarter, 4) for quarter in range(5)] + ([p] if p in used else [])
        values = (rho_v + CUBIC.subs(p, share) for share in shares)
        correlations = sp.And(*((value >= -1) & (value <= 1) for value in values))
        return correlations & _frechet_bounds() if used & set(Q.values()) else correlations

    def candidates(self, point: Point) -> Iterator[Candidates]:
        # Most claims keep their truth when the coefficients shrink, and small ones are attained.
        scaled = [pinned(point, (a, b, c), sp.Rational(1, 10**digits)) for digits in range(3)]
        for preference, shares in product([*scaled, sp.true], MARGINS):
            constraints, calls = _checkerboard(shares)
            yield Candidates(constraints & preference, calls)


def _frechet_bounds() -> sp.Basic:
    """Each Q is the probability of two events. Within a population, each alone has 1/2."""
    first, second = (
        {"VV": HALF, "CC": HALF, "VC": below, "CV": 1 - below}
        for below in sp.symbols("_below_1 _below_2")
    )
    bounds = [COEFFICIENTS]
    for (i, j, k), probability in Q.items():
        one, two = first[i + j], second[i + k]
        bounds += [
            probability >= 0,
            probability >= one + two - 1,
            probability <= one,
            probability <= two,
        ]
    return sp.And(*bounds)


def _clusters(name: str, margins: Margins) -> Iterator[tuple[tuple[int, ...], sp.Expr, sp.Expr]]:
    """Yield each cell, its weight, and that weight times its own rho."""
    (first, second), both = map(sp.S, margins[name]), sp.Symbol(f"_both_{name}")
    weights = both, first - both, second - both, 1 - first - second + both
    for cell, weight in zip(CELLS, weights, strict=True):
        yield cell, weight, sp.Symbol(f"_weighted_rho_{name}{cell[0]}{cell[1]}")


@cache
def _checkerboard(shares: tuple[sp.Expr, ...]) -> Candidates:
    """Return every pair of checkerboards whose margins are one row of `MARGINS`."""
    margins = {"V": shares[:2], "C": shares[2:]}
    constraints = [COEFFICIENTS]
    for name in "VC":
        for _, weight, weighted_rho in _clusters(name, margins):
            constraints += [-weight <= weighted_rho, weighted_rho <= weight]
    for (i, j, k), probability in Q.items():
        total = sp.S.Zero
        for cell, weight, weighted_rho in _clusters(i, margins):
            lower = sp.S(margins[j][0]), sp.S(margins[k][1])
            level = [1 - low if side else low for side, low in zip(cell, lower, strict=True)]
            above = [0 if side else 1 - low for side, low in zip(cell, lower, strict=True)]
            # Against two draws at its own level, a cluster's Q is 1/4 + rho / 12.
            total += weight * (above[0] + level[0] / 2) * (above[1] + level[1] / 2)
            total += weighted_rho * level[0] * level[1] / 12
        constraints.append(sp.Eq(probability, total))
    return Candidates(sp.And(*constraints), partial(_mixtures, margins))


def _mixtures(margins: Margins, point: Point) -> tuple[PopulationCall, PopulationCall]:
    values = {sp.Symbol(name): value for name, value in point.items()}

    def mixture(name: str) -> PopulationCall:
        parts, weights = [], []
        for cell, *terms in _clusters(name, margins):
            weight, weighted_rho = (term.xreplace(values) for term in terms)
            for rho, share in (
                (0, weight - abs(weighted_rho)),
                (sp.sign(weighted_rho), abs(weighted_rho)),
            ):
                if share:
                    parts.append(
                        PopulationCall("Normal", [APART * x for x in cell], [[1, rho], [rho, 1]])
                    )
                    weights.append(share)
        return PopulationCall("Mixture", parts, weights) if len(parts) > 1 else parts[0]

    return mixture("V"), mixture("C")
