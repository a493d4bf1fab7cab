"""Pearson's r of a mixture, and the sign patterns that its bias can and cannot have."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
import sympy as sp

from mixbias import statistics
from mixbias.proofs.definitions import mixed_moment
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.notation import p
from mixbias.proofs.steps import Step, decided, equation, exact, identity

group = EntryGroup()
SOURCE = "Beyond the thesis"
N, D, r, r_m, h = sp.symbols("N D r_V r_M h")
# Two variances and a covariance for V, the same for C, and the two differences in mean.
MOMENTS = sp.symbols("sigma_11V sigma_22V sigma_12V sigma_11C sigma_22C sigma_12C Delta_1 Delta_2")
# For a positive valid correlation, every pattern that can occur.
EXAMPLES = {
    "0": (2, 2, 1, 2, 2, 1, 0, 0),
    "+": (2, 2, 1, 3, 3, 2, 0, 0),
    "-": (2, 2, 1, 1, 1, 0, 0, 0),
    "+-": (2, 2, 1, 1, 1, 0, 2, 2),
    "-+": (2, 2, 1, 3, 3, 2, 2, 0),
    "+-+": (3, 1, 1, 1, 5, 2, 4, 1),
    "-+-": (2, 1, 1, 1, 1, 0, 2, 3),
    "-+-+": (2, 3, 1, 1, 4, 1, 5, 1),
}


def _mixed(moments: Sequence[sp.Expr]) -> list[sp.Expr]:
    """Return the mixture's two variances and its covariance."""
    valid, contaminant, (x, y) = moments[:3], moments[3:6], moments[6:]
    gaps = x * x, y * y, x * y
    return [mixed_moment(*each) for each in zip(valid, contaminant, gaps, strict=True)]


def _parts(moments: Sequence[sp.Expr]) -> tuple[sp.Expr, sp.Expr]:
    """Return the mixture's covariance, and the product of its variances."""
    first, second, both = _mixed(moments)
    return both, first * second


@group.entry(
    "pearson",
    "Pearson's r of a mixture",
    source=SOURCE,
    statement=r"Pearson's r of the mixture is $N / \sqrt{D}$, where $N$ is its covariance and $D$ "
    "the product of its variances, each given by Lemma 2.0.1.",
    assumptions="Both variables vary in the mixture.",
    cites=("lemma-2.0.1",),
    covers=("statistics.regression.Pearson.ratio",),
)
def _pearson() -> Iterator[Step]:
    first, second, both = _mixed(MOMENTS)
    library = statistics.pearson(0, 1).ratio(None, np.array([[first, both], [both, second]]))
    texts = "numerator is the derived covariance", "$D$ is the derived product"
    for text, found, derived, name in zip(texts, library, _parts(MOMENTS), (N, D), strict=True):
        yield identity(f"The library's {text}.", found, derived, shown=equation(name, found))


@group.entry(
    "pearson-patterns",
    "Pearson's bias changes sign at most three times, and then it first shrinks r",
    source=SOURCE,
    statement="The bias of Pearson's r changes sign at most three times. Three changes go `-+-+` "
    "if the valid r is positive, and `+-+-` if it is negative. If it is 0, the bias has one of "
    "alpha's five patterns. `pearson-examples` shows that nothing else is ruled out.",
    assumptions="Both variables vary in the valid population. Rescaling leaves r as it is, so let "
    "their variances there be 1.",
    cites=("pearson", "theorem-2.1"),
)
def _patterns() -> Iterator[Step]:
    top, bottom = _parts((1, 1, r, *MOMENTS[3:]))
    quartic = sp.Poly(top**2 - r**2 * bottom, p)
    lead = (1 - r**2) * MOMENTS[6] ** 2 * MOMENTS[7] ** 2
    yield identity(
        "The bias is zero only where $N^2 - r_V^2 D$ is, which has the sign of $r_M^2 - r_V^2$. "
        "This has degree at most 4 and a root at 0, which leaves three. Its $p^4$ has the "
        "coefficient:",
        sp.Matrix([max(quartic.degree(), 4), quartic.nth(0), quartic.nth(4)]),
        sp.Matrix([4, 0, lead]),
        shown=equation(h, lead),
    )
    yield decided("That is not negative.", lead >= 0, given=r**2 <= 1, shown=h >= 0)
    roots = sp.symbols("p_1:4")
    factored = h * p * sp.prod(p - root for root in roots)
    yield decided(
        "Three changes of sign take all three roots, so $h > 0$, and before the first of them:",
        factored < 0,
        given=(h > 0) & (p > 0) & sp.And(*(x < y for x, y in pairwise((p, *roots)))),
    )
    yield decided(
        "So r starts by moving towards zero, and the signs alternate from there.",
        sp.Implies(r_m**2 < r**2, r * (r_m - r) < 0),
    )
    slope, start = sp.symbols("a b")
    values = {slope: -MOMENTS[6] * MOMENTS[7], start: MOMENTS[5] + MOMENTS[6] * MOMENTS[7]}
    yield identity(
        "If the valid r is 0, the bias has the sign of $N$, which has the form of Theorem 2.1.",
        top.subs(r, 0),
        (slope * p**2 + start * p).subs(values),
        shown=N,
    )


@group.entry(
    "pearson-examples",
    "Every other pattern of Pearson's bias occurs",
    source=SOURCE,
    statement="With a positive valid r, all eight patterns that `pearson-patterns` allows occur. "
    "Negating one variable negates the bias, which gives the eight for a negative r.",
    assumptions="A normal population is listed as two variances and a covariance. Roots are "
    "isolated in exact arithmetic.",
    cites=("pearson",),
)
def _examples() -> Iterator[Step]:
    for pattern, moments in EXAMPLES.items():
        proper = all(x > 0 and xy * xy < x * y for x, y, xy in (moments[:3], moments[3:6]))
        yield exact(
            f"$V$ {moments[:3]} and $C$ {moments[3:6]}, means {moments[6:]} apart: `{pattern}`.",
            proper and moments[2] > 0 and _pattern(moments) == pattern,
        )


def _pattern(moments: Sequence[int]) -> str:
    """Return the signs of the bias between the roots of its square's polynomial."""
    top, bottom = _parts(moments)
    start = top.subs(p, 0) ** 2 / bottom.subs(p, 0)
    quartic = sp.Poly(top**2 - start * bottom, p)
    spans = [span for span, _ in quartic.intervals(eps=sp.Rational(1, 10**9), inf=0, sup=1)]
    edges = [(0, 0), *spans, (1, 1)]
    shares = [sp.S(low + high) / 2 for (_, low), (high, _) in pairwise(edges) if low < high]
    signs = (sp.sign((top * abs(top) - start * bottom).subs(p, share)) for share in shares)
    return "".join({1: "+", 0: "0", -1: "-"}[sign] for sign, _ in groupby(signs))
