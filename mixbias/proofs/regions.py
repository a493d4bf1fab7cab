"""The root cases as regions of the coefficients: as printed, and as they should be."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy as sp

from mixbias.errors import InputError
from mixbias.proofs.notation import a, b, c, p

QUADRATIC = a * p**2 + b * p
CUBIC = a * p**3 + b * p**2 + c * p
r_1, r_2 = sp.symbols("r_1 r_2")


@dataclass(frozen=True)
class Region:
    """Coefficients that share a sign pattern and a case, which is None if the thesis has none."""

    case: str | None
    pattern: str
    inequalities: sp.Basic


@dataclass(frozen=True)
class RootLocation:
    """Where the cubic's other two roots lie. `condition` is on r_1 <= r_2, if they are real."""

    words: str
    condition: sp.Basic | None


def mirrored(statement: sp.Basic) -> sp.Basic:
    """Return what a statement says about minus the bias."""
    negated = statement.subs({a: -a, b: -b, c: -c}, simultaneous=True)
    return negated.replace(lambda part: part.is_Relational, _positive_left)


def _positive_left(relation: sp.Rel) -> sp.Rel:
    return relation.reversedsign if relation.lhs.could_extract_minus_sign() else relation


def _mirror(region: Region, case: str | None) -> Region:
    pattern = region.pattern.translate(str.maketrans("+-", "-+"))
    return Region(case, pattern, mirrored(region.inequalities))


def _line_regions(slope: sp.Symbol, start: sp.Symbol) -> list[Region]:
    """Return the five cases of the sign of slope * p + start, by its signs at 0 and 1."""
    end = slope + start
    above = Region("2", "+", (start >= 0) & (end >= 0) & ((start > 0) | (end > 0)))
    falling = Region("4", "+-", (start > 0) & (end < 0))
    flat = Region("1", "0", sp.Eq(slope, 0) & sp.Eq(start, 0))
    return [flat, above, _mirror(above, "3"), falling, _mirror(falling, "5")]


ALPHA = {region.case: region for region in _line_regions(a, b)}
PRINTED_ALPHA = {
    "1": sp.Eq(a, 0) & sp.Eq(b, 0),
    "2": ((a >= 0) & (b >= 0) & (sp.Ne(a, 0) | sp.Ne(b, 0))) | ((a < 0) & (b >= -a)),
    "3": ((a <= 0) & (b <= 0) & (sp.Ne(a, 0) | sp.Ne(b, 0))) | ((a > 0) & (b <= -a)),
    "4": (b > 0) & (b < -a),
    "5": (b >= -a) & (b < 0),
}

_MIRRORS = {"1a": "2a", "1b": "2b", "1c": "2c", "1d": "2d", "3a": "4a", "3b": "4b", "5": "6"}
# The bias at p = 1, and the condition for two distinct real roots besides 0.
END, DISTINCT = a + b + c, b**2 > 4 * a * c
_INFLATING = [
    Region("1a", "+", (a > 0) & (b**2 < 4 * a * c)),
    Region("1b", "+", (a > 0) & DISTINCT & (b < -2 * a) & (END >= 0)),
    Region("1c", "+", (a > 0) & DISTINCT & (b > 0) & (c > 0)),
    Region("1d", "+", (a < 0) & (c > 0) & (END >= 0)),
    Region("3a", "+-", (a > 0) & (c > 0) & ((END < 0) | (sp.Eq(END, 0) & (c < a)))),
    Region("3b", "+-", (a < 0) & (c > 0) & (END < 0)),
    Region("5", "+-+", (a > 0) & DISTINCT & (b > -2 * a) & (b < 0) & (c > 0) & (END > 0)),
]
_named = [*_INFLATING, *(_mirror(region, _MIRRORS[str(region.case)]) for region in _INFLATING)]
SPEARMAN = {region.case: region for region in sorted(_named, key=lambda region: str(region.case))}

