"""A bias curve in plain sentences."""

from itertools import pairwise
from math import isinf

VERBS = {"+": "raises it", "-": "lowers it", "0": "leaves it unchanged", "?": "leaves it undefined"}


def describe_pattern(pattern: str, edges: tuple[float, ...], case: str | None) -> str:
    """What the contaminant does to the statistic, from p = 0 to 1."""
    if pattern == "0":
        sentence = "No share of the contaminant changes it"
    elif not edges:
        sentence = f"Any share of the contaminant {VERBS[pattern]}"
    else:
        inner = zip(pattern[1:], pairwise(edges), strict=False)
        early = [f"{VERBS[pattern[0]]} at shares below {percent(edges[0])}"] + [
            f"{VERBS[way]} from {percent(low)} to {percent(high)}"
            if low < high
            else f"makes it jump at {percent(low)}"
            for way, (low, high) in inner
        ]
        last = f"{VERBS[pattern[-1]]} above that"
        sentence = f"The contaminant {', '.join(early)}, and {last}"
    return f"{sentence} (case {case})." if case else f"{sentence}."


def describe_extremes(limit: float, *extremes: tuple[float, float] | None) -> str:
    """How far the statistic rises and falls at shares up to `limit`, given (p, bias) of each."""
    moves = [
        f"{'rises' if bias > 0 else 'falls'} "
        + (
            f"without limit (near {percent(p)})"
            if isinf(bias)
            else f"by at most {abs(bias):.3g} (at {percent(p)})"
        )
        for p, bias in filter(None, extremes)
    ]
    return f"At shares up to {percent(limit)}, it {' and '.join(moves)}." if moves else ""


def percent(share: float) -> str:
    """A share as a percentage that reads 0% or 100% only if it is."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "almost 100%" if share > 0.5 else f"{100 * share:.2g}%"
    return f"{100 * share:.3g}%"
