"""Alpha when the contaminant answers validly at first, and then turns careless."""

from collections.abc import Iterator

import sympy as sp

from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.examples import alpha_example
from mixbias.proofs.notation import a, b, k
from mixbias.proofs.regions import ALPHA
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, identity
from mixbias.proofs.theorems.alpha import coefficients

group = EntryGroup()
j, v, c, u, w, Delta, G, E = sp.symbols("j v c u w Delta G E")
# What the careless items gain on the valid ones, and where the sign function ends.
GAIN = (j - 1) * v - (k - 1) * c
END = (j - 1) * v * w - c * ((k - j) * v + (k - 1) * u)
KNOWN = (j >= 1) & (j <= k) & (k >= 2) & (c > 0) & (c <= v) & (u >= 0) & (w <= u)


def summaries() -> list[sp.Expr]:
    """Return the six averages when the last j of k items are careless."""
    pairs, kept = k * (k - 1), k - j
    return [
        v,
        c,
        (kept * v + j * u) / k,
        (kept * (kept - 1) * c + j * (j - 1) * w) / pairs,
        j * Delta**2 / k,
        j * (j - 1) * Delta**2 / pairs,
    ]


@group.entry(
    "partly-careless",
    "When a partly careless contaminant inflates alpha",
    source="Beyond the thesis, which names it as future work",
    statement=r"Let $G = (j - 1)v - (k - 1)c$ and $E = (j - 1)vw - c((k - j)v + (k - 1)u)$. Alpha "
    r"is inflated at some share exactly when $\Delta^2 G + E > 0$, and then it is at all small "
    r"shares. It is inflated at every share exactly when also $E \ge 0$. So whatever their "
    "mean and spread, careless answers cannot inflate alpha unless $(j - 1)/(k - 1) > c/v$.",
    assumptions="The $k$ valid items have variance $v$ and covariance $c > 0$. The contaminant "
    "answers $k - j$ of them validly. Its other $j$ answers are independent of those, with "
    r"variance $u$, covariance $w$ and a common difference in mean $\Delta$.",
    cites=("theorem-2.1",),
)
def _partly_careless() -> Iterator[Step]:
    names = sp.Matrix([a, a + b])
    square, linear = coefficients(*summaries())
    scale = j / (k * (k - 1))
    yield identity(
        "Only pairs within one part of the contaminant have a covariance, and only careless items "
        "a difference in mean. Average over the items and the pairs, and apply (2.5) and (2.6).",
        sp.Matrix([square, square + linear]),
        sp.Matrix([-scale * Delta**2 * GAIN, scale * END]),
        shown=equation(names, sp.Matrix([-scale * Delta**2 * G, scale * E])),
    )
    yield decided(
        r"As $w \le u$, the end can be positive only if $G$ is.",
        sp.Implies(GAIN <= 0, END <= 0),
        given=KNOWN,
        shown=sp.Implies(G <= 0, E <= 0),
    )
    linked, start = sp.Implies(G <= 0, E <= 0), Delta**2 * G + E
    cases = {
        case: region.inequalities.xreplace({a: -(Delta**2) * G, b: start})
        for case, region in ALPHA.items()
    }
    for text, meaning, condition in (
        ("So case 5 cannot occur.", ~cases["5"], sp.true),
        (
            "Alpha is inflated somewhere, which is case 2 or 4, exactly when",
            cases["2"] | cases["4"],
            start > 0,
        ),
        ("It is case 2 exactly when", cases["2"], (start > 0) & (E >= 0)),
    ):
        yield decided(text, sp.Equivalent(meaning, condition), given=linked, shown=condition)
    yield decided(
        "Inflation needs enough careless items.",
        sp.Implies(start > 0, G > 0),
        given=linked,
    )
    yield decided(
        "Random answers have $w = 0$. If they vary, $E < 0$: they give case 3 or 4, never case 2.",
        END.subs(w, 0) < 0,
        given=KNOWN & (u > 0),
        shown=HIDDEN,
    )


@group.entry(
    "partly-careless-examples",
    "The same responder can deflate or inflate alpha, by when they turn",
    source="Beyond the thesis",
    statement="On the last 3 of ten items, random answers and straight-lining both deflate alpha. "
    "On the last 8, random answers inflate it at small shares, and straight-lining at all.",
    assumptions="Valid items have variance 1 and covariance .3. Careless answers have variance 2 "
    "and a mean 2 higher.",
    cites=("partly-careless",),
)
def _examples() -> Iterator[Step]:
    common = {k: 10, v: 1, c: sp.Rational("0.3"), u: 2, Delta: 2}
    for style, covariance, careless, case in (
        ("Random", 0, 3, "3"),
        ("Random", 0, 8, "4"),
        ("Straight-lining", 2, 3, "3"),
        ("Straight-lining", 2, 8, "2"),
    ):
        values = [each.subs(common | {w: covariance, j: careless}) for each in summaries()]
        yield alpha_example(f"{style} on {careless} items", case, values)