_LOCATIONS = {
    "1a": RootLocation("complex roots", None),
    "1b": RootLocation("two distinct roots of at least 1", (r_1 >= 1) & (r_1 < r_2)),
    "1c": RootLocation("two distinct negative roots", (r_1 < r_2) & (r_2 < 0)),
    "1d": RootLocation("a negative root and one of at least 1", (r_1 < 0) & (r_2 >= 1)),
    "3a": RootLocation(
        "a root in (0, 1) and one of at least 1", (r_1 > 0) & (r_1 < 1) & (r_2 >= 1)
    ),
    "3b": RootLocation("a negative root and one in (0, 1)", (r_1 < 0) & (r_2 > 0) & (r_2 < 1)),
    "5": RootLocation("two distinct roots in (0, 1)", (r_1 > 0) & (r_1 < r_2) & (r_2 < 1)),
}
ROOT_LOCATIONS = _LOCATIONS | {_MIRRORS[case]: place for case, place in _LOCATIONS.items()}

# Section 3.3's lists, reading |b| > 2 sqrt(ac) as the discriminant's sign, as its appendix does.
_PRINTED = {
    "1a": (a > 0) & (b**2 < 4 * a * c) & (c > 0),
    "1b": (a > 0) & DISTINCT & (b <= -2 * a) & (c >= a) & (END >= 0),
    "1c": (a > 0) & (b > 0) & (c > 0) & DISTINCT,
    "1d": (a < 0) & (c > 0) & (END >= 0),
    "3a": (a > 0) & (b <= -a) & (c > 0) & DISTINCT & (END <= 0),
    "3b": (a < 0) & (c > 0) & (END <= 0),
    "5": (a > 0) & (b >= -2 * a) & (b <= 0) & (c <= a) & DISTINCT & (END >= 0),
}
PRINTED_SPEARMAN = _PRINTED | {_MIRRORS[case]: mirrored(text) for case, text in _PRINTED.items()}

_touching = Region(None, "+", (a > 0) & (c > 0) & sp.Eq(b**2, 4 * a * c))
DEGENERATE = {
    "no cubic term": [
        Region(None, line.pattern, sp.Eq(a, 0) & line.inequalities) for line in _line_regions(b, c)
    ],
    "a second root at 0": [
        Region(None, line.pattern, sp.Ne(a, 0) & sp.Eq(c, 0) & line.inequalities)
        for line in _line_regions(a, b)[1:]
    ],
    "a double root": [_touching, _mirror(_touching, None)],
}

# Each statistic's regions, which the catalogue proves disjoint and exhaustive.
REGIONS = {
    "alpha": list(ALPHA.values()),
    "spearman": [*SPEARMAN.values(), *(part for kind in DEGENERATE.values() for part in kind)],
}


def inequalities(statistic: str, case: str | None) -> sp.Basic:
    """Return the condition on the coefficients that is equivalent to a case.

    These are the thesis's lists as the errata correct them.

    Parameters
    ----------
    statistic : "alpha" or "spearman"
        The bias has the sign of a p^2 + b p for alpha, and is a p^3 + b p^2 + c p for rho.
    case : str or None
        "1" to "5" for alpha, and "1a" to "6" for rho. None is every cubic in none of the 14 cases.

    Returns
    -------
    SymPy statement
        In the symbols a, b and c.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models, Theorem 2.1 and section 3.3.

    Examples
    --------
    >>> inequalities("alpha", "5")
    (b < 0) & (a + b > 0)
    """
    if statistic not in REGIONS:
        raise InputError(f"The statistic must be 'alpha' or 'spearman', not {statistic!r}.")
    return labelled(statistic, REGIONS[statistic], "case", None if case is None else str(case))


def labelled(statistic: str, regions: Sequence[Region], field: str, label: str | None) -> sp.Basic:
    """Return the union of a statistic's regions whose "case" or "pattern" is `label`."""
    if not regions:
        raise InputError(
            f"The {field} of {statistic} has no list of inequalities. Say it with the bias "
            "itself, as in: bias > 0 for all p"
        )
    labels = list(dict.fromkeys(getattr(region, field) for region in regions))
    if label not in labels:
        raise InputError(f"There is no {field} {label!r} for {statistic}. Choose from {labels}.")
    return sp.Or(*(region.inequalities for region in regions if getattr(region, field) == label))
